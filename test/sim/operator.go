package sim

import (
	"slices"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/service/orders"
)

// apply sends an action until it is answered.
func (s *shop) apply(verb string, action orders.Action, id string) {
	w := s.world
	w.log("an operator %s %s", verb, id)
	w.seen["operator "+verb]++
	for answered := false; !answered && w.broken == nil; w.revive() {
		p := w.instance("orders")
		_, err := p.set.Orders.Act(w.ctx, action, id)
		answered = p.expect(err)
	}
}

// resolveStall settles by hand whatever is stuck on an order, and reports whether anything was.
func (s *shop) resolveStall(id string) bool {
	o, a := s.read(id), s.world.outside.account(id)
	fitting := o.Resolutions()
	switch {
	case slices.Contains(fitting, order.Charged):
		s.resolveAction(id, call.Charge, o.Progress.Payment.Doubt() != "", a.charges > 0, order.Charged, order.NotCharged)
	case slices.Contains(fitting, order.Booked):
		s.resolveAction(id, call.Book, o.Progress.Shipping.Doubt() != "", a.bookings > 0, order.Booked, order.NotBooked)
	case !slices.Contains(fitting, order.Refunded):
		return false
	case o.Progress.Payment.Repeated() || o.Progress.Payment.Doubt() != "":
		s.squareRefunds(id)
	case !a.paidByHand && (a.paid() || o.Progress.Payment.Stalled()):
		a.byHand, a.paidByHand = 1, true // The provider may have refunded it since the operator looked.
		s.apply("refunds by hand", orders.Resolve(order.Refunded, ""), id)
	default:
		return false
	}
	return true
}

// resolveAction says what became of a charge or a booking. The first word rests on a look at the provider's
// records that may be out of date, and calls go on meanwhile. Before a second, the operator makes sure.
func (s *shop) resolveAction(id string, operation call.Operation, second, happened bool, done, notDone order.Resolution) {
	w, verb, resolution := s.world, "resolves a stall of", notDone
	if second {
		verb = "answers a doubt about"
		w.outside.void(call.Key(id, operation, 0))
	}
	switch {
	case happened && !second && w.chance(0.4):
		verb = "is wrong about"
	case happened:
		resolution = done
	}
	a := w.outside.account(id)
	a.overruled = a.overruled || resolution == notDone
	s.apply(verb, orders.Resolve(resolution, ""), id)
}

// squareRefunds follows a warning that the provider may have refunded too: the operator stops the provider's
// refund, or asks the customer for one of the two back.
func (s *shop) squareRefunds(id string) {
	outside := s.world.outside
	for round := range int(s.world.database("payment").cell("payments", id, "round").Int) {
		outside.void(call.Key(id, call.Refund, round))
	}
	if a := outside.account(id); a.refunds > 0 {
		a.byHand = 0
	}
	s.apply("squares the refunds of", orders.Resolve(order.Refunded, ""), id)
}

// tidy does what the runbook asks of an operator when all is quiet, and reports whether there was anything.
func (s *shop) tidy() (acted bool) {
	w := s.world
	wiped := w.broker != nil && w.broker.wiped
	if wiped {
		w.broker.wiped = false
	}
	for _, r := range s.requests {
		o := s.read(r.id)
		switch {
		case slices.Contains(o.Resolutions(), order.Shipped) && o.Status == order.Fulfilled && !wiped:
			s.apply("lets the parcel go for", orders.Resolve(order.Shipped, ""), r.id)
		case wiped, o.Progress.Shipping.Blocked(), o.Progress.Payment.Blocked() && w.chance(0.5):
			s.apply("retries", orders.Retry(""), r.id)
		case !s.resolveStall(r.id):
			continue
		}
		acted = true
	}
	return acted
}
