package purchase

// Subtotals has the sums that a receipt shows between the lines and the total, in minor units.
type Subtotals struct {
	// Goods is the price of all lines before LineDiscounts. Tax is the tax of the lines and the charges together.
	Goods, LineDiscounts, Tax int64
}

// Price is the minor units of a whole line, before its discount.
func (l Line) Price() int64 { return l.Quantity * l.UnitPrice.Units }

// Signed is the minor units that the charge adds to the total. It is negative for a discount.
func (c Charge) Signed() int64 { return c.sign() * c.Amount.Units }

func (c Charge) sign() int64 {
	if c.Kind == Discount {
		return -1
	}
	return 1
}

// Subtotals sums up the purchase as it was placed.
func (p *Purchase) Subtotals() (s Subtotals) {
	for _, line := range p.Items {
		s.Goods += line.Price()
		s.LineDiscounts += line.Discount.Decimal().Units
		s.Tax += line.Tax.Decimal().Units
	}
	for _, charge := range p.Charges {
		s.Tax += charge.sign() * charge.Tax.Decimal().Units
	}
	return s
}
