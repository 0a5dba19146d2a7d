// Package orders is the service that accepts orders, tracks each until it is fulfilled or cancelled, and takes the requests that follow,
// such as returns. For an order in the orchestration flow, it also sends each step its commands.
package orders

import (
	"context"
	"errors"
	"slices"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
)

// Config holds the order service's settings and dependencies.
type Config struct {
	// Flow and Plans apply to new orders. The default plan has the empty name.
	Flow  message.Flow
	Plans map[string]saga.Plan
	// NoInvoices has new orders get no invoice. An order that has one still gets its credit notes.
	NoInvoices bool
	// Dispatch and Capture apply to new orders too. An existing order keeps the modes that it was placed with.
	Dispatch purchase.DispatchMode
	Capture  purchase.CaptureMode
	// PaymentProviders names the payment providers that new payments may use, apart from the manual one. If it is empty, that is the
	// default provider.
	PaymentProviders []string
	// FlagFraud makes suspected fraud flag the order for a person to review, instead of cancelling the order.
	FlagFraud bool
	// StepTimeouts has how long an order may wait at each declared step that has a limit.
	StepTimeouts map[message.Step]time.Duration
	// Timeout is how long an order may stay open, not counting time at a pending step. An unpaid order is then cancelled,
	// and a paid one is flagged.
	Timeout time.Duration
	// SweepEvery is the pause between sweeps for overdue orders.
	SweepEvery time.Duration
	// EraseAfter is how long a finished order keeps its customer's data; 0 means for ever.
	EraseAfter time.Duration
	// MaxOpen is the number of open orders at which new orders are refused; 0 means no limit. Orders that wait for a declared step's
	// callback or for their customer's money do not count.
	MaxOpen int64
	// NewID makes the id of an order that has no Idempotency-Key.
	NewID func() string
	// ComparisonWait is how long after startup a restored shop holds requests back while the payment provider's records are being read. 0
	// means that requests do not wait.
	ComparisonWait time.Duration
	// Slot is the key of the row in order_counts that this instance updates. Instances may share a slot, but then wait for its lock.
	Slot string
	// SegmentOrders is how many orders a segment of the search index has. Only tests set it, and 0 means a few thousand.
	SegmentOrders int
	// Barrier waits until this service has handled all messages that the other services have published so far.
	Barrier func(context.Context) error
	// Working returns an error if this process sees an outage that keeps orders from making progress. Timeouts are suspended meanwhile.
	Working func(context.Context) error
	// Finished, if not nil, is called with each order that reaches a final status. It must not keep or change the order.
	Finished func(*order.Order)
}

// Service is the order service.
type Service struct {
	engine     *engine.Engine
	config     Config
	watchers   watchers
	admission  admission
	comparison comparison
}

// New binds the service to its engine.
func New(e *engine.Engine, config Config) *Service {
	s := &Service{engine: e, config: config, comparison: comparison{startedAt: e.Now()}}
	e.Read(append(order.Reads(), message.OrderRequested), s.handle)
	e.Every(config.SweepEvery, "deadlines", s.Sweep)
	e.Every(signEvery, "the search index", s.Sign)
	if config.EraseAfter > 0 {
		e.Every(retentionPause(config.EraseAfter), "erasing old orders", s.EraseOld)
	}
	return s
}

// errIDTaken rejects a requested order whose id belongs to a different order. The request becomes a dead letter, where it would otherwise
// be dropped silently as a duplicate.
var errIDTaken = errors.New("a different order has this orderId; give the new order another id")

