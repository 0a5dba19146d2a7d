package books

import (
	"slices"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/inventory"
	"ordersaga/internal/domain/ledger"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
)

// This file holds an order's account against what payment and inventory have done about it.

// accountIsReadable checks what the other rules take for granted.
func (c *checker) accountIsReadable() bool {
	offTheOrder := func(units aftersale.Units) bool {
		return units.Line > len(c.Order.Items) || units.SKU != c.Order.Items[units.Line-1].SKU
	}
	for _, sale := range c.Order.AfterSales {
		if sale.Entry == nil || len(sale.Journal) == 0 || sale.Entry.Problem() != "" || slices.ContainsFunc(sale.Entry.Lines, offTheOrder) {
			c.violate("wrong-account", "one of the order's shipments, returns or refunds is damaged, or is for lines that the order does not have")
			return false
		}
	}
	return true
}

var notified = []message.Type{message.OrderShipped, message.OrderReturned, message.OrderRefunded, message.OrderDisputed}

func (c *checker) afterSales() {
	o := c.Order
	c.orphanedAfterSales(o.AfterSale)
	c.net()
	c.capture()
	if o.Status == order.Fulfilled && o.DispatchMode == purchase.OnBooking && c.Stock.Dispatch == inventory.Open {
		c.violate("wrong-reservation", "the order's booking counts as its dispatch, but its units are still committed")
	}
	if len(o.AfterSales) > 0 && o.Account().Overdrawn() {
		c.violate("wrong-account", "the order's account has given back more money than was taken, or more units than it has")
	}
	for i := range o.AfterSales {
		sale := &o.AfterSales[i]
		if o.MovesStock(sale) {
			c.move(sale)
		}
		if o.AsksPayment(sale) {
			c.followUp(sale)
		}
		if sale.Entry.Kind.AtProvider() {
			c.movement(sale)
		}
		for _, fact := range sale.Journal {
			if slices.Contains(notified, fact.Type) && !slices.Contains(c.Notified, News{fact.Type, sale.Part}) {
				c.violate("missing-notification", "no notification of %s is recorded for the %s %s", fact.Type, sale.Entry.Kind, c.sizeOf(sale))
			}
		}
	}
}

func (c *checker) orphanedAfterSales(find func(part string) *order.AfterSale) {
	for _, followUp := range c.FollowUps {
		if step, sale := saga.FollowUpOf(followUp.Part), find(followUp.Part); sale == nil || !c.Order.AsksPayment(sale) {
			c.violate("orphaned-"+step.Record, "there is a %s of %s that no order has asked for", step.Record, followUp.Amount)
		}
	}
	for _, move := range c.Moves {
		if sale := find(move.Part); sale == nil || !c.Order.MovesStock(sale) {
			c.violate("orphaned-move", "the stock has a shipment, shortage or return that the order does not have")
		}
	}
	for _, deduction := range c.Balance.Deductions {
		if find(deduction.Part) == nil {
			c.violate("wrong-balance", "the payment counts a refund or a chargeback that the order does not have")
		}
	}
}

func (c *checker) move(sale *order.AfterSale) {
	at := slices.IndexFunc(c.Moves, func(m *inventory.Move) bool { return m.Part == sale.Part })
	switch kind := sale.Entry.Kind; {
	case at < 0 || !sale.Acknowledged:
		c.violate("missing-move", "the stock has not been updated for the %s %s, or the order has not heard of that", kind, c.sizeOf(sale))
	case c.Moves[at].Entry == nil || c.Moves[at].Entry.Kind != kind || !slices.Equal(c.Moves[at].Entry.Lines, sale.Entry.Lines):
		c.violate("wrong-move", "the stock has other units than the order has for the %s %s", kind, c.sizeOf(sale))
	}
}

func (c *checker) followUp(sale *order.AfterSale) {
	step, asked := sale.FollowUp(), ledger.AmountOf(sale.Entry)
	at := slices.IndexFunc(c.FollowUps, func(f FollowUp) bool { return f.Part == sale.Part })
	if at < 0 {
		c.violate("missing-"+step.Record, "the payment service has no record of the %s %s", step.Record, c.sizeOf(sale))
		return
	}
	switch row, wrong := &c.FollowUps[at], "wrong-"+step.Record; {
	case row.amount() != asked || row.Amount.Currency != c.Order.Amount().Currency:
		c.violate("wrong-amount", "the order has a %s of %s, but the payment service has %s, or another tax",
			step.Record, c.Order.Decimal(asked.Minor), row.Amount)
	case !row.Consistent(step):
		c.violate(wrong, "the %s %s has a state that does not follow from what it reported", step.Record, c.sizeOf(sale))
	case sale.Payment.LatestSeq() != len(row.Journal):
		c.violate(wrong, "the order has not heard what became of the %s %s", step.Record, c.sizeOf(sale))
	case sale.Payment.Trouble(false, false) == saga.UndoneTwice:
		c.violate("refunded-twice", "both the provider and a person refunded %s, and nobody has resolved that yet", row.Amount)
	case step == saga.Refund && (row.State == participant.Undoing || row.State == participant.Undone):
		if deduction := c.Balance.Find(sale.Part); deduction == nil || deduction.Amount != asked {
			c.violate("wrong-balance", "the payment's balance does not have the refund of %s", row.Amount)
		}
	}
}

func (c *checker) movement(sale *order.AfterSale) {
	deduction := c.Balance.Find(sale.Part)
	if deduction == nil || deduction.Kind != sale.Entry.Kind || max(deduction.Minor, -deduction.Minor) != sale.Minor() {
		c.violate("wrong-balance", "the payment's balance does not have the %s %s of %s",
			sale.Entry.Kind, sale.Entry.Reference, c.Order.Decimal(sale.Minor()))
	}
}

// capture is "nothing ships unpaid" for an order whose money is only held at checkout: its first dispatch asks for the
// capture. One that is refused flags the order.
func (c *checker) capture() {
	o := c.Order
	if o.CaptureMode != purchase.OnDispatch || !slices.Contains(o.Steps(), message.Payment) {
		return
	}
	if o.AfterSale(saga.CapturePart) == nil && o.Account().Dispatch() != aftersale.None && o.Status == order.Fulfilled {
		c.violate("shipped-unpaid", "units have been dispatched, but the capture has not been asked for")
	}
}
