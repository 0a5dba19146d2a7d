package participant

import (
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
)

// HoldEnded tells the order, once, that its hold has ended at the provider, and how much of it went back to the customer.
func (d *Decision) HoldEnded(released money.Optional) {
	if !d.record.Journal.Has(message.HoldEnded) {
		d.publish(message.Fact{Type: message.HoldEnded, RefundAmount: released})
	}
}
