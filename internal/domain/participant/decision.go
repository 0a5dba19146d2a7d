package participant

import (
	"cmp"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
)

// Decision is one change to a step's record of an order. Call Begin, then a method such as Receive or Report, then Changed and Messages.
type Decision struct {
	// Unsent says that no request for the record's current call has ever been sent, so the call can be dropped without asking the provider.
	Unsent bool

	record *Record
	step   *saga.Step
	now    time.Time
	before Status
	// unpublished is the index of the first of the record's facts that this decision must publish.
	unpublished int
	// reached is the Reached field of the message being handled. It is copied to the outgoing messages.
	reached map[message.Step]int
}

// Begin starts a decision that changes the record in place.
func Begin(step *saga.Step, record *Record, now time.Time) *Decision {
	return &Decision{
		record: record, step: step, now: now, before: record.Status, unpublished: len(record.Facts),
	}
}

// Changed reports whether the record must be stored.
func (d *Decision) Changed() bool {
	return d.record.Status != d.before || d.unpublished < len(d.record.Facts)
}

// Messages returns what must be published with the record.
func (d *Decision) Messages() []message.Message {
	messages := d.record.Messages(d.record.Facts, d.unpublished)
	for i := range messages {
		overruled, found := d.step.Overruled(d.record.Facts[:messages[i].Seq])
		messages[i].Overruled, messages[i].OverruledReason = found, overruled.Reason
		if messages[i].Reached = d.reached; messages[i].Type == d.step.Action.Done {
			messages[i].ProviderReference = d.record.Reference
		}
	}
	return messages
}

// Reads lists the types that Receive may act on.
func Reads(step *saga.Step) []message.Type {
	return append(step.Signals(), message.CancellationRequested, message.OrderRedriven, message.OrderResolved)
}

// Concerns reports whether Receive may act on the message, which saves loading a record if not.
func Concerns(step *saga.Step, m *message.Message) bool {
	if afterCheckout := m.Part != ""; afterCheckout {
		return false
	}
	switch m.Type {
	case message.OrderRedriven, message.CancellationRequested:
		return true
	case message.OrderResolved:
		return m.Step == step.Name
	}
	return step.Interpret(m) != saga.SignalNone
}

// Receive acts on a message that Concerns the step.
func (d *Decision) Receive(m *message.Message) error {
	r, signal := d.record, d.step.Interpret(m)
	d.reached = m.Reached
	cancelling := signal == saga.SignalUndo || m.Type == message.CancellationRequested
	switch {
	case m.Type == message.OrderRedriven:
		d.redrive(m)
	case d.isLost(m):
		return d.receiveLost(m, signal)
	case m.Type == message.OrderResolved:
		d.resolve(m)
	case cancelling && r.State == Doing && d.Unsent:
		d.finishAction(call.Outcome{Status: call.Abandoned, Detail: neverSent})
	case signal == saga.SignalNone:
	case r.State == "":
		d.start(m, signal)
	case signal == saga.SignalDo && r.State == Doing:
		d.takeCallback(m)
	case signal != saga.SignalUndo:
	case r.State == Done, r.Pending():
		r.State = Undoing
	case r.State == Doing:
		r.UndoWanted = true
	}
	return nil
}

const neverSent = "the call was never sent"

func (d *Decision) start(m *message.Message, signal saga.Signal) {
	r := d.record
	r.Subject = saga.Subject{OrderID: m.OrderID, Flow: m.Flow}
	if signal == saga.SignalDo {
		r.State, r.Purchase, r.EarlierData = Doing, m.Purchase, m.EarlierData
		return
	}
	d.enter(Skipped, message.Fact{Type: d.step.Undo.Skipped, Detail: "it had not begun"})
}

// takeCallback finishes a declared step if the command carries the result from the step's callback.
func (d *Decision) takeCallback(m *message.Message) {
	switch m.Settled {
	case message.Done:
		d.finishAction(call.Outcome{Status: call.Done, Detail: m.Detail, Data: m.Data, Reference: m.ProviderReference})
	case message.Refused:
		d.finishAction(call.Outcome{Status: call.Refused, Detail: m.Detail})
	}
}

