// Package payment is the service that charges, captures and refunds, and keeps the journal of the money that has moved.
// Its rules are in package cashier.
package payment

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/cashier"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/step"
	"ordersaga/internal/store"
)

// Service is the payment service.
type Service struct {
	engine *engine.Engine
	kind   string
	// checkout schedules the call that charges or holds an order's total. afterCheckout schedules the calls of all other operations, such
	// as captures and refunds. Both use the same Caller, and so share its workers.
	checkout        *engine.Jobs[Row]
	afterCheckout   *engine.Jobs[Call]
	unusableNotices atomic.Int64
}

// New binds the service to its engine.
func New(e *engine.Engine, provider step.Provider, limits engine.CallLimits) *Service {
	provider.Provider = skipZeroAmounts{provider.Provider}
	s, caller := &Service{engine: e, kind: provider.Kind}, e.NewCaller(e.Name(), provider, limits)
	needOrder := func(b *engine.Batch, key string) { need(b, store.KeyHead(key)) }
	s.checkout = engine.NewJobs(caller, engine.JobSpec[Row]{
		Table: Payments, Key: func(row *Row) string { return row.OrderID }, Need: needOrder,
		Request: func(_ *engine.Batch, row *Row) call.Request { return row.checkoutRequest() },
		Apply: func(b *engine.Batch, row *Row, request call.Request, outcome call.Outcome) {
			s.decide(b, row, func(d *cashier.Decision) { d.Checkout.Report(request, outcome) })
		},
		Stall: func(b *engine.Batch, row *Row, cause string) {
			s.decide(b, row, func(d *cashier.Decision) { d.Checkout.Stall(cause) })
		},
	})
	s.afterCheckout = engine.NewJobs(caller, engine.JobSpec[Call]{
		Table: Calls, Key: (*Call).Key, Need: needOrder, Transient: true,
		Request: func(b *engine.Batch, c *Call) call.Request {
			row := load(b, c.OrderID)
			return row.CallFor(row.Ledger.Find(c.OperationID))
		},
		Apply: func(b *engine.Batch, c *Call, request call.Request, outcome call.Outcome) {
			s.decide(b, load(b, c.OrderID), func(d *cashier.Decision) { d.Report(c.OperationID, request, outcome) })
		},
		Stall: func(b *engine.Batch, c *Call, cause string) {
			s.decide(b, load(b, c.OrderID), func(d *cashier.Decision) { d.Stall(c.OperationID, cause) })
		},
	})
	e.Read(cashier.Reads(), s.handle)
	e.OnErasure(
		engine.EraseRows(e, Payments.Table, func(row *Row, erasedAt time.Time) {
			row.Erase(erasedAt)
			row.Schedule.LastError = ""
		}),
		engine.EraseRows(e, Calls.Table, func(c *Call, _ time.Time) { c.Schedule.LastError = "" }),
		engine.EraseRows(e, findings, (*findingRow).Erase),
	)
	return s
}

func (r *Row) checkoutRequest() call.Request {
	request := r.Request(r.Step())
	if request.Key != "" {
		request.Provider = r.Provider
	}
	return request
}

// wantedCalls returns the provider calls that the row's operations need now, by operation id.
func (r *Row) wantedCalls() (wanted map[string]call.Request) {
	for i := range r.Ledger {
		if request := r.CallFor(&r.Ledger[i]); request.Key != "" {
			if wanted == nil {
				wanted = map[string]call.Request{}
			}
			wanted[r.Ledger[i].ID()] = request
		}
	}
	return wanted
}

// need asks for the rows that a decision about an order's payments may touch: its row in Payments, and its rows in Calls.
func need(b *engine.Batch, orderID string) {
	if Payments.Need(b.Rows, orderID) {
		for id := range load(b, orderID).wantedCalls() {
			Calls.Need(b.Rows, store.Key(orderID, id))
		}
	}
}

// load returns an order's row from the batch. If the row does not exist, it returns a blank row, which is stored only by a Put.
func load(b *engine.Batch, orderID string) *Row {
	if row := Payments.Get(b.Rows, orderID); row != nil {
		return row
	}
	return new(Row)
}

