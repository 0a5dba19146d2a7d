package sim

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/service/orders"
)

// This file has what the shop does after checkout, and the promises about it.

// addPrices gives a draft taxes, discounts and charges. A tax that is included in a price is at most a quarter of that price.
func (w *world) addPrices(draft *purchase.Draft) {
	draft.TaxIncluded = w.chance(0.4)
	cents := func(below int64) money.Decimal { return money.Decimal{Units: w.rng.Int64N(below), Scale: 2} }
	rated := w.chance(0.5)
	inventRate := func() money.Optional {
		return pick(w, map[bool][]money.Optional{false: rates[:1], true: rates[:]}[rated])
	}
	taxOn := func(price, below int64, rate money.Optional) money.Optional {
		if percent := rate.Decimal().Units; rate != "" && draft.TaxIncluded {
			return money.Given(money.Decimal{Units: price * percent / (100 + percent), Scale: 2})
		} else if rate != "" {
			return money.Given(money.Decimal{Units: price * percent / 100, Scale: 2})
		} else if draft.TaxIncluded {
			below = price/4 + 1
		}
		return money.Given(cents(below))
	}
	cheapest, lineTaxes := int64(100), int64(0)
	for i := range draft.Items {
		line := &draft.Items[i]
		line.Discount = money.Given(cents(line.UnitPrice.Units))
		price := line.UnitPrice.Units - line.Discount.Decimal().Units
		if line.TaxRate = inventRate(); line.TaxRate != "" {
			price = line.Quantity*line.UnitPrice.Units - line.Discount.Decimal().Units
		}
		line.Tax = taxOn(price, 100, line.TaxRate)
		cheapest, lineTaxes = min(cheapest, price), lineTaxes+line.Tax.Decimal().Units
	}
	postage := purchase.Charge{Kind: purchase.Shipping, Amount: cents(500), TaxRate: inventRate()}
	postage.Tax = taxOn(postage.Amount.Units, 50, postage.TaxRate)
	voucher := purchase.Charge{Kind: purchase.Discount, Amount: cents(cheapest/2 + 1)}
	if rate := draft.Items[0].TaxRate; rate != "" && w.chance(0.7) {
		voucher.TaxRate, voucher.Tax = rate, taxOn(voucher.Amount.Units, 0, rate)
	} else if !rated && w.chance(0.5) {
		voucher.Tax = money.Given(cents(min(voucher.Amount.Units, lineTaxes)/4 + 1))
	}
	if voucher.TaxRate == "" { // Such a voucher leaves the taxes at stated rates alone, so the shop states them as they are after it.
		prices := make([]int64, len(draft.Items))
		for i, line := range draft.Items {
			prices[i] = line.Quantity*line.UnitPrice.Units - line.Discount.Decimal().Units
		}
		for i, off := range money.Spread(voucher.Amount.Units, prices) {
			if line := &draft.Items[i]; line.TaxRate != "" {
				line.Tax = taxOn(prices[i]-off, 0, line.TaxRate)
			}
		}
	}
	draft.Charges = []purchase.Charge{postage, voucher}
	if w.chance(0.3) {
		fee, rate := cents(200), inventRate()
		draft.Charges = append(draft.Charges, purchase.Charge{Kind: purchase.Fee, Amount: fee, Tax: taxOn(fee.Units, 20, rate), TaxRate: rate})
	}
	if w.chance(0.3) {
		quarters := 1 + w.rng.Int64N(4)
		share := func(of money.Decimal) money.Decimal { return money.Decimal{Units: of.Units * quarters / 4, Scale: 2} }
		draft.Charges = append(draft.Charges, purchase.Charge{
			Kind: purchase.Discount, For: purchase.Shipping, Amount: share(postage.Amount), Tax: money.Given(share(postage.Tax.Decimal())),
			TaxRate: postage.TaxRate,
		})
	}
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
	switch roll := w.rng.IntN(17); {
	case roll < 10:
		asked := s.inventRequest(r)
		if _, admitted := s.admit(r, asked); admitted && asked.Fee != "" && w.chance(0.5) {
			s.admit(r, aftersale.Request{Kind: aftersale.Refund, For: purchase.Fee})
		} else if admitted && asked.Kind == aftersale.Shortage && w.broker != nil && w.chance(0.3) {
			s.apply("cancels", cancellation, r.id)
			w.overtake(message.InventoryCommands)
		}
	case roll < 12:
		s.happenAtProvider(r)
	case roll < 13:
		s.blockOrUnblock(r)
	case roll < 16:
		s.settleMoney(r, s.read(r.id))
	default:
		s.resolveParcels(r, s.read(r.id))
	}
	if w.chance(0.15) {
		s.apply("cancels", cancellation, r.id)
		if w.broker != nil && w.chance(0.3) {
			w.overtake(pick(w, []message.Topic{message.InventoryCommands, message.PaymentCommands}))
		}
		if w.chance(0.3) {
			s.admit(r, aftersale.Request{Kind: aftersale.Shipment, Lines: []aftersale.Units{{Line: 1, Quantity: 1}}})
		}
	}
}

