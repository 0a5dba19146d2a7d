package importer

import (
	"slices"
	"strings"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/wire/iso4217"
)

// pricer turns an order's amounts into its lines and charges. It counts in minor units.
type pricer struct {
	*orderBuilder
	currency money.Currency
}

// maxAmount keeps the sums over an order's lines far from overflowing.
const maxAmount = 1e15

// decimal reads an amount as it is written.
func (p *pricer) decimal(r row, f field) money.Decimal {
	number, symbol := splitCurrency(r.get(f))
	value, err := p.numbers.parse(number)
	if err != nil {
		p.refuse(r, "%s %v", f, err)
	}
	if symbol != "" && !iso4217.Marks(symbol, p.currency.Code) {
		p.refuse(r, "%s %q does not look like %s; give the right --currency, or only the number", f, r.get(f), p.currency.Code)
	}
	return value
}

// amount reads an amount that is zero if its cell is empty.
func (p *pricer) amount(r row, f field) int64 {
	if r.get(f) == "" {
		return 0
	}
	exact, problem := purchase.AmountProblem(p.decimal(r, f), p.currency)
	if problem == "" && exact.Minor > maxAmount {
		problem = money.ErrRange.Error()
	}
	if problem != "" {
		p.refuse(r, "%s %s", f, problem)
		return 0
	}
	return exact.Minor
}

// orderAmount reads an amount of the whole order. It may stand on several rows, and the other rows may be empty or zero.
func (p *pricer) orderAmount(f field) (amount int64) {
	for _, r := range p.rows {
		switch here := p.amount(r, f); {
		case amount == 0:
			amount = here
		case here != 0 && here != amount:
			p.refuse(r, "%s is %s here, but %s on an earlier row", f, p.spell(here), p.spell(amount))
		}
	}
	return amount
}

// states reports whether any of the order's rows has a value in a field.
func (p *pricer) states(f field) bool {
	return slices.ContainsFunc(p.rows, func(r row) bool { return r.get(f) != "" })
}

// sumOfLines adds up an amount that each row has for itself.
func (p *pricer) sumOfLines(f field) (sum int64) {
	for _, r := range p.rows {
		sum += p.amount(r, f)
	}
	return sum
}

func (p *pricer) spell(minor int64) money.Decimal {
	return money.Money{Minor: minor, Currency: p.currency}.Decimal()
}

func (p *pricer) unlessZero(minor int64) money.Optional {
	if minor == 0 {
		return ""
	}
	return money.Given(p.spell(minor))
}

const skuOrName = "sku is required; to use the name where the SKU is empty, give --missing-sku name"

func (p *pricer) item(r row) purchase.Line {
	quantity := p.options.Quantity
	if p.header.has(quantityField) {
		var err error
		if quantity, err = p.numbers.parseInteger(r.get(quantityField)); err != nil {
			p.refuse(r, "quantity %v", err)
		}
	}
	line := purchase.Line{
		SKU: r.get(skuField), Name: r.get(lineNameField), Quantity: quantity, Tax: p.unlessZero(p.amount(r, lineTaxField)),
		TaxRate: p.rate(r, lineRateField),
	}
	switch {
	case line.SKU != "" || line.Name == "":
	case p.options.NameForMissingSKU:
		line.SKU = line.Name
	default:
		p.refuse(r, skuOrName)
	}
	discount := p.amount(r, lineDiscountField)
	switch {
	case p.header.has(priceField):
		line.UnitPrice = p.decimal(r, priceField)
	case r.get(lineTotalField) == "":
		p.refuse(r, "%s %v", lineTotalField, errMissing)
	case quantity > 0 && quantity <= purchase.MaxQuantity:
		// The unit price is rounded up, and what that adds is taken off again as a discount.
		total := p.amount(r, lineTotalField)
		price := (total + discount + quantity - 1) / quantity
		line.UnitPrice, discount = p.spell(price), price*quantity-total
	}
	line.Discount = p.unlessZero(discount)
	return line
}

