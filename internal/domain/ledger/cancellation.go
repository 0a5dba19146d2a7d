package ledger

import (
	"slices"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/participant"
)

// This file has the amount of a cancellation's refund: what is asked for, and what the provider says that it has paid.

func (p Payment) cancelling() bool {
	return p.State == participant.Undoing || p.State == participant.Undone
}

// FixCancellation sets the amount of a cancellation's refund when that begins, and frees it when that is refused.
// Call it after each change to the record, and before each to the deductions.
func (p Payment) FixCancellation() {
	switch {
	case !p.cancelling() || p.Purchase == nil:
		p.Cancellation = nil
		p.Deductions = slices.DeleteFunc(p.Deductions, func(d Deduction) bool { return d.Refused }) // So the next one pays them.
	case p.Cancellation == nil && !p.Capturing:
		p.Cancellation = new(p.Remaining())
	}
}

// FreeCancellation lets the amount be fixed anew. Call it only while no request for the refund has left.
func (p Payment) FreeCancellation() {
	if p.State == participant.Undoing {
		p.Cancellation = nil
	}
}

// Stamp puts the amount on the new facts of a cancellation's refund, if that is less than the total.
func (p Payment) Stamp(facts []message.Fact) {
	for i := range facts {
		fact := &facts[i]
		if fact.Type != message.PaymentRefunded || p.Cancellation == nil {
			continue
		}
		refund := p.refundedBy(fact)
		if fact.RefundAmount = ""; refund.Minor != p.Purchase.Total.Units {
			fact.RefundAmount, fact.RefundTax = money.Given(p.Purchase.Decimal(refund.Minor)), money.Given(p.Purchase.Decimal(refund.Tax))
		}
		if fact.Settled != "" {
			p.expectByHand("", refund.Minor)
		}
	}
}

// refundedBy returns what a cancellation's refund has paid that is not counted already.
func (p Payment) refundedBy(fact *message.Fact) Amount {
	asked := *p.Cancellation
	switch {
	case p.hasRefundAtProvider(fact.ProviderReference): // The provider found nothing left, and named the refund that took it.
		return Amount{}
	case fact.RefundAmount != "":
		paid, total := fact.RefundAmount.Decimal().Units, TotalOf(p.Purchase)
		beyondAsked := total.Minus(asked).Portion(max(paid-asked.Minor, 0))
		return Amount{paid, asked.Portion(paid).Tax + beyondAsked.Tax}
	case fact.Settled != "" && p.Remaining().Minor < asked.Minor: // The provider has reported the person's refund already.
		return p.Remaining()
	}
	return asked
}

// refunded returns the minor units of a cancellation's refund, if that is done.
func (p Payment) refunded() (minor int64, done bool) {
	for _, fact := range slices.Backward(p.Journal) {
		switch {
		case fact.Type != message.PaymentRefunded:
		case fact.RefundAmount != "":
			return fact.RefundAmount.Decimal().Units, p.State == participant.Undone
		default:
			return p.Purchase.Total.Units, p.State == participant.Undone
		}
	}
	return 0, false
}

// unclaimed returns the minor units that remain once a cancellation's refund, if it is done, is taken off too.
// One that a person has made is not taken off, since the provider may have reported it as refunds of their own.
func (p Payment) unclaimed() int64 {
	left := p.Remaining().Minor
	if paid, done := p.refunded(); done && !p.UndoneByPerson() {
		left -= paid
	}
	return max(left, 0)
}

// recount works out whether a cancellation's refund has covered a refund in part, if it paid another amount than was asked.
// While the shop keeps any of the money, the refund is not covered. One that is too large for that money leaves it to the others.
func (p Payment) recount(f FollowUp) {
	paid, done := p.refunded()
	if !done || p.Cancellation == nil || paid == p.Cancellation.Minor {
		return
	}
	p.Restore(f.Part)
	switch kept := p.Remaining().Minor - paid; {
	case kept >= f.Amount.Minor:
		p.Deduct(Deduction{Part: f.Part, Amount: f.Amount, Pending: true})
	case kept > 0:
		p.Deduct(Deduction{Part: f.Part, Pending: true})
	}
}

// OwesAgain reports a cancellation that found nothing left to refund, although money has come back since.
func (p Payment) OwesAgain() bool {
	paid, done := p.refunded()
	return done && paid == 0 && p.Remaining().Minor > 0
}

// Reopen counts the refund of a cancellation that OwesAgain as failed. A refund of nothing was never sent, so it keeps
// its key, under which the original of a restored database may have paid.
func (p Payment) Reopen(decision *participant.Decision, reference string) {
	version := p.KeyVersion
	if decision.FailedAtProvider(reference); p.Cancellation.Minor == 0 {
		p.KeyVersion = version
	}
}