func (s *shop) inventRequest(r *request) aftersale.Request {
	w := s.world
	var units []aftersale.Units
	for _, index := range w.rng.Perm(len(r.tallies)) {
		if len(units) == 0 || w.chance(0.4) {
			units = append(units, aftersale.Units{Line: 1 + index, Quantity: 1 + w.rng.Int64N(3)/2, Restock: w.chance(0.7)})
		}
	}
	upTo := func(minor int64) money.Optional {
		return money.Given(r.bought.Decimal(1 + w.rng.Int64N(max(minor, 1))))
	}
	refund := aftersale.Request{Kind: aftersale.Refund, Amount: upTo(r.bought.Total.Units)}
	switch roll := w.rng.IntN(15); {
	case roll < 3:
		return aftersale.Request{Kind: aftersale.Shipment, Lines: units}
	case roll < 5:
		return aftersale.Request{Kind: aftersale.Shortage, Lines: units, KeepMoney: w.chance(0.1)}
	case roll < 8:
		return aftersale.Request{Kind: aftersale.Return, Lines: units, KeepMoney: w.chance(0.2)}
	case roll < 9:
		return aftersale.Request{Kind: aftersale.Return, Lines: units, Fee: upTo(200)}
	case roll < 12:
		if refund.Amount = pick(w, []money.Optional{"", upTo(300)}); roll < 11 {
			refund.Line = units[0].Line
		} else {
			refund.For = pick(w, []purchase.ChargeKind{purchase.Shipping, purchase.Fee})
		}
	case w.chance(0.2):
		refund.Amount = money.Given(r.bought.Decimal(max(1, r.worth.minor)))
	}
	return refund
}

var cancellation = orders.Cancel("")

// errInvalid is the refusal of an addition whose payments are for more than is due, as they can be in an exchange.
var errInvalid = errors.New("the addition is invalid")

// ask sends a request under one key until it is answered.
func (s *shop) ask(r *request, key string, asked aftersale.Request) (replayed bool, refusal error) {
	w := s.world
	for answered := false; !answered && w.broken == nil; w.revive() {
		p := w.instance("orders")
		id, again, err := p.set.Orders.Admit(w.ctx, r.id, key, asked, "")
		shown := asked
		shown.Adding = nil // The trace must have no pointers, which differ from run to run.
		w.log("the shop asks %+v %+v of %s, as %q (error: %v)", shown, asked.Adding, r.id, id, err)
		if errors.Is(err, aftersale.ErrExceeds) || errors.Is(err, order.ErrUnfitting) {
			refusal, err = err, nil
		}
		if _, invalid := errors.AsType[validate.Faults](err); invalid && asked.Kind == aftersale.Addition {
			return false, errInvalid
		}
		if errors.Is(err, order.ErrRecovering) || errors.Is(err, order.ErrNotYet) {
			return false, err
		}
		answered, replayed = p.expect(err), again
	}
	return replayed, refusal
}

