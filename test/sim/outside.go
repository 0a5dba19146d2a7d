package sim

import (
	"context"
	"slices"

	"ordersaga/internal/domain/call"
)

// outside is the payment provider, the carrier and the shop's webhook. It acts once for each key,
// and again for every new one, as real ones do. Its ledger is the truth that promises are held to.
type outside struct {
	world   *world
	answers map[string]call.Outcome
	ledger  map[string]*account
	// refunds are those that may yet fail.
	refunds []call.Request
}

// account is what really happened to one order.
type account struct {
	charges, refunds, bookings, cancellations int
	amount                                    int64
	// refundFailed is set for good: the order may since have looked cancelled with the money owed.
	refundFailed bool
	notices      map[call.Operation]string
}

func (a *account) paid() bool    { return a.charges > a.refunds }
func (a *account) shipped() bool { return a.bookings > a.cancellations }

func newOutside(w *world) *outside {
	return &outside{world: w, answers: map[string]call.Outcome{}, ledger: map[string]*account{}}
}

func (o *outside) account(orderID string) *account {
	if o.ledger[orderID] == nil {
		o.ledger[orderID] = &account{notices: map[call.Operation]string{}}
	}
	return o.ledger[orderID]
}

// line is one process's way to the outside.
type line struct{ p *process }

func (l line) Call(_ context.Context, request call.Request) call.Outcome {
	w, unknown := l.p.world, call.Outcome{Status: call.Unknown}
	if !l.p.survives() || w.fault("lost request", 3) {
		return unknown
	}
	if w.fault("request that lands late", 1) {
		w.thaw = append(w.thaw, func() { w.outside.serve(request) })
		return unknown
	}
	outcome := w.outside.serve(request)
	if !l.p.survives() || w.fault("lost reply", 3) {
		return unknown
	}
	return outcome
}

func (o *outside) serve(request call.Request) call.Outcome {
	outcome, answered := o.answers[request.Key]
	if !answered {
		if outcome = o.decide(request); outcome.Status != call.Pending {
			o.answers[request.Key] = outcome
			o.world.seen[string(request.Operation)+" "+string(outcome.Status)]++
		}
	}
	o.world.log("outside: %s is %s", request.Key, outcome.Status)
	return outcome
}

// twoPhaseCard is charged as Stripe does it: a checkpoint first, and perhaps a wait for the customer.
const twoPhaseCard = "two-phase"

func (o *outside) decide(request call.Request) call.Outcome {
	w, a := o.world, o.account(request.OrderID)
	stormy := w.faultRate > 0
	done, refused := call.Outcome{Status: call.Done, Reference: "ref-" + request.OrderID}, call.Outcome{Status: call.Refused}
	switch request.Operation {
	case call.Charge:
		switch twoPhase := request.Purchase.PaymentMethod == twoPhaseCard; {
		case request.Abandon:
			return call.Outcome{Status: call.Abandoned}
		case twoPhase && (request.Checkpoint == "" || stormy && w.chance(0.6)):
			return call.Outcome{Status: call.Pending, Checkpoint: done.Reference}
		case w.chance(0.12):
			return refused
		}
		a.charges, a.amount = a.charges+1, request.Purchase.Total.Units
	case call.Book:
		if w.chance(0.15) {
			return refused
		}
		a.bookings++
	case call.Refund:
		if stormy && w.chance(0.3) {
			return refused
		}
		a.refunds, o.refunds = a.refunds+1, append(o.refunds, request)
	case call.Cancel:
		if w.chance(0.25) {
			return refused
		}
		a.cancellations++
	default:
		if a.notices[request.Operation] != "" {
			w.fail("%s was notified of %s under two ids", request.OrderID, request.Operation)
		}
		a.notices[request.Operation] = request.Key
	}
	return done
}

// failRefund takes back a refund that was reported done, and says so in a webhook that may come late and twice.
func (o *outside) failRefund() {
	w := o.world
	i := w.rng.IntN(len(o.refunds))
	request, refused := o.refunds[i], call.Outcome{Status: call.Refused}
	o.refunds, o.answers[request.Key] = slices.Delete(o.refunds, i, i+1), refused
	a := o.account(request.OrderID)
	a.refunds, a.refundFailed = a.refunds-1, true
	w.seen["refund that failed later"]++
	w.log("outside: %s fails after all", request.Key)
	var deliver func()
	deliver = func() {
		w.log("a webhook says that %s failed", request.Key)
		p := w.instance("payment")
		if !p.expect(p.set.Payment.Notice(w.ctx, call.Notice{OrderID: request.OrderID, Key: request.Key, Outcome: refused})) {
			w.thaw = append(w.thaw, deliver)
		}
	}
	w.thaw = append(w.thaw, deliver, deliver)
}

// void makes sure that a key which has had no effect never will, as an operator must before saying so.
func (o *outside) void(key string) {
	if _, answered := o.answers[key]; !answered {
		o.answers[key] = call.Outcome{Status: call.Refused}
	}
}
