package sim

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	entries "ordersaga/internal/domain/account"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/ledger"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/service/orders"
)

// This file has what the shop does after checkout, and the promises about it.

// tally is what the shop has been told was accepted for one line.
type tally struct{ shipped, short, returned, restocked int64 }

func (r *request) unitsHaveMoved() bool {
	return slices.ContainsFunc(r.tallies, func(t tally) bool { return t.shipped+t.returned > 0 })
}

// addPrices gives a draft taxes, discounts and charges.
func (w *world) addPrices(draft *purchase.Draft) {
	cents := func(below int64) money.Decimal { return money.Decimal{Units: w.rng.Int64N(below), Scale: 2} }
	for i := range draft.Items {
		line := &draft.Items[i]
		line.Tax, line.Discount = money.Given(cents(100)), money.Given(cents(line.UnitPrice.Units))
	}
	draft.Charges = []purchase.Charge{
		{Kind: purchase.Shipping, Amount: cents(500), Tax: money.Given(cents(50))}, {Kind: purchase.Discount, Amount: cents(2)},
	}
	draft.Items[0].Tax = money.Given(money.Decimal{Units: draft.Items[0].Tax.Decimal().Units + 1, Scale: 2}) // So no total is zero.
}

// actAfterSale sends a request that may well ask for more than is left, or has something happen at the provider.
func (s *shop) actAfterSale() {
	w, orders := s.world, s.world.database("orders")
	candidates := slices.DeleteFunc(s.accepted(), func(r *request) bool {
		return orders.cell("orders", r.id, "status").Text != "FULFILLED"
	})
	if len(candidates) == 0 || w.chance(0.1) {
		candidates = s.accepted()
	}
	if len(candidates) == 0 {
		return
	}
	r := pick(w, candidates)
	switch roll := w.rng.IntN(14); {
	case roll < 10:
		s.admit(r, s.inventRequest(r))
	case roll < 12:
		s.happenAtProvider(r)
	case roll < 13:
		s.blockOrUnblock(r)
	default:
		s.resolveParcels(r, s.read(r.id))
	}
	if w.chance(0.15) {
		s.apply("cancels", cancellation, r.id)
		if w.broker != nil && w.chance(0.3) {
			w.overtake(pick(w, []message.Topic{message.InventoryCommands, message.PaymentCommands}))
		}
		if w.chance(0.3) {
			s.admit(r, entries.Request{Kind: entries.Shipment, Lines: []entries.Units{{Line: 1, Quantity: 1}}})
		}
	}
}

func (s *shop) inventRequest(r *request) entries.Request {
	w := s.world
	units := []entries.Units{{Line: 1 + w.rng.IntN(len(r.tallies)), Quantity: 1 + w.rng.Int64N(3)/2, Restock: w.chance(0.7)}}
	switch roll := w.rng.IntN(11); {
	case roll < 3:
		return entries.Request{Kind: entries.Shipment, Lines: units}
	case roll < 5:
		return entries.Request{Kind: entries.Shortage, Lines: units}
	case roll < 8:
		return entries.Request{Kind: entries.Return, Lines: units, KeepMoney: w.chance(0.2)}
	case w.chance(0.2):
		return entries.Request{Kind: entries.Refund, Amount: r.bought.Decimal(max(1, r.bought.Total.Units-r.refunded))}
	}
	return entries.Request{Kind: entries.Refund, Amount: r.bought.Decimal(1 + w.rng.Int64N(r.bought.Total.Units))}
}

var cancellation = orders.Cancel("")

// ask sends a request under one key until it is answered.
func (s *shop) ask(r *request, key string, asked entries.Request) (replayed bool, refusal error) {
	w := s.world
	for answered := false; !answered && w.broken == nil; w.revive() {
		p := w.instance("orders")
		id, again, err := p.set.Orders.Admit(w.ctx, r.id, key, asked, "")
		w.log("the shop asks %+v of %s, as %q (error: %v)", asked, r.id, id, err)
		if errors.Is(err, entries.ErrExceeds) || errors.Is(err, order.ErrUnfitting) {
			refusal, err = err, nil
		}
		answered, replayed = p.expect(err), again
	}
	return replayed, refusal
}

