package sim

import (
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/wire/iso4217"
)

// This file plays a world whose customers pay with several payments, at their banks, with second cards, by transfer and on terms.

// trade is what the customers and the operators do in a world that has tills, and the promises about that.
type trade interface {
	placeOrder()
	act(*request)
	// tidy takes an order one step towards its end once faults have stopped, and reports whether it had one to take.
	tidy(*request) bool
	// check holds at every instant, checkQuiet once no message or call is under way, and checkEnding at the end.
	check()
	checkQuiet(*request, *order.Order)
	checkEnding()
}

func newTills(w *world) *tills {
	return &tills{
		world: w, canVoid: map[string]bool{cards: w.chance(0.7), giftCards: w.chance(0.5)},
		answers: map[string]call.Outcome{}, movements: map[string][]call.Movement{}, payers: map[string]*payer{},
	}
}

func (w *world) playPaying() {
	t := newTills(w)
	t.play(t)
}

func (t *tills) play(trade trade) {
	w := t.world
	w.tills, w.trade, w.afterSales, w.fraudPeriods, w.shop.maxOrders = t, trade, true, []fraudPeriod{{}}, 2+w.rng.IntN(3)
	if w.chance(0.25) { // For some days after a restore, the services cannot be sure that any call is unsent.
		w.seen["paying: after a restore"]++
		w.backupAt, w.restoredAt = w.tick(), w.tick()
	}
	w.deploy()
	if w.shop.open(); !w.restoredAt.IsZero() {
		w.readProvidersRecords(false)
	}
	w.faultRate = pick(w, []float64{0.01, 0.04, 0.12})
	for steps := 80 + w.rng.IntN(200); steps > 0 && w.broken == nil; steps-- {
		t.storm()
		w.revive()
		w.check()
	}
	w.faultRate, t.closing = 0, true
	w.log("faults stop")
	if t.calm(); w.broken == nil {
		trade.checkEnding()
	}
}

func (t *tills) storm() {
	w, accepted := t.world, t.world.shop.accepted()
	w.now = w.now.Add(time.Duration(w.rng.IntN(40_000)) * time.Microsecond)
	switch roll := w.rng.IntN(100); {
	case len(accepted) == 0 || roll < 3:
		w.trade.placeOrder()
	case roll < 18:
		w.trade.act(pick(w, accepted))
	case roll < 21:
		w.now = w.now.Add(pick(w, []time.Duration{time.Second, 8 * time.Second, stallAfter}))
	case roll < 24 && len(w.thaw) > 0:
		w.wake()
	case roll < 26 && w.outside.outage != "":
		w.outside.outage = ""
	case roll >= 95: // Few orders would get as far as waiting for their customers by single steps.
		w.workOff(func(p *process) []bool {
			w.revive()
			return []bool{p.consume(true), p.claim(), p.call(), p.record(), p.relay()}
		})
	case w.fault("provider outage", 0.15):
		w.outside.outage = pick(w, []outage{refusesConnections, answersErrors, losesReplies})
	case w.fault("deadline", 0.15):
		w.passDeadline()
	case w.broker != nil && w.fault("rewind", 0.2):
		w.broker.rewind(pick(w, w.databases).schema.Service)
	case w.broker != nil && w.fault("wipe", 0.03):
		w.broker.wipe()
	case w.fault("crash", 0.5):
		pick(w, w.hosts).crash()
	default:
		w.workOnce()
	}
}

func cents(minor int64) money.Optional { return money.Given(money.Decimal{Units: minor, Scale: 2}) }

func (t *tills) inventPayment() purchase.ListedPayment {
	return pick(t.world, []purchase.ListedPayment{
		{Method: "card"}, {Method: "card"}, {Method: declinedCard}, {Method: bankPage}, {Method: bankPage}, {Method: bankDebit},
		{Provider: giftCards, Method: giftCode}, {Provider: payment.ManualProvider},
	})
}

func (t *tills) placeOrder() {
	w, s := t.world, t.world.shop
	if len(s.requests) == s.maxOrders {
		s.send(pick(w, s.requests))
		return
	}
	key, price := fmt.Sprintf("k%d", len(s.requests)+1), 100+w.rng.Int64N(900)
	draft := purchase.Draft{CustomerID: key, PayWithin: pick(w, []purchase.Period{"", "5m", "30m", "48h"})}
	addDetails(&draft, key)
	draft.Items = []purchase.Line{{SKU: pick(w, skus), Quantity: 1, UnitPrice: cents(price).Decimal(), Tax: cents(price / 5)}}
	for i, count := 0, 1+w.rng.IntN(3); i < count; i++ {
		listed := t.inventPayment()
		if i < count-1 {
			listed.Amount = cents(1 + w.rng.Int64N(price/2))
		}
		if draft.Payments = append(draft.Payments, listed); listed.Provider == payment.ManualProvider && w.chance(0.5) {
			draft.Terms = "720h"
		}
	}
	bought, faults := draft.Check(iso4217.WithDefault("USD"))
	if len(faults) > 0 {
		w.fail("%+v is no order: %w", draft, faults)
	}
	w.log("%s will pay %s with %+v, within %q and on terms of %q", key, bought.Total, draft.Payments, draft.PayWithin, draft.Terms)
	s.requests = append(s.requests, &request{key: key, bought: bought, plan: saga.ReserveFirst()})
	s.send(s.requests[len(s.requests)-1])
}

