// Package payment is the service that charges, captures and refunds, and keeps the journal of the money that has moved.
package payment

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/ledger"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/step"
)

// Service is the payment service.
type Service struct {
	engine *engine.Engine
	kind   string
	// checkout charges or holds an order's total, and undoes that. The follow-ups share its provider's workers.
	checkout  *step.Remote
	followUps map[*saga.Step]*step.Remote
	// journalFilled is set once the journal is known to have the payments of the first release.
	journalFilled atomic.Bool
}

// New binds the service to its engine.
func New(e *engine.Engine, provider step.Provider, limits engine.CallLimits) *Service {
	provider.Provider = unlessFree{provider.Provider}
	caller := e.NewCaller(e.Name(), provider, limits)
	s := &Service{engine: e, kind: provider.Kind, followUps: map[*saga.Step]*step.Remote{}}
	s.checkout = step.NewRemote(e, saga.Payment, Payments, caller, provider.Kind)
	s.checkout.Hooks = step.Hooks{
		StepOf:   func(row *step.Row) *saga.Step { return paymentOf(row).Step() },
		Complete: func(row *step.Row, request call.Request) call.Request { return paymentOf(row).Call(request) },
		Decided:  decidedOnPayment,
	}
	bind := func(followUp *saga.Step, table step.RemoteTable) {
		s.followUps[followUp] = step.NewRemote(e, followUp, table, caller, provider.Kind)
		s.followUps[followUp].Hooks = step.Hooks{
			Complete: completeFollowUp, Need: needPayment, Start: startFollowUp, Decided: s.decidedOnFollowUp,
		}
	}
	bind(saga.Refund, Refunds)
	bind(saga.Capture, Captures)
	e.Read(append(participant.Reads(saga.Payment), message.RefundPart, message.CapturePayment, message.RecordTransaction), s.handle)
	// The payment comes first, since a new refund or capture copies its purchase.
	e.OnErasure(step.Eraser(e, Payments.Table), step.Eraser(e, Refunds.Table), step.Eraser(e, Captures.Table),
		engine.EraseRows(e, findings, (*findingRow).Erase))
	e.Every(time.Minute, "filling in the journal", s.FillJournal)
	return s
}

func (s *Service) handle(m *message.Message) *engine.Task {
	switch {
	case m.Type == message.RecordTransaction:
		return s.recordTransaction(m)
	case m.Type == message.OrderRedriven:
		return engine.Together(s.checkout.Handle(m), s.repeatMovements(m.OrderID))
	case m.Part != "":
		return s.followUps[saga.FollowUpOf(m.Part)].Handle(m)
	}
	return s.checkout.Handle(m)
}

// LastProvider returns the kind of provider that one of the newest orders went to, or "".
func (s *Service) LastProvider(ctx context.Context) (string, error) {
	return s.checkout.LastProvider(ctx)
}

func paymentOf(row *step.Row) ledger.Payment {
	return ledger.Payment{Record: &row.Record, Balance: &row.Balance}
}

func decidedOnPayment(b *engine.Batch, row *step.Row, decision *participant.Decision) {
	payment := paymentOf(row)
	if decision.Unsent {
		payment.FreeCancellation()
	}
	payment.FixCancellation()
	payment.Stamp(row.Journal[decision.FirstNew():])
	writeJournal(b, row, decision.FirstNew())
}

func needPayment(b *engine.Batch, orderID string) { Payments.Need(b.Rows, orderID) }

var errNoPayment = errors.New("the order has been paid, but the payment service's database has no record of that")

// startFollowUp takes the provider and the charge from the payment, since the order of the first release has neither.
func startFollowUp(b *engine.Batch, row *step.Row, m *message.Message) error {
	paid := step.Load(b, Payments.Table, m.OrderID)
	if paid.Purchase == nil {
		return errNoPayment
	}
	amount := ledger.AmountOf(m.Entry)
	row.Purchase, row.Provider, row.Reference = paid.Purchase, paid.Provider, paymentOf(paid).ChargeReference()
	row.Amount, row.Tax = money.Money{Minor: amount.Minor, Currency: paid.Amount.Currency}, amount.Tax
	return nil
}

func completeFollowUp(row *step.Row, request call.Request) call.Request {
	request.Amount, request.PartID = money.Given(row.Amount.Decimal()), call.ID{OrderID: row.OrderID, Part: row.Part}.PartID()
	return request
}

func (s *Service) decidedOnFollowUp(b *engine.Batch, row *step.Row, decision *participant.Decision) {
	if paid := Payments.Get(b.Rows, row.OrderID); paid != nil {
		followUp := ledger.FollowUp{Record: &row.Record, Decision: decision, Amount: ledger.Amount{Minor: row.Amount.Minor, Tax: row.Tax}}
		s.checkout.Amend(b, paid, func() { paymentOf(paid).Follow(followUp) })
	}
	writeJournal(b, row, decision.FirstNew())
}

// unlessFree keeps an amount of zero from the provider, which would refuse it.
type unlessFree struct{ provider engine.Provider }

func (u unlessFree) Call(ctx context.Context, request call.Request) call.Outcome {
	switch {
	case request.Money().Minor != 0:
		return u.provider.Call(ctx, request)
	case request.Intent == call.Void:
		return call.Outcome{Status: call.Abandoned, Local: true}
	case request.Purchase.Total.Units == 0:
		return call.Outcome{Status: call.Done, Local: true, Detail: "the total is zero"}
	case request.Operation == call.Capture: // Capturing nothing gives up the hold.
		request.Operation, request.Amount, request.PartID = call.Release, "", ""
		return u.provider.Call(ctx, request)
	}
	return call.Outcome{Status: call.Done, Local: true, Detail: "nothing is left to refund"}
}
