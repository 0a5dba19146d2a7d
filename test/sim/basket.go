package sim

import (
	"slices"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
)

// This file keeps the checker's own record of an order that changes. It is worked out from the requests that were accepted. Only whether
// an addition or a change of address has ended, and how, is read from the order.

type basket struct {
	lines []*basketLine
	// worth is what the customer should pay, and shares is that amount by tax rate.
	worth   int64
	shares  shares
	address string
	// picked is how many lines the warehouse is picking. shipment is the id of the latest shipment.
	picked   int
	shipment string
	returns  []*comeback
	// pending has the additions and the changes of address that have not ended, by id.
	pending map[string]aftersale.Request
	// failed has the names of the items of the failed additions.
	failed []string
}

type basketLine struct {
	purchase.Line
	shipped, short, cancelled, expected, returned, restocked int64
	shippedTo                                                []string
}

func (l *basketLine) unshipped() int64 { return l.Quantity - l.shipped - l.short - l.cancelled }

// comeback is a return.
type comeback struct {
	id        string
	firstLine int
	keepMoney bool
	// outstanding counts, by line, the units that are still expected. unrefunded has those that can pay for an exchange.
	outstanding map[int]int64
	unrefunded  []aftersale.Units
	exchanged   bool
}

func newBasket(bought *purchase.Purchase) *basket {
	b := &basket{address: string(bought.ShippingAddress), pending: map[string]aftersale.Request{}}
	b.add(bought.Items, bought.Charges)
	return b
}

func (b *basket) add(items []purchase.Line, charges []purchase.Charge) {
	for _, item := range items {
		b.lines = append(b.lines, &basketLine{Line: item})
		b.credit(aftersale.Units{Line: len(b.lines), Quantity: -item.Quantity})
	}
	for _, charge := range charges {
		b.raise(charge.TaxRate, charge.Amount.Units, charge.Tax.Decimal().Units)
	}
}

func (b *basket) credit(units aftersale.Units) {
	l := b.lines[units.Line-1]
	b.raise(l.TaxRate, -l.UnitPrice.Units*units.Quantity, -l.Tax.Decimal().Units/l.Quantity*units.Quantity)
}

func (b *basket) raise(rate money.Optional, net, tax int64) {
	b.worth, b.shares = b.worth+net+tax, b.shares.plus(1, at(rate, float64(net), float64(tax)))
}

func (b *basket) unshipped() (units []aftersale.Units) {
	for i, l := range b.lines {
		if l.unshipped() > 0 {
			units = append(units, aftersale.Units{Line: i + 1, Quantity: l.unshipped()})
		}
	}
	return units
}

func (b *basket) beingPicked() bool {
	return slices.ContainsFunc(b.lines[:b.picked], func(l *basketLine) bool { return l.unshipped() > 0 })
}

func (b *basket) comeback(id string) *comeback {
	return b.returns[slices.IndexFunc(b.returns, func(ret *comeback) bool { return ret.id == id })]
}

func (b *basket) changesAddress() bool {
	for _, asked := range b.pending {
		if asked.Kind == aftersale.AddressChange {
			return true
		}
	}
	return false
}

// follow enters the changes that have ended, and returns the order.
func (c *changes) follow(r *request) *order.Order {
	w, b, o := c.world, c.baskets[r], c.world.shop.read(r.id)
	ended := func(view order.ChangeView) (aftersale.Request, bool) {
		asked, known := b.pending[view.ID]
		if known = known && view.Status != order.ChangePending; known {
			delete(b.pending, view.ID)
			w.seen["changing: "+string(asked.Kind)+" "+string(view.Status)+" "+string(view.Reason)]++
		}
		return asked, known
	}
	for _, view := range o.AddressChanges() {
		if asked, isNews := ended(view.ChangeView); isNews && view.Status == order.ChangeDone {
			b.address = string(asked.Address)
		}
	}
	for _, view := range o.Additions() {
		if asked, isNews := ended(view.ChangeView); isNews && view.Status == order.ChangeDone {
			c.enterAddition(r, asked)
		} else if isNews {
			b.failed = append(b.failed, asked.Adding.Items[0].Name)
			// Only an exchange can be left unpaid without a payment, since a refund may take the return's money meanwhile.
			if view.Reason == message.PaymentDeclined && asked.Of == "" && len(o.Ledger.For(call.PartOf(view.ID))) == 0 {
				w.fail("the addition %s was declined, although no payment was tried for it", view.ID)
			}
		}
	}
	for _, l := range b.lines {
		if o.DispatchMode == purchase.OnBooking {
			l.shipped = l.Quantity
		}
	}
	return o
}

