package books

import (
	"slices"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/sales"
)

// sale checks the sales service's row for the order: every fulfilled or cancelled order must have one, and it must match the order.
func (c *checker) sale() {
	o, sale := c.Order, c.Sale
	cancelled := o.Facts.Has(message.OrderCancelled)
	finished := cancelled || o.Facts.Has(message.OrderFulfilled)
	switch {
	case (sale == nil || sale.Early) && finished:
		c.violate("missing-sale", "the order is %s, but the list of sales does not have it", o.Status)
	case sale == nil, sale.Early:
	case !finished:
		c.violate("orphaned-sale", "there is a sale, but the order has never been fulfilled or cancelled")
	case cancelled && !sale.Cancelled:
		c.violate("wrong-sale", "the order was cancelled, but still counts as a sale")
	case sale.Cancelled && !cancelled:
		c.violate("wrong-sale", "the order is %s, but its sale is marked as cancelled", o.Status)
	case sale.Currency != o.Currency || !sale.Time.Equal(o.PlacedAt) || !slices.Equal(sale.Items, o.Items):
		c.violate("wrong-sale", "the sale has other lines, or another currency or time, than the order")
	case !slices.Equal(sale.Charges, o.Charges) || sale.TaxIncluded != o.TaxIncluded:
		c.violate("wrong-sale", "the sale has other charges than the order, or differs on whether tax is included")
	case !cancelled:
		c.deductions()
	}
}

// deductions checks that the sale has each of the order's shortages, returns and refunds, once.
func (c *checker) deductions() {
	expected := 0
	for _, admitted := range c.Order.AfterSales {
		if !sales.Deducts(admitted.Entry) {
			continue
		}
		expected++
		switch deduction, entry := c.Sale.Deduction(admitted.Part), admitted.Entry; {
		case deduction == nil:
			c.violate("wrong-sale", "the sale lacks the order's %s %s", entry.Kind, c.describeSize(&admitted))
		case !slices.Equal(deduction.Lines, entry.Lines) || deduction.Credited() != entry.Credited():
			c.violate("wrong-sale", "the sale has other units or amounts than the order for the %s %s", entry.Kind, c.describeSize(&admitted))
		}
	}
	if counted := len(c.Sale.Deductions); counted > expected {
		c.violate("wrong-sale", "the sale counts %d shortages, returns and refunds, but the order has %d", counted, expected)
	}
}
