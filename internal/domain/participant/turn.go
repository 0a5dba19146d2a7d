package participant

import (
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
)

// Turn is one decision on one record. Begin it, tell it what happened, then read what follows.
type Turn struct {
	record *Record
	step   message.Step
	words  *vocabulary
	now    time.Time
	before Marks
	// Facts from index published on are to be sent.
	published int
}

// Begin starts a turn that changes the record in place.
func Begin(step message.Step, record *Record, now time.Time) *Turn {
	return &Turn{
		record: record, step: step, words: vocabularies[step], now: now,
		before: record.Marks, published: len(record.Journal),
	}
}

// Changed reports whether the record must be stored.
func (t *Turn) Changed() bool {
	return t.record.Marks != t.before || t.published < len(t.record.Journal)
}

// Messages returns what must be published with the record.
func (t *Turn) Messages() []message.Message { return t.record.Messages(t.record.Journal, t.published) }

// Reads lists the types that Receive may act on.
func Reads(step message.Step) []message.Type {
	return append(saga.Signals(step), message.OrderRedriven, message.OrderResolved)
}

// Concerns reports whether Receive may act on the message, which saves loading a record if not.
func Concerns(step message.Step, m *message.Message) bool {
	return m.Type == message.OrderRedriven || m.Type == message.OrderResolved && m.Step == step ||
		saga.Interpret(step, m) != saga.Ignore
}

// Receive acts on a message.
func (t *Turn) Receive(m *message.Message) {
	r := t.record
	signal := saga.Interpret(t.step, m)
	switch {
	case m.Type == message.OrderRedriven:
		t.redrive(m)
	case m.Type == message.OrderResolved && m.Step == t.step:
		t.resolve(m)
	case signal == saga.Ignore:
	case r.State == "":
		t.start(m, signal)
	case signal == saga.Undo && r.State == Doing:
		r.UndoWanted = true
	case signal == saga.Undo && r.State == Done:
		r.State = Undoing
	}
}

func (t *Turn) start(m *message.Message, signal saga.Signal) {
	t.record.Subject = message.Subject{OrderID: m.OrderID, Flow: m.Flow}
	if signal == saga.Do {
		t.record.State, t.record.Purchase = Doing, m.Purchase
		return
	}
	t.enter(Skipped, message.Fact{Type: t.words.skipped, Detail: "it had not begun"})
}

func (t *Turn) redrive(m *message.Message) {
	r := t.record
	if r.State == "" || m.Attempt <= r.Attempt {
		return
	}
	r.Attempt, t.published = m.Attempt, 0
	if m.RetryRefused && r.State == UndoRefused {
		r.State = Undoing
		t.publish(message.Fact{Type: message.StepWaiting, Step: t.step, Detail: "the undo is asked for again"})
	}
}

// resolve takes a person's word in place of the provider's.
func (t *Turn) resolve(m *message.Message) {
	r := t.record
	switch {
	case r.State == Doing && m.Settled == message.Done:
		t.acted(call.Outcome{Status: call.Done, Reference: r.Checkpoint, Detail: m.Detail})
	case r.State == Doing && m.Settled == message.Refused && r.UndoWanted:
		t.acted(call.Outcome{Status: call.Abandoned, Detail: m.Detail})
	case r.State == Doing && m.Settled == message.Refused:
		t.acted(call.Outcome{Status: call.Refused, Detail: m.Detail})
	case r.State.Holds() && m.Settled == message.Undone:
		r.Round++ // No later word on the provider's own undo may reopen this.
		t.enter(Undone, message.Fact{Type: t.words.undone, Detail: m.Detail, Settled: message.Undone})
	case r.State == Undone && m.Settled == message.Undone && t.step == message.Payment && !r.refundedByHand():
		r.Round++
		t.publish(message.Fact{Type: message.RefundRepeated}) // The provider's own refund came just before.
	}
}

// Report takes the outcome of the call with the given key. It ignores a call that is already settled.
func (t *Turn) Report(key string, outcome call.Outcome) {
	r := t.record
	current := r.State != "" && key == r.Request(t.step).Key
	switch {
	case current && outcome.Status == call.Pending:
		t.wait(outcome)
	case current && r.State == Doing:
		t.acted(outcome)
	case current:
		t.undid(outcome)
	case r.State == Undone && outcome.Status == call.Refused && key == call.Key(r.OrderID, t.words.undo, r.Round):
		t.undid(outcome) // A refund can fail days after it was accepted.
	case outcome.Status != call.Done || r.Purchase == nil:
	case r.Journal.Last().Settled == message.Undone && key == call.Key(r.OrderID, call.Refund, r.Round-1):
		t.publish(message.Fact{Type: message.RefundRepeated}) // A call in flight did what a person had done.
	case (r.State == Refused || r.State == Skipped) && key == call.Key(r.OrderID, t.words.do, 0):
		// A person said that the action never happened, but a call in flight did it.
		r.State, r.Reference = Undoing, outcome.Reference
	}
}

func (t *Turn) acted(outcome call.Outcome) {
	r := t.record
	switch outcome.Status {
	case call.Done:
		r.Reference = outcome.Reference
		t.enter(Done, message.Fact{Type: t.words.done, Detail: outcome.Detail})
		if r.UndoWanted {
			r.State = Undoing
		}
	case call.Refused:
		reason := outcome.Reason
		if reason == "" {
			reason = t.words.refusal
		}
		t.enter(Refused, message.Fact{Type: t.words.refused, Reason: reason, Detail: outcome.Detail})
	case call.Abandoned:
		t.enter(Skipped, message.Fact{Type: t.words.skipped, Detail: outcome.Detail})
	case call.Unknown, call.Pending:
	}
}

func (t *Turn) undid(outcome call.Outcome) {
	switch outcome.Status {
	case call.Done:
		t.enter(Undone, message.Fact{Type: t.words.undone, Detail: outcome.Detail})
	case call.Refused:
		t.record.Round++
		t.enter(UndoRefused, message.Fact{Type: t.words.undoRefused, Detail: outcome.Detail})
	case call.Unknown, call.Pending, call.Abandoned:
	}
}

// wait keeps the first checkpoint, and tells the order when what it waits for has changed.
func (t *Turn) wait(outcome call.Outcome) {
	r := t.record
	if r.Checkpoint == "" {
		r.Checkpoint = outcome.Checkpoint
	}
	if outcome.Checkpoint != r.Checkpoint {
		return // A worker that was frozen for long began the operation a second time.
	}
	last := r.Journal.Last()
	sameAction := last.Action == outcome.Action || last.Action != nil && outcome.Action != nil && *last.Action == *outcome.Action
	if last.Type == message.StepStalled || !sameAction {
		t.publish(message.Fact{Type: message.StepWaiting, Step: t.step, Detail: outcome.Detail, Action: outcome.Action})
	}
}

// Stall says, once, that the call with the given key has been unknown for long.
func (t *Turn) Stall(key, detail string) {
	if key == t.record.Request(t.step).Key && t.record.Journal.Last().Type != message.StepStalled {
		t.publish(message.Fact{Type: message.StepStalled, Step: t.step, Detail: detail})
	}
}

func (t *Turn) enter(state State, fact message.Fact) {
	t.record.State, t.record.Checkpoint = state, ""
	t.publish(fact)
}

func (t *Turn) publish(fact message.Fact) {
	fact.Time = t.now
	t.record.Journal = append(t.record.Journal, fact)
}
