package sim

import (
	"slices"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/service/orders"
)

func resolve(resolution order.Resolution, which string) orders.Action {
	return orders.Resolve(order.ResolveRequest{Resolution: resolution, Which: which})
}

// apply is try for an action that may well be refused.
func (s *shop) apply(verb string, action orders.Action, id string) { _ = s.try(verb, action, id) }

// try sends an action until it is answered, and returns the refusal, if that is the answer.
func (s *shop) try(verb string, action orders.Action, id string) (refusal error) {
	w := s.world
	w.log("an operator %s %s", verb, id)
	w.seen["operator "+verb]++
	for answered := false; !answered && w.broken == nil; w.revive() {
		p := w.instance("orders")
		results, err := p.set.Orders.Act(w.ctx, action, id)
		if answered = p.expect(err); answered {
			refusal = results[0].Refusal
		}
	}
	if w.tills == nil {
		w.followOrders()
	}
	return refusal
}

// retry drives an order again. For a fulfilled order, that asks the provider for what the shop still owes, and never for more.
func (s *shop) retry(r *request, note string) {
	o := s.read(r.id)
	before := show(o)
	s.apply("retries", orders.Retry(note), r.id)
	after := s.read(r.id)
	asked, owed := show(after).refunding-before.refunding, max(0, -before.due-before.refunding)
	if o.CancelRefused() && after.Status == order.Cancelling { // It also shows the refund that waits for the carrier's new answer.
		asked = after.Balance().Refunding - before.refunding
	}
	if o.Status == order.Fulfilled && (asked > owed || asked < owed && !o.Settling() && len(o.LostMovements) == 0) {
		s.world.fail("the shop owes %d for %s, and a retry asks for %d", owed, r.id, asked)
	}
}

// resolveStall settles by hand whatever is stuck on an order, and reports whether anything was.
func (s *shop) resolveStall(r *request) bool {
	id := r.id
	o, a := s.read(id), s.world.outside.account(id)
	fitting, payment := o.Resolutions(), o.Progress[message.Payment]
	switch {
	case slices.Contains(fitting, order.Cleared) && s.world.chance(0.3):
		s.apply("cancels the suspect", orders.Cancel(""), id)
	case slices.Contains(fitting, order.Cleared):
		s.apply("clears", resolve(order.Cleared, ""), id)
	case slices.Contains(fitting, "charged") && (payment.Result == "" || payment.Doubt() == message.Done):
		s.resolveAction(o, message.Payment, keyOf(id, saga.PaymentOf(&o.Purchase).Action.Operation), a.charges > 0,
			"charged", "not-charged")
	case slices.Contains(fitting, "booked"):
		s.resolveAction(o, message.Shipping, keyOf(id, call.Book), a.bookings > 0, "booked", "not-booked")
	case s.resolveStep(o):
	default:
		return s.settleMoney(r, o)
	}
	return true
}

// resolveAction says what became of a step's action. The first word rests on a look at the provider's
// records that may be out of date, and calls go on meanwhile. Before a second, the operator makes sure.
func (s *shop) resolveAction(o *order.Order, step message.Step, key string, happened bool, done, notDone order.Resolution) {
	w, verb, resolution := s.world, "resolves a stall of", notDone
	second := o.Progress[step].Doubt() != ""
	if second {
		verb = "answers a doubt about"
		w.outside.void(key)
	}
	switch {
	case happened && !second && w.chance(0.4):
		verb = "is wrong about"
	case happened:
		resolution = done
	}
	a := w.outside.account(o.ID)
	a.overruled, a.resolved = a.overruled || resolution == notDone, true
	s.apply(verb, resolve(resolution, string(step)), o.ID)
}

// tidy does what the runbook asks of an operator when all is quiet, and reports whether there was anything.
func (s *shop) tidy() (acted bool) {
	w := s.world
	for _, r := range s.requests {
		o := s.read(r.id)
		undoRefused := slices.ContainsFunc(r.plan, func(step message.Step) bool { return o.Progress[step].Blocked() })
		switch {
		case s.resolveParcels(r, o):
		case slices.Contains(o.Resolutions(), "shipped") && o.Status == order.Fulfilled:
			s.apply("lets the parcel go for", resolve("shipped", ""), r.id)
		case o.Progress[message.Shipping].Blocked(), undoRefused && w.chance(0.3):
			s.retry(r, "")
		case !s.resolveStall(r):
			continue
		}
		acted = true
	}
	return acted
}

// awaitStalls lets calls go unanswered until their orders are flagged, and settles those by hand.
func (s *shop) awaitStalls() {
	w, accepted := s.world, s.accepted()
	if len(accepted) > 0 && w.outside.outage == losesRefunds {
		for _, r := range accepted {
			s.apply("cancels", cancellation, r.id)
		}
	}
	resume := w.pauseFaults()
	w.revive()
	for range 3 {
		w.workOff(func(p *process) []bool { return []bool{p.consume(true), p.claim(), p.call(), p.record(), p.relay()} })
		w.now = w.now.Add(stallAfter)
	}
	resume()
	for _, r := range accepted {
		if w.chance(0.15) {
			s.happenAtProvider(r)
		}
		s.resolveStall(r)
	}
}
