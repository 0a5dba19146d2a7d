// Package step is what the services that run steps have in common: the table of
// their records, and the binding of the participant's rules to the engine.
package step

import (
	"slices"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/document"
	"ordersaga/internal/domain/inventory"
	"ordersaga/internal/domain/ledger"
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
	// Step is set for a declared step, since those share a table.
	Step message.Step
	// Amount is that of a payment, refund or capture, in columns that an operator can sum. Only the last two store their Tax.
	Amount money.Money
	Tax    int64
	// Provider is the kind of provider that the process had when the row was made.
	Provider string
	Schedule call.Schedule
	// Stock is what has become of the units. Only reservations store it.
	Stock inventory.Progress
	// Balance is what has become of the money. Only payments store it.
	Balance ledger.Balance
}

// Key is the row's key in its table.
func (r *Row) Key() string { return rowKey(call.ID{OrderID: r.OrderID, Step: r.Step, Part: r.Part}) }

func rowKey(id call.ID) string {
	key := id.OrderID
	for _, qualifier := range [...]string{string(id.Step), id.Part} {
		if qualifier != "" {
			key = store.Key(key, qualifier)
		}
	}
	return key
}

func leadingFields() []store.Field[Row] {
	return []store.Field[Row]{
		store.Text("order_id", func(r *Row) *string { return &r.OrderID }),
		store.Text("state", func(r *Row) *participant.State { return &r.State }),
		store.Text("flow", func(r *Row) *message.Flow { return &r.Flow }).Fixed(),
		store.Int("attempt", func(r *Row) *int { return &r.LastRedrive }),
	}
}

func bulkyFields() []store.Field[Row] {
	return []store.Field[Row]{
		store.Tuples("journal", func(r *Row) *message.Journal { return &r.Journal }),
		store.Tuples("purchase", func(r *Row) **purchase.Purchase { return &r.Purchase }).Fixed().ReshapedBy(3),
	}
}

// NewTable describes the table of a step that needs no provider.
func NewTable(name string, extra ...store.Field[Row]) *store.Table[Row] {
	return store.NewTable(name, slices.Concat(leadingFields(), bulkyFields(), extra)...)
}

// RemoteTable is the table of a step that calls a provider.
type RemoteTable = engine.JobTable[Row]

func providerFields() []store.Field[Row] {
	return []store.Field[Row]{
		store.Text("provider", func(r *Row) *string { return &r.Provider }).Fixed(),
		store.Text("reference", func(r *Row) *string { return &r.Reference }).Optional(),
		store.Text("checkpoint", func(r *Row) *string { return &r.Checkpoint }).Optional(),
		store.Flag("undo_wanted", func(r *Row) *bool { return &r.UndoWanted }),
		store.Int("round", func(r *Row) *int { return &r.KeyVersion }),
		store.Int("prompts", func(r *Row) *int { return &r.Prompts }).AddedBy(2),
		store.Int("prompts_answered", func(r *Row) *int { return &r.Answered }).AddedBy(2),
	}
}

func schedule(r *Row) *call.Schedule { return &r.Schedule }

// NewRemoteTable describes the table of a built-in step that calls a provider.
func NewRemoteTable(name string, extra ...store.Field[Row]) RemoteTable {
	return engine.NewJobTable(name, schedule, slices.Concat(leadingFields(), extra, providerFields()), bulkyFields())
}

// NewFollowUpTable describes the table of an operation after checkout, of which an order may have many.
func NewFollowUpTable(name string, extra ...store.Field[Row]) RemoteTable {
	table := engine.NewJobTable(name, schedule, slices.Concat([]store.Field[Row]{
		store.Derived((*Row).Key, store.Text("key", store.Itself[string])),
		store.Text("part", func(r *Row) *string { return &r.Part }).Fixed(),
	}, leadingFields(), extra, providerFields()), bulkyFields())
	table.AddedBy(2)
	return table
}

// NewDeclaredTable describes the table that all declared steps share. Each step has lanes of its own in it.
func NewDeclaredTable(name string) RemoteTable {
	fields := slices.Concat([]store.Field[Row]{
		store.Derived((*Row).Key, store.Text("key", store.Itself[string])),
		store.Text("step", func(r *Row) *message.Step { return &r.Step }).Fixed(),
	}, leadingFields(), providerFields())
	earlierData := store.JSON("earlier_data", func(r *Row) *map[message.Step]document.Object { return &r.EarlierData }).Fixed()
	lane := func(r *Row) engine.Lane { return engine.Lane{Name: string(r.Step), Polls: r.Pending()} }
	return engine.NewLanedJobTable(name, schedule, lane, fields, append(bulkyFields(), earlierData))
}

// Load returns a row from the batch, or a blank one that is not stored until it is put.
func Load(b *engine.Batch, table *store.Table[Row], key string) *Row {
	if row := table.Get(b.Rows, key); row != nil {
		return row
	}
	return new(Row)
}

// Eraser removes personal data from a table's rows.
func Eraser(e *engine.Engine, table *store.Table[Row]) engine.Eraser {
	return engine.EraseRows(e, table, func(row *Row, erasedAt time.Time) {
		row.Erase(erasedAt)
		row.Schedule.LastError = ""
	})
}
