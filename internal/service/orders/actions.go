package orders

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/engine"
)

// Why an action on an order is refused.
var (
	ErrNoOrder = errors.New("no order has this id")
	// ErrUnfitting is an action that does not fit the state that the order is in.
	ErrUnfitting = errors.New("this does not fit the order as it stands")
)

// maxNoteBytes bounds an operator's note, which every redrive publishes again.
const maxNoteBytes = 1000

// Action is something that is asked of an order.
type Action struct {
	name, note string
	apply      func(*order.Order, time.Time) order.Effect
	// excuse says why the action changed nothing, or returns nil if that is as good as success.
	excuse func(*order.Order) error
}

// Cancel turns an order back. Asking again, or for an order that is already going back, is harmless.
func Cancel(note string) Action {
	return Action{
		name: "cancel an order", note: note,
		apply: func(o *order.Order, now time.Time) order.Effect { return o.Cancel(message.Requested, note, now) },
		excuse: func(o *order.Order) error {
			if o.CancelRefused() {
				return fmt.Errorf("%w: the carrier has refused to cancel it, so only an operator can take it further", ErrUnfitting)
			}
			return nil
		},
	}
}

// Retry drives an order again from what the databases hold.
func Retry(note string) Action {
	return Action{name: "retry an order", note: note, apply: func(o *order.Order, now time.Time) order.Effect { return o.Retry(note, now) }}
}

// Resolve records what a person settled outside, and lets the saga go on.
func Resolve(resolution order.Resolution, note string) Action {
	return Action{
		name: "resolve an order", note: note,
		apply: func(o *order.Order, now time.Time) order.Effect { return o.Resolve(resolution, note, now) },
		excuse: func(o *order.Order) error {
			if fitting := o.Resolutions(); len(fitting) > 0 {
				return fmt.Errorf("%w: it can be resolved as one of %v", ErrUnfitting, fitting)
			}
			if o.Attention != "" {
				return fmt.Errorf("%w: the provider has yet to answer, so wait or retry", ErrUnfitting)
			}
			return fmt.Errorf("%w: no payment or shipment of it is stuck", ErrUnfitting)
		},
	}
}

// Acted is what became of one order: its state after the action, or why that was refused.
type Acted struct {
	Order   order.Order
	Refusal error
}

// Act applies an action to each of the orders, in shared commits.
func (s *Service) Act(ctx context.Context, action Action, ids ...string) ([]Acted, error) {
	if problem := validate.Text(action.note, maxNoteBytes); problem != "" {
		return nil, validate.Faults{{Field: "note", Problem: problem}}
	}
	results := make([]Acted, len(ids))
	tasks := make([]*engine.Task, len(ids))
	for i, id := range ids {
		tasks[i] = &engine.Task{
			Need:   func(b *engine.Batch) { s.need(b, id) },
			Decide: func(b *engine.Batch) { results[i] = s.act(b, action, id) },
		}
	}
	if err := s.Do(ctx, action.name, tasks...); err != nil {
		return nil, err
	}
	return results, nil
}

// ActOn is Act for one order, with a refusal as its error.
func (s *Service) ActOn(ctx context.Context, action Action, id string) (*order.Order, error) {
	results, err := s.Act(ctx, action, id)
	if err != nil {
		return nil, err
	}
	return &results[0].Order, results[0].Refusal
}

func (s *Service) act(b *engine.Batch, action Action, id string) Acted {
	o := s.get(b, id)
	if o == nil {
		return Acted{Refusal: ErrNoOrder}
	}
	changed := s.change(b, o, func() order.Effect { return action.apply(o, b.Now) })
	result := Acted{Order: *o}
	if o.Saga != nil {
		result.Order.Saga = new(*o.Saga) // Later tasks of the batch may move the saga on.
	}
	if !changed && action.excuse != nil {
		result.Refusal = action.excuse(o)
	}
	return result
}
