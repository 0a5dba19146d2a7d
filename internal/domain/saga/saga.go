// Package saga owns the business flow: what the steps are, where an order stands given what they have
// reported, and how each of the two flows gets the next thing done.
//
// Read steps.go for the steps, and then this file for how an order moves through them.
package saga

import (
	"slices"

	"ordersaga/internal/domain/message"
)

// Position is where an order stands: the step whose action it waits for, or whose undo if Undoing is set. With no Step, the order has
// ended: it has failed if Undoing is set, and has completed otherwise.
type Position struct {
	Step    message.Step
	Undoing bool
}

// Locate derives the order's position from all that the steps have reported, so the order in which their facts arrived cannot matter.
func (p Plan) Locate(progress Progress, cancelling bool) Position {
	switch {
	case p.CannotBeUndone(progress):
		return Position{}
	case cancelling || p.refusedOrUndone(progress):
		return p.nextToUndo(progress)
	}
	return p.nextToDo(progress)
}

func (p Plan) nextToDo(progress Progress) Position {
	for _, step := range p {
		if progress[step].Result != message.Done {
			return Position{Step: step}
		}
	}
	return Position{}
}

func (p Plan) nextToUndo(progress Progress) Position {
	for _, step := range slices.Backward(p.reachable(progress)) {
		if report := progress[step]; !report.HoldsNothing() && !report.WrittenOff() {
			return Position{Step: step, Undoing: true}
		}
	}
	return Position{Undoing: true}
}

// refusedOrUndone reports that one of the steps has refused the order, or has been undone.
func (p Plan) refusedOrUndone(progress Progress) bool {
	return slices.ContainsFunc(p, func(step message.Step) bool { return progress[step].HoldsNothing() || progress[step].refused() })
}

// CannotBeUndone reports that the carrier has refused to cancel the shipment, and that no step up to shipping has been refused or undone.
// The order is then fulfilled, even if steps after shipping have been undone or refused. While the carrier is being asked again, the
// order is being cancelled, just as it was when the carrier was first asked.
func (p Plan) CannotBeUndone(progress Progress) bool {
	for i, step := range p {
		if report := progress[step]; report.Result == message.UndoRefused && !report.Retrying() && StepNamed(step).Undo.RefusalFulfils {
			return !p[:i+1].refusedOrUndone(progress)
		}
	}
	return false
}

// MayStayDone reports that a cancellation can still end in CannotBeUndone, because the carrier has yet to cancel the shipment.
func (p Plan) MayStayDone(progress Progress) bool {
	i := slices.IndexFunc(p, func(step message.Step) bool { return StepNamed(step).Undo.RefusalFulfils })
	return i >= 0 && !p[:i+1].refusedOrUndone(progress)
}

// reachable returns the steps that a cancellation must wait for. The steps after a refused step will never start, so they are left out. If
// no step has refused, any step may be about to start, so all are returned.
func (p Plan) reachable(progress Progress) Plan {
	for i, step := range p {
		if progress[step].refused() {
			return p[:i+1]
		}
	}
	return p
}
