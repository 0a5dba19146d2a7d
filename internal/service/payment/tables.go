package payment

import (
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/cashier"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/step"
	"ordersaga/internal/store"
)

// Row holds all that the service stores about an order's payments.
type Row struct {
	cashier.OrderPayments
	// Amount is the order's total. It is copied out of the purchase into plain columns, so that an operator can sum it in SQL.
	Amount money.Money
	// Schedule is always empty once package upgrade has moved it to Calls. Its columns remain from the time when a row had one call.
	Schedule call.Schedule
}

// Payments has a row for each order that reached payment. The row is a tombstone if the undo arrived before the charge.
var Payments = step.NewTableOf("payments",
	step.Access[Row]{
		Record:   func(r *Row) *participant.Record { return &r.Record },
		Provider: func(r *Row) *string { return &r.Provider },
		Schedule: func(r *Row) *call.Schedule { return &r.Schedule },
	},
	store.Text("currency", func(r *Row) *string { return &r.Amount.Currency.Code }).Fixed(),
	store.Int("amount_minor", func(r *Row) *int64 { return &r.Amount.Minor }).Fixed().NonNegative(),
	store.Int("currency_digits", func(r *Row) *int { return &r.Amount.Currency.Digits }).Fixed(),
	store.Retired[Row]("balance").AddedBy(2),
	store.Rare("operations", func(r *Row) *payment.Ledger { return &r.Ledger }).AddedBy(3),
	store.Sparse("part_journals", func(r *Row) *map[string]message.Facts { return &r.PartFacts },
		func(facts map[string]message.Facts) bool { return len(facts) == 0 }).AddedBy(3),
)

// Call schedules the provider call for one operation, such as a charge or a refund. The operation itself is in the order's Row.
type Call struct {
	OrderID, OperationID string
	// Provider is the name of the provider that the call goes to. Polls says that the call only asks again about a pending operation.
	Provider string
	Polls    bool
	Schedule call.Schedule
}

// Key is the call's key in Calls.
func (c *Call) Key() string { return store.Key(c.OrderID, c.OperationID) }

// Calls has a row for each operation that currently needs a provider call. Each has its own schedule, so one order's refunds do not wait
// for each other. Each provider has lanes of its own, so a provider that is down holds up no other.
var Calls = func() engine.JobTable[Call] {
	lane := func(c *Call) engine.Lane { return engine.Lane{Name: c.Provider, Polls: c.Polls} }
	table := engine.NewLanedJobTable("calls", func(c *Call) *call.Schedule { return &c.Schedule }, lane, []store.Field[Call]{
		store.Derived((*Call).Key, store.Text("key", store.Itself[string])),
		store.Text("order_id", func(c *Call) *string { return &c.OrderID }).Fixed(),
		store.Text("operation_id", func(c *Call) *string { return &c.OperationID }).Fixed(),
		store.Text("provider", func(c *Call) *string { return &c.Provider }).Fixed(),
		store.Flag("polls", func(c *Call) *bool { return &c.Polls }),
	}, nil)
	table.AddedBy(3)
	return table
}()

// TransactionKey is a transaction's key in Transactions.
func TransactionKey(t *cashier.Transaction) string { return store.Key(t.OrderID, t.Number) }

// Transactions is the money journal. Rows are only added.
var Transactions = store.NewTable("transactions",
	store.Derived(TransactionKey, store.Text("key", store.Itself[string])),
	store.Text("order_id", func(t *cashier.Transaction) *string { return &t.OrderID }),
	store.Text("number", func(t *cashier.Transaction) *string { return &t.Number }),
	store.Time("time", func(t *cashier.Transaction) *time.Time { return &t.Time }),
	store.Text("order_reference", func(t *cashier.Transaction) *string { return &t.OrderReference }).Optional(),
	store.Text("kind", func(t *cashier.Transaction) *call.MovementKind { return &t.Kind }),
	store.Int("amount_minor", func(t *cashier.Transaction) *int64 { return &t.Minor }),
	store.Int("tax_minor", func(t *cashier.Transaction) *int64 { return &t.Tax }),
	store.Text("currency", func(t *cashier.Transaction) *string { return &t.Currency.Code }),
	store.Int("currency_digits", func(t *cashier.Transaction) *int { return &t.Currency.Digits }),
	store.Text("provider", func(t *cashier.Transaction) *string { return &t.Provider }),
	store.Text("provider_reference", func(t *cashier.Transaction) *string { return &t.ProviderReference }).Optional(),
).AddedBy(2)

var byTime, byCurrency = Transactions.Index("time"), Transactions.Index("currency", "time").AddedBy(3).ShortenedBy(3)

// Schema is the service's database.
var Schema = engine.NewSchema("payment", Payments.Spec, Calls.Spec, Transactions.Spec, verdicts.Spec, findings.Spec,
	lines.Spec, linePostings.Spec, payouts.Spec, coverages.Spec, journalDays.Spec, lateRows.Spec)