// admit sends a request under a new key, and holds the answer against the shop's own count.
func (s *shop) admit(r *request, asked entries.Request) (key string, admitted bool) {
	w := s.world
	key = fmt.Sprint("after-", len(w.trace))
	replayed, refusal := s.ask(r, key, asked)
	if refusal != nil {
		w.seen[string(asked.Kind)+" that does not fit"]++
		s.checkParcelIsKept(r, asked)
		w.thaw = append(w.thaw, func() {
			if _, again := s.ask(r, key, asked); again == nil {
				w.fail("a delayed copy of the refused request %s has taken effect on %s", key, r.id)
			}
		})
		return key, false
	}
	s.followStopList(r, asked, replayed)
	w.seen[string(asked.Kind)+" admitted"]++
	o := s.read(r.id)
	if sale := o.AfterSale(entries.Part(key)); sale != nil && sale.FollowUp() == saga.Refund {
		w.outside.account(r.id).askedInParts += sale.Minor()
	}
	for _, units := range asked.Lines {
		t, ordered := &r.tallies[units.Line-1], r.bought.Items[units.Line-1].Quantity
		switch asked.Kind {
		case entries.Shipment:
			t.shipped += units.Quantity
		case entries.Shortage:
			t.short += units.Quantity
		default:
			if t.returned += units.Quantity; units.Restock {
				t.restocked += units.Quantity
			}
		}
		dispatched := t.shipped
		if o.DispatchMode == purchase.OnBooking {
			dispatched += ordered
		}
		if dispatched+t.short > ordered || t.returned > dispatched {
			w.fail("line %d of %s has %d units, and %+v were accepted", units.Line, r.id, ordered, *t)
		}
	}
	return key, true
}

// happenAtProvider has money move at the provider. The shop may report that as well as the webhook.
func (s *shop) happenAtProvider(r *request) {
	if m, moved := s.world.outside.happenByChance(r.id); moved && s.world.chance(0.3) && m.Kind != call.MovementRefund {
		s.admit(r, entries.Request{Kind: ledger.KindAtProvider(m.Kind), Amount: m.Amount.Decimal(), Reference: m.Reference})
	}
}

// tidyAfterSale does what the runbook asks for a refund or a capture that has failed, and for what has happened at the provider.
func (s *shop) tidyAfterSale(o *order.Order) (acted bool) {
	w, a := s.world, s.world.outside.account(o.ID)
	for _, sale := range o.AfterSales {
		if !sale.Payment.Blocked() {
			continue
		}
		switch id := o.PartID(sale.Part); {
		case o.Status == order.Cancelled && !a.onHold && a.net() == 0 && len(a.unasked) == 0:
			w.fail("%s has got all its money back, but is flagged: %s", o.ID, o.Attention)
		case sale.Entry.Kind == entries.Capture && a.endedAtProvider:
			s.apply("writes off the capture of", orders.Resolve("not-charged", "", ""), o.ID)
		case sale.Entry.Kind == entries.Capture, o.Status == order.Cancelling:
			s.apply("retries", orders.Retry(""), o.ID)
		case sale.Minor() > a.net()-a.transferred:
			s.apply("gives up a refund of", orders.Resolve("not-refunded", id, ""), o.ID)
			if rest := a.net() - a.transferred; rest > 0 && o.Status == order.Cancelled {
				w.outside.happen(o.ID, call.MovementRefund, rest)
			}
		// A payment that a person has vouched for has no reference to match a webhook, and a transfer could be taken for this refund.
		case w.chance(0.3) && !a.paidAtProvider[id] && !a.resolved && a.transferred == 0:
			a.paidAtProvider[id] = true
			w.outside.happen(o.ID, call.MovementRefund, sale.Minor())
			w.seen["failed refund made at the provider"]++
		case w.chance(0.2) && o.Status == order.Fulfilled:
			s.apply("gives up a refund of", orders.Resolve("not-refunded", id, ""), o.ID)
		case w.chance(0.3):
			a.transferred += sale.Minor()
			s.apply("transfers a refund of", orders.Resolve("refunded", id, ""), o.ID)
		default:
			s.apply("retries", orders.Retry(""), o.ID)
		}
		return true
	}
	switch {
	case !slices.Contains(o.Resolutions(), order.Acknowledged):
		return false
	case o.Status == order.Cancelled && !a.paidByHand && a.net() > a.transferred:
		w.outside.happen(o.ID, call.MovementRefund, a.net()-a.transferred)
	default:
		s.apply("acknowledges a dispute of", orders.Resolve(order.Acknowledged, "", ""), o.ID)
	}
	return true
}

