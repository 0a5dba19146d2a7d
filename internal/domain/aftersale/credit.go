package aftersale

import (
	"slices"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/tax"
)

// This file works out credits, which are the amounts that requests take off an order's worth. Here a "part" is a line, shipping or the
// fees, given as an index into Account.parts.

const (
	shippingPart = iota
	feesPart
	firstLinePart
)

func linePart(line int) int { return firstLinePart + line - 1 }

func partNamed(charge purchase.ChargeKind, line int) (part int, named bool) {
	switch {
	case line > 0:
		return linePart(line), true
	case charge == purchase.Shipping:
		return shippingPart, true
	}
	return feesPart, charge == purchase.Fee
}

// leftOf returns what a line, shipping or the fees are still worth, tax included.
func (a *Account) leftOf(part int) int64 { return a.parts[part].price.Total() - a.parts[part].credited }

// priceOf splits a new credit of minor units on a part into net and tax, given how much of the part is already credited. It rounds the tax
// of the running total, and not of each credit, so that all of a part's credits add up to exactly the part's tax.
func (a *Account) priceOf(part int, credited, minor int64) value {
	placed := a.parts[part].price
	taxUpTo := func(minor int64) int64 {
		return money.Share(placed.Tax, min(max(minor, 0), placed.Total()), placed.Total())
	}
	partTax := taxUpTo(credited+minor) - taxUpTo(credited)
	switch part {
	case shippingPart:
		return valueAmong(purchase.Split{Shipping: minor - partTax, Tax: partTax}, a.parts[part].rates)
	case feesPart:
		return valueAmong(purchase.Split{Fees: minor - partTax, Tax: partTax}, a.parts[part].rates)
	}
	goods := purchase.Split{Goods: minor - partTax, Tax: partTax}
	return value{goods, tax.Sum(goods.At(a.Items[part-firstLinePart].TaxRate))}
}

// priceUnits returns what the units are worth in total, and the share of each element of lines. The total is capped at the order's current
// worth.
func (a *Account) priceUnits(lines []Units) (credit value, shares []int64) {
	credit, shares = a.fullPriceOf(lines)
	credit = a.take(credit)
	return credit, money.Spread(credit.Total(), shares)
}

// fullPriceOf is priceUnits without the cap. The remaining worth of a line is divided equally among the units that the customer still pays
// for.
func (a *Account) fullPriceOf(lines []Units) (credit value, shares []int64) {
	credited, repaid := map[int]int64{}, map[int]int64{}
	shares = make([]int64, len(lines))
	for i, units := range lines {
		part, ordered := linePart(units.Line), a.Lines[units.Line-1].Ordered
		left, unpaid := a.leftOf(part)-credited[part], ordered-a.parts[part].repaid-repaid[part]
		// No unit is worth more than it was bought for. The 1 allows for rounding.
		maxUnitWorth := a.parts[part].price.Total()/ordered + 1
		shares[i] = money.Share(max(left, 0), units.Quantity, unpaid)
		if shares[i]/units.Quantity > maxUnitWorth {
			shares[i] = maxUnitWorth * units.Quantity
		}
		credit = credit.plus(a.priceOf(part, a.parts[part].credited+credited[part], shares[i]))
		credited[part], repaid[part] = credited[part]+shares[i], repaid[part]+units.Quantity
	}
	return credit, shares
}

// take returns as much of the order's worth as wanted comes to, or all of the worth if that is less. It follows wanted as far as the order
// still has those tax rates and components, which a refund for the whole order may have used up, and takes the rest from the others.
func (a *Account) take(wanted value) value {
	rates, left := a.worth.rates.Take(wanted.rates), a.worth.Split
	total := rates.Total()
	left.Tax = 0
	nets := spread(total.Net, purchase.Split{
		Goods: min(wanted.Goods, left.Goods), Shipping: min(wanted.Shipping, left.Shipping), Fees: min(wanted.Fees, left.Fees),
	})
	nets = nets.Plus(spread(total.Net-nets.Total(), left.Minus(nets)))
	return value{nets.Plus(purchase.Split{Tax: total.Tax}), rates}
}

