package sim

import (
	"math"
	"strings"

	entries "ordersaga/internal/domain/account"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/service/payment"
)

// This file has the promises about an order's money. The checker works the worth out from the requests that were accepted,
// and what the shop holds from the provider's ledger and the operator's own transfers.

// reckoning is the checker's own account of one order.
type reckoning struct {
	worth worth
	// lastShown is the order's payment when the checker last looked.
	lastShown shown
	// accepted is the shortfall that a person has agreed to live with, and disputeSeen says that one has acknowledged a dispute.
	accepted    int64
	disputeSeen bool
}

func (r *reckoning) clone() reckoning {
	clone := *r
	clone.worth = r.worth.clone()
	return clone
}

func (r *request) worthAs(status order.Status) int64 {
	if status == order.Cancelling || status == order.Cancelled {
		return 0
	}
	return r.worth.minor
}

// reckon enters a request that was accepted, and returns the least and the most that it may have the provider pay.
// Those differ only for a hold: the request lowers the capture, or is refunded if the capture has been asked for already.
func (r *request) reckon(part string, asked entries.Request, v shown) (least, most int64) {
	before := r.worth.minor
	switch {
	case asked.Kind == entries.Refund:
		debt := min(asked.Amount.Units, max(0, v.owed(before)-v.refused))
		r.worth.lower(part, min(before, asked.Amount.Units-debt), wholeOrder)
		least = debt + v.owedApartFromDisputes(r.worth.minor) - v.owedApartFromDisputes(before)
	case asked.Kind == entries.Shortage, asked.Kind == entries.Return && !asked.KeepMoney:
		r.worth.repay(part, asked.Lines[0].Line-1, asked.Lines[0].Quantity, 0)
		least = v.owed(r.worth.minor) - v.owed(before)
	}
	if v.onHold {
		return 0, before - r.worth.minor
	}
	return least, least
}

// refundable is the most that a refund can be for.
func (r *request) refundable(v shown) int64 {
	if v.onHold {
		return r.worth.minor
	}
	return min(r.worth.minor+max(0, v.owed(r.worth.minor)-v.refused), max(0, v.owed(0)-v.refused))
}

// follow enters the refunds made at the provider that have reached an order since the last look, and the failures of such refunds.
// Such a refund first pays off what the shop owes, and the rest lowers the worth.
func (w *world) follow(r *request, o *order.Order) {
	v := r.lastShown
	for _, refund := range o.Refunds() {
		if refund.Cause != "provider-refund" {
			continue
		}
		if _, known := r.worth.credits[refund.Reference]; !known {
			minor := w.outside.account(r.id).moved(refund.Reference)
			r.worth.lower(refund.Reference, min(r.worth.minor, max(0, minor-v.owedApartFromDisputes(r.worth.minor))), wholeOrder)
			v.refunded += minor
		}
		if refund.Status == order.RefundFailed {
			r.takeBack(refund.Reference)
		}
	}
	r.lastShown = show(o)
}

// takeBack undoes what a refund made at the provider has done to the worth.
func (r *request) takeBack(reference string) {
	if minor := r.worth.credits[reference].minor; minor > 0 {
		r.worth.raise(reference, minor)
		r.worth.credits[reference] = credit{part: wholeOrder}
	}
}

// checkBalance holds whenever nothing is under way. An order that asks for nobody must agree with the provider, and have nothing due
// that a person has not accepted.
func (w *world) checkBalance(r *request, o *order.Order) {
	if o.Attention != "" || !o.Status.Final() {
		return
	}
	a, v, worth := w.outside.account(r.id), show(o), r.worthAs(o.Status)
	paid, refunded := a.sum(call.MovementCharge), a.refunded()+a.transferred()
	due := worth - a.kept()
	if !r.has(message.Payment) || a.onHold && o.Status == order.Fulfilled && !a.writtenOff {
		due = 0
	}
	switch shortfall := due - a.disputed(); {
	case due < 0:
		w.fail("%s is worth %d and the shop keeps %d, so the customer is %d short, and nobody is told", r.id, worth, a.kept(), -due)
	case v.paid != paid || v.refunded != refunded || v.disputed != a.disputed():
		w.fail("%s shows %d paid, %d refunded and %d disputed, but in truth those are %d, %d and %d",
			r.id, v.paid, v.refunded, v.disputed, paid, refunded, a.disputed())
	case shortfall > r.accepted:
		w.fail("%s is worth %d and the shop keeps %d, and nobody has accepted the loss of %d", r.id, worth, a.kept(), shortfall)
	case shortfall > a.lostByOthers():
		w.fail("the customer of %s has got %d too much, and people and the provider account for only %d", r.id, shortfall, a.lostByOthers())
	case due > 0 && a.disputed() > 0 && !r.disputeSeen:
		w.fail("the bank has taken %d of %s, and nobody is told", a.disputed(), r.id)
	}
	w.checkJournal(r, worth, due == 0 && a.disputed() == 0 && !a.onHold)
}

// checkJournal holds an order's rows against the provider's ledger, to the cent. If the order is square, its tax must be the worth's.
func (w *world) checkJournal(r *request, worth int64, square bool) {
	page, err := w.instance("payment").set.Payment.List(w.ctx, payment.Filter{OrderID: r.id}, nil, 1000)
	var net, itsTax int64
	for _, transaction := range page.Items {
		net, itsTax = net+transaction.Minor, itsTax+transaction.Tax
	}
	a := w.outside.account(r.id)
	rounding := r.worth.rounding + float64(len(page.Items))
	switch {
	case err != nil || net != a.kept():
		w.fail("the shop has kept %d of %s, but its journal adds up to %d (error: %v)", a.kept(), r.id, net, err)
	case itsTax < 0 || itsTax > max(net, 0):
		w.fail("the journal of %s adds up to %d, with %d of tax", r.id, net, itsTax)
	case square && worth > 0 && r.has(message.Payment) && math.Abs(float64(itsTax)-r.worth.shares[tax]) > rounding:
		w.fail("%s is worth %d with %.1f of tax, but its journal has %d of tax", r.id, worth, r.worth.shares[tax], itsTax)
	}
}

// checkRefunds holds at the end that the order lists each refund as the provider has it, and that the shop was told.
func (w *world) checkRefunds(r *request, o *order.Order) {
	a := w.outside.account(r.id)
	for _, refund := range o.Refunds() {
		inPart := refund.Cause != "cancellation" && refund.Cause != "provider-refund"
		switch minor, paid := a.standing[refund.Reference]; {
		case refund.Status == order.RefundPending && !a.onHold:
			w.fail("the refund %s is still pending", refund.ID)
		case paid && (refund.Status != order.RefundSucceeded || minor != refund.Amount.Units):
			w.fail("the provider has paid %d for the refund %+v", minor, refund)
		case inPart && paid && strings.Contains(refund.Reference, call.PartOf(refund.ID)) &&
			a.notices[string(call.NotifyRefunded)+call.PartOf(refund.ID)] == "":
			w.fail("the shop was never told of the refund %s", refund.ID)
		}
	}
}
