package payment

import (
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/ledger"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/step"
	"ordersaga/internal/store"
)

func amountFields(more ...store.Field[step.Row]) []store.Field[step.Row] {
	return append([]store.Field[step.Row]{
		store.Text("currency", func(r *step.Row) *string { return &r.Amount.Currency.Code }).Fixed(),
		store.Int("amount_minor", func(r *step.Row) *int64 { return &r.Amount.Minor }).Fixed().NonNegative(),
		store.Int("currency_digits", func(r *step.Row) *int { return &r.Amount.Currency.Digits }).Fixed(),
	}, more...)
}

// Payments has a row for each order that reached the step, or was kept from it.
var Payments = step.NewRemoteTable("payments", amountFields(
	store.Sparse("balance", func(r *step.Row) *ledger.Balance { return &r.Balance },
		func(b ledger.Balance) bool { return b.IsZero() }).AddedBy(2),
)...)

// Refunds has a row for each refund after checkout.
var Refunds = newFollowUpTable("refunds")

// Captures has a row for each capture of a hold.
var Captures = newFollowUpTable("captures")

// followUpStatuses spells a follow-up's state for an operator's query. The state is that of an undo.
var followUpStatuses = map[participant.State]string{
	participant.Undoing: "PENDING", participant.Undone: "SUCCEEDED", participant.UndoRefused: "FAILED",
	participant.Skipped: "SKIPPED", participant.Lost: "LOST",
}

func newFollowUpTable(name string) step.RemoteTable {
	return step.NewFollowUpTable(name, amountFields(
		store.Int("tax_minor", func(r *step.Row) *int64 { return &r.Tax }).Fixed().NonNegative(),
		store.Derived(func(r *step.Row) string { return followUpStatuses[r.State] }, store.Text("status", store.Itself[string])),
	)...)
}

// TransactionKey is a transaction's key in Transactions.
func TransactionKey(t *ledger.Transaction) string { return store.Key(t.OrderID, t.Number) }

// Transactions is the money journal. Rows are only added.
var Transactions = store.NewTable("transactions",
	store.Derived(TransactionKey, store.Text("key", store.Itself[string])),
	store.Text("order_id", func(t *ledger.Transaction) *string { return &t.OrderID }),
	store.Text("number", func(t *ledger.Transaction) *string { return &t.Number }),
	store.Time("time", func(t *ledger.Transaction) *time.Time { return &t.Time }),
	store.Text("order_reference", func(t *ledger.Transaction) *string { return &t.OrderReference }).Optional(),
	store.Text("kind", func(t *ledger.Transaction) *call.MovementKind { return &t.Kind }),
	store.Int("amount_minor", func(t *ledger.Transaction) *int64 { return &t.Minor }),
	store.Int("tax_minor", func(t *ledger.Transaction) *int64 { return &t.Tax }),
	store.Text("currency", func(t *ledger.Transaction) *string { return &t.Currency.Code }),
	store.Int("currency_digits", func(t *ledger.Transaction) *int { return &t.Currency.Digits }),
	store.Text("provider", func(t *ledger.Transaction) *string { return &t.Provider }),
	store.Text("provider_reference", func(t *ledger.Transaction) *string { return &t.ProviderReference }).Optional(),
).AddedBy(2)

var byTime = Transactions.Index("time")

// Schema is the service's database. A follow-up is locked before its payment.
var Schema = engine.NewSchema("payment", Refunds.Spec, Captures.Spec, Payments.Spec, Transactions.Spec, verdicts.Spec,
	findings.Spec, engine.Backfills.Spec)
