package sim

import (
	"slices"
	"strings"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/order"
)

// This file reads an order's money as the API shows it.

// shown is what an order says has become of its payment. The checker uses it to tell which news has reached the order so far,
// and holds it against the provider's ledger whenever all is quiet.
type shown struct {
	worth, paid, held, refunded, disputed, due int64
	// refunding is on its way to the customer, and refused is what a person is asked to settle of the refunds that have failed.
	refunding, refused int64
	// failed is all the refunds that have failed. Those that the shop no longer owes, as during a dispute, may be owed again later.
	failed int64
	// onHold says that the money has been authorized and not captured.
	onHold bool
}

func show(o *order.Order) shown {
	b := o.BalanceView()
	v := shown{
		worth: b.Worth.Units, paid: b.Paid.Units, held: b.Held.Decimal().Units, refunded: b.Refunded.Units,
		disputed: b.Disputed.Decimal().Units, due: b.Due.Units,
	}
	v.onHold = slices.ContainsFunc(o.Payments(), func(p order.PaymentView) bool { return p.Status == order.PaymentHeld })
	for _, refund := range o.Refunds() {
		if refund.Status == order.RefundPending {
			v.refunding += refund.Amount.Units
		} else if refund.Status == order.RefundFailed && refund.Cause != "provider-refund" {
			v.failed += refund.Amount.Units
		}
	}
	for _, choice := range choicesOf(o, order.NotRefunded) {
		if refundNamed(o, choice.About).ID != "" {
			v.refused += choice.Stake.Minor
		}
	}
	return v
}

// owed is what the shop owes, and no call is paying, if the order has a given worth.
func (v shown) owed(worth int64) int64 { return max(0, v.paid-v.refunded-v.disputed-v.refunding-worth) }

// owedApartFromDisputes is what the shop would owe if it won every dispute.
func (v shown) owedApartFromDisputes(worth int64) int64 { return v.owed(worth - v.disputed) }

// choicesOf returns the ways in which an order offers a resolution.
func choicesOf(o *order.Order, resolution order.Resolution) []order.Choice {
	return slices.DeleteFunc(o.Choices(), func(c order.Choice) bool { return c.Resolution != resolution })
}

// refundNamed returns the refund that has an id, or the zero Refund.
func refundNamed(o *order.Order, id string) order.Refund {
	for _, refund := range o.Refunds() {
		if refund.ID == id {
			return refund
		}
	}
	return order.Refund{}
}

// partOf returns the name of the request that a refund's id stands for. A request's later refunds have a number after that.
func partOf(refundID string) string {
	part, _, _ := strings.Cut(call.PartOf(refundID), "-")
	return part
}