// Portion splits an amount into goods, shipping, fees and tax, in the proportions of the order's worth. It caps the amount at the worth.
func (a *Account) Portion(amount int64) purchase.Split { return a.worth.portion(amount).Split }

func spread(amount int64, over purchase.Split) purchase.Split {
	shares := money.Spread(amount, []int64{max(over.Goods, 0), max(over.Shipping, 0), max(over.Fees, 0), max(over.Tax, 0)})
	return purchase.Split{Goods: shares[0], Shipping: shares[1], Fees: shares[2], Tax: shares[3]}
}

// AmountOf returns a split's total and its tax.
func AmountOf(split purchase.Split) payment.Amount {
	return payment.Amount{Minor: split.Total(), Tax: split.Tax}
}

// owedFor returns how much more the shop would owe the customer if the order's worth fell from worth to worth - credit.
func (a *Account) owedFor(worth, credit int64) int64 {
	return a.ledger.Balance(worth-credit).Owed() - a.ledger.Balance(worth).Owed()
}

// creditUnits completes the plan of a return, a cancellation or a shortage, whose units the customer no longer pays for. The shop keeps the fee.
//
// The refund is only what the shop then owes. It is less than the units' worth if the customer's bank has taken money back. Nothing is
// paid out while the money is only on hold, because the capture will be lower instead.
func (a *Account) creditUnits(part string, entry *Entry, credit value, shares []int64, fee int64) Plan {
	kept := credit.portion(fee)
	credit = credit.minus(kept)
	// The fee has the units' own tax, even if a refund for the whole order has left less tax to credit.
	fullPrice, _ := a.fullPriceOf(entry.Lines)
	if feeTax := fullPrice.portion(fee).Tax; feeTax > 0 {
		entry.FeeTax = a.given(feeTax)
	}
	owed := a.owedFor(a.worth.Total(), credit.Total())
	withheld := a.owedFor(a.worth.Total()-a.Balance().Disputed, credit.Total()) - owed
	if hasNoPayment := a.Balance().Authorized+a.ledger.Expected() == 0; hasNoPayment {
		withheld = credit.Total()
	}
	refund := spread(credit.Total()-max(withheld, 0), credit.Split)
	// Take the units' whole price off goods and shipping, and count the amount that the shop keeps under fees.
	credit.Split = credit.Plus(purchase.Split{Goods: kept.Goods, Shipping: kept.Shipping, Fees: -kept.Goods - kept.Shipping})
	a.setAmounts(entry, refund, credit)
	a.nameUnits(entry)
	for i, share := range money.Spread(refund.Total(), shares) {
		if entry.Lines[i].Refunded = a.given(share); share != shares[i] {
			entry.Lines[i].Worth = a.given(shares[i])
		}
	}
	return Plan{Part: part, Entry: entry, Operations: a.ledger.Refund(part, AmountOf(credit.Split).Portion(owed))}
}

func (a *Account) setAmounts(entry *Entry, refund purchase.Split, credit value) {
	if entry.Refund = AmountsOf(refund, a.purchase); credit.Split != refund {
		entry.Credit = toAmounts(credit.Split, a.purchase)
	}
	if len(credit.rates) > 0 && credit.rates[0].Rate != "" { // The absent rate comes last.
		entry.Taxes = credit.rates.In(a.purchase.Total.Scale)
	}
}

// setNamed records the rates of what an entry is about, unless its credit has those rates anyway.
func (a *Account) setNamed(entry *Entry, named tax.ByRate) {
	if !slices.Equal(named, entry.CreditedByRate()) {
		entry.Named = named.In(a.purchase.Total.Scale)
	}
}

// nameUnits is setNamed for an entry that credits its units.
func (a *Account) nameUnits(entry *Entry) {
	wanted, _ := a.fullPriceOf(entry.Lines)
	a.setNamed(entry, entry.CreditedByRate().Toward(wanted.rates))
}

// WorthOf returns what some units are worth now, tax included.
func (a *Account) WorthOf(lines []Units) int64 {
	credit, _ := a.priceUnits(lines)
	return credit.Total()
}
