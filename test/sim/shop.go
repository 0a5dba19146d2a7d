package sim

import (
	"fmt"
	"slices"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/iso4217"
	"ordersaga/internal/service/inventory"
	"ordersaga/internal/service/orders"
)

const maxOrders = 5

var skus = []string{"A", "B"}

// shop is the customers and the operators.
type shop struct {
	world    *world
	ids      int
	requests []*request
	// supplied is the stock that was put in, by the shop's own count.
	supplied map[string]int64
}

// request is an order as the shop sent it. Its id is known once a 202 has come back.
type request struct {
	key    string
	bought purchase.Purchase
	id     string
}

func newShop(w *world) *shop { return &shop{world: w, supplied: map[string]int64{}} }

func (s *shop) newID() string {
	s.ids++
	return fmt.Sprintf("o%d", s.ids)
}

func (s *shop) open() {
	for _, sku := range skus {
		p := s.world.instance("inventory")
		s.supplied[sku] = 2 + s.world.rng.Int64N(12)
		_, _, err := p.set.Inventory.Set(s.world.ctx, sku, "", s.supplied[sku])
		p.expect(err)
	}
}

func (s *shop) accepted() []*request {
	return slices.DeleteFunc(slices.Clone(s.requests), func(r *request) bool { return r.id == "" })
}

// act has a customer or an operator do one thing.
func (s *shop) act() {
	w, accepted := s.world, s.accepted()
	switch roll := w.rng.IntN(10); {
	case len(s.requests) < maxOrders && (roll < 5 || len(accepted) == 0):
		s.requests = append(s.requests, s.invent())
		s.send(s.requests[len(s.requests)-1])
	case roll < 3 || len(accepted) == 0:
		s.send(pick(w, s.requests))
	case roll < 4:
		s.restock()
	case roll < 6:
		s.apply("cancels", orders.Cancel(""), pick(w, accepted).id)
	case roll < 7:
		s.apply("retries", orders.Retry(""), pick(w, accepted).id)
	default:
		for _, r := range accepted {
			s.resolveStall(r.id)
		}
	}
}

func (s *shop) invent() *request {
	w := s.world
	draft := purchase.Draft{CustomerID: pick(w, []string{"ann", "bob", "bob"}), PaymentMethod: pick(w, []string{"", "", twoPhaseCard})}
	for range 1 + w.rng.IntN(2) {
		draft.Items = append(draft.Items, purchase.Line{SKU: pick(w, skus), Quantity: 1 + w.rng.Int64N(2), UnitPrice: money.Decimal{Units: 1 + w.rng.Int64N(999), Scale: 2}})
	}
	bought, _ := draft.Check(iso4217.WithDefault("USD"))
	return &request{key: fmt.Sprintf("k%d", len(s.requests)+1), bought: bought}
}

func (s *shop) send(r *request) {
	w, p := s.world, s.world.instance("orders")
	placement, err := p.set.Orders.Place(w.ctx, r.key, r.bought)
	w.log("%s takes key %s of %s as %q (error: %v)", p, r.key, r.bought.CustomerID, placement.OrderID, err)
	if !p.expect(err) {
		return
	}
	if r.id != "" && r.id != placement.OrderID {
		w.fail("key %s gave both %s and %s", r.key, r.id, placement.OrderID)
	}
	r.id = placement.OrderID
}

// resend settles the requests that got no answer.
func (s *shop) resend() {
	for _, r := range s.requests {
		s.send(r)
	}
}

// restock sends one adjustment until it is answered.
func (s *shop) restock() {
	w := s.world
	adjustment, key := inventory.Adjustment{SKU: pick(w, skus), Delta: 1 + w.rng.Int64N(3)}, fmt.Sprint(len(w.trace))
	w.log("%d more of %s are delivered", adjustment.Delta, adjustment.SKU)
	for answered := false; !answered; {
		p := w.instance("inventory")
		_, err := p.set.Inventory.Adjust(w.ctx, key, adjustment)
		answered = err == nil
		p.reviveIfDead()
	}
	s.supplied[adjustment.SKU] += adjustment.Delta
}

func (s *shop) apply(verb string, action orders.Action, id string) {
	w, p := s.world, s.world.instance("orders")
	w.log("an operator %s %s", verb, id)
	w.seen["operator "+verb]++
	_, err := p.set.Orders.Act(w.ctx, action, id)
	p.expect(err)
}

func (s *shop) read(id string) *order.Order {
	o, err := s.world.instance("orders").set.Orders.Order(s.world.ctx, id)
	if err != nil {
		s.world.fail("%s was accepted, but cannot be read: %w", id, err)
		return new(order.Order)
	}
	return o
}

// resolveStall looks an unknown action up in the provider's own records, and reports the truth.
func (s *shop) resolveStall(id string) {
	outside := s.world.outside
	fitting, a := s.read(id).Resolutions(), outside.account(id)
	var resolution order.Resolution
	switch charging, booking := slices.Contains(fitting, order.Charged), slices.Contains(fitting, order.Booked); {
	case charging && a.charges > 0:
		resolution = order.Charged
	case charging:
		outside.void(call.Key(id, call.Charge, 0))
		resolution = order.NotCharged
	case booking && a.bookings > 0:
		resolution = order.Booked
	case booking:
		outside.void(call.Key(id, call.Book, 0))
		resolution = order.NotBooked
	default:
		return
	}
	s.apply("resolves a stall of", orders.Resolve(resolution, ""), id)
}

// tidy does what the runbook asks of an operator when all is quiet, and reports whether there was anything.
func (s *shop) tidy() (acted bool) {
	w := s.world
	wiped := w.broker.wiped
	w.broker.wiped = false
	for _, r := range s.requests {
		fitting := s.read(r.id).Resolutions()
		switch owed := slices.Contains(fitting, order.Refunded); {
		case wiped, owed && w.chance(0.5):
			s.apply("retries", orders.Retry(""), r.id)
		case owed:
			w.outside.account(r.id).refunds++
			s.apply("refunds by hand", orders.Resolve(order.Refunded, ""), r.id)
		case slices.Contains(fitting, order.Shipped):
			s.apply("lets the parcel go for", orders.Resolve(order.Shipped, ""), r.id)
		default:
			continue
		}
		acted = true
	}
	return acted
}
