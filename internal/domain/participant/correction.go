package participant

import (
	"strings"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
)

// This file has the rules for news that overrules the provider's, or comes after it: a person's word,
// the answer to a call that is no longer wanted, and a provider's notice.

// resolve takes a person's word in place of the provider's.
func (t *Turn) resolve(m *message.Message) {
	r := t.record
	switch {
	case r.State == Doing && m.Settled == message.Done:
		t.acted(call.Outcome{Status: call.Done, Reference: r.Checkpoint, Detail: m.Detail})
	case r.State == Doing && m.Settled == message.Refused:
		t.giveUp(m.Detail)
	case r.State.Holds() && m.Settled == message.Undone:
		fact := message.Fact{Type: t.words.undone, Detail: m.Detail, Settled: message.Undone}
		if r.State == Undoing && t.step == message.Payment { // A shipment takes no harm from being cancelled twice.
			fact.InDoubt = t.raiseDoubt(message.Undone)
		}
		r.Round++ // No later failure of the provider's own undo may reopen this.
		t.enter(Undone, fact)
	case r.State == Undone && m.Settled == message.Undone && t.step == message.Payment && !r.refundedByHand():
		r.Round++
		t.publish(message.Fact{Type: message.RefundRepeated}) // The provider's own refund came just before.
	}
}

// giveUp records that the action was not done. It keeps the checkpoint, which voiding the action needs.
func (t *Turn) giveUp(detail string) {
	r := t.record
	fact := message.Fact{Type: t.words.refused, Reason: t.words.refusal, Detail: detail, InDoubt: t.raiseDoubt(message.Done)}
	if r.State = Refused; r.UndoWanted {
		r.State, fact.Type, fact.Reason = Skipped, t.words.skipped, ""
	}
	t.publish(fact)
}

// raiseDoubt has the current call voided if a request for it may have left. The person looked at the
// provider's records some time ago, and the request may have arrived since.
func (t *Turn) raiseDoubt(result message.Result) message.Result {
	if t.Unsent {
		return ""
	}
	t.record.Prompts++
	return result
}

// answerDoubt takes a person's second word, given after the provider could not be asked.
func (t *Turn) answerDoubt(m *message.Message) {
	switch r := t.record; {
	case m.InDoubt != r.doubt(): // It has been cleared up since.
	case m.Settled == message.Done:
		t.undoLate(r.Checkpoint)
	default:
		t.confirm(m.Detail)
	}
}

// reportLate takes the outcome of a call that the record had settled already.
func (t *Turn) reportLate(request call.Request, outcome call.Outcome) {
	r := t.record
	ofGivenUpAction := r.gaveUp() && request.Key == call.Key(r.OrderID, t.words.do, 0)
	ofRefundByHand := r.State == Undone && r.refundedByHand() && request.Key == call.Key(r.OrderID, call.Refund, r.Round-1)
	ofFinishedUndo := r.State == Undone && request.Key == call.Key(r.OrderID, t.words.undo, r.Round)
	switch status := outcome.Status; {
	case ofFinishedUndo && status == call.Refused:
		t.undid(outcome) // A refund can fail days after it was accepted.
	case !ofGivenUpAction && !ofRefundByHand, status == call.Pending:
	case status == call.Unsupported:
		t.Stall(outcome.Detail)
	case status != call.Done:
		t.confirm("the provider confirms that it did not " + string(request.Operation) + " it")
	case ofGivenUpAction:
		t.undoLate(outcome.Reference)
	case !r.Journal.Has(message.RefundRepeated):
		t.publish(message.Fact{Type: message.RefundRepeated})
	}
}

func (t *Turn) confirm(detail string) {
	if t.record.doubt() != "" {
		t.publish(message.Fact{Type: message.StepConfirmed, Step: t.step, Detail: detail})
	}
}

func (t *Turn) undoLate(reference string) {
	t.record.Reference = reference
	t.enter(Undoing, message.Fact{Type: message.StepWaiting, Step: t.step, Detail: "it was done after all, and is being undone"})
}

// Notice has the provider asked again, if its notice may be news.
func (t *Turn) Notice(notice call.Notice) {
	r := t.record
	var news bool
	switch {
	case r.State == Doing, r.State == Undoing:
		news = true
	case r.gaveUp():
		if r.Checkpoint == "" && r.settledWithoutCheckpoint() {
			r.Checkpoint = notice.Reference
		}
		news = notice.Operation == t.words.do && notice.Status == call.Done && notice.Reference == r.Checkpoint
	case r.State == Undone && notice.Operation == t.words.undo:
		failed := notice.Status == call.Refused
		news = failed != r.refundedByHand() // After a person's refund it is the provider's success that matters.
	}
	if news {
		r.Prompts++
	}
}

// settledWithoutCheckpoint reports an action that a person gave up under the first release, which forgot the
// checkpoint then. Only a notice can name it again, and the provider's adapter checks that it fits the order.
func (r *Record) settledWithoutCheckpoint() bool {
	last := r.Journal.Last()
	return last.InDoubt == "" && last.Kind().Result != "" && strings.HasPrefix(last.Detail, "resolved as ")
}
