package sim

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/cashier"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/ops/reconcile"
)

// This file has the payment provider's own ledger: holds, captures, refunds in part, and what happens without ordersaga asking.

func (o *outside) move(orderID string, kind call.MovementKind, reference string, minor int64) call.Movement {
	amount := money.Money{Minor: minor, Currency: money.Currency{Code: "USD", Digits: 2}}
	movement := call.Movement{Kind: kind, OrderID: orderID, Reference: reference, Amount: amount, Time: o.world.tick()}
	a := o.account(orderID)
	a.movements = append(a.movements, movement)
	return movement
}

func (o *outside) statements() map[string]reconcile.Statement {
	return map[string]reconcile.Statement{"default": o.statement}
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
	} else if w.chance(0.7) {
		a.expiresAt = w.now.Add(order.CaptureMargin + pick(w, []time.Duration{orderTimeout / 2, 100 * time.Hour}))
		done.ExpiresAt = a.expiresAt
	}
	return done
}

func (o *outside) capture(request call.Request) call.Outcome {
	w, a := o.world, o.account(request.OrderID)
	switch {
	case request.Operation == call.Release && len(a.movements) > 0:
		return call.Outcome{Status: call.Refused}
	case a.endedAtProvider && len(a.movements) > 0:
		return call.Outcome{Status: call.Done, Reference: a.movements[0].Reference}
	case request.Operation == call.Release:
		a.onHold, a.captured = false, true
		return call.Outcome{Status: call.Done}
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
	return o.pay(request, call.MovementCharge, captureOf(request.OrderID), a.amount)
}

// pay moves the money of a capture or a refund. Now and then that is another amount than was asked, up to a limit.
func (o *outside) pay(request call.Request, kind call.MovementKind, reference string, limit int64) call.Outcome {
	w, a, asked := o.world, o.account(request.OrderID), request.Money().Minor
	minor := asked
	if !w.inDrill() && w.chance(0.06) {
		w.seen["another amount than was asked"]++
		minor = 1 + w.rng.Int64N(min(limit, 2*asked))
		a.deviation += max(minor-asked, asked-minor)
	}
	w.log("outside: %s asks for %d and moves %d", request.Key, asked, minor)
	o.move(request.OrderID, kind, reference, minor)
	return call.Outcome{Status: call.Done, Reference: reference}
}

func (o *outside) release(request call.Request) call.Outcome {
	w, a := o.world, o.account(request.OrderID)
	// To a restored copy, a capture that the original made is one that somebody else has made at the provider.
	a.endedAtProvider = a.endedAtProvider || slices.ContainsFunc(o.lostCalls, func(lost call.Request) bool {
		return !o.forgetting && lost.OrderID == request.OrderID && lost.Operation == call.Capture
	})
	if taken := len(a.movements) > 0; taken && a.endedAtProvider {
		return call.Outcome{Status: call.Refused}
	} else if taken {
		w.fail("%s was released after its capture", request.OrderID)
	}
	w.checkLaterSteps(request.OrderID, message.Payment)
	a.onHold, a.released = false, true
	return call.Outcome{Status: call.Done}
}

// refund refuses what its own records show to be gone already, as Stripe does. It trusts ordersaga to add up its own refunds.
func (o *outside) refund(request call.Request) call.Outcome {
	w, a, amount := o.world, o.account(request.OrderID), request.Money().Minor
	own := amount
	for key, moved := range a.standing {
		own += min(moved, a.amounts[key])
	}
	paidTwice := a.received > 0 && a.captured // ordersaga does not know which of the two payments a refund is for.
	switch {
	case own > a.sum(call.MovementCharge) && !paidTwice && !a.forgotten && !w.mayBeLost(request):
		w.fail("%s brings the refunds to %d, but only %d was taken", request.Key, own, a.sum(call.MovementCharge))
	case o.refundsOnlyInFull && amount != a.amount:
		w.seen["refund in part that the provider cannot make"]++
		return call.Outcome{Status: call.Refused, Local: true}
	case amount > a.net() && a.disputed() > 0:
		return call.Outcome{Status: call.Refused, Reason: message.Disputed}
	case amount > a.net(), w.faultRate > 0 && w.chance(0.2), w.chance(0.12):
		return call.Outcome{Status: call.Refused}
	}
	if request.PartID == "" {
		w.checkLaterSteps(request.OrderID, message.Payment)
	} else {
		w.seen["refund in part"]++
	}
	outcome := o.pay(request, call.MovementRefund, request.Key, a.net())
	a.standing[request.Key] = a.moved(request.Key)
	o.refunds = append(o.refunds, failable{request.OrderID, call.PartOf(request.PartID), request.Key})
	return outcome
}

// checkAmount holds that a key is always sent with one amount, and that a request's first refund is the one that was previewed.
// Only a restore excuses another amount, since the copy cannot know what the original asked for.
func (o *outside) checkAmount(request call.Request) {
	if request.Operation != call.Refund && request.Operation != call.Capture {
		return
	}
	a, minor := o.account(request.OrderID), request.Money().Minor
	first, sent := a.amounts[request.Key]
	promised, previewed := a.promised[call.PartOf(request.PartID)]
	switch {
	case !sent:
		a.keys, a.amounts[request.Key] = append(a.keys, request.Key), minor
		if previewed && strings.HasSuffix(request.Key, "_1") && minor != promised && !a.forgotten {
			o.world.fail("%s asks for %d, and its preview showed %d", request.Key, minor, promised)
		}
	case minor != first && !a.forgotten:
		o.world.fail("%s was sent for %d, and is now sent for %d", request.Key, first, minor)
	case minor != first:
		o.world.seen["refund whose amount a restore has lost"]++
	}
}

// movedInstead returns what a refund or a capture has moved, if the request is for another amount.
func (o *outside) movedInstead(request call.Request, reference string) money.Optional {
	kind := map[call.Operation]call.MovementKind{call.Refund: call.MovementRefund, call.Capture: call.MovementCharge}[request.Operation]
	if moved := o.account(request.OrderID).find(kind, reference).Amount; moved.Minor != 0 && moved.Minor != request.Money().Minor {
		return money.Given(moved.Decimal())
	}
	return ""
}

// endHold has a person capture or cancel a hold in the provider's own dashboard, and returns what they have captured.
func (o *outside) endHold(r *request) int64 {
	w, a, taken := o.world, o.account(r.id), r.bought.Amount()
	if a.onHold, a.holdLeftOpen, a.endedAtProvider = false, false, true; w.chance(0.5) {
		a.captured, taken.Minor = true, pick(w, []int64{taken.Minor, max(r.worth.minor, 1), 1 + w.rng.Int64N(taken.Minor)})
		a.deviation += a.amount - taken.Minor
		o.move(r.id, call.MovementCharge, chargeOf(r.id), taken.Minor)
		w.seen["hold captured at the provider"]++
	} else {
		taken.Minor = 0
		w.seen["hold cancelled at the provider"]++
	}
	w.log("outside: the hold of %s ends, and %s is captured", r.id, taken)
	o.notify(func() call.Notice { return call.Notice{OrderID: r.id, Reference: chargeOf(r.id), Captured: &taken} })
	return taken.Minor
}

// failable is a refund that has been paid, and may yet fail.
type failable struct{ orderID, part, reference string }

// overtakeAnswer may deliver a refund's webhooks after the provider has answered a call, and before ordersaga has recorded that answer.
// The argument paidRefund says whether the call has paid a new refund. A webhook that announces the refund's success makes ordersaga
// recheck the refund, and the refund may then fail during that recheck. Few seeds meet both of these faults, so their weights are high.
func (o *outside) overtakeAnswer(paidRefund bool) {
	w, newest := o.world, len(o.refunds)-1
	rechecked := slices.IndexFunc(o.refunds, func(refund failable) bool { return refund.reference == o.rechecked })
	waiting := len(w.thaw)
	switch {
	case paidRefund && w.fault("refund that fails at once", 1.5):
		o.failRefund(newest)
	case paidRefund && w.fault("refund that is announced at once", 8):
		refund := o.refunds[newest]
		o.notify(func() call.Notice {
			return call.Notice{OrderID: refund.orderID, Part: refund.part, Operation: call.Refund, Status: call.Done, Reference: chargeOf(refund.orderID)}
		})
	case rechecked >= 0 && w.fault("refund that fails during a recheck", 8):
		o.failRefund(rechecked)
	}
	o.rechecked = ""
	webhooks := slices.Clone(w.thaw[waiting:])
	w.thaw = w.thaw[:waiting]
	for _, deliver := range webhooks {
		deliver()
	}
}

// failRefund takes back a refund that was reported done, and says so in a webhook. The index is into the refunds that may yet fail.
func (o *outside) failRefund(i int) {
	w := o.world
	refund := o.refunds[i]
	a := o.account(refund.orderID)
	o.refunds = slices.Delete(o.refunds, i, i+1)
	failure := o.move(refund.orderID, call.MovementRefundFailed, refund.reference, a.moved(refund.reference))
	w.seen["refund that failed later"]++
	w.log("outside: %s fails after all", refund.reference)
	o.answers[refund.reference] = call.Outcome{Status: call.Refused, Reference: refund.reference}
	if _, called := a.standing[refund.reference]; !called {
		o.report(failure)
		return
	}
	delete(a.standing, refund.reference)
	o.notify(func() call.Notice {
		return call.Notice{
			OrderID: refund.orderID, Part: refund.part, Operation: call.Refund, Status: call.Refused,
			Reference: chargeOf(refund.orderID), FailedRefund: refund.reference,
		}
	})
}

// notify sends a webhook that may come late, twice, and after a later one.
func (o *outside) notify(read func() call.Notice) {
	w := o.world
	var deliver func()
	deliver = func() {
		notice, p := read(), w.instance("payment")
		w.log("a webhook says %+v", notice)
		if err := p.set.Payment.Notice(w.ctx, notice); errors.Is(err, cashier.ErrTooEarly) {
			o.putOff = append(o.putOff, deliver)
		} else if !p.expect(err) {
			w.thaw = append(w.thaw, deliver)
		}
	}
	w.thaw = append(w.thaw, deliver, deliver)
}

// resendWebhooks sends again those that were refused as too early, and reports whether any is taken now.
func (o *outside) resendWebhooks() bool {
	again := o.putOff
	o.putOff = nil
	for _, deliver := range again {
		deliver()
	}
	return len(o.putOff) < len(again)
}

// report sends a webhook that has all the movements of an order which ordersaga did not ask for.
func (o *outside) report(m call.Movement) {
	a := o.account(m.OrderID)
	a.unasked = append(a.unasked, m)
	o.notify(func() call.Notice {
		return call.Notice{OrderID: m.OrderID, Reference: chargeOf(m.OrderID), Movements: slices.Clone(a.unasked)}
	})
}

// happen moves money without ordersaga asking.
func (o *outside) happen(orderID string, kind call.MovementKind, minor int64) call.Movement {
	w := o.world
	movement := o.move(orderID, kind, fmt.Sprint("unasked-", len(o.account(orderID).unasked)), minor)
	w.seen[string(kind)+" at the provider"]++
	w.log("outside: a %s of %d happens to %s", kind, minor, orderID)
	if o.report(movement); kind == call.MovementRefund {
		o.refunds = append(o.refunds, failable{orderID: orderID, reference: movement.Reference})
	}
	return movement
}

// happenByChance has a refund, a chargeback or its reversal happen, if the order has been charged. A bank may take more than
// the shop has left, or than was paid. A refund is often for just the amount that an operator has paid by hand.
func (o *outside) happenByChance(orderID string) (_ call.Movement, moved bool) {
	w, a := o.world, o.account(orderID)
	charged := a.sum(call.MovementCharge)
	switch {
	case charged == 0 || a.strayCharge:
		return call.Movement{}, false
	case a.disputed() > 0 && (a.net() <= 0 || w.chance(0.7)):
		return o.happen(orderID, call.MovementChargebackReversed, a.disputed()), true
	case a.net() <= 0 || w.chance(0.1):
		return o.happen(orderID, call.MovementChargeback, charged+w.rng.Int64N(charged)/8), true
	}
	amounts := []int64{a.net(), 1 + w.rng.Int64N(a.net())}
	for _, refund := range a.byHand {
		amounts = append(amounts, min(refund.minor, a.net()))
	}
	return o.happen(orderID, pick(w, []call.MovementKind{call.MovementRefund, call.MovementChargeback}), pick(w, amounts)), true
}
