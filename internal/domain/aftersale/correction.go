package aftersale

import (
	"slices"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/tax"
)

// This file has the correction, which takes back a credit whose money the customer is not going to get.

// Correction returns an entry that reverses minor units of an earlier entry's credit, which raises the order's worth again. The argument
// earlier is nil if the debt belongs to no single request, as for units that were returned during a dispute.
func (a *Account) Correction(part string, earlier *Entry, minor int64) *Entry {
	entry, back := &Entry{Kind: Correction, Reference: part}, value{}
	var moved tax.ByRate
	if earlier != nil {
		entry.For, entry.Line, entry.Corrected, back = earlier.For, earlier.Line, a.lineCreditsOf(earlier), takeBack(minor, earlier.credit())
		moved = back.rates.Toward(earlier.NamedByRate()).Minus(back.rates)
	}
	// A debt beyond the earlier entry's credit comes from units that were not refunded during a dispute, or else from any of the credits.
	lost := a.placed.minus(a.worth)
	withheld, lines := a.withheld(minor - back.Total())
	withheld = lost.minus(back).rates.Take(withheld)
	entry.Corrected = append(entry.Corrected, lines...)
	back = back.plus(value{purchase.Split{Goods: withheld.Total().Net, Tax: withheld.Total().Tax}, withheld})
	back = back.plus(takeBack(minor-back.Total(), lost.minus(back)))
	// Count any rest as goods. There is a rest if the provider captured too much, so that the shop owed more than was credited.
	back = back.plus(valueAmong(purchase.Split{Goods: minor - back.Total()}, nil))
	credit := value{}.minus(back)
	a.setAmounts(entry, credit.Split, credit)
	a.setNamed(entry, credit.rates.Minus(moved))
	return entry
}

// takeBack returns minor units of a credit, with a proportional share of the credit's tax. It computes the tax first, because a return
// with a fee has a negative Fees component, and a plain spread over the components would then give too little tax.
func takeBack(minor int64, credit value) value {
	share := AmountOf(credit.Split).Portion(min(minor, max(credit.Total(), 0)))
	credit.Tax = 0
	return valueAmong(spread(share.Minor-share.Tax, credit.Split).Plus(purchase.Split{Tax: share.Tax}), credit.rates)
}

// withheld returns up to minor units of the credits for units that had no refund because the customer's bank had the money, and the lines
// of those units. It begins with the newest credit, since older debts may have been settled.
func (a *Account) withheld(minor int64) (rates tax.ByRate, lines []LineCredit) {
	for _, e := range slices.Backward(a.entries) {
		unpaid := min(e.Credited().Total()-e.Refund.Split().Total(), minor-rates.Total().Gross())
		if unpaid <= 0 || len(e.Lines) == 0 || e.Kind == Exchange {
			continue
		}
		credits := a.lineCreditsOf(e.Entry)
		amounts := make([]int64, len(credits))
		for i, credit := range credits {
			amounts[i] = credit.Amount.Units
		}
		for i, share := range money.Spread(unpaid, amounts) {
			rates = rates.Plus(a.priceOf(linePart(credits[i].Line), 0, share).rates)
		}
		lines = append(lines, credits...)
	}
	return rates, lines
}

// lineCreditsOf lists what an entry has taken off each line that it names.
func (a *Account) lineCreditsOf(e *Entry) (credits []LineCredit) {
	add := func(line int, minor int64) {
		credits = append(credits, LineCredit{line, a.purchase.Decimal(minor), a.purchase.Decimal(a.priceOf(linePart(line), 0, minor).Tax)})
	}
	for _, units := range e.Lines {
		add(units.Line, units.Credited().Decimal().Units)
	}
	if e.Line > 0 {
		add(e.Line, e.Credited().Total())
	}
	return credits
}