func (c *changes) enterAddition(r *request, asked aftersale.Request) {
	w, b := c.world, c.baskets[r]
	booked := func(p *parcel) bool { return p.orderID == r.id && p.carries(asked.Adding.Items[0].Name) }
	if b.add(asked.Adding.Items, asked.Adding.Charges); !slices.ContainsFunc(w.carrier.parcels, booked) {
		w.fail("%+v was added to %s, and never booked", asked.Adding.Items, r.id)
	}
	if asked.Of != "" {
		w.seen["changing: exchange"]++
		c.creditReturn(b, b.comeback(asked.Of))
	}
}

// creditReturn takes the units of a return that had no refund off the basket's worth.
func (c *changes) creditReturn(b *basket, ret *comeback) {
	if ret.exchanged {
		c.world.fail("the return %s was exchanged or refunded twice", ret.id)
	}
	ret.exchanged = true
	for _, units := range ret.unrefunded {
		b.credit(units)
	}
}

// enter puts an accepted request into the basket, and fails if the order should have refused it.
func (c *changes) enter(r *request, before *order.Order, id string, asked aftersale.Request) {
	w, b := c.world, c.baskets[r]
	switch asked.Kind {
	case aftersale.Cancellation, aftersale.AddressChange, aftersale.Addition:
		if b.beingPicked() {
			w.fail("%s took a %s while it was being picked", r.id, asked.Kind)
		} else if asked.Kind != aftersale.Cancellation {
			b.pending[id] = asked
		}
	case aftersale.Refund:
		c.creditReturn(b, b.comeback(asked.Of))
	case aftersale.Picking:
		if !b.beingPicked() {
			b.picked = len(b.lines)
		}
	case aftersale.PickingStopped:
		b.picked = 0
	case aftersale.Shipment:
		if b.picked, b.shipment = 0, id; b.changesAddress() {
			w.fail("%s was shipped while its address was being changed", r.id)
		}
		c.checkParcels(r, before)
	case aftersale.Return:
		b.returns = append(b.returns, &comeback{id: id, firstLine: asked.Lines[0].Line, keepMoney: asked.KeepMoney, outstanding: map[int]int64{}})
		asked.Of = id
	}
	for _, units := range asked.Lines {
		l := b.lines[units.Line-1]
		b.count(asked, units)
		if min(l.unshipped(), l.expected, l.shipped-l.returned-l.expected) < 0 {
			w.fail("line %d of %s has had more accepted than it has: %+v", units.Line, r.id, *l)
		}
	}
	if asked.Close {
		for i, l := range b.lines {
			l.expected -= b.comeback(asked.Of).outstanding[i+1]
		}
		clear(b.comeback(asked.Of).outstanding)
	}
}

func (b *basket) count(asked aftersale.Request, units aftersale.Units) {
	switch l := b.lines[units.Line-1]; {
	case asked.Kind == aftersale.Shipment:
		l.shipped, l.shippedTo = l.shipped+units.Quantity, append(l.shippedTo, b.address)
	case asked.Kind == aftersale.Shortage:
		l.short += units.Quantity
		b.credit(units)
	case asked.Kind == aftersale.Cancellation:
		l.cancelled += units.Quantity
		b.credit(units)
	case asked.Expected:
		l.expected, b.comeback(asked.Of).outstanding[units.Line] = l.expected+units.Quantity, units.Quantity
	default:
		ret := b.comeback(asked.Of)
		if asked.Kind == aftersale.ReturnReceipt {
			l.expected, ret.outstanding[units.Line] = l.expected-units.Quantity, ret.outstanding[units.Line]-units.Quantity
		}
		if l.returned, l.restocked = l.returned+units.Quantity, l.restocked+units.Quantity-units.Damaged; ret.keepMoney {
			ret.unrefunded = append(ret.unrefunded, units)
		} else {
			b.credit(units)
		}
	}
}
