// Package payment is the service that charges and refunds.
package payment

import (
	"context"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/step"
	"ordersaga/internal/store"
)

// Payments has a row for each order that reached the step, or was kept from it.
var Payments = step.NewRemoteTable("payments",
	store.Text("currency", func(r *step.Row) *string { return &r.Amount.Currency.Code }).Fixed(),
	store.Int("amount_minor", func(r *step.Row) *int64 { return &r.Amount.Minor }).Fixed().NonNegative(),
	store.Int("currency_digits", func(r *step.Row) *int { return &r.Amount.Currency.Digits }).Fixed(),
)

// Schema is the service's database.
var Schema = engine.NewSchema("payment", Payments.Spec)

// New binds the service to its engine.
func New(e *engine.Engine, provider step.Provider, limits engine.CallLimits) *step.Remote {
	provider.Provider = unlessFree{provider.Provider}
	return step.Serve(e, saga.Payment, Payments, provider, limits)
}

// unlessFree keeps a total of zero from the provider: there is nothing to charge or refund.
type unlessFree struct{ provider engine.Provider }

func (u unlessFree) Call(ctx context.Context, request call.Request) call.Outcome {
	switch {
	case request.Purchase.Total.Units != 0:
		return u.provider.Call(ctx, request)
	case request.Intent == call.Void:
		return call.Outcome{Status: call.Abandoned, Local: true}
	}
	return call.Outcome{Status: call.Done, Local: true, Detail: "the total is zero"}
}
