package purchase

import (
	"fmt"
	"slices"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/validate"
)

// HasRates reports whether any line or charge states its tax rate.
func (d *Draft) HasRates() bool {
	return slices.ContainsFunc(d.Items, func(line Line) bool { return line.TaxRate != "" }) ||
		slices.ContainsFunc(d.Charges, func(charge Charge) bool { return charge.TaxRate != "" })
}

// CheckTaxes refuses a checked purchase whose taxes do not fit its rates or its discounts. These rules are not part of Draft.Check, because
// a stored order may break them and must still pass Draft.Check.
func (p *Purchase) CheckTaxes() validate.Faults {
	if len(p.Charges) == 0 && !p.HasRates() {
		return nil
	}
	rates := map[money.Optional]bool{}
	for _, line := range p.Items {
		if rates[line.TaxRate] = true; len(rates) > MaxTaxRates {
			return validate.Faults{{Field: "items", Problem: fmt.Sprintf("has more than the limit of %d different tax rates", MaxTaxRates)}}
		}
	}
	parts, unused := p.discountedParts()
	if problem := p.discountProblem(parts, unused); problem != "" {
		return validate.Faults{{Field: "charges", Problem: problem}}
	}
	return p.checkRates(parts)
}

func (p *Purchase) discountProblem(parts []part, unused cost) string {
	if unused != (cost{}) {
		return fmt.Sprintf("has discounts of which %s, with %s of tax, finds nothing to come off; a discount with a taxRate comes off only "+
			"what has that rate, and no discount takes off more net or more tax than there is", p.Decimal(unused.gross), p.Decimal(unused.tax))
	}
	for i, part := range parts {
		if part.tax <= part.gross {
			continue
		}
		name := map[ChargeKind]string{"": fmt.Sprintf("items[%d]", i), Shipping: "shipping", Fee: "fees"}[part.kind]
		return fmt.Sprintf("has discounts that leave %s to pay for %s, which is less than its tax of %s; state the tax that each discount "+
			"takes off, or lower each tax to what is due after the discounts, or put the discounts on their lines",
			p.Decimal(part.gross), name, p.Decimal(part.tax))
	}
	return ""
}
