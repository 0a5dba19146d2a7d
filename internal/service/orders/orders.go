// Package orders is the service that accepts orders, follows them to their end, and orchestrates
// those that ask for it.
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

// Config is how the service treats orders.
type Config struct {
	// Flow and Plans apply to new orders. The default plan has the empty name.
	Flow  message.Flow
	Plans map[string]saga.Plan
	// So do Dispatch and Capture.
	Dispatch purchase.DispatchMode
	Capture  purchase.CaptureMode
	// FlagFraud has a finding of fraud flag its order for a person, and not cancel it.
	FlagFraud bool
	// StepTimeouts has how long an order may wait at each declared step that has a limit.
	StepTimeouts map[message.Step]time.Duration
	// Timeout is how long an order may stay open.
	Timeout time.Duration
	// SweepEvery is the pause between two looks for orders that are past it.
	SweepEvery time.Duration
	// EraseAfter is how long a finished order keeps its customer's data; 0 means for good.
	EraseAfter time.Duration
	// MaxOpen is the number of open orders at which new ones are refused; 0 means no limit. Those that wait at a step do not count.
	MaxOpen int64
	// NewID makes the id of an order that has no Idempotency-Key.
	NewID func() string
	// ComparisonWait is how long after a start requests wait for the provider's records, in a restored shop. 0 means that they do not wait.
	ComparisonWait time.Duration
	// Slot names this instance's row of the counts. Instances that share one only slow each other.
	Slot string
	// Barrier returns once this service has read all that the others had to tell it.
	Barrier func(context.Context) error
	// Working returns nil while an order can make its way, as far as this process can tell.
	Working func(context.Context) error
	// Finished, if not nil, is told of each order that becomes final. It must not keep or change it.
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
	e.PauseUnderLoad()
	e.Every(config.SweepEvery, "deadlines", s.Sweep)
	if config.EraseAfter > 0 {
		e.Every(retentionPause(config.EraseAfter), "erasing old orders", s.EraseOld)
	}
	return s
}

// errIDTaken parks an order that would otherwise be lost as the duplicate of a different order.
var errIDTaken = errors.New("a different order has this orderId; give this one another")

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

// need asks for all that a change to an order touches.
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
			panic("the saga of order " + id + " is missing") // Parks the message, to be replayed after a repair.
		}
	}
	return o
}

// change makes a decision on an order, and stores what follows from it.
func (s *Service) change(b *engine.Batch, o *order.Order, decide func() order.Effect) {
	before, wasErased := classOf(o), o.Erased
	o.Restored, o.Uncompared = s.mayHaveLostCalls(o), s.uncompared(o)
	if effect := decide(); effect.Changed {
		effect.Messages = append(effect.Messages, o.Resume(b.Now)...)
		s.save(b, o, before, effect)
	}
	if o.Erased != wasErased {
		Orders.Rewrite(b.Rows, o)
	}
}

func (s *Service) save(b *engine.Batch, o *order.Order, before class, effect order.Effect) {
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

// class is what an order is counted by. Its zero value is an order that has not been placed.
type class struct {
	status            order.Status
	waiting, settling bool
}

func classOf(o *order.Order) class {
	return class{status: o.Status, waiting: o.Waiting(), settling: o.Status.Final() && o.Settling()}
}

func (s *Service) count(b *engine.Batch, c class, delta int64) {
	i := slices.Index(order.Statuses[:], c.status)
	if i < 0 {
		return
	}
	share := tallies.Get(b.Rows, s.config.Slot)
	if share == nil {
		share = &tally{Slot: s.config.Slot}
	}
	share.Counts[i] += delta
	if c.waiting {
		share.Waiting += delta
	}
	if c.settling {
		share.Settling += delta
	}
	tallies.Put(b.Rows, share)
}

func (s *Service) finished(o *order.Order) {
	s.watchers.wake(o.ID)
	if s.config.Finished != nil {
		s.config.Finished(o)
	}
	s.engine.Log.Debug("order finished", "orderId", o.ID, "status", o.Status, "reason", o.Reason)
}
