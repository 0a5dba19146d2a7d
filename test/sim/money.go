package sim

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
)

// This file has the payment provider's own ledger: holds, captures, refunds in part, and what happens without ordersaga asking.

// purse is what really happened to one order's money.
type purse struct {
	// movements is all of it, and unasked those that ordersaga did not ask for.
	movements, unasked []call.Movement
	// onHold is set from an authorisation until its capture or release.
	onHold, captured bool
	// endedAtProvider says that a person has captured or cancelled the hold there.
	endedAtProvider bool
	expiresAt       time.Time
	capturesRefused int
	// standing has the amount of each of ordersaga's refunds that has not failed, by its part. The cancellation's has none.
	standing map[string]int64
	// askedInParts sums the refunds in part that the order has admitted.
	askedInParts int64
	// paidAtProvider has the refunds that an operator has made there in ordersaga's place.
	paidAtProvider map[string]bool
	// forgotten is set once a restore has lost a call about the order. The provider must then refuse what is no longer possible.
	forgotten bool
}

var outgoing = []call.MovementKind{call.MovementRefund, call.MovementChargeback}

func (p *purse) sum(kinds ...call.MovementKind) (minor int64) {
	for _, m := range p.movements {
		if slices.Contains(kinds, m.Kind) {
			minor += m.Amount.Minor
		}
	}
	return minor
}

func (p *purse) net() int64 {
	return p.sum(call.MovementCharge, call.MovementRefundFailed, call.MovementChargebackReversed) - p.sum(outgoing...)
}

func (p *purse) disputed() int64 {
	return p.sum(call.MovementChargeback) - p.sum(call.MovementChargebackReversed)
}

func (p *purse) owedInParts() int64 {
	owed := p.askedInParts
	for id, minor := range p.standing {
		if id != "" {
			owed -= minor
		}
	}
	return owed
}

// keepsMoney reports that the shop has some of the customer's money, or a hold on it.
func (a *account) keepsMoney() bool { return (a.paid() && a.onHold) || (a.net() > 0 && !a.paidByHand) }

func (o *outside) move(orderID string, kind call.MovementKind, reference string, minor int64) call.Movement {
	amount := money.Money{Minor: minor, Currency: money.Currency{Code: "USD", Digits: 2}}
	movement := call.Movement{Kind: kind, OrderID: orderID, Reference: reference, Amount: amount, Time: o.world.tick()}
	a := o.account(orderID)
	a.movements = append(a.movements, movement)
	return movement
}

func (o *outside) statement(_ context.Context, from time.Time) iter.Seq2[call.Movement, error] {
	return func(yield func(call.Movement, error) bool) {
		for _, r := range o.world.shop.requests {
			for _, movement := range o.account(r.id).movements {
				if movement.OrderID = r.id; !movement.Time.Before(from) && !yield(movement, nil) {
					return
				}
			}
		}
	}
}

// isCapture is also true of the release that a capture of nothing comes to.
func isCapture(request call.Request) bool { return strings.Contains(request.Key, "_capture-") }

func captureOf(orderID string) string { return "capture-" + call.Fingerprint(orderID) }

func (o *outside) take(request call.Request, done call.Outcome) call.Outcome {
	w, a := o.world, o.account(request.OrderID)
	a.charges, a.amount = a.charges+1, request.Money().Minor
	if a.onHold = request.Operation == call.Authorize; !a.onHold {
		o.move(request.OrderID, call.MovementCharge, done.Reference, a.amount)
	} else if w.chance(0.7) && !o.holdsLast {
		a.expiresAt = w.now.Add(order.CaptureMargin + pick(w, []time.Duration{orderTimeout / 2, 100 * time.Hour}))
		done.ExpiresAt = a.expiresAt
	}
	return done
}

func (o *outside) capture(request call.Request) call.Outcome {
	w, a := o.world, o.account(request.OrderID)
	switch {
	case a.endedAtProvider && a.captured:
		return call.Outcome{Status: call.Done, Reference: captureOf(request.OrderID)}
	case a.endedAtProvider:
		return call.Outcome{Status: call.Refused}
	case a.captured:
		w.fail("%s was captured twice", request.OrderID)
	case !a.onHold && a.forgotten:
		return call.Outcome{Status: call.Refused}
	case !a.onHold:
		w.fail("%s was captured, but nothing is held", request.OrderID)
	case a.capturesRefused < 2 && w.chance(0.3):
		a.capturesRefused++
		return call.Outcome{Status: call.Refused}
	}
	a.onHold, a.captured = false, true
	if request.Operation == call.Capture {
		o.move(request.OrderID, call.MovementCharge, captureOf(request.OrderID), request.Money().Minor)
	}
	return call.Outcome{Status: call.Done, Reference: captureOf(request.OrderID)}
}

func (o *outside) release(request call.Request) call.Outcome {
	w, a := o.world, o.account(request.OrderID)
	if a.captured {
		w.fail("%s was released after its capture", request.OrderID)
	}
	w.checkLaterSteps(request.OrderID, message.Payment)
	a.refunds, a.onHold = a.refunds+1, false
	return call.Outcome{Status: call.Done}
}

