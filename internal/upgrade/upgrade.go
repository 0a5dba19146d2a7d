// Package upgrade converts, once, the money that the stored formats 1 and 2 hold, so that no rule has to know those formats.
//
// Those formats kept a payment's refunds and capture in tables of their own, and worked the rest out from facts and deductions.
// Today both the order and the payment service keep a ledger of operations. Each service's database is converted by itself,
// since the two may be upgraded at different times:
//
//   - The payment service has the whole history, so its ledger is exact. It tells the order of every ledger but the usual single charge.
//   - The order has only the latest report of each refund. Its ledger is a first version, which the payment service's then replaces.
//     The order asks again for whatever the payment service may not have read.
//
// Calls that are under way keep their keys and bodies, and the rows of the money journal do not change.
package upgrade

import (
	"context"
	"slices"

	"ordersaga/internal/domain/cashier"
	"ordersaga/internal/domain/message"
	operations "ordersaga/internal/domain/payment"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/service/payment"
	"ordersaga/internal/store"
)

// The versions of converted operations. The payment service's is the higher, so that it replaces the order's.
const (
	orderVersion   = 1
	paymentVersion = 2
)

// conversion names the checkpoint of the pass, in both databases.
const conversion = "ledgers"

// WithRetiredTables adds to the payment service's schema the tables that an older database or backup brings along.
// They are empty once Run has finished.
func WithRetiredTables(schema store.Schema) store.Schema {
	at := slices.Index(schema.Tables, payment.Payments.Spec)
	schema.Tables = slices.Insert(slices.Clone(schema.Tables), at, oldRefunds.Spec, oldCaptures.Spec)
	return schema
}

// Run converts a service's database, unless that has been done. It must return before the service reads or writes an order.
// After a crash, the next call goes on where this one stopped.
func Run(ctx context.Context, e *engine.Engine) error {
	switch e.Name() {
	case orders.Schema.Service:
		e.UpgradeMessage = addCheckout
		return engine.Convert(ctx, e, conversion, orders.Orders.Spec, convertOrders)
	case payment.Schema.Service:
		return engine.Convert(ctx, e, conversion, payment.Payments.Spec, convertPayments)
	}
	return nil
}

// addCheckout gives an older release's PaymentApproved, which may still lie in Kafka or in an outbox, the operation that it reports.
func addCheckout(m *message.Message) *message.Message {
	if m.Type != message.PaymentApproved || len(m.Operations) > 0 || m.Purchase == nil {
		return m
	}
	op := cashier.CheckoutOf(m.Purchase)
	op.Version, op.Outcomes = orderVersion, []operations.Outcome{{
		Status: operations.Succeeded, Time: m.Time, Moved: movedBy(&op, op.Amount), Reference: m.ProviderReference,
	}}
	upgraded := *m
	upgraded.Operations = operations.Ledger{op}
	return &upgraded
}

// movedBy is what an operation brings to the shop if it succeeds for an amount.
func movedBy(op *operations.Operation, amount operations.Amount) operations.Amount {
	switch op.Kind {
	case operations.Authorize, operations.Void:
		return operations.Amount{}
	case operations.Refund, operations.Chargeback:
		return amount.Negated()
	}
	return amount
}
