package participant

import (
	"errors"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
)

// This file has the rules for an order that the step has reported on, but that its database no longer holds.

// ErrRecordLost stops a step from starting afresh, which could charge or ship twice.
var ErrRecordLost = errors.New(recordLost)

const recordLost = "this step has reported on the order before, but its database has no record of it"

func (t *Turn) isLost(m *message.Message) bool {
	return t.record.State == Lost || t.record.State == "" && m.Reached[t.step] > 0
}

// receiveLost never calls a provider. An undo flags the order, and a person's word then ends the step.
func (t *Turn) receiveLost(m *message.Message, signal saga.Signal) error {
	r := t.record
	switch {
	case signal == saga.Do && r.State == "":
		return ErrRecordLost
	case signal == saga.Ignore && m.Type != message.OrderResolved:
		return nil
	case r.State == "":
		// The facts that were lost keep their numbers, so that the order takes the next for news.
		r.Subject, r.State = message.Subject{OrderID: m.OrderID, Flow: m.Flow}, Lost
		r.Journal = make(message.Journal, m.Reached[t.step])
	}
	switch {
	case m.Type == message.OrderResolved && m.Step == t.step && m.Settled != message.Done:
		t.enter(Skipped, message.Fact{Type: t.words.skipped, Detail: m.Detail})
	case signal != saga.Undo:
	case t.step == message.Inventory: // The units were lost with the database, and have been counted anew.
		t.enter(Skipped, message.Fact{Type: t.words.skipped, Detail: recordLost})
	case r.Journal.Last().Type != message.StepStalled:
		t.publish(message.Fact{Type: message.StepStalled, Step: t.step, Detail: recordLost})
	}
	return nil
}
