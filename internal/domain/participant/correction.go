package participant

import (
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
)

// This file has the rules for news that overrules the provider's, or comes after it: a person's word,
// the answer to a call that is no longer wanted, and a provider's notice.

// resolve takes a person's word in place of the provider's.
func (d *Decision) resolve(m *message.Message) {
	r := d.record
	switch d.trouble(m.InDoubt).Correct(m.Settled) {
	case saga.CountAsDone:
		d.finishAction(call.Outcome{Status: call.Done, Reference: r.Checkpoint, Detail: m.Detail})
	case saga.GiveUp:
		d.giveUp(m.Detail)
	case saga.CountAsUndone:
		d.enter(Undone, message.Fact{Type: d.step.Undo.Done, Detail: m.Detail, Settled: message.Undone})
	case saga.UndoNow:
		d.undoLate(r.Checkpoint)
	case saga.ClearDoubt:
		d.clearDoubt(m.Detail)
	}
}

// trouble is what a person's word finds when it arrives. Answering is the doubt that the word was about, if any.
func (d *Decision) trouble(answering message.Result) saga.Trouble {
	switch r := d.record; {
	case answering != "" && answering != r.doubt():
		return saga.NoTrouble // The provider has cleared it up since.
	case answering == message.Done:
		return saga.ActionInDoubt
	case r.State == Doing:
		return saga.ActionUnknown
	case r.State.Holds() && d.step.Undo.Operation != "":
		return saga.UndoUnknown
	}
	return saga.NoTrouble
}

// giveUp records that the action was not done. It keeps the checkpoint, which voiding the action needs.
func (d *Decision) giveUp(detail string) {
	r := d.record
	fact := message.Fact{Type: d.step.Action.Refused, Reason: d.step.Action.Reason, Detail: detail, InDoubt: d.raiseDoubt()}
	r.State = Refused
	if r.UndoWanted {
		r.State, fact.Type, fact.Reason = Skipped, d.step.Undo.Skipped, ""
	}
	d.publish(fact)
}

// raiseDoubt has the current call voided if a request for it may have left. The person looked at the
// provider's records some time ago, and the request may have arrived since.
func (d *Decision) raiseDoubt() message.Result {
	if d.Unsent {
		return ""
	}
	d.record.Prompts++
	return message.Done
}

func (d *Decision) clearDoubt(detail string) {
	if d.record.doubt() != "" {
		d.publish(message.Fact{Type: message.StepConfirmed, Detail: detail})
	}
}

// reportLate takes the outcome of a call for an action that has been given up.
func (d *Decision) reportLate(request call.Request, outcome call.Outcome) {
	r, step := d.record, d.step
	if !r.gaveUp() || request.Key != r.key(step, step.Action.Operation, 0) {
		return
	}
	// A declared step that was given up but has the order in hand would go on to finish it.
	takenOn := outcome.Status == call.Pending && step.Action.Pending != "" && r.doubt() == message.Done
	switch status := outcome.Status; {
	case status == call.Done || takenOn:
		d.undoLate(outcome.Reference)
	case status == call.Pending:
	case status == call.Unsupported:
		d.Stall(outcome.Detail)
	default:
		d.clearDoubt("the provider confirms that it did not " + string(request.Operation) + " it")
	}
}

func (d *Decision) undoLate(reference string) {
	d.record.Reference = reference
	d.enter(Undoing, message.Fact{Type: message.StepWaiting, Detail: "it was done after all, and is being undone"})
}

// Notice has the provider asked again, if its notice may be news.
func (d *Decision) Notice(notice call.Notice) {
	r := d.record
	var news bool
	switch {
	case r.State == Doing:
		news = true
	case r.gaveUp():
		if r.Checkpoint == "" && r.givenUpWithoutDoubt() {
			r.Checkpoint = notice.Reference
		}
		news = notice.Operation == d.step.Action.Operation && notice.Status == call.Done && notice.Reference == r.Checkpoint
	}
	if news {
		r.Prompts++
	}
}

// givenUpWithoutDoubt reports an action that a person has given up, and that nothing is voiding. If the record has no checkpoint,
// only a notice can name the payment that the provider has taken all the same. The provider's adapter checks that it fits the order.
func (r *Record) givenUpWithoutDoubt() bool {
	last := r.Facts.Last()
	return last.InDoubt == "" && saga.ResultOf(last.Type) != "" && message.ResolutionIn(last.Detail) != ""
}