// admit sends a request under a new key, and holds the answer against the shop's own count.
func (s *shop) admit(r *request, asked aftersale.Request) (key string, admitted bool) {
	w := s.world
	key = fmt.Sprint("after-", len(w.trace))
	before := s.read(r.id)
	plan, _, _ := w.instance("orders").set.Orders.PreviewRequest(before, asked, "")
	replayed, refusal := s.ask(r, key, asked)
	w.checkLimit(r, asked, before, refusal)
	if errors.Is(refusal, order.ErrRecovering) {
		return key, false
	} else if refusal != nil {
		w.seen[string(asked.Kind)+" that does not fit"]++
		s.checkParcelIsKept(r, asked)
		if len(before.LostMovements) > 0 {
			return key, false // Such a refusal is not kept, since the key's first answer may be an acceptance that a restore has lost.
		}
		w.thaw = append(w.thaw, func() {
			if _, again := s.ask(r, key, asked); again == nil {
				w.fail("a delayed copy of the refused request %s has taken effect on %s", key, r.id)
			}
		})
		return key, false
	}
	s.followStopList(r, asked, replayed)
	if w.seen[string(asked.Kind)+" admitted"]++; len(asked.Lines) > 1 {
		w.seen["request for several lines"]++
	}
	w.countUnits(r, asked, before.DispatchMode)
	previewed, payout := plan.Payout(), s.enter(r, key, asked, before)
	if !slices.ContainsFunc(payout, func(s span) bool { return s.has(previewed) }) {
		w.fail("%+v of %s should pay %v, and its preview shows %d", asked, r.id, payout, previewed)
	}
	w.outside.account(r.id).promised[aftersale.Part(key)] = previewed
	w.followOrders()
	return key, true
}

// enter puts a request that was accepted into the checker's account, and returns what it must have the provider pay.
func (s *shop) enter(r *request, key string, asked aftersale.Request, before *order.Order) (payouts []span) {
	if asked.Kind == aftersale.Refund && asked.Amount == "" {
		asked.Amount = money.Given(r.bought.Decimal(show(before).worth - show(s.read(r.id)).worth))
		if limit := r.refundable(asked, show(before)); !limit.has(asked.Amount.Decimal().Units) {
			s.world.fail("%s has %v left for a refund without an amount, and has taken %+v", r.id, limit, asked)
		}
	}
	return r.reckon(aftersale.Part(key), asked, show(before))
}

// checkLimit holds that a refund is refused if it is for more than is left, and only then.
func (w *world) checkLimit(r *request, asked aftersale.Request, o *order.Order, refusal error) {
	if asked.Kind != aftersale.Refund {
		return
	}
	limit, minor := r.refundable(asked, show(o)), max(asked.Amount.Decimal().Units, 1)
	if refusal == nil && minor > limit.most || errors.Is(refusal, aftersale.ErrExceeds) && minor <= limit.least {
		w.fail("%s has %v left for %+v, and answers %v", r.id, limit, asked, refusal)
	}
}

// happenAtProvider has money move at the provider. The shop may report that as well as the webhook.
func (s *shop) happenAtProvider(r *request) {
	if a := s.world.outside.account(r.id); (a.onHold || a.holdLeftOpen) && s.world.chance(0.4) {
		s.world.outside.endHold(r)
	} else if m, moved := s.world.outside.happenByChance(r.id); moved && s.world.chance(0.3) {
		s.record(r, m)
	}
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

// checkPreviewsWerePaid holds that each refund which a preview has promised was asked of the provider without a person's help.
// That is certain if no message or database was lost, and nothing but ordersaga's own calls has touched the payment.
func (w *world) checkPreviewsWerePaid(r *request, o *order.Order) {
	a := w.outside.account(r.id)
	anythingLost := w.seen["wipe"]+w.seen["restore from a copy"] > 0 || w.inDrill()
	touched := len(a.unasked)+len(a.byHand)+a.capturesRefused > 0 || a.deviation > 0 || a.endedAtProvider || a.resolved || a.cancelRefused
	if anythingLost || touched || o.Status != order.Fulfilled {
		return
	}
	for _, part := range slices.Sorted(maps.Keys(a.promised)) {
		if a.promised[part] > 0 && len(a.keysOf(part)) == 0 {
			w.fail("the preview of the request %s of %s showed %d, and that refund was never sent", part, r.id, a.promised[part])
		}
	}
}

// checkAfterSales holds at the end.
func (w *world) checkAfterSales(r *request, o *order.Order) {
	a := w.outside.account(r.id)
	mustBeCaptured := o.Status == order.Fulfilled && (o.DispatchMode == purchase.OnBooking || r.unitsHaveMoved() || !a.expiresAt.IsZero())
	switch {
	case o.Status == order.Cancelled && r.unitsHaveMoved() && !a.cancelRefused && len(r.lateUnits) == 0:
		w.fail("%s was cancelled after its units had moved", o.ID)
	case a.onHold && mustBeCaptured && !a.writtenOff:
		w.fail("%s has been dispatched, or its hold has run out, and its money was never captured", o.ID)
	case !r.has(message.Payment) && len(a.movements) > 0:
		w.fail("%s has no payment in its plan, but its money has moved", o.ID)
	}
}
