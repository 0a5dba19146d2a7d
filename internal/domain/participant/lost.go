package participant

import (
	"errors"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
)

// This file has the rules for an order that the step has reported on, but that its database no longer holds.

// ErrRecordLost refuses to start a step whose database has lost its record of the order. Starting again could charge or ship twice.
var ErrRecordLost = errors.New(recordLost)

const recordLost = "this step has reported on the order before, but its database has no record of it"

func (d *Decision) isLost(m *message.Message) bool {
	return d.record.State == Lost || (d.record.State == "" && m.Reached[d.step.Name] > 0)
}

// receiveLost handles a message about an order whose record is lost, and never calls a provider. A request to undo flags the order, and a
// person's resolution then ends the step.
func (d *Decision) receiveLost(m *message.Message, signal saga.Signal) error {
	r := d.record
	switch {
	case signal == saga.SignalDo && r.State == "":
		return ErrRecordLost
	case signal == saga.SignalNone && m.Type != message.OrderResolved:
		return nil
	case r.State == "":
		// Placeholders keep the numbers of the lost facts. The next fact then gets a higher Seq, so the order does not drop it as a duplicate.
		r.OrderID, r.Flow, r.State = m.OrderID, m.Flow, Lost
		r.Facts = make(message.Facts, m.Reached[d.step.Name])
	}
	switch {
	case m.Type == message.OrderResolved && m.Settled != message.Done:
		d.enter(Skipped, message.Fact{Type: d.step.Undo.Skipped, Detail: m.Detail})
	case signal != saga.SignalUndo:
	case d.step.Local: // Inventory has nothing to release: its stock was lost with the database, and has been recounted.
		d.enter(Skipped, message.Fact{Type: d.step.Undo.Skipped, Detail: recordLost})
	case r.Facts.Last().Type != message.StepStalled:
		d.publish(message.Fact{Type: message.StepStalled, Detail: recordLost})
	}
	return nil
}
