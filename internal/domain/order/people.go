package order

import (
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/message"
)

// This file has what an order remembers of the people who work on it.

// ActAs runs decide, and sets actor as the Actor of every fact that the order records meanwhile.
func (o *Order) ActAs(actor string, decide func() Effect) Effect {
	o.actor = actor
	defer func() { o.actor = "" }()
	return decide()
}

// MaxNotes bounds what notes add to the order's row, and to each redrive.
const MaxNotes = 100

// StaffNote is what somebody has written about an order.
type StaffNote struct {
	Time  time.Time `json:"time"`
	Actor string    `json:"actor,omitempty"`
	Note  string    `json:"note"`
}

// Notes lists the staff's notes on the order, oldest first.
func (o *Order) Notes() (notes []StaffNote) {
	for _, fact := range o.Facts {
		if erased := fact.Detail == ""; fact.Type == message.NoteAdded && !erased {
			notes = append(notes, StaffNote{Time: fact.Time, Actor: fact.Actor, Note: fact.Detail})
		}
	}
	return notes
}

// resendWindow is how long a note with the same text counts as a repeat of the same request, sent again after a lost reply.
const resendWindow = 5 * time.Minute

// NoteIsResent reports that the writer's last note has the same text and is less than resendWindow old. This check replaces an idempotency
// key for notes. The same text, such as "rang, no answer", can still be added on Monday and again on Tuesday.
func (o *Order) NoteIsResent(text string, now time.Time) bool {
	for _, note := range slices.Backward(o.Notes()) {
		if note.Actor == o.actor {
			return note.Note == text && now.Sub(note.Time) < resendWindow
		}
	}
	return false
}

// AddNote records a note.
func (o *Order) AddNote(text string, now time.Time) (Effect, error) {
	if len(o.Notes()) >= MaxNotes {
		return Effect{}, fmt.Errorf("%w: an order takes at most %d notes", ErrUnfitting, MaxNotes)
	}
	o.publish(message.Fact{Type: message.NoteAdded, Detail: text}, now)
	return Effect{Changed: true, Messages: o.subject().Messages(o.Facts, len(o.Facts)-1)}, nil
}

// Decision is a request that has changed the order's course: a cancellation, a resolution, a step's callback, a block or a request after
// checkout.
type Decision struct {
	message.Fact
	// Sale is set if the decision is about a request after checkout.
	Sale *AfterSale
}

var decisionTypes = []message.Type{
	message.CancellationRequested, message.OrderResolved, message.StepAnswered,
	message.DispatchUnblocked, message.ParcelResolved, message.LostMovementsAccepted,
}

// Decisions lists the order's decisions, oldest first. The list only grows, so a caller can compare its length with an earlier one to see
// whether anyone has acted on the order since.
func (o *Order) Decisions() (decisions []Decision) {
	for _, fact := range o.Facts {
		if slices.Contains(decisionTypes, fact.Type) || isBlockByPerson(fact) {
			decisions = append(decisions, Decision{Fact: fact})
		}
	}
	for i := range o.AfterSales {
		sale := &o.AfterSales[i]
		for n, fact := range sale.Facts {
			if asked := n == 0 && sale.Entry.Kind != aftersale.Capture; asked || fact.Type == message.OrderResolved {
				decisions = append(decisions, Decision{fact, sale})
			}
		}
	}
	slices.SortStableFunc(decisions, func(a, b Decision) int { return a.Time.Compare(b.Time) })
	return decisions
}