func (s *Service) handle(m *message.Message) *engine.Task {
	return &engine.Task{
		Need: func(b *engine.Batch) {
			if s.need(b, m.OrderID); m.Type == message.OrderRequested {
				s.needLostOrder(b, m.OrderID)
			}
		},
		Decide: func(b *engine.Batch) {
			switch o := s.get(b, m.OrderID); {
			case m.Type == message.OrderRequested && o == nil:
				if err := s.place(b, m.OrderID, *m.Purchase, s.findLostOrder(b, m.OrderID), ""); err != nil {
					b.Reject(err)
				}
			case m.Type == message.OrderRequested && !o.Matches(m.Purchase):
				b.Reject(errIDTaken)
			case m.Type == message.FraudDetected && o != nil && s.config.FlagFraud:
				s.change(b, o, func() order.Effect { return o.FlagFraud(m.Detail, b.Now) })
			case m.Type != message.OrderRequested && o != nil:
				s.change(b, o, func() order.Effect { return o.Receive(m, b.Now) })
			}
		},
	}
}

// need asks for all rows that a change to an order may touch: the order, its saga and this instance's counts.
func (s *Service) need(b *engine.Batch, id string) {
	tallies.Need(b.Rows, s.config.Slot)
	if !Orders.Need(b.Rows, id) {
		return
	}
	if o := Orders.Get(b.Rows, id); o != nil && o.Flow == message.Orchestration {
		Sagas.Need(b.Rows, id)
	}
}

func (s *Service) get(b *engine.Batch, id string) *order.Order {
	o := Orders.Get(b.Rows, id)
	if o != nil && o.Flow == message.Orchestration {
		if o.Saga = Sagas.Get(b.Rows, id); o.Saga == nil {
			// The engine recovers from this panic and parks the message, which can be replayed after the row is repaired.
			panic("the saga of order " + id + " is missing")
		}
	}
	return o
}

// change runs decide on an order. If the order changes, it stores the order and publishes the resulting messages.
func (s *Service) change(b *engine.Batch, o *order.Order, decide func() order.Effect) {
	before, wasErased, addedBefore := classOf(o), o.Erased, addedLines(o)
	o.Restored, o.Uncompared = s.mayHaveLostCalls(o), s.uncompared(o)
	if effect := decide(); effect.Changed {
		effect.Messages = append(effect.Messages, o.Resume(b.Now)...)
		s.save(b, o, before, effect)
	}
	if o.Erased != wasErased {
		Orders.Rewrite(b.Rows, o)
	}
	if o.Erased != wasErased || addedLines(o) != addedBefore {
		s.markForSearch(b, o)
	}
}

func (s *Service) save(b *engine.Batch, o *order.Order, before countClass, effect order.Effect) {
	Orders.Put(b.Rows, o)
	if o.Saga != nil {
		Sagas.Put(b.Rows, o.Saga)
	}
	b.Publish(effect.Messages...)
	if now := classOf(o); now != before {
		s.count(b, before, -1)
		s.count(b, now, +1)
	}
	if o.Status != before.status && o.Status.Final() {
		finished := *o
		b.AfterCommit(func() { s.finished(&finished) })
	}
}

// countClass holds the properties by which orders are counted in a tally. The zero value stands for an order that does not exist yet.
type countClass struct {
	status            order.Status
	waiting, settling bool
}

func classOf(o *order.Order) countClass {
	return countClass{status: o.Status, waiting: o.Waiting(), settling: o.Status.Final() && o.Settling()}
}

func (s *Service) count(b *engine.Batch, c countClass, delta int64) {
	share := s.tallyIn(b)
	share.add(c, delta)
	tallies.Put(b.Rows, share)
}

func (t *tally) add(c countClass, delta int64) {
	i := slices.Index(order.Statuses[:], c.status)
	if i < 0 {
		return
	}
	t.Counts[i] += delta
	if c.waiting {
		t.Waiting += delta
	}
	if c.settling {
		t.Settling += delta
	}
}

func (s *Service) tallyIn(b *engine.Batch) *tally {
	if share := tallies.Get(b.Rows, s.config.Slot); share != nil {
		return share
	}
	return &tally{Slot: s.config.Slot}
}

func (s *Service) finished(o *order.Order) {
	s.watchers.wake(o.ID)
	if s.config.Finished != nil {
		s.config.Finished(o)
	}
	s.engine.Log.Debug("order finished", "orderId", o.ID, "status", o.Status, "reason", o.Reason)
}
