// Package participant owns the rules that inventory, payment and shipping share: do once, undo once,
// whatever arrives twice, late or in the wrong order.
package participant

import (
	"slices"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
)

// State is how far a step has got with an order.
type State string

// The states. A record that has none has not been stored.
const (
	Doing   State = "DOING"
	Done    State = "DONE"
	Refused State = "REFUSED"
	// Skipped is the tombstone: the undo came first, so the action will never happen.
	Skipped     State = "SKIPPED"
	Undoing     State = "UNDOING"
	Undone      State = "UNDONE"
	UndoRefused State = "UNDO_REFUSED"
	// Lost stands for a row that the database has lost. Only a person can say what is left to undo.
	Lost State = "LOST"
)

// Holds reports that the action has happened and is not known to be reversed.
func (s State) Holds() bool { return s == Done || s == Undoing || s == UndoRefused }

// Record is one step's part in one order. Keeping it for good is the guard against duplicates.
type Record struct {
	message.Subject
	Marks
	Journal message.Journal
}

// Marks is the part of a record that changes, other than its journal.
type Marks struct {
	State State
	// UndoWanted is an undo that waits for the action's outcome.
	UndoWanted bool
	// Reference is the provider's name for the action.
	Reference  string
	Checkpoint string
	// Round counts refused undos. Each makes the next one a new operation, with a new key.
	Round int
	// Attempt is the highest OrderRedriven answered.
	Attempt int
	// Prompts counts the reasons to ask the provider again: its notices, and a person's word on a call
	// whose outcome is unknown. Answered is how many of them its answers have covered.
	Prompts, Answered int
}

// vocabulary is all that differs between the steps.
type vocabulary struct {
	do, undo                                    call.Operation
	done, refused, skipped, undone, undoRefused message.Type
	refusal                                     message.Reason
}

var vocabularies = map[message.Step]*vocabulary{
	message.Inventory: {
		do: call.Reserve, undo: call.Release, refusal: message.OutOfStock,
		done: message.StockReserved, refused: message.StockRejected,
		skipped: message.StockReleased, undone: message.StockReleased,
	},
	message.Payment: {
		do: call.Charge, undo: call.Refund, refusal: message.PaymentDeclined,
		done: message.PaymentApproved, refused: message.PaymentFailed,
		skipped: message.PaymentCancelled, undone: message.PaymentRefunded, undoRefused: message.RefundFailed,
	},
	message.Shipping: {
		do: call.Book, undo: call.Cancel, refusal: message.ShippingRefused,
		done: message.ShipmentBooked, refused: message.ShipmentRefused,
		skipped: message.ShipmentCancelled, undone: message.ShipmentCancelled, undoRefused: message.ShipmentCancelRefused,
	},
}

// Request returns the call that the record waits on, or the zero Request.
func (r *Record) Request(step message.Step) call.Request {
	words, round := vocabularies[step], r.Round
	request := call.Request{OrderID: r.OrderID, Purchase: r.Purchase, Checkpoint: r.Checkpoint, Prompt: r.Prompts}
	switch prompted := r.Prompts > r.Answered; {
	case r.State == Doing && r.UndoWanted:
		request.Operation, request.Intent = words.do, call.Abandon
	case r.State == Doing:
		request.Operation = words.do
	case r.State == Undoing:
		request.Operation, request.Reference = words.undo, r.Reference
	case prompted && r.gaveUp():
		request.Operation, request.Intent = words.do, call.Void
	case prompted && r.State == Undone && r.refundedByHand():
		// A person's refund began a new round, so the provider's own undo is of the round before.
		request.Operation, request.Reference, request.Intent, round = words.undo, r.Reference, call.Void, round-1
	case prompted && r.State == Undone:
		request.Operation, request.Reference, request.Intent = words.undo, r.Reference, call.Recheck
	default:
		return call.Request{}
	}
	request.Key = call.Key(r.OrderID, request.Operation, round)
	return request
}

// gaveUp reports that the action was wanted once, and is recorded as not done.
func (r *Record) gaveUp() bool {
	return (r.State == Refused || r.State == Skipped) && r.Purchase != nil
}

// doubt returns the result that the provider may have brought about although a person settled the
// step otherwise, until either of them has said which it was.
func (r *Record) doubt() message.Result { return r.Journal.Last().InDoubt }

// refundedByHand reports that a person's refund has been heard of already.
func (r *Record) refundedByHand() bool {
	return r.Journal.Has(message.RefundRepeated) ||
		slices.ContainsFunc(r.Journal, func(f message.Fact) bool { return f.Settled == message.Undone })
}

// Sound reports that the state is one that the journal's last result can lead to.
func (r *Record) Sound(step message.Step) bool {
	var last message.Type
	for _, fact := range r.Journal {
		if fact.Kind().Result != "" {
			last = fact.Type
		}
	}
	words := vocabularies[step]
	if r.State == Undoing {
		return last != "" && (last != words.undone || last == words.skipped)
	}
	reported, known := map[State]message.Type{
		Doing: "", Done: words.done, Refused: words.refused, Skipped: words.skipped, Undone: words.undone, UndoRefused: words.undoRefused,
	}[r.State]
	return known && reported == last
}
