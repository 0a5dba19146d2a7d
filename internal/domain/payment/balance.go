package payment

import (
	"cmp"
	"slices"
)

// Balance is where an order's money stands, in minor units. It is never stored. Every amount that ordersaga admits, shows in a flag,
// previews or checks before a call comes from Ledger.Balance.
type Balance struct {
	// Worth is what the customer should pay in the end.
	Worth int64
	// Paid has been charged or captured. Refunded has gone back and has not failed. Disputed is with the customer's bank.
	Paid, Refunded, Disputed int64
	// Authorized is all that was charged or put on hold. Hold is the holds that have been neither captured nor given up.
	Authorized, Hold int64
	// Held is the part of the holds that is being captured, or will be. It is 0 for a hold whose capture has been refused.
	Held int64
	// Due is the worth less what the shop holds. It is positive if the customer owes, and negative if the shop does.
	Due int64

	// What the shop owes is made of these three. Refunding is on its way, Claims have been refused, and nobody has asked for Unclaimed.
	Refunding int64
	Claims    []Claim
	Unclaimed int64
}

// Claim is a refund that the provider has refused, with the amount that is still owed for it.
type Claim struct {
	Operation *Operation
	Minor     int64
}

// Balance folds the operations into a balance, for an order that has the given worth.
//
// To ask what a change of worth would pay, call it with both worths. A cancellation asks with a worth of 0.
func (l Ledger) Balance(worth int64) Balance {
	b := Balance{Worth: worth}
	var capturable int64
	var refused []*Operation
	for i := range l {
		switch op := &l[i]; op.Kind {
		case Charge:
			b.Paid, b.Authorized = b.Paid+op.Moved().Minor, b.Authorized+op.Moved().Minor
		case Capture:
			b.Paid += op.Moved().Minor
		case Chargeback, Reversal:
			b.Disputed -= op.Moved().Minor
		case Refund:
			if b.Refunded -= op.Moved().Minor; op.State() == Open && l.Current(op) {
				b.Refunding += op.Amount.Minor
			} else if op.Origin == Called && op.Failed() && op.Stated == nil && l.Current(op) {
				refused = append(refused, op)
			}
		case Authorize:
			if op.State() == Succeeded {
				b.Authorized += op.Amount.Minor
				capturable += l.addHold(op, &b)
			}
		}
	}
	b.Disputed = max(b.Disputed, 0) // The order may hear of a reversal before its chargeback, and the shop does not owe that money.
	b.Held += min(capturable, max(0, worth-max(b.Kept(), 0)-b.Held))
	b.Due = worth - b.Kept() - b.Held

	// If the shop owes less than its refused refunds add up to, as after a chargeback, the last in rank gives way first.
	slices.SortStableFunc(refused, func(x, y *Operation) int { return cmp.Compare(rank(x), rank(y)) })
	b.Unclaimed = b.Owed()
	for _, op := range refused {
		if minor := min(op.uncovered(), b.Unclaimed); minor > 0 {
			b.Claims, b.Unclaimed = append(b.Claims, Claim{op, minor}), b.Unclaimed-minor
		}
	}
	return b
}

// addHold adds an authorization to the balance, and returns the part of it that a later capture can still take.
func (l Ledger) addHold(hold *Operation, b *Balance) (capturable int64) {
	ended := l.Any(func(op *Operation) bool {
		return op.Payment == hold.Payment && (op.Kind == Capture || op.Kind == Release) && op.State() == Succeeded
	})
	if ended {
		return 0
	}
	b.Hold += hold.Amount.Minor
	switch capture := l.CaptureOf(hold.Payment); {
	case capture == nil || capture.State() == Dropped:
		return hold.Amount.Minor
	case capture.State() == Open:
		b.Held += capture.Amount.Minor
	}
	return 0
}

// CaptureOf returns the latest attempt at capturing a payment's hold, or nil.
func (l Ledger) CaptureOf(paymentID string) *Operation {
	if done := l.Latest(func(op *Operation) bool {
		return op.Payment == paymentID && op.Kind == Capture && op.State() == Succeeded
	}); done != nil {
		return done
	}
	return l.Latest(func(op *Operation) bool { return op.Payment == paymentID && op.Kind == Capture && l.Current(op) })
}

// rank orders the refused refunds. A cancellation leaves those before its own rank to a person, since somebody may have paid them by hand.
// It takes over the others, because a provider that refunds only in full could otherwise pay neither them nor the rest.
func rank(op *Operation) int {
	switch {
	case op.Part == CancellationPart:
		return cancellationRank
	case op.Result().OnlyInFull:
		return cancellationRank + 1
	}
	return 0
}

const cancellationRank = 1

// uncovered is the amount of a refused refund, less what refunds at the provider have paid of it.
func (op *Operation) uncovered() int64 {
	minor := op.Amount.Minor
	for _, outcome := range op.Outcomes {
		minor -= outcome.Minor
	}
	return minor
}

// Kept is the money that has come to the shop and has not left again.
func (b Balance) Kept() int64 { return b.Paid - b.Refunded - b.Disputed }

// Owed is what the shop owes the customer, and no call is paying.
func (b Balance) Owed() int64 { return max(0, -b.Due-b.Refunding) }

// Shortfall is what the customer has paid too little, or has got back too much, once the refunds under way are paid.
// It leaves out what the customer's bank has taken, since the shop may yet win that dispute.
func (b Balance) Shortfall() int64 { return max(0, b.Due+b.Refunding-b.Disputed) }

// Free is the money of the payments that a new refund can take: what the shop holds or is capturing, less the refunds that are
// under way or have been refused.
func (l Ledger) Free() int64 { return l.Balance(0).Unclaimed }

// Refund returns the operations that give an amount back for a part. The amount goes to the payments in the order in which they were
// made, so a gift card is not turned into cash. The operations add up to less than the amount if less is Free.
func (l Ledger) Refund(part string, amount Amount) (refunds []Operation) {
	for _, id := range l.Payments() {
		if share := amount.Portion(min(amount.Minor, l.Of(id).Free())); share.Minor > 0 {
			refunds, amount = append(refunds, l.Next(id, part, Refund, share)), amount.Minus(share)
		}
	}
	return refunds
}

// Payout adds up the refunds among some new operations that the provider has yet to pay.
func Payout(operations []Operation) (sum Amount) {
	for i := range operations {
		if op := &operations[i]; op.Kind == Refund && op.State() == Open {
			sum = sum.Plus(op.Amount)
		}
	}
	return sum
}

// Rest returns the operations that would leave nothing with the shop but its refused refunds in part: a void for each hold,
// and a refund of what is left of each payment. It is what a cancellation still has to do.
func (l Ledger) Rest() (rest []Operation) {
	for _, id := range l.Payments() {
		b := l.Of(id).Balance(0)
		left := b.Unclaimed
		for _, claim := range b.Claims {
			if rank(claim.Operation) >= cancellationRank {
				left += claim.Minor
			}
		}
		if b.Hold > 0 && b.Held == 0 {
			rest = append(rest, l.Next(id, CancellationPart, Release, Amount{Minor: b.Hold}))
		} else if left > 0 {
			rest = append(rest, l.Next(id, CancellationPart, Refund, l.Of(id).unspokenFor().Portion(left)))
		}
	}
	return rest
}
