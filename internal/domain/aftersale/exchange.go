package aftersale

import (
	"fmt"
	"slices"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/validate"
)

// This file has the exchange: a return that was taken without a refund pays for an addition, or is refunded after all.

// returnOf returns the part of the announcement if part names one of its receipts, and otherwise part itself.
func (a *Account) returnOf(part string) string {
	if e := a.entry(part); e != nil && e.Kind == Return && e.Of != "" {
		return e.Of
	}
	return part
}

// Unrefunded lists the units that have arrived for a return, and that the customer goes on paying for.
func (a *Account) Unrefunded(ret string) (lines []Units) {
	for _, e := range a.entries {
		if ret != "" && e.Kind == Return && (e.part == ret || e.Of == ret) && e.Lines[0].Credited() == "" {
			lines = append(lines, e.Lines...)
		}
	}
	return lines
}

// Exchangeable lists the parts of the returns that can pay for an addition.
func (a *Account) Exchangeable() []string {
	return a.partsWhere(func(e numbered) bool {
		return (e.Kind == Announcement || (e.Kind == Return && e.Of == "")) && a.checkExchangeable("", e.part) == nil
	})
}

// checkExchangeable refuses a return whose units have no worth left to give. The field is the one of the request that names the return.
func (a *Account) checkExchangeable(field, ret string) error {
	paysAlready := func(e numbered) bool {
		return e.Of == ret && (e.Kind == Refund || (e.Kind == Addition && a.endOf(e.part) != AdditionFailed))
	}
	switch e := a.entry(ret); {
	case ret == "":
		return nil
	case e == nil || (e.Kind != Return && e.Kind != Announcement):
		return validate.Faults{{Field: field, Problem: "must be the id of one of the order's returns"}}
	case e.KeepMoney && len(a.Outstanding(ret)) > 0:
		return fmt.Errorf("%w: units of that return have yet to arrive, so receive them or close the return first", ErrUnfitting)
	case len(a.Unrefunded(ret)) == 0:
		return fmt.Errorf(`%w: that return has %s left to pay with, since none of its units has arrived, or it lacked "refund":false`, ErrExceeds, a.money(0))
	case slices.ContainsFunc(a.entries, paysAlready):
		return fmt.Errorf("%w: that return has been exchanged or refunded already, so it has %s left to pay with", ErrExceeds, a.money(0))
	}
	return nil
}

// priceReturn returns what a return's unrefunded units are worth now, those units, and the share of each.
func (a *Account) priceReturn(ret string) (credit value, lines []Units, shares []int64) {
	if lines = a.Unrefunded(ret); lines != nil {
		credit, shares = a.priceUnits(lines)
	}
	return credit, lines, shares
}

// planRefundOfReturn refunds the units of a return that was taken without a refund.
func (a *Account) planRefundOfReturn(part string, request Request) (Plan, error) {
	ret := a.returnOf(request.Of)
	if request.Amount != "" || request.For != "" || request.Line != 0 {
		return Plan{}, validate.Faults{{Field: "returnId", Problem: "refunds what its units are worth, so leave out the amount, the charge and the line"}}
	} else if err := a.checkExchangeable("returnId", ret); err != nil {
		return Plan{}, err
	}
	credit, lines, shares := a.priceReturn(ret)
	return a.creditUnits(part, &Entry{Kind: Refund, Of: ret, Lines: lines}, credit, shares, 0), nil
}

// PlanExchange returns the plan that takes a return's units off the order's worth, and refunds what is left of their worth once the
// addition is paid. Call it before the addition's lines are entered. The plan has no entry unless the addition is an exchange.
func (a *Account) PlanExchange(part string, addition *Entry) Plan {
	credit, lines, shares := a.priceReturn(addition.Of)
	if lines == nil {
		return Plan{}
	}
	surplus := AmountOf(credit.Split).Minus(AmountOf(addition.Added.Worth().Sum()))
	// unspent is the part of the return's worth that has not paid for the addition. It exceeds the surplus if the order was unpaid when the
	// addition was charged, as after a refused capture, because the customer was then charged more than the difference.
	ledger, unspent := a.ledger, surplus
	if a.entry(a.paying) == addition { // The addition's own payments now join the balance.
		ledger, unspent = a.all, surplus.Plus(a.all.For(a.paying).TakenAsAsked())
	}
	owed := ledger.Balance(a.worth.Total()-surplus.Minor).Owed() - a.Balance().Owed()
	owed = max(0, min(owed, unspent.Minor, credit.Total())) // Any more that the shop owes is an overpayment, which goes back the way it came.
	entry := &Entry{Kind: Exchange, Of: addition.Of, Lines: lines}
	a.setAmounts(entry, spread(owed, credit.Split), credit)
	a.nameUnits(entry)
	for i, refunded := range money.Spread(owed, shares) {
		lines[i].Refunded, lines[i].Worth = a.given(refunded), a.given(shares[i])
	}
	return Plan{Part: part, Entry: entry, Operations: ledger.Refund(part, unspent.Portion(owed))}
}
