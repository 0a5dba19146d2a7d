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

func (d *Decision) isLost(m *message.Message) bool {
	return d.record.State == Lost || (d.record.State == "" && m.Reached[d.step.Name] > 0)
}

// receiveLost never calls a provider. An undo flags the order, and a person's word then ends the step.
func (d *Decision) receiveLost(m *message.Message, signal saga.Signal) error {
	r := d.record
	switch {
	case signal == saga.SignalDo && r.State == "":
		return ErrRecordLost
	case signal == saga.SignalNone && m.Type != message.OrderResolved:
		return nil
	case r.State == "":
		// The facts that were lost keep their numbers, so that the order takes the next for news.
		r.OrderID, r.Flow, r.State = m.OrderID, m.Flow, Lost
		r.Facts = make(message.Facts, m.Reached[d.step.Name])
	}
	switch {
	case m.Type == message.OrderResolved && m.Settled != message.Done:
		d.enter(Skipped, message.Fact{Type: d.step.Undo.Skipped, Detail: m.Detail})
	case signal != saga.SignalUndo:
	case d.step.Local: // The units were lost with the database, and have been counted anew.
		d.enter(Skipped, message.Fact{Type: d.step.Undo.Skipped, Detail: recordLost})
	case r.Facts.Last().Type != message.StepStalled:
		d.publish(message.Fact{Type: message.StepStalled, Detail: recordLost})
	}
	return nil
}
