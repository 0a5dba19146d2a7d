package orders

import (
	"context"
	"errors"
	"strings"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/engine"
)

// ErrNoOrder refuses an id that no order has.
var ErrNoOrder = errors.New("no order has this id")

// Action is something that is asked of an order.
type Action struct {
	name string
	// faults is what is wrong with the request, whatever the order.
	faults validate.Faults
	apply  func(*order.Order, time.Time) (order.Effect, error)
}

func checkNote(field, note string) (faults validate.Faults) {
	faults.Add(field, validate.Prose(note, validate.MaxNoteLength))
	return faults
}

// Cancel turns an order back. Asking again, or for an order that is already going back, is harmless.
func Cancel(note string) Action {
	return Action{"cancel an order", checkNote("note", note), func(o *order.Order, now time.Time) (order.Effect, error) {
		if err := o.WhyNotCancel(); err != nil {
			return order.Effect{}, err
		}
		return o.CancelOnceCaughtUp(message.Requested, note, now), nil
	}}
}

// Retry drives an order again from what the databases hold.
func Retry(note string) Action {
	return Action{"retry an order", checkNote("note", note), func(o *order.Order, now time.Time) (order.Effect, error) {
		return o.Retry(note, now), nil
	}}
}

// Resolve records what a person settled outside, and lets the order go on.
func Resolve(word order.ResolveRequest) Action {
	faults := checkNote("note", word.Note)
	if takesReference := word.Resolution == order.Refunded || word.Resolution == order.Charged; word.Reference != "" && takesReference {
		faults.Add("reference", validate.Name(word.Reference))
	} else if word.Reference != "" {
		faults.Add("reference", "names a refund or a capture that a person has made, so it goes only with refunded or charged")
	}
	return Action{"resolve an order", faults, func(o *order.Order, now time.Time) (order.Effect, error) { return o.Resolve(word, now) }}
}

// Block keeps an order's units from leaving.
func Block(note string) Action {
	return Action{"block an order", checkNote("note", note), func(o *order.Order, now time.Time) (order.Effect, error) {
		return o.Block(note, now)
	}}
}

// Unblock lets a blocked order's units leave.
func Unblock(note string) Action {
	return Action{"unblock an order", checkNote("note", note), func(o *order.Order, now time.Time) (order.Effect, error) {
		return o.Unblock(note, now)
	}}
}

// Answer ends a pending step.
func Answer(answer order.Answer) Action {
	faults := checkNote("reason", answer.Detail)
	faults = append(faults, checkNote("reference", answer.Reference)...)
	faults.Add("data", answer.Data.Problem(message.MaxDataBytes))
	return Action{"end a pending step", faults, func(o *order.Order, now time.Time) (order.Effect, error) {
		return o.Answer(answer, now)
	}}
}

// AddNote is AddNewNote for a caller that cannot say whether it has sent the note before: a quick repeat changes nothing.
func AddNote(text string) Action {
	action := AddNewNote(text)
	action.apply = func(o *order.Order, now time.Time) (order.Effect, error) {
		if o.NoteIsResent(text, now) {
			return order.Effect{}, nil
		}
		return o.AddNote(text, now)
	}
	return action
}

// AddNewNote adds a note for the people who work on the order, even if an earlier note says the same.
func AddNewNote(text string) Action {
	faults := checkNote("note", text)
	if strings.TrimSpace(text) == "" {
		faults.Add("note", "is required")
	}
	return Action{"add a note", faults, func(o *order.Order, now time.Time) (order.Effect, error) { return o.AddNote(text, now) }}
}

// Unless refuses the action with the error that objection returns, which sees the order under its lock.
func (a Action) Unless(objection func(*order.Order) error) Action {
	return Action{a.name, a.faults, func(o *order.Order, now time.Time) (order.Effect, error) {
		if err := objection(o); err != nil {
			return order.Effect{}, err
		}
		return a.apply(o, now)
	}}
}

// Preview returns the order as the action would leave it, and changes nothing.
func (s *Service) Preview(o *order.Order, action Action) (*order.Order, error) {
	if len(action.faults) > 0 {
		return nil, action.faults
	}
	trial := o.Clone()
	_, err := action.apply(&trial, s.engine.Now())
	return &trial, err
}

// Acted is what became of one order: its state after the action, or why that was refused.
type Acted struct {
	Order   order.Order
	Refusal error
}

// Act applies an action to each of the orders, in shared commits.
func (s *Service) Act(ctx context.Context, action Action, ids ...string) ([]Acted, error) {
	if len(action.faults) > 0 {
		return nil, action.faults
	}
	if err := s.awaitComparison(ctx); err != nil {
		return nil, err
	}
	results := make([]Acted, len(ids))
	tasks := make([]*engine.Task, len(ids))
	for i, id := range ids {
		tasks[i] = &engine.Task{
			Need:   func(b *engine.Batch) { s.need(b, id) },
			Decide: func(b *engine.Batch) { results[i] = s.act(b, engine.Actor(ctx), action, id) },
		}
	}
	if err := s.engine.Do(ctx, action.name, tasks...); err != nil {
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

func (s *Service) act(b *engine.Batch, by string, action Action, id string) Acted {
	o := s.get(b, id)
	if o == nil {
		return Acted{Refusal: ErrNoOrder}
	}
	var refusal error
	apply := func() (effect order.Effect) {
		effect, refusal = action.apply(o, b.Now)
		return effect
	}
	s.change(b, o, func() order.Effect { return o.ActAs(by, apply) })
	return Acted{Order: o.Clone(), Refusal: refusal}
}
