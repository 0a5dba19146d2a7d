package participant

import (
	"cmp"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
)

// Turn is one decision on one record. Begin it, tell it what happened, then read what follows.
type Turn struct {
	// Unsent says that no request for the call that the record waits on has ever left. Such a call
	// can simply be dropped.
	Unsent bool

	record *Record
	step   message.Step
	words  *vocabulary
	now    time.Time
	before Marks
	// Facts from index published on are to be sent.
	published int
	// reached is passed on from the message that the turn acts on.
	reached map[message.Step]int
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
func (t *Turn) Messages() []message.Message {
	messages := t.record.Messages(t.record.Journal, t.published)
	for i := range messages {
		messages[i].Reached = t.reached
	}
	return messages
}

// Reads lists the types that Receive may act on.
func Reads(step message.Step) []message.Type {
	return append(saga.Signals(step), message.OrderRedriven, message.OrderResolved)
}

// Concerns reports whether Receive may act on the message, which saves loading a record if not.
func Concerns(step message.Step, m *message.Message) bool {
	switch m.Type {
	case message.OrderRedriven, message.CancellationRequested:
		return true
	case message.OrderResolved:
		return m.Step == step
	}
	return saga.Interpret(step, m) != saga.Ignore
}

// Receive acts on a message.
func (t *Turn) Receive(m *message.Message) error {
	r, signal := t.record, saga.Interpret(t.step, m)
	t.reached = m.Reached
	turningBack := signal == saga.Undo || m.Type == message.CancellationRequested
	switch {
	case m.Type == message.OrderRedriven:
		t.redrive(m)
	case t.isLost(m):
		return t.receiveLost(m, signal)
	case m.Type == message.OrderResolved && m.Step == t.step && m.InDoubt != "":
		t.answerDoubt(m)
	case m.Type == message.OrderResolved && m.Step == t.step:
		t.resolve(m)
	case turningBack && r.State == Doing && t.Unsent:
		t.acted(call.Outcome{Status: call.Abandoned, Detail: neverSent})
	case signal == saga.Ignore:
	case r.State == "":
		t.start(m, signal)
	case signal == saga.Undo && r.State == Doing:
		r.UndoWanted = true
	case signal == saga.Undo && r.State == Done:
		r.State = Undoing
	}
	return nil
}

const neverSent = "the call was never sent"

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
	switch {
	case m.RetryRefused && r.State == UndoRefused:
		r.State = Undoing
		t.publish(message.Fact{Type: message.StepWaiting, Step: t.step, Detail: "the undo is asked for again"})
	case r.doubt() != "":
		r.Prompts++ // The provider may have learnt to void calls since it was last asked.
	}
}

// Report takes the outcome of a call. It may come twice, or long after the record has moved on.
func (t *Turn) Report(request call.Request, outcome call.Outcome) {
	r := t.record
	wanted := r.Request(t.step)
	current := request.Key == wanted.Key
	if current && t.Unsent && wanted.Intent != call.Perform {
		request, outcome = wanted, call.Outcome{Status: call.Abandoned, Detail: neverSent}
	}
	if outcome.Status == call.Unknown {
		return
	}
	if current && outcome.Status != call.Pending {
		r.Answered = max(r.Answered, request.Prompt)
	}
	underWay := current && (r.State == Doing || r.State == Undoing)
	switch {
	case !underWay:
		t.reportLate(request, outcome)
	case outcome.Status == call.Pending:
		t.wait(outcome)
	case r.State == Doing:
		t.acted(outcome)
	default:
		t.undid(outcome)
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
		t.enter(Refused, message.Fact{Type: t.words.refused, Reason: cmp.Or(outcome.Reason, t.words.refusal), Detail: outcome.Detail})
	case call.Abandoned:
		t.enter(Skipped, message.Fact{Type: t.words.skipped, Detail: outcome.Detail})
	}
}

func (t *Turn) undid(outcome call.Outcome) {
	switch outcome.Status {
	case call.Done:
		t.enter(Undone, message.Fact{Type: t.words.undone, Detail: outcome.Detail})
	case call.Refused:
		t.record.Round++
		t.enter(UndoRefused, message.Fact{Type: t.words.undoRefused, Reason: outcome.Reason, Detail: outcome.Detail})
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

// Stall says, once, that the record's call has gone without an answer for long.
func (t *Turn) Stall(detail string) {
	r := t.record
	needsAnswer := r.State == Doing || r.State == Undoing || r.doubt() != ""
	if needsAnswer && r.Journal.Last().Type != message.StepStalled {
		t.publish(message.Fact{Type: message.StepStalled, Step: t.step, Detail: detail, InDoubt: r.doubt()})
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
