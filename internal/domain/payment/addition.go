package payment

import "slices"

// This file tells the payments of an addition from the order's own. An addition is a checkout of its own, so its tries replace only each
// other, and they add up to its own amount.

// For returns the operations of the payments that were opened for an addition. With "" it returns those of the order's own payments.
func (l Ledger) For(addition string) Ledger {
	return l.where(func(other string) bool { return other == addition })
}

// Without returns the ledger without the operations of an addition's payments.
func (l Ledger) Without(addition string) Ledger {
	return l.where(func(other string) bool { return other != addition })
}

// where returns the operations of the payments whose addition fits. The result may share memory with the ledger, so do not change it.
func (l Ledger) where(fits func(addition string) bool) Ledger {
	if fits("") && !l.Any(func(op *Operation) bool { return op.Addition != "" }) {
		return l
	}
	additions := map[string]string{}
	for i := range l {
		if l[i].Addition != "" {
			additions[l[i].Payment] = l[i].Addition
		}
	}
	return slices.DeleteFunc(slices.Clone(l), func(op Operation) bool { return !fits(additions[op.Payment]) })
}

// AdditionOf returns the part of the addition that a payment was opened for, or "".
func (l Ledger) AdditionOf(paymentID string) string {
	if op := l.Opening(paymentID); op != nil {
		return op.Addition
	}
	return ""
}

// TakenAsAsked adds up the money that the payments hold, but counts none of them for more than it was opened for.
func (l Ledger) TakenAsAsked() (sum Amount) {
	for i := range l {
		if op := &l[i]; op.Opens() {
			net := l.Of(op.Payment).Net()
			sum = sum.Plus(net.Portion(min(max(net.Minor, 0), op.Amount.Minor)))
		}
	}
	return sum
}

// OnlyTaken reports that nothing has happened to a payment since its money was taken. Nobody can have been asked to refund such a payment
// by hand, so it is safe to give it back at any time, as when it succeeds after the order was cancelled.
func (l Ledger) OnlyTaken(paymentID string) bool {
	return !l.Any(func(op *Operation) bool { return op.Payment == paymentID && !op.Opens() && op.Kind != Charge })
}
