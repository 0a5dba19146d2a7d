package participant

import (
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
)

// This file has the rules for news that overrules the provider's, or comes after it: a person's word,
// the answer to a call that is no longer wanted, and a provider's notice.

// resolve takes a person's word in place of the provider's.
func (d *Decision) resolve(m *message.Message) {
	r := d.record
	switch {
	case m.Settled == message.UndoRefused && m.ProviderReference != "":
		d.FailedAtProvider(m.ProviderReference)
		return
	case m.Settled == message.Undone && r.failedAtProviderSince(m.Time):
		return // A redrive repeats the word, but the refund that it spoke of has failed.
	}
	switch d.trouble(m.InDoubt).Correct(m.Settled) {
	case saga.CountAsDone:
		d.finishAction(call.Outcome{Status: call.Done, Reference: r.Checkpoint, Detail: m.Detail})
	case saga.GiveUp:
		d.giveUp(m.Detail)
	case saga.CountAsUndone:
		d.countAsUndone(m.Detail, m.ProviderReference)
	case saga.UndoNow:
		d.undoLate(r.Checkpoint)
	case saga.ClearDoubt:
		d.clearDoubt(m.Detail)
	case saga.ReportRepeatedUndo:
		r.KeyVersion++
		d.publish(message.Fact{Type: d.step.Undo.Repeated})
	}
}

// trouble is what a person's word finds when it arrives. Answering is the doubt that the word was about, if any.
func (d *Decision) trouble(answering message.Result) saga.Trouble {
	switch r := d.record; {
	case answering != "" && answering != r.doubt():
		return saga.NoTrouble // The provider has cleared it up since.
	case answering == message.Done:
		return saga.ActionInDoubt
	case answering == message.Undone:
		return saga.UndoInDoubt
	case r.State == Doing:
		return saga.ActionUnknown
	case r.State.Holds():
		return saga.UndoUnknown
	case r.State == Undone && d.step.Undo.Repeated != "" && !r.undoneByHand(d.step):
		return saga.UndoneMeanwhile
	}
	return saga.NoTrouble
}

// giveUp records that the action was not done. It keeps the checkpoint, which voiding the action needs.
func (d *Decision) giveUp(detail string) {
	r := d.record
	fact := message.Fact{Type: d.step.Action.Refused, Reason: d.step.Action.Reason, Detail: detail, InDoubt: d.raiseDoubt(message.Done)}
	r.State = Refused
	if r.UndoWanted {
		r.State, fact.Type, fact.Reason = Skipped, d.step.Undo.Skipped, ""
	}
	d.publish(fact)
}

func (d *Decision) countAsUndone(detail, reference string) {
	fact := message.Fact{Type: d.step.Undo.Done, Detail: detail, Settled: message.Undone, ProviderReference: reference}
	if undoingTwiceHarms := d.step.Undo.Repeated != ""; undoingTwiceHarms && d.record.State == Undoing {
		fact.InDoubt = d.raiseDoubt(message.Undone)
	}
	d.record.KeyVersion++ // No later failure of the provider's own undo may reopen this.
	d.enter(Undone, fact)
}

// raiseDoubt has the current call voided if a request for it may have left. The person looked at the
// provider's records some time ago, and the request may have arrived since.
func (d *Decision) raiseDoubt(result message.Result) message.Result {
	if d.Unsent {
		return ""
	}
	d.record.Prompts++
	return result
}

func (d *Decision) clearDoubt(detail string) {
	if d.record.doubt() != "" {
		d.publish(message.Fact{Type: message.StepConfirmed, Detail: detail})
	}
}

// reportLate takes the outcome of a call that the record had settled already.
func (d *Decision) reportLate(request call.Request, outcome call.Outcome) {
	r, step := d.record, d.step
	ofGivenUpAction := r.gaveUp() && request.Key == r.key(step, step.Action.Operation, 0)
	ofUndoDoneByHand := r.State == Undone && step.Undo.Repeated != "" && r.undoneByHand(step) &&
		request.Key == r.key(step, step.Undo.Operation, r.KeyVersion-1)
	ofFinishedUndo := r.State == Undone && request.Key == r.key(step, step.Undo.Operation, r.KeyVersion)
	// A declared step that was given up but has the order in hand would go on to finish it.
	takenOn := outcome.Status == call.Pending && step.Action.Pending != "" && r.doubt() == message.Done
	switch status := outcome.Status; {
	case ofFinishedUndo && status == call.Refused:
		d.finishUndo(outcome) // A refund can fail days after it was accepted.
	case ofGivenUpAction && (status == call.Done || takenOn):
		d.undoLate(outcome.Reference)
	case !ofGivenUpAction && !ofUndoDoneByHand, status == call.Pending:
	case status == call.Unsupported:
		d.Stall(outcome.Detail)
	case status != call.Done:
		d.clearDoubt("the provider confirms that it did not " + string(request.Operation) + " it")
	case !r.undoneTwice(step):
		d.publish(message.Fact{Type: step.Undo.Repeated, ProviderReference: outcome.Reference})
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
	case r.State == Doing, r.State == Undoing:
		news = true
	case r.gaveUp():
		if r.Checkpoint == "" && r.settledWithoutCheckpoint() {
			r.Checkpoint = notice.Reference
		}
		news = notice.Operation == d.step.Action.Operation && notice.Status == call.Done && notice.Reference == r.Checkpoint
	case r.State == Undone && notice.Operation == d.step.Undo.Operation:
		failed := notice.Status == call.Refused
		news = failed != r.undoneByHand(d.step) // After a person's refund it is the provider's success that matters.
	}
	if news {
		r.Prompts++
	}
}

// settledWithoutCheckpoint reports an action that a person gave up under the first release, which forgot the
// checkpoint then. Only a notice can name it again, and the provider's adapter checks that it fits the order.
func (r *Record) settledWithoutCheckpoint() bool {
	last := r.Journal.Last()
	return last.InDoubt == "" && saga.ResultOf(last.Type) != "" && strings.HasPrefix(last.Detail, "resolved as ")
}

// DoneAtProvider takes the provider's word that a person has made there the undo which it had refused.
func (d *Decision) DoneAtProvider(reference string) {
	if d.record.State == UndoRefused {
		d.finishUndo(call.Outcome{Status: call.Done, Reference: reference, Detail: "it was made at the provider"})
	}
}

// FailedAtProvider takes word that the money of the undo, or of the refund at the provider that stood for it, has come back.
func (d *Decision) FailedAtProvider(reference string) {
	r, refused := d.record, d.step.Undo.Refused
	known := slices.ContainsFunc(r.Journal, func(f message.Fact) bool { return f.Type == refused && f.ProviderReference == reference })
	if r.State == Undone && !known {
		r.KeyVersion++
		d.enter(UndoRefused, message.Fact{
			Type: refused, Detail: "the money of " + reference + " has come back", ProviderReference: reference,
		})
	}
}

func (r *Record) failedAtProviderSince(at time.Time) bool {
	return slices.ContainsFunc(r.Journal, func(f message.Fact) bool {
		return saga.ResultOf(f.Type) == message.UndoRefused && f.ProviderReference != "" && f.Time.After(at)
	})
}