// refund refuses what its own records show to be gone already, as Stripe does. It trusts ordersaga to add up its own refunds.
func (o *outside) refund(request call.Request) call.Outcome {
	w, a, amount := o.world, o.account(request.OrderID), request.Money().Minor
	own := amount
	for _, standing := range a.standing {
		own += standing
	}
	switch _, paid := a.standing[call.PartOf(request.PartID)]; {
	case paid:
		w.fail("%s was paid twice", request.Key)
	case own > a.sum(call.MovementCharge) && !a.forgotten:
		w.fail("%s brings the refunds to %d, but only %d was taken", request.Key, own, a.sum(call.MovementCharge))
	case amount > a.net() && a.disputed() > 0:
		return call.Outcome{Status: call.Refused, Reason: message.Disputed}
	case amount > a.net(), w.faultRate > 0 && w.chance(0.3):
		return call.Outcome{Status: call.Refused}
	}
	if request.PartID == "" {
		w.checkLaterSteps(request.OrderID, message.Payment)
		a.refunds++
	} else {
		w.seen["refund in part"]++
	}
	a.standing[call.PartOf(request.PartID)], o.refunds = amount, append(o.refunds, request)
	o.move(request.OrderID, call.MovementRefund, request.Key, amount)
	return call.Outcome{Status: call.Done, Reference: request.Key}
}

// paidInstead returns what a refund's key has paid, if the request is for another amount. Only a restore excuses that.
func (o *outside) paidInstead(request call.Request) money.Optional {
	movements := o.account(request.OrderID).movements
	i := slices.IndexFunc(movements, func(m call.Movement) bool { return m.Reference == request.Key })
	if i < 0 || movements[i].Amount.Minor == request.Money().Minor || request.Intent == call.Recheck {
		return ""
	}
	if !o.account(request.OrderID).forgotten {
		o.world.fail("%s has paid %s, and is now sent with %s", request.Key, movements[i].Amount, request.Money())
	}
	o.world.seen["refund whose amount a restore has lost"]++
	return money.Given(movements[i].Amount.Decimal())
}

// failRefund takes back a refund that was reported done, and says so in a webhook.
func (o *outside) failRefund() {
	w := o.world
	i := w.rng.IntN(len(o.refunds))
	request := o.refunds[i]
	a := o.account(request.OrderID)
	if o.refunds = slices.Delete(o.refunds, i, i+1); a.paidByHand {
		return // The operator has squared this order with the provider's records, and nothing reopens that.
	}
	o.answers[request.Key], a.refundFailed = call.Outcome{Status: call.Refused}, true
	o.move(request.OrderID, call.MovementRefundFailed, request.Key, a.standing[call.PartOf(request.PartID)])
	if delete(a.standing, call.PartOf(request.PartID)); request.PartID == "" {
		a.refunds--
	}
	w.seen["refund that failed later"]++
	w.log("outside: %s fails after all", request.Key)
	o.notify(func() call.Notice {
		return call.Notice{OrderID: request.OrderID, Part: call.PartOf(request.PartID), Operation: call.Refund, Status: call.Refused}
	})
}

// notify sends a webhook that may come late, twice, and after a later one.
func (o *outside) notify(read func() call.Notice) {
	w := o.world
	var deliver func()
	deliver = func() {
		notice, p := read(), w.instance("payment")
		w.log("a webhook says %+v", notice)
		if !p.expect(p.set.Payment.Notice(w.ctx, notice)) {
			w.thaw = append(w.thaw, deliver)
		}
	}
	w.thaw = append(w.thaw, deliver, deliver)
}

// happen moves money without ordersaga asking.
func (o *outside) happen(orderID string, kind call.MovementKind, minor int64) call.Movement {
	w, a := o.world, o.account(orderID)
	movement := o.move(orderID, kind, fmt.Sprint("unasked-", len(a.unasked)), minor)
	a.unasked = append(a.unasked, movement)
	w.seen[string(kind)+" at the provider"]++
	w.log("outside: a %s of %d happens to %s", kind, minor, orderID)
	o.notify(func() call.Notice {
		return call.Notice{OrderID: orderID, Reference: chargeOf(orderID), Movements: slices.Clone(a.unasked)}
	})
	return movement
}

// happenByChance has a refund, a chargeback or its reversal happen, if the order has money for one.
func (o *outside) happenByChance(orderID string) (_ call.Movement, moved bool) {
	w, a := o.world, o.account(orderID)
	known := w.database("payment").cell("payments", orderID, "reference").Text != ""
	if !known || a.resolved || a.paidByHand || a.transferred > 0 || (a.net() <= 0 && a.disputed() == 0) {
		return call.Movement{}, false
	}
	kind, minor := call.MovementChargebackReversed, a.disputed()
	if minor == 0 {
		kind, minor = pick(w, outgoing), pick(w, []int64{a.net(), 1 + w.rng.Int64N(a.net())})
	}
	return o.happen(orderID, kind, minor), true
}
