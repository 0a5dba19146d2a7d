// Package saga owns the business flow: where an order stands, given what its steps have reported,
// and how each of the two flows gets the next thing done.
package saga

import (
	"slices"

	"ordersaga/internal/domain/message"
)

// Plan is an order's steps, in the sequence they are done. They are undone in reverse.
type Plan []message.Step

// ReserveFirst is the plan of every choreographed order, and the default: refusing for lack of
// stock costs nothing, while a refund costs a fee.
func ReserveFirst() Plan { return Plan{message.Inventory, message.Payment, message.Shipping} }

// ChargeFirst holds no stock for a customer who cannot pay.
func ChargeFirst() Plan { return Plan{message.Payment, message.Inventory, message.Shipping} }

// Position is where an order stands. With no Step it has ended: completed, or failed if Undoing.
type Position struct {
	Step    message.Step
	Undoing bool
}

// Locate derives the position from the facts so far, so their order of arrival cannot matter.
func (p Plan) Locate(progress *Progress, cancelling bool) Position {
	turnedBack := slices.ContainsFunc(p, func(step message.Step) bool { return progress.Of(step).Clear() || progress.Of(step).refused() })
	if !turnedBack && progress.Shipping.Result == message.UndoRefused {
		return Position{} // The parcel is on its way, so the customer keeps it and pays for it.
	}
	if !turnedBack && !cancelling {
		for _, step := range p {
			if progress.Of(step).Result != message.Done {
				return Position{Step: step}
			}
		}
		return Position{}
	}
	for _, step := range slices.Backward(p.reachable(progress)) {
		if standing := progress.Of(step); !standing.Clear() && !standing.WrittenOff() {
			return Position{Step: step, Undoing: true}
		}
	}
	return Position{Undoing: true}
}

// reachable leaves out the steps after a refusal, which nothing will ever start. Without a refusal
// any step may be about to start, so a cancellation must hear from all of them.
func (p Plan) reachable(progress *Progress) Plan {
	for i, step := range p {
		if progress.Of(step).refused() {
			return p[:i+1]
		}
	}
	return p
}
