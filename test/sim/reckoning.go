package sim

import (
	"maps"
	"slices"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
)

// This file keeps the checker's own account of each order, from the requests that were accepted and the provider's ledger.

// reckoning is that account.
type reckoning struct {
	worth worth
	// lastShown is the order's payment when the checker last looked.
	lastShown shown
	// counted has the refunds made at the provider that have reached the order, with the most that each may have taken off the worth.
	counted map[string]span
	// leeway is how far the worth may be from the checker's, until the order shows its worth again.
	leeway span
	// accepted is the shortfall that a person has agreed to live with, and disputeSeen says that one has acknowledged a dispute.
	accepted    int64
	disputeSeen bool
}

// span bounds an amount that the checker cannot know exactly, as when several pieces of news arrive together. Most spans are one amount.
type span struct{ least, most int64 }

func (s span) has(minor int64) bool { return s.least <= minor && minor <= s.most }

func (r *reckoning) clone() reckoning {
	clone := *r
	clone.worth, clone.counted = r.worth.clone(), maps.Clone(r.counted)
	return clone
}

func turningBack(o *order.Order) bool {
	return o.Status == order.Cancelling || o.Status == order.Cancelled
}

func (r *reckoning) worthOf(o *order.Order) int64 {
	if turningBack(o) {
		return 0
	}
	return r.worth.minor
}

// partNamed returns the part of the order that a refund is for.
func (r *reckoning) partNamed(asked aftersale.Request) int {
	switch shipping := len(r.worth.parts) - 2; asked.For {
	case purchase.Shipping:
		return shipping
	case purchase.Fee:
		return shipping + 1
	}
	if asked.Line == 0 {
		return wholeOrder
	}
	return asked.Line - 1
}

// unclaimed is what the shop owes, and no refused refund stands for.
func (r *reckoning) unclaimed(v shown) int64 { return max(0, v.owed(r.worth.minor)-v.refused) }

// free is the money that a new refund can take. A refused refund keeps its money, also while a dispute hides it from the operator.
func (r *reckoning) free(v shown) span {
	most := max(0, v.owed(0)-v.refused)
	if r.unclaimed(v) > 0 {
		return span{most, most}
	}
	return span{max(0, v.owed(0)-v.failed), most}
}

// refundable is the most that a refund can be for. What the customer has paid too little takes no money.
func (r *reckoning) refundable(asked aftersale.Request, v shown) span {
	limit := r.worth.minor
	if part := r.partNamed(asked); part == wholeOrder {
		captured := v
		captured.paid += v.held // A capture that is under way can leave the shop owing money too.
		limit += r.unclaimed(captured)
	} else {
		limit = max(0, min(limit, r.worth.parts[part].left))
	}
	if v.onHold {
		return span{0, limit}
	}
	free, shortfall := r.free(v), max(0, r.worth.minor-v.paid+v.refunded+v.refunding)
	if v.paid == 0 {
		shortfall = 0
	}
	return span{min(limit, free.least+shortfall), min(limit, free.most+shortfall)}
}

// reckon enters a request that was accepted, and returns what it must have the provider pay. For a hold that is either nothing,
// since the request lowers the capture, or what the shop will owe if the capture has been asked for already.
func (r *reckoning) reckon(name string, asked aftersale.Request, v shown) (payouts []span) {
	v.paid += v.held
	before, free, minor := r.worth.minor, r.free(v), int64(0)
	switch part := r.partNamed(asked); {
	case asked.Kind == aftersale.Refund:
		if part == wholeOrder {
			minor = min(asked.Amount.Decimal().Units, r.unclaimed(v))
		}
		r.worth.lower(name, asked.Amount.Decimal().Units-minor, part)
		minor += v.owedApartFromDisputes(r.worth.minor) - v.owedApartFromDisputes(before)
	case asked.Kind != aftersale.Shipment && !asked.KeepMoney:
		price := r.worth.repay(name, asked.Lines, asked.Fee.Decimal().Units)
		minor = v.owed(r.worth.minor) - v.owed(before)
		if withheld := v.owedApartFromDisputes(r.worth.minor) - v.owedApartFromDisputes(before) - minor; withheld > 0 {
			r.worth.withheld = append(r.worth.withheld, price.scaledTo(float64(withheld)))
		}
	}
	payouts = []span{{min(minor, free.least), min(minor, free.most)}}
	if v.onHold {
		payouts = append(payouts, span{})
	}
	return payouts
}

// followOrders looks at each order whose row has changed.
func (w *world) followOrders() {
	for _, r := range w.shop.requests {
		if row := w.database("orders").rows["orders"][r.id]; row != nil && &row[0] != r.followed && (!w.replaying || r.retraced) {
			r.followed = &row[0]
			o := w.shop.read(r.id)
			v := show(o)
			w.followRefunds(r, o, v)
			if r.lastShown = v; !w.replaying {
				w.checkShown(r, o, v)
			}
		}
	}
}

// followRefunds enters the refunds made at the provider that have reached an order since the last look. Such a refund first pays off
// what the shop owes, and the rest lowers the worth. That is undone if the refund fails, or turns out to be one that a person vouched for.
func (w *world) followRefunds(r *request, o *order.Order, now shown) {
	standing, fresh, freshMinor := map[string]bool{}, []string{}, int64(0)
	for _, refund := range o.Refunds() {
		if refund.Cause != string(aftersale.ProviderRefund) {
			continue
		}
		standing[refund.Reference] = refund.Status == order.RefundSucceeded
		if _, known := r.counted[refund.Reference]; !known {
			fresh, freshMinor = append(fresh, refund.Reference), freshMinor+w.outside.account(r.id).moved(refund.Reference)
		}
	}
	before, possible := r.lastShown, span{r.worth.minor + r.leeway.least, r.worth.minor + r.leeway.most}
	onlyNews := len(fresh) == 1 && now.refunded == before.refunded+freshMinor && now.refunding == before.refunding && now.paid == before.paid
	for _, reference := range fresh {
		minor := w.outside.account(r.id).moved(reference)
		credit := min(r.worth.minor, max(0, minor-before.owedApartFromDisputes(r.worth.minor)))
		if r.counted[reference] = (span{0, minor}); onlyNews && !turningBack(o) {
			r.counted[reference] = span{credit, credit}
		}
		r.worth.lower(reference, credit, wholeOrder)
		before.refunded += minor
		possible = span{possible.least - r.counted[reference].most, possible.most - r.counted[reference].least}
	}
	for _, reference := range slices.Sorted(maps.Keys(r.counted)) {
		if credit := r.counted[reference]; !standing[reference] && credit.most > 0 {
			r.worth.raise(reference, r.worth.credits[reference].minor)
			r.counted[reference], possible = span{}, span{possible.least + credit.least, possible.most + credit.most}
		}
	}
	if r.leeway = (span{}); turningBack(o) {
		r.leeway = span{possible.least - r.worth.minor, possible.most - r.worth.minor}
	} else if now.worth != r.worth.minor && possible.has(now.worth) {
		w.seen["worth that depends on the order of the news"]++
		r.worth.moveTo(now.worth)
	}
}
