// Package saga owns the business flow: what the steps are, where an order stands given what they have
// reported, and how each of the two flows gets the next thing done.
//
// Read steps.go for the steps, and then this file for how an order moves through them.
package saga

import (
	"slices"

	"ordersaga/internal/domain/message"
)

// Position is where an order stands. With no Step it has ended: completed, or failed if Undoing.
type Position struct {
	Step    message.Step
	Undoing bool
}

// Locate derives the position from the facts so far, so their order of arrival cannot matter.
func (p Plan) Locate(progress Progress, cancelling bool) Position {
	switch {
	case p.CannotBeUndone(progress):
		return Position{}
	case cancelling || p.turnedBack(progress):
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

// turnedBack reports that one of the steps has refused the order, or has been undone.
func (p Plan) turnedBack(progress Progress) bool {
	return slices.ContainsFunc(p, func(step message.Step) bool { return progress[step].HoldsNothing() || progress[step].refused() })
}

// CannotBeUndone reports that the parcel is on its way, and that the steps which lead to it all still stand.
// The order is then fulfilled, although the steps after shipping have been undone or were refused.
func (p Plan) CannotBeUndone(progress Progress) bool {
	for i, step := range p {
		if progress[step].Result == message.UndoRefused && StepNamed(step).Undo.RefusalFulfils {
			return !p[:i+1].turnedBack(progress)
		}
	}
	return false
}

// reachable leaves out the steps after a refusal, which nothing will ever start. Without a refusal
// any step may be about to start, so a cancellation must hear from all of them.
func (p Plan) reachable(progress Progress) Plan {
	for i, step := range p {
		if progress[step].refused() {
			return p[:i+1]
		}
	}
	return p
}