// reading is one meaning of a file's amounts. Exports do not say which they have, so the order's total decides.
type reading struct {
	taxIncluded bool
	// discountRepeatsLines says that the order's discount counts its lines' discounts again.
	discountRepeatsLines bool
}

var readings = []reading{{}, {discountRepeatsLines: true}, {taxIncluded: true}, {taxIncluded: true, discountRepeatsLines: true}}

// price completes and checks a draft, with the order's discount and tax on the goods.
// If no reading gives the order's total, the faults are those of the first.
func (p *pricer) price(draft purchase.Draft) (_ purchase.Draft, firstFaults validate.Faults) {
	for _, r := range p.rows {
		draft.Items = append(draft.Items, p.item(r))
	}
	draft.Charges = slices.Concat(p.charge(purchase.Shipping, p.orderAmount(shippingField)+p.sumOfLines(lineShippingField)),
		p.charge(purchase.Fee, p.orderAmount(feeField)+p.sumOfLines(lineFeeField)))
	if len(draft.Charges) > 0 && draft.Charges[0].Kind == purchase.Shipping {
		draft.Charges[0].TaxRate, draft.Charges[0].Tax = p.rate(p.commonRow(shippingRateField), shippingRateField), p.unlessZero(p.orderAmount(shippingTaxField))
	}
	p.spreadTax(&draft, p.orderAmount(taxField))
	discount, possible := p.orderAmount(discountField), readings[:1]
	if p.header.has(totalField) {
		if !p.states(totalField) {
			p.refuse(p.rows[0], "%s %v", totalField, errMissing) // An export has it on the order's first row, so that row may be lost.
		}
		draft.ExpectedTotal, possible = money.Given(p.spell(p.orderAmount(totalField))), readings
	}
	for i, reading := range possible {
		read, off := draft, discount
		if reading.discountRepeatsLines {
			off = max(0, discount-p.sumOfLines(lineDiscountField))
		}
		read.TaxIncluded, read.Charges = reading.taxIncluded, slices.Concat(draft.Charges, p.charge(purchase.Discount, off))
		if p.taxesByRate(&read) {
			p.spreadTaxByRate(&read)
		}
		checked, faults := read.Check(iso4217.Find)
		if len(faults) == 0 {
			checked.ExpectedTotal = draft.ExpectedTotal
			return checked.Draft, nil
		}
		if i == 0 {
			firstFaults = faults
		}
	}
	return draft, firstFaults
}

func (p *pricer) charge(kind purchase.ChargeKind, minor int64) []purchase.Charge {
	if minor == 0 {
		return nil
	}
	return []purchase.Charge{{Kind: kind, Amount: p.spell(minor)}}
}

// spreadTax divides the order's tax among its taxable lines by their prices, since only lines and charges have tax.
// What exceeds those prices goes to the first charge, or else to the first line.
func (p *pricer) spreadTax(draft *purchase.Draft, tax int64) {
	if tax == 0 {
		return
	}
	for _, part := range []field{lineTaxField, shippingTaxField} {
		if p.header.has(part) {
			p.refuse(p.rows[0], "the file has both tax and %s; give --column for only one of them", part)
		}
	}
	shares := money.Spread(tax, p.taxablePrices(draft.Items))
	for _, share := range shares {
		tax -= share
	}
	if len(draft.Charges) > 0 {
		draft.Charges[0].Tax = p.unlessZero(tax)
	} else {
		shares[0] += tax
	}
	for i, share := range shares {
		draft.Items[i].Tax = p.unlessZero(share)
	}
}

// taxablePrices returns each line's price after its own discount, or 0 for a line that is not taxed.
func (p *pricer) taxablePrices(lines []purchase.Line) []int64 {
	prices := make([]int64, len(lines))
	for i, line := range lines {
		unit, _ := line.UnitPrice.In(p.currency) // Check reports a bad price or quantity.
		full, err := unit.Times(max(line.Quantity, 1))
		if err == nil && full.Minor > 0 && !strings.EqualFold(p.rows[i].get(taxableField), "false") {
			prices[i] = min(max(full.Minor-line.Discount.Decimal().Units, 0), maxAmount)
		}
	}
	return prices
}
