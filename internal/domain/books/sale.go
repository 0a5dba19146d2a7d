package books

import (
	"slices"

	"ordersaga/internal/domain/message"
)

// sale checks the row from which the order counts in the sales figures, or is known not to.
func (c *checker) sale() {
	o, sale := c.Order, c.Sale
	cancelled := o.Journal.Has(message.OrderCancelled)
	finished := cancelled || o.Journal.Has(message.OrderFulfilled)
	switch {
	case sale == nil && finished:
		c.violate("missing-sale", "the order is %s, but the sales service has no record of it", o.Status)
	case sale == nil:
	case !finished:
		c.violate("orphaned-sale", "there is a sale, but the order has never been fulfilled or cancelled")
	case cancelled && !sale.Cancelled:
		c.violate("wrong-sale", "the order was cancelled, but still counts as a sale")
	case sale.Cancelled && !cancelled:
		c.violate("wrong-sale", "the order is %s, but its sale is marked as cancelled", o.Status)
	case sale.Currency != o.Currency || !sale.Time.Equal(o.PlacedAt) || !slices.Equal(sale.Items, o.Items):
		c.violate("wrong-sale", "the sale has other lines, or another currency or time, than the order")
	}
}