// letHoldsExpire passes the time at which the holds that are left must be captured, once all is quiet.
func (w *world) letHoldsExpire() {
	due := false
	for _, r := range w.shop.requests {
		if w.shop.read(r.id).Settling() {
			w.fail("%s still has work under way, although nothing is happening", r.id)
		}
		a := w.outside.account(r.id)
		due = due || (a.onHold && !a.expiresAt.IsZero())
	}
	if due && w.broken == nil {
		w.seen["hold about to expire"]++
		w.now = w.now.Add(100 * time.Hour)
		w.instance("orders").sweep()
		w.calm()
	}
}

// checkAfterSales holds at the end, and returns the sale that is left of the order.
func (w *world) checkAfterSales(r *request, o *order.Order) (sold int64) {
	a, sold, uncaptured := w.outside.account(r.id), r.bought.Total.Units, int64(0)
	for _, sale := range o.AfterSales {
		if sold -= sale.Entry.Refund.Split().Total(); sale.Uncaptured {
			uncaptured += sale.Minor()
		}
	}
	apart := len(slices.DeleteFunc(slices.Clone(a.unasked), func(m call.Movement) bool {
		return m.Kind != call.MovementRefund
	})) - len(a.paidAtProvider)
	for _, refund := range o.Refunds() {
		if refund.Cause == string(entries.ProviderRefund) && strings.HasPrefix(refund.Reference, "unasked") {
			if apart--; apart < 0 {
				w.fail("%s counts a refund that was made by hand as a further one", o.ID)
			}
		}
		minor, paid := a.standing[call.PartOf(refund.ID)]
		inPart := refund.Cause != "cancellation" && refund.Cause != string(entries.ProviderRefund)
		switch {
		case refund.Status == order.RefundPending:
			if !a.onHold {
				w.fail("the refund %s is still pending", refund.ID)
			}
		case paid && (refund.Status != order.RefundSucceeded || minor != refund.Amount.Units):
			w.fail("the provider has paid %d for the refund %+v", minor, refund)
		case inPart && paid && a.notices[string(call.NotifyRefunded)+call.PartOf(refund.ID)] == "":
			w.fail("the shop was never told of the refund %s", refund.ID)
		}
	}
	mustBeCaptured := o.Status == order.Fulfilled && (o.DispatchMode == purchase.OnBooking || r.unitsHaveMoved() || !a.expiresAt.IsZero())
	switch {
	case o.Status == order.Cancelled && r.unitsHaveMoved() && !a.cancelRefused && len(r.lateUnits) == 0:
		w.fail("%s was cancelled after its units had moved", o.ID)
	case a.onHold && mustBeCaptured:
		w.fail("%s has been dispatched, or its hold has run out, and its money was never captured", o.ID)
	case a.captured && a.sum(call.MovementCharge) != r.bought.Total.Units-uncaptured:
		w.fail("%d of %s was captured, which is not its total less the %d taken off before", a.sum(call.MovementCharge), o.ID, uncaptured)
	case !r.has(message.Payment) && len(a.movements) > 0:
		w.fail("%s has no payment in its plan, but its money has moved", o.ID)
	}
	return sold
}

// heldUnits returns the least and the most units of a line that can be off sale, while its moves may be under way.
func (r *request) heldUnits(line int, reserved bool) (least, most int64) {
	switch t, ordered := r.tallies[line], r.bought.Items[line].Quantity; {
	case !r.has(message.Inventory):
		return 0, 0
	case reserved:
		return ordered - t.restocked, ordered
	default:
		return t.short, t.short + max(t.shipped, t.returned)
	}
}

// checkStockEnding holds that each unit is on sale, sold, written off or waiting for the warehouse, and is so once.
func (w *world) checkStockEnding() {
	held, committed := map[string]int64{}, map[string]int64{}
	for _, r := range w.shop.requests {
		o := w.shop.read(r.id)
		for i, line := range r.bought.Items {
			if !r.has(message.Inventory) {
				continue
			}
			_, most := r.heldUnits(i, o.Status == order.Fulfilled)
			held[line.SKU] += most - r.tallies[i].restocked
			if o.Status == order.Fulfilled && o.DispatchMode == purchase.OnReport {
				committed[line.SKU] += line.Quantity - r.tallies[i].shipped - r.tallies[i].short
			}
		}
	}
	for _, sku := range skus {
		got := [2]int64{w.onSale(sku), w.database("inventory").cell("products", sku, "committed").Int}
		if want := [2]int64{w.shop.supplied[sku] - held[sku], committed[sku]}; got != want {
			w.fail("%s has %v on sale and committed, but should have %v", sku, got, want)
		}
	}
}

func (w *world) onSale(sku string) int64 {
	stock := w.database("inventory")
	return stock.cell("products", sku, "available").Int - stock.cell("products", sku, "short").Int
}