func (s *Service) handle(m *message.Message) *engine.Task {
	if !cashier.Concerns(m) {
		return nil
	}
	return &engine.Task{
		Need: func(b *engine.Batch) { need(b, m.OrderID) },
		Decide: func(b *engine.Batch) {
			row := load(b, m.OrderID)
			changed := s.decide(b, row, func(d *cashier.Decision) {
				if err := d.Receive(m); err != nil {
					b.Reject(err)
				}
			})
			if changed && m.Redrive > 0 {
				s.hurry(b, row)
			}
		},
	}
}

// hurry makes each of the order's waiting provider calls due now, ending any backoff.
func (s *Service) hurry(b *engine.Batch, row *Row) {
	s.checkout.Hurry(b, row)
	for i := range row.Ledger {
		if op := &row.Ledger[i]; row.CallFor(op).Key != "" {
			s.afterCheckout.Hurry(b, callOf(b, row.OrderID, op.ID()))
		}
	}
}

// callOf returns an operation's row in Calls, or a new row if the operation has none yet.
func callOf(b *engine.Batch, orderID, operationID string) *Call {
	return cmp.Or(Calls.Get(b.Rows, store.Key(orderID, operationID)), &Call{OrderID: orderID, OperationID: operationID})
}

// decide applies an event to an order's payments. It stores the row and any journal transactions, publishes the resulting messages, and
// schedules or cancels provider calls to match the new state.
func (s *Service) decide(b *engine.Batch, row *Row, event func(*cashier.Decision)) (changed bool) {
	isNew, checkoutBefore, before := row.State == "", row.checkoutRequest(), row.wantedCalls()
	unsent := func(op *payment.Operation) bool {
		schedule := &call.Schedule{Unsent: true}
		if _, wanted := before[op.ID()]; wanted {
			schedule = &callOf(b, row.OrderID, op.ID()).Schedule
		}
		return s.engine.NeverSent(schedule, row.Purchase)
	}
	decision := cashier.Begin(&row.OrderPayments, unsent, b.Now)
	decision.Checkout.Unsent = s.engine.NeverSent(&row.Schedule, row.Purchase)
	event(decision)
	if isNew && row.Purchase != nil {
		row.Amount, row.Provider = row.Purchase.Amount(), s.kind
	}
	result := decision.Finish()
	b.Publish(result.Messages...)
	if !result.Changed {
		return false
	}
	for i := range result.Transactions {
		Transactions.Append(b.Rows, &result.Transactions[i])
	}
	s.checkout.Follow(b, row, checkoutBefore)
	for i := range row.Ledger {
		op := &row.Ledger[i]
		if op.Part == payment.CheckoutPart {
			continue
		}
		switch earlier, wanted := before[op.ID()], row.CallFor(op); {
		case wanted.Same(earlier):
		case earlier.Key == "":
			s.afterCheckout.Follow(b, &Call{OrderID: row.OrderID, OperationID: op.ID()}, earlier)
		default:
			s.afterCheckout.Follow(b, callOf(b, row.OrderID, op.ID()), earlier)
		}
	}
	return true
}

// Notice handles a notification from the provider, such as a webhook about a chargeback. After an error, the provider must resend it.
func (s *Service) Notice(ctx context.Context, notice call.Notice) error {
	var refusal error
	err := s.engine.Do(ctx, "take a provider's notice", &engine.Task{
		Need: func(b *engine.Batch) { need(b, notice.OrderID) },
		Decide: func(b *engine.Batch) {
			if row := load(b, notice.OrderID); row.Provider == s.kind {
				s.decide(b, row, func(d *cashier.Decision) { refusal = d.Notice(notice) })
			}
		},
	})
	return cmp.Or(err, refusal)
}

// DiscardNotice logs and counts a provider's notice that failed with call.ErrUnusableNotice. This shows an operator that the webhook is
// subscribed to the wrong events, which would otherwise lose every chargeback silently.
func (s *Service) DiscardNotice(why error) {
	s.unusableNotices.Add(1)
	s.engine.Log.Warn("a webhook of the payment provider was discarded", "error", why)
}

// UnusableNotices returns how many notices this process has discarded with DiscardNotice.
func (s *Service) UnusableNotices() int64 { return s.unusableNotices.Load() }
