package sim

import (
	"slices"

	"ordersaga/internal/domain/order"
)

// This file reads an order's money as the API shows it.

// shown is what an order says has become of its payment. The checker uses it to tell which news has reached the order so far,
// and holds it against the provider's ledger whenever all is quiet.
type shown struct {
	paid, refunded, disputed int64
	// refunding is on its way to the customer, and refused is what a person is asked to settle of the refunds that have failed.
	refunding, refused int64
	// onHold says that the money has been authorized and not captured.
	onHold bool
}

func show(o *order.Order) shown {
	payment := o.Payment()
	v := shown{paid: payment.Captured.Units, refunded: payment.Refunded.Units, disputed: payment.Disputed.Units}
	v.onHold = payment.Authorized.Units > 0 && v.paid == 0
	for _, refund := range o.Refunds() {
		if refund.Status == order.RefundPending {
			v.refunding += refund.Amount.Units
		}
	}
	for _, choice := range choicesOf(o, "refunded") {
		if refundNamed(o, choice.Which).Status == order.RefundFailed {
			v.refused += choice.Stake.Minor
		}
	}
	return v
}

// owed is what the shop owes, and no call is paying, if the order has a given worth.
func (v shown) owed(worth int64) int64 { return max(0, v.paid-v.refunded-v.disputed-v.refunding-worth) }

// owedApartFromDisputes is what the shop would owe if it won every dispute.
func (v shown) owedApartFromDisputes(worth int64) int64 { return v.owed(worth - v.disputed) }

// choicesOf returns the ways in which an order offers a resolution. An order names the refund only if the resolution fits several.
func choicesOf(o *order.Order, resolution order.Resolution) []order.Choice {
	choices := slices.DeleteFunc(o.Choices(), func(c order.Choice) bool { return c.Resolution != resolution })
	for _, status := range []order.RefundStatus{order.RefundFailed, order.RefundPending} {
		for _, refund := range slices.Backward(o.Refunds()) {
			if len(choices) == 1 && choices[0].Which == "" && refund.Status == status && refund.Cause != "provider-refund" {
				choices[0].Which, choices[0].Stake = refund.ID, o.Amount()
				choices[0].Stake.Minor = refund.Amount.Units
			}
		}
	}
	return choices
}

// refundNamed returns the refund that a choice is about, or the zero Refund. The step "payment" stands for the cancellation's.
func refundNamed(o *order.Order, which string) order.Refund {
	for _, refund := range slices.Backward(o.Refunds()) {
		if refund.ID == which || which == "payment" && refund.Cause == "cancellation" {
			return refund
		}
	}
	return order.Refund{}
}
