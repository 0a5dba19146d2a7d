package sim

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
)

// outside is the payment provider, the carrier and the shop's webhook. It acts once for each key,
// and again for every new one, as real ones do. Its ledger is the truth that promises are held to.
type outside struct {
	world   *world
	answers map[string]call.Outcome
	ledger  map[string]*account
	// refunds are those that may yet fail.
	refunds []failable
	// rechecked is the key of the refund that the provider has just been asked about again, or "".
	rechecked string
	// putOff has the webhooks that were refused as too early.
	putOff []func()
	// tickets are the steps that have answered "pending".
	tickets []*stepWork
	// canVoid says that the providers declare that capability.
	canVoid bool
	// refundsOnlyInFull says that the payment provider cannot refund a part of a payment.
	refundsOnlyInFull bool
	outage            outage
	// forgetting is set while the databases do what a restore will lose.
	forgetting bool
	// lostCalls has the calls with an effect that a restore has lost, until they are made again.
	lostCalls []call.Request
}

// outage is how the providers fail for a while. It is empty while they do not.
type outage string

const (
	refusesConnections outage = "refuses connections"
	answersErrors      outage = "answers errors"
	losesReplies       outage = "loses replies"
	// These two let orders get as far as their booking or their refund.
	losesBookings outage = "loses the replies to bookings"
	losesRefunds  outage = "loses the replies to refunds"
)

// account is what really happened to one order.
type account struct {
	purse
	// A hold counts as a charge.
	charges, bookings, cancellations int
	amount                           int64
	// overruled says that an operator has given up a charge or a booking.
	overruled bool
	// cancelRefused is set for good. A retry of the cancellation may still succeed after the shop has reported a parcel.
	cancelRefused bool
	// resolved says that an operator has spoken for one of its steps.
	resolved bool
	steps    map[message.Step]*stepWork
	// attempted has the rows for which a request has left.
	attempted map[rowID]bool
	notices   map[string]string
}

// paid reports a charge or a hold that no cancellation has undone.
func (a *account) paid() bool {
	undone := slices.ContainsFunc(a.keys, func(key string) bool { return strings.Contains(key, "_refund_") && a.standing[key] > 0 })
	return a.charges > 0 && !a.released && !undone
}

func (a *account) shipped() bool { return a.bookings > a.cancellations }

func newOutside(w *world) *outside {
	return &outside{
		world: w, answers: map[string]call.Outcome{}, ledger: map[string]*account{}, canVoid: w.chance(0.5), refundsOnlyInFull: w.chance(0.1),
	}
}

func (o *outside) account(orderID string) *account {
	orderID = call.Fingerprint(orderID) // An order that is sent again after a restore may have another time in its id.
	if o.ledger[orderID] == nil {
		o.ledger[orderID] = &account{attempted: map[rowID]bool{}, steps: map[message.Step]*stepWork{}, notices: map[string]string{}}
		o.ledger[orderID].purse = newPurse()
	}
	return o.ledger[orderID]
}

// line is one process's way to the outside.
type line struct {
	p *process
	// provider is the name of the payment provider at its other end, or "" for the carrier, the steps and the webhook.
	provider string
}

// tables has the table whose rows want each operation.
var tables = map[call.Operation]string{
	call.Charge: "payments", call.Refund: "payments", call.Book: "shipments", call.Cancel: "shipments", call.Do: "steps",
	call.Undo:      "steps",
	call.Authorize: "payments", call.Release: "payments",
}

type rowID struct{ table, key string }

// rowOf returns the row that wants a call. Its table is empty for a notification, and for an operation after checkout.
func rowOf(request call.Request) rowID {
	if request.Operation == call.Refund || request.Operation == call.Release || isCapture(request) {
		return rowID{}
	}
	return rowID{tables[request.Operation], strings.TrimSuffix(request.OrderID+"\t"+string(request.Step), "\t")}
}

func (l line) Call(_ context.Context, request call.Request) call.Outcome {
	w, unknown := l.p.world, call.Outcome{Status: call.Unknown}
	serve := w.outside.serve
	switch {
	case w.tills != nil && (l.provider != "" || request.Operation == call.NotifyPaymentRequired):
		serve = func(request call.Request) call.Outcome { return w.tills.serve(l.provider, request) }
	case w.carrier != nil && tables[request.Operation] == "shipments":
		serve = w.carrier.serve
	default:
		w.checkCall(l.p, request)
		w.outside.checkAmount(request)
	}
	if w.outside.outage == refusesConnections {
		return call.Outcome{Status: call.Unknown, Unsent: true}
	}
	w.outside.account(request.OrderID).attempted[rowOf(request)] = true
	if !l.p.survives() || w.outside.outage == answersErrors || w.fault("lost request", 3) {
		return unknown
	}
	if w.fault("too many requests", 0.5) {
		return call.Outcome{Status: call.Unknown, Throttled: true}
	}
	if w.fault("request that lands late", 1) {
		w.thaw = append(w.thaw, func() { serve(request) })
		return unknown
	}
	outcome := serve(request)
	lost := w.outside.outage == losesReplies || w.outside.outage == losesBookings && request.Operation == call.Book ||
		w.outside.outage == losesRefunds && request.Operation == call.Refund
	if !l.p.survives() || lost || w.fault("lost reply", 3) {
		return unknown
	}
	return outcome
}