// act has an order's customer, bank or operator do one thing.
func (t *tills) act(r *request) {
	w, s := t.world, t.world.shop
	switch roll := w.rng.IntN(20); {
	case roll < 6:
		for range pick(w, []int{1, 1, 1, 4}) {
			t.tryAgain(r)
		}
	case roll < 11:
		t.finishAtBank(r)
	case roll < 14:
		due := max(1, show(s.read(r.id)).due)
		t.transfer(r, pick(w, []int64{due, due, 1 + w.rng.Int64N(2*due)}))
	case roll < 15:
		s.apply("cancels", orders.Cancel(""), r.id)
	case roll < 16:
		s.apply("retries", orders.Retry(""), r.id)
	case roll < 18:
		minor, before := 1+w.rng.Int64N(r.bought.Total.Units/2), s.read(r.id).Balance()
		if t.ask(r, aftersale.Request{Kind: aftersale.Refund, Amount: cents(minor)}) {
			t.payerOf(r.id).waived += max(0, minor-before.Unclaimed) // A refund first gives back what was paid too much.
		}
	default:
		t.resolveCharge(s.read(r.id))
	}
}

// finishAtBank has the customer or the bank decide an order's pending payments. The shop may hear of that.
func (t *tills) finishAtBank(r *request) {
	for _, p := range t.of(r.id) {
		if p.state == pending {
			t.end(p)
		}
	}
	if t.world.chance(0.6) {
		t.world.shop.apply("refreshes the payments of", orders.RefreshPayments(), r.id)
	}
}

// ask sends a request under a new key, and reports whether the order has accepted it.
func (t *tills) ask(r *request, asked aftersale.Request) bool {
	_, refusal := t.world.shop.ask(r, fmt.Sprint(len(t.world.trace)), asked)
	if refusal == nil {
		t.world.seen["paying: "+string(asked.Kind)+" admitted"]++
	}
	return refusal == nil
}

func (t *tills) tryAgain(r *request) {
	w, with := t.world, t.inventPayment()
	try := aftersale.Request{Kind: aftersale.PaymentTry, Provider: with.Provider, Method: with.Method}
	if w.chance(0.15) {
		try.Amount = cents(1 + w.rng.Int64N(r.bought.Total.Units))
	}
	t.ask(r, try)
}

// transfer has the customer send money to the shop's bank. If the order has no manual payment, the shop returns the money at once.
func (t *tills) transfer(r *request, minor int64) {
	if t.ask(r, aftersale.Request{Kind: aftersale.MoneyReceived, Amount: cents(minor)}) {
		t.payerOf(r.id).received += minor
	}
}

// resolveCharge has an operator say what became of a charge that has had no answer, and reports whether there was one. The operator's first
// word may rest on an earlier look at the provider's records. Before a second word, the operator makes sure.
func (t *tills) resolveCharge(o *order.Order) bool {
	w, charge := t.world, o.Ledger.StuckCharge()
	if charge == nil || !slices.Contains(o.Resolutions(), order.NotCharged) {
		return false
	}
	p, word := t.find(o.ID, charge.Payment), order.ResolveRequest{Resolution: order.NotCharged, Which: "payment"}
	switch sure := charge.InDoubt() || w.chance(0.5); {
	case !sure:
	case p == nil:
		t.payments = append(t.payments, &tillPayment{orderID: o.ID, paymentID: charge.Payment, state: failed})
	case p.taken():
		word.Resolution, word.Reference = order.Charged, p.key
	default:
		p.state = failed
	}
	w.shop.apply("resolves as "+string(word.Resolution)+" one of the payments of", orders.Resolve(word), o.ID)
	return true
}

// calm lets everything run without faults. The customers pay or walk away, and an operator follows the runbook.
func (t *tills) calm() {
	w := t.world
	w.endOutages()
	w.shop.resend()
	for range maxCalmRounds {
		if w.finishCalls(); w.broken != nil {
			return
		} else if w.broker != nil && w.broker.wiped {
			w.broker.wiped = false
			w.announceProducts()
			for _, r := range w.shop.requests {
				w.shop.apply("retries", orders.Retry(""), r.id)
			}
			continue
		}
		for _, r := range w.shop.requests {
			w.trade.checkQuiet(r, w.shop.read(r.id))
		}
		if !slices.ContainsFunc(w.shop.requests, w.trade.tidy) {
			return
		}
	}
	w.fail("things were still happening long after the faults stopped")
}

func (t *tills) tidy(r *request) bool {
	w, o := t.world, t.world.shop.read(r.id)
	switch {
	case t.answerFlag(r, o):
	case o.DueAt().IsZero():
		return o.Status == order.Fulfilled && o.Dispatch() == aftersale.None && t.ask(r, aftersale.Request{Kind: aftersale.Shipment})
	case o.Status != order.Fulfilled && w.chance(0.3):
		w.now = w.now.Add(purchase.TransferWait)
		w.passDeadline()
	case w.chance(0.5):
		t.tryAgain(r)
	default:
		t.transfer(r, show(o).due)
	}
	return true
}

// answerFlag has an operator do what the runbook says about an order's flag, and reports whether there was one.
func (t *tills) answerFlag(r *request, o *order.Order) bool {
	s, owed := t.world.shop, choicesOf(o, order.Refunded)
	switch {
	case t.resolveCharge(o):
	case slices.Contains(o.Resolutions(), "shipped"):
		s.apply("lets the parcel go for", resolve("shipped", ""), r.id)
	case len(owed) > 0 && t.world.chance(0.6):
		if s.try("transfers a refund of one of the payments of", resolve(order.Refunded, owed[0].Which), r.id) == nil {
			t.payerOf(r.id).returned += owed[0].Stake.Minor
		}
	case o.Attention != "":
		s.apply("retries", orders.Retry(""), r.id)
	default:
		return false
	}
	return true
}
