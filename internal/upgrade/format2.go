package upgrade

import (
	"encoding/json"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/document"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// This file describes what format 2 stored about money. Format 1 stored a part of the same.

// oldFollowUp is a row of the payment service for a refund or a capture after checkout.
type oldFollowUp struct {
	Key, Part, OrderID, State string
	Amount                    payment.Amount
	Checkpoint                string
	// Round is the number in the idempotency key of its call, less one.
	Round, Prompts, Answered int
	Schedule                 call.Schedule
	// StoredFacts is the column, and Facts is what takeFollowUps has read from it.
	StoredFacts json.RawMessage
	Facts       message.Facts
}

var oldRefunds, oldCaptures = newFollowUpTable("refunds"), newFollowUpTable("captures")

// oldBackfills has the checkpoints of the passes that format 2 made over the rows of format 1.
var oldBackfills = engine.NewCheckpointTable("backfills").AddedBy(2)

// newFollowUpTable lists every column in its place, since the migration that made the table never changes.
func newFollowUpTable(name string) engine.JobTable[oldFollowUp] {
	type row = oldFollowUp
	text := func(name string) store.Field[row] { return store.Text(name, func(*row) *string { return new(string) }) }
	number := func(name string) store.Field[row] { return store.Int(name, func(*row) *int { return new(int) }) }
	table := engine.NewJobTable(name, func(r *row) *call.Schedule { return &r.Schedule }, []store.Field[row]{
		store.Text("key", func(r *row) *string { return &r.Key }),
		store.Text("part", func(r *row) *string { return &r.Part }),
		store.Text("order_id", func(r *row) *string { return &r.OrderID }),
		store.Text("state", func(r *row) *string { return &r.State }),
		text("flow"), number("attempt"), text("currency"),
		store.Int("amount_minor", func(r *row) *int64 { return &r.Amount.Minor }).NonNegative(),
		number("currency_digits"),
		store.Int("tax_minor", func(r *row) *int64 { return &r.Amount.Tax }).NonNegative(),
		text("status"), text("provider"), text("reference").Optional(),
		store.Text("checkpoint", func(r *row) *string { return &r.Checkpoint }).Optional(),
		number("undo_wanted"),
		store.Int("round", func(r *row) *int { return &r.Round }),
		store.Int("prompts", func(r *row) *int { return &r.Prompts }),
		store.Int("prompts_answered", func(r *row) *int { return &r.Answered }),
	}, []store.Field[row]{
		store.JSON("journal", func(r *row) *json.RawMessage { return &r.StoredFacts }),
		text("purchase"),
	})
	table.AddedBy(2)
	return table
}

// oldBalance is the column "balance" of a payment.
type oldBalance struct {
	Deductions []oldDeduction `json:"deductions"`
	// Cancellation is the amount of the cancellation's refund, from when that began until it was refused.
	Cancellation *payment.Amount `json:"cancellation"`
	Capturing    bool            `json:"capturing"`
	Captured     bool            `json:"captured"`
	// ByHand has the provider's references for the refunds that a person had vouched for. The cancellation's has no Part.
	ByHand []struct {
		Part      string `json:"part"`
		Reference string `json:"reference"`
		Failed    bool   `json:"failed"`
	} `json:"byHand"`
}

// oldDeduction is money that a cancellation was not to refund. One with a Kind is a movement at the provider.
type oldDeduction struct {
	Part string `json:"part"`
	payment.Amount
	Kind      aftersale.Kind `json:"kind"`
	Reference string         `json:"reference"`
	Time      time.Time      `json:"time"`
}

// oldReport is what an order kept of a step's or a refund's facts.
type oldReport struct {
	Result        message.Result  `json:"result,omitempty"`
	Seq           int             `json:"seq,omitempty"`
	Detail        string          `json:"detail,omitempty"`
	Reference     string          `json:"reference,omitempty"`
	Provider      string          `json:"provider,omitempty"`
	Simulated     bool            `json:"simulated,omitempty"`
	Notice        *message.Fact   `json:"notice,omitempty"`
	NoticeSeq     int             `json:"noticeSeq,omitempty"`
	Accepted      bool            `json:"accepted,omitempty"`
	Overruled     bool            `json:"overruled,omitempty"`
	InDoubt       message.Result  `json:"inDoubt,omitempty"`
	Disputed      bool            `json:"disputed,omitempty"`
	WasPending    bool            `json:"wasPending,omitempty"`
	Skipped       bool            `json:"skipped,omitempty"`
	Data          document.Object `json:"data,omitempty"`
	ExpiresAt     *time.Time      `json:"expiresAt,omitempty"`
	UndoReference string          `json:"undoReference,omitempty"`
	UndoAmount    money.Optional  `json:"undoAmount,omitempty"`
}

func (r oldReport) today() saga.Report {
	return saga.Report{
		Result: r.Result, Seq: r.Seq, Detail: r.Detail, Reference: r.Reference, Provider: r.Provider, Simulated: r.Simulated,
		Notice: r.Notice, NoticeSeq: r.NoticeSeq, Accepted: r.Accepted, Overruled: r.Overruled, InDoubt: r.InDoubt,
		WasPending: r.WasPending, Data: r.Data, ExpiresAt: r.ExpiresAt,
		// Format 1 left Skipped unset, but an undo that is a step's first fact shows the same.
		Skipped: r.Skipped || (r.Result == message.Undone && r.Seq == 1),
	}
}

// oldOrder is the columns of an order whose contents have changed their shape.
type oldOrder struct {
	ID         string
	Progress   map[message.Step]oldReport
	AfterSales []oldAfterSale
}

// oldAfterSale has the fields of an order's request after checkout that are no longer stored.
type oldAfterSale struct {
	Entry struct {
		// Withheld is what the units were worth beyond their refund, because the customer's bank had taken the money.
		Withheld money.Optional `json:"withheld"`
	} `json:"entry"`
	Payment oldReport `json:"payment"`
	// Acknowledged says that inventory had moved the units, or that the payment service had recorded the movement at the provider.
	Acknowledged bool `json:"acknowledged"`
	// Uncaptured marks a refund that came off a hold, and Skipped a refund or a capture whose place a cancellation had taken.
	Uncaptured bool `json:"uncaptured"`
	Skipped    bool `json:"skipped"`
}

// oldOrders only decodes: its row is made of three cells of a stored order.
var oldOrders = store.NewTable("orders",
	store.Text("order_id", func(o *oldOrder) *string { return &o.ID }),
	store.JSON("progress", func(o *oldOrder) *map[message.Step]oldReport { return &o.Progress }),
	store.JSON("after_sale", func(o *oldOrder) *[]oldAfterSale { return &o.AfterSales }),
)