func (o *outside) serve(request call.Request) (outcome call.Outcome) {
	canVoid := o.canVoid || tables[request.Operation] == "payments" && request.Purchase.PaymentMethod == twoPhaseCard
	switch intent := request.Intent; {
	case intent == call.Perform, intent == call.Abandon && !canVoid:
		outcome = o.perform(request)
	case intent == call.Recheck:
		outcome, o.rechecked = o.answers[request.Key], request.Key
	case !canVoid:
		outcome.Status = call.Unsupported
	default:
		if o.void(request.Key); o.answers[request.Key].Status == call.Done || o.answers[request.Key].Reference != "" {
			outcome = o.answers[request.Key]
		} else {
			outcome.Status = call.Abandoned
		}
	}
	if request.Operation == call.Capture && outcome.Status == call.Done && outcome.Reference == "" {
		outcome.Status = call.Refused // Before a restore the key has released the hold.
	} else if outcome.Status == call.Done {
		outcome.Amount = o.movedInstead(request, outcome.Reference)
	}
	if !o.forgetting {
		o.lostCalls = slices.DeleteFunc(o.lostCalls, func(lost call.Request) bool { return lost.Key == request.Key })
	}
	o.world.seen[strings.TrimSpace(fmt.Sprint(request.Intent, " ", request.Operation, " ", outcome.Status))]++
	o.world.log("outside: %s %s is %s", request.Intent, request.Key, outcome.Status)
	return outcome
}

func (o *outside) perform(request call.Request) call.Outcome {
	outcome, answered := o.answers[request.Key]
	if !answered {
		o.world.checkCallHasCustomer(request)
		if o.forgetting {
			o.account(request.OrderID).forgotten = true
		}
		if outcome = o.decide(request); outcome.Status != call.Pending {
			o.answers[request.Key] = outcome
		}
		if o.forgetting && outcome.Status != call.Refused && !strings.HasPrefix(string(request.Operation), "order.") {
			o.lostCalls = append(o.lostCalls, request)
		}
	}
	return outcome
}

// chargeOf is the provider's name for an order's charge or hold.
func chargeOf(orderID string) string { return "ref-" + call.Fingerprint(orderID) }

// twoPhaseCard is charged as Stripe does it: a checkpoint first, and perhaps a wait for the customer.
const twoPhaseCard = "two-phase"

func (o *outside) decide(request call.Request) call.Outcome {
	w, a := o.world, o.account(request.OrderID)
	stormy := w.faultRate > 0
	done, refused := call.Outcome{Status: call.Done, Reference: chargeOf(request.OrderID)}, call.Outcome{Status: call.Refused}
	if isCapture(request) {
		return o.capture(request)
	}
	switch request.Operation {
	case call.Charge, call.Authorize:
		switch twoPhase := request.Purchase.PaymentMethod == twoPhaseCard; {
		case twoPhase && (request.Checkpoint == "" || stormy && w.chance(0.6)):
			return call.Outcome{Status: call.Pending, Checkpoint: done.Reference}
		case w.chance(0.12):
			return refused
		}
		return o.take(request, done)
	case call.Do:
		return o.doStep(request)
	case call.Undo:
		return o.undoStep(request)
	case call.Book:
		if w.chance(0.15) {
			return refused
		}
		a.bookings++
	case call.Refund:
		return o.refund(request)
	case call.Release:
		return o.release(request)
	case call.Cancel:
		if w.chance(0.25) {
			a.cancelRefused = true
			return refused
		}
		w.checkLaterSteps(request.OrderID, message.Shipping)
		a.cancellations++
	default:
		news := string(request.Operation) + call.PartOf(request.PartID)
		if a.notices[news] != "" {
			w.fail("%s was notified of %s under two ids", request.OrderID, news)
		}
		a.notices[news] = request.Key
	}
	return done
}

// void makes sure that a key which has had no effect never will, as an operator must before saying so.
func (o *outside) void(key string) {
	if _, answered := o.answers[key]; !answered {
		o.answers[key] = call.Outcome{Status: call.Refused}
	}
}
