package importer

import (
	"slices"
	"strings"
	"unicode"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/tax"
	"ordersaga/internal/wire/iso4217"
)

// This file reads the tax rates of lines and of shipping, and divides an order's tax by those rates.

// rate reads a percentage, with or without its sign. It is absent if the cell is empty.
func (p *pricer) rate(r row, f field) money.Optional {
	cell := r.get(f)
	if cell == "" {
		return ""
	}
	number, err := p.numbers.parse(strings.TrimRightFunc(strings.TrimSuffix(cell, "%"), unicode.IsSpace))
	rate, problem := tax.ParseRate(money.Given(number))
	if err != nil {
		p.refuse(r, "%s %v", f, err)
	} else if problem != "" {
		p.refuse(r, "%s %s", f, problem)
	}
	return rate
}

// taxesByRate reports that the order has one tax for all of it, and a rate on every line.
func (p *pricer) taxesByRate(draft *purchase.Draft) bool {
	return !p.header.has(lineTaxField) && !slices.ContainsFunc(draft.Items, func(line purchase.Line) bool { return line.TaxRate == "" })
}

// spreadTaxByRate divides the order's tax, if the file has that, in proportion to what each rate puts on its line and on shipping after the
// discounts. Shipping without a rate gets the tax that the lines do not explain.
func (p *pricer) spreadTaxByRate(draft *purchase.Draft) {
	if !p.header.has(taxField) {
		return
	}
	untaxed := *draft
	untaxed.Items, untaxed.Charges, untaxed.ExpectedTotal = slices.Clone(draft.Items), slices.Clone(draft.Charges), ""
	for i := range untaxed.Items {
		untaxed.Items[i].Tax = ""
	}
	for i := range untaxed.Charges {
		untaxed.Charges[i].Tax = ""
	}
	bought, faults := untaxed.Check(iso4217.Find)
	if len(faults) > 0 {
		return // The check of the draft names the fault.
	}
	var ways [][]int64
	add := func(rate money.Optional, taxed tax.Stated) {
		ways = append(ways, tax.AnyRounding(rate, draft.TaxIncluded).Ways(taxed))
	}
	worth, taxable, total := bought.Worth(), p.taxablePrices(draft.Items), p.orderAmount(taxField)
	for i, line := range bought.Items {
		taxed := tax.Stated{Units: line.Quantity}
		if taxable[i] > 0 {
			taxed.Price, taxed.Discount = worth.Lines[i].Goods, line.Price()-worth.Lines[i].Goods
		}
		add(line.TaxRate, taxed)
	}
	hasShipping := len(bought.Charges) > 0 && bought.Charges[0].Kind == purchase.Shipping
	if hasShipping && bought.Charges[0].TaxRate != "" {
		add(bought.Charges[0].TaxRate, tax.Stated{Price: worth.Shipping.Shipping, Units: 1})
	}
	due, unexplained := roundedTaxes(ways, total)
	if hasShipping && bought.Charges[0].TaxRate == "" && unexplained > int64(len(due)) {
		due = append(due, unexplained)
	}
	if slices.Max(due) == 0 {
		due[0] = 1 // No rate explains any tax, so the first line's check names the fault.
	}
	draft.Items, draft.Charges = untaxed.Items, untaxed.Charges
	for i, share := range money.Apportion(total, due) {
		if i < len(draft.Items) {
			draft.Items[i].Tax = p.unlessZero(share)
		} else {
			draft.Charges[0].Tax = p.unlessZero(share)
		}
	}
}

// roundedTaxes picks the tax of each line from its tax.Rule.Ways, and returns what is left of the order's total tax. A file does not say
// how its shop rounds, so the way is the first that gives just that total, or else the first of all.
func roundedTaxes(ways [][]int64, total int64) (taxes []int64, unexplained int64) {
	rounded := func(way int) (taxes []int64, left int64) {
		left = total
		for _, line := range ways {
			taxes, left = append(taxes, line[way]), left-line[way]
		}
		return taxes, left
	}
	for way := range ways[0] {
		if taxes, left := rounded(way); left == 0 {
			return taxes, 0
		}
	}
	return rounded(0)
}