// redrive publishes all of the record's facts again, once for each redrive of the order.
func (d *Decision) redrive(m *message.Message) {
	r := d.record
	if r.State == "" || m.Redrive <= r.LastRedrive {
		return
	}
	r.LastRedrive, d.unpublished = m.Redrive, 0
	switch {
	case m.RetryRefused && r.State == UndoRefused:
		r.State = Undoing
		d.publish(message.Fact{Type: message.StepWaiting, Detail: "the undo is asked for again"})
	case r.doubt() != "":
		r.Prompts++ // Try to void the call in doubt again, since the provider may have gained support for that.
	}
}

// Report applies the outcome of a call. The same outcome may arrive twice, or long after the record has changed state.
func (d *Decision) Report(request call.Request, outcome call.Outcome) {
	r := d.record
	wanted := r.Request(d.step)
	current := request.Key == wanted.Key
	if current && d.Unsent && wanted.Intent != call.Perform {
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
		d.reportLate(request, outcome)
	case outcome.Status == call.Pending && r.State == Doing && d.step.Action.Pending != "":
		d.awaitCallback(outcome)
	case outcome.Status == call.Pending:
		d.wait(outcome)
	case r.State == Doing:
		d.finishAction(outcome)
	default:
		d.finishUndo(outcome)
	}
}

func (d *Decision) finishAction(outcome call.Outcome) {
	r, action := d.record, &d.step.Action
	switch outcome.Status {
	case call.Done:
		r.Reference = cmp.Or(outcome.Reference, r.Reference)
		d.enter(Done, message.Fact{Type: action.Done, Detail: outcome.Detail, Data: outcome.Data})
		if r.UndoWanted {
			r.State = Undoing
		}
	case call.Refused:
		d.enter(Refused, message.Fact{Type: action.Refused, Reason: cmp.Or(outcome.Reason, action.Reason), Detail: outcome.Detail})
	case call.Abandoned:
		d.enter(Skipped, message.Fact{Type: d.step.Undo.Skipped, Detail: outcome.Detail})
	}
}

func (d *Decision) finishUndo(outcome call.Outcome) {
	switch outcome.Status {
	case call.Done:
		d.enter(Undone, message.Fact{Type: d.step.Undo.Done, Detail: outcome.Detail, ProviderReference: outcome.Reference})
	case call.Refused:
		d.record.KeyVersion++
		d.enter(UndoRefused, message.Fact{Type: d.step.Undo.Refused, Reason: outcome.Reason, Detail: outcome.Detail})
	}
}

// Conclude records a result of a step whose calls the caller makes itself, as the payment service does.
func (d *Decision) Conclude(state State, fact message.Fact) { d.enter(state, fact) }

// Remark is Conclude for a fact that reports no result, such as StepStalled.
func (d *Decision) Remark(fact message.Fact) { d.publish(fact) }

// awaitCallback records a declared step's answer that it will finish later. That may take days, so a wanted undo starts at once.
func (d *Decision) awaitCallback(outcome call.Outcome) {
	r := d.record
	r.Reference = cmp.Or(r.Reference, outcome.Reference)
	if !r.Pending() || r.Facts.Last().Type == message.StepStalled {
		d.publish(message.Fact{Type: d.step.Action.Pending, Detail: outcome.Detail, ProviderReference: r.Reference})
	}
	if r.UndoWanted {
		r.State = Undoing
	}
}

// wait handles the answer that an undo is pending. It publishes StepWaiting if that ends a stall.
func (d *Decision) wait(outcome call.Outcome) {
	if d.record.Facts.Last().Type == message.StepStalled {
		d.publish(message.Fact{Type: message.StepWaiting, Detail: outcome.Detail})
	}
}

// Stall publishes StepStalled for a call that has had no answer for a long time, unless that is already the latest fact.
func (d *Decision) Stall(detail string) {
	r := d.record
	needsAnswer := r.State == Doing || r.State == Undoing || r.doubt() != ""
	if needsAnswer && r.Facts.Last().Type != message.StepStalled {
		d.publish(message.Fact{Type: message.StepStalled, Detail: detail, InDoubt: r.doubt()})
	}
}

func (d *Decision) enter(state State, fact message.Fact) {
	d.record.State = state
	d.publish(fact)
}

func (d *Decision) publish(fact message.Fact) {
	if fact.Time = d.now; fact.Type.NamesStep() {
		fact.Step = d.step.Name
	}
	d.record.Facts = append(d.record.Facts, fact)
}
