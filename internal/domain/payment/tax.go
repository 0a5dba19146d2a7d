package payment

import (
	"time"

	"ordersaga/internal/domain/money"
)

// This file works out how much of each movement of money is tax.

// Plus adds both figures.
func (a Amount) Plus(other Amount) Amount { return Amount{a.Minor + other.Minor, a.Tax + other.Tax} }

// Minus subtracts both figures.
func (a Amount) Minus(other Amount) Amount { return Amount{a.Minor - other.Minor, a.Tax - other.Tax} }

// Negated reverses both signs.
func (a Amount) Negated() Amount { return Amount{}.Minus(a) }

// Portion returns some minor units with their share of the amount's tax. Units beyond the amount have no tax.
func (a Amount) Portion(minor int64) Amount {
	whole := max(a.Minor, 0)
	within := min(minor, whole)
	return Amount{minor, within - money.Share(within, whole-min(max(a.Tax, 0), whole), whole)}
}

// Net is the sum of all that has moved.
func (l Ledger) Net() (net Amount) {
	for i := range l {
		net = net.Plus(l[i].Moved())
	}
	return net
}

// unspokenFor is what the shop holds, less the refunds in part that are under way or have been refused.
func (l Ledger) unspokenFor() Amount {
	left := l.Net()
	for i := range l {
		switch op := &l[i]; {
		case op.Kind == Capture && op.State() == Open && l.Current(op):
			left = left.Plus(op.Amount)
		case op.Kind != Refund || op.Part == CancellationPart || op.Origin != Called:
		case (op.State() == Open || op.Failed()) && l.Current(op):
			left = left.Minus(op.Amount.Portion(op.uncovered()))
		}
	}
	return left
}

// Report returns the operation for a movement that the provider has made by itself. It has no outcome yet, and is not in the ledger.
//
// Its tax comes from what is left. A refund first pays off the refused refunds, and so has their tax. A reversal brings back
// the tax that the chargebacks took.
func (l Ledger) Report(paymentID, part string, kind Kind, minor int64) Operation {
	own, amount := l.Of(paymentID), Amount{}
	source := own.unspokenFor()
	switch kind {
	case Refund:
		for _, cover := range own.Covers(minor) {
			if cover.Operation.Part != CancellationPart {
				amount = amount.Plus(cover.Operation.Amount.Portion(cover.Minor))
			}
		}
	case Chargeback:
		if minor > source.Minor { // The bank also takes money that a refund is waiting for.
			source = own.Net()
		}
	case Reversal:
		source = Amount{}
		for i := range own {
			if own[i].Kind == Chargeback || own[i].Kind == Reversal {
				source = source.Minus(own[i].Moved())
			}
		}
	case Capture:
		if hold := own.Latest(func(op *Operation) bool { return op.Kind == Authorize }); hold != nil {
			source = hold.Amount
		}
	}
	op := l.Next(paymentID, part, kind, amount.Plus(source.Portion(minor-amount.Minor)))
	op.Origin = Reported
	return op
}

// Covers says which refused refunds a refund at the provider pays off, and how much of each. A refused refund of just that amount
// is paid off alone, and otherwise the oldest come first.
func (l Ledger) Covers(minor int64) (covers []Claim) {
	claims := l.Balance(0).Claims
	for _, claim := range claims {
		if claim.Minor == minor {
			return []Claim{claim}
		}
	}
	for _, claim := range claims {
		if claim.Minor = min(claim.Minor, minor); claim.Minor > 0 {
			covers, minor = append(covers, claim), minor-claim.Minor
		}
	}
	return covers
}

// Movement returns what an operation brings to the shop when it succeeds for the given minor units.
func (l Ledger) Movement(op *Operation, minor int64) Amount {
	amount := op.Amount.Portion(minor)
	if beyond := minor - op.Amount.Minor; beyond > 0 {
		amount = op.Amount.Plus(l.Report(op.Payment, op.Part, op.Kind, beyond).Amount)
	}
	switch op.Kind {
	case Authorize, Release:
		return Amount{}
	case Refund, Chargeback:
		amount = amount.Negated()
	}
	return l.withinNet(amount)
}

// Return is what comes back to the shop when a refund fails, or turns out to have been counted twice.
// A refund comes back only once, even if its tax did not all come back with it.
func (l Ledger) Return(op *Operation) Amount {
	if op.Moved().Minor == 0 {
		return Amount{}
	}
	return l.withinNet(op.Moved().Negated())
}

// CorrectTax returns the operation that gives the ledger the tax of an order's worth, or nil if none is needed. That is only known
// while the shop holds just the worth, with nothing disputed or under way.
//
// What the provider moves by itself can only be given an average tax. If a chargeback is won after an untaxed unit has come back,
// and the unit is then refunded at the provider, the journal would otherwise keep too little tax for good.
func (l Ledger) CorrectTax(worth Amount, now time.Time) *Operation {
	net, rounding := l.Net(), int64(0)
	for i := range l {
		if l[i].Origin == Reported {
			rounding++
		}
	}
	difference := worth.Tax - net.Tax
	if net.Minor != worth.Minor || max(difference, -difference) <= rounding || l.Balance(0).Disputed != 0 || l.Any((*Operation).UnderWay) {
		return nil
	}
	correction := l.Next(First, TaxPart, TaxCorrection, Amount{})
	correction.Outcomes = []Outcome{{Status: Succeeded, Time: now, Moved: Amount{Tax: difference}}}
	return &correction
}

// Corrected is what a TaxCorrection changes, now that the payment service takes it. Money may have moved since the order asked for it.
func (l Ledger) Corrected(correction *Operation) Amount {
	return l.withinNet(Amount{Tax: correction.Moved().Tax})
}

// withinNet corrects a movement's tax so that the order's tax stays between zero and the money that the shop holds.
// An order that nets to zero therefore has zero tax, whatever was rounded on the way.
func (l Ledger) withinNet(moved Amount) Amount {
	if moved == (Amount{}) {
		return moved
	}
	before := l.Net()
	after := before.Plus(moved)
	return Amount{moved.Minor, min(max(after.Tax, 0), max(after.Minor, 0)) - before.Tax}
}
