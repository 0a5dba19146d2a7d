// Package step is what the inventory, payment and shipping services have in common: the table of
// their records, and the binding of the participant's rules to the engine.
package step

import (
	"slices"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// Row is one step's record of one order.
type Row struct {
	participant.Record
	// Amount is the purchase's total, in columns that an operator can sum. Only payments store it.
	Amount money.Money
	// Provider is the kind of provider that the process had when the row was made.
	Provider string
	Schedule call.Schedule
}

func (r *Row) request(step message.Step) call.Request {
	request := r.Request(step)
	if request.Key != "" {
		request.Provider = r.Provider
	}
	return request
}

func leadingFields() []store.Field[Row] {
	return []store.Field[Row]{
		store.Text("order_id", func(r *Row) *string { return &r.OrderID }),
		store.Text("state", func(r *Row) *participant.State { return &r.State }),
		store.Text("flow", func(r *Row) *message.Flow { return &r.Flow }).Fixed(),
		store.Int("attempt", func(r *Row) *int { return &r.Attempt }),
	}
}

func bulkyFields() []store.Field[Row] {
	return []store.Field[Row]{
		store.List("journal", func(r *Row) *message.Journal { return &r.Journal }),
		store.JSON("purchase", func(r *Row) **purchase.Purchase { return &r.Purchase }).Fixed(),
	}
}

// NewTable describes the table of a step that needs no provider.
func NewTable(name string) *store.Table[Row] {
	return store.NewTable(name, slices.Concat(leadingFields(), bulkyFields())...)
}

// RemoteTable is the table of a step that calls a provider.
type RemoteTable = engine.JobTable[Row]

// NewRemoteTable describes the table of a step that calls a provider.
func NewRemoteTable(name string, extra ...store.Field[Row]) RemoteTable {
	fields := slices.Concat(leadingFields(), extra, []store.Field[Row]{
		store.Text("provider", func(r *Row) *string { return &r.Provider }).Fixed(),
		store.Text("reference", func(r *Row) *string { return &r.Reference }).Optional(),
		store.Text("checkpoint", func(r *Row) *string { return &r.Checkpoint }).Optional(),
		store.Flag("undo_wanted", func(r *Row) *bool { return &r.UndoWanted }),
		store.Int("round", func(r *Row) *int { return &r.Round }),
		store.Int("prompts", func(r *Row) *int { return &r.Prompts }).AddedBy(2),
		store.Int("prompts_answered", func(r *Row) *int { return &r.Answered }).AddedBy(2),
	})
	return engine.NewJobTable(name, func(r *Row) *call.Schedule { return &r.Schedule }, fields, bulkyFields())
}

// Load returns the order's row from the batch, or a blank one that is not stored until it is put.
func Load(b *engine.Batch, table *store.Table[Row], orderID string) *Row {
	if row := table.Get(b.Rows, orderID); row != nil {
		return row
	}
	return new(Row)
}
