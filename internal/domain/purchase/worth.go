package purchase

import "ordersaga/internal/domain/money"

// Split is an amount in minor units, by what it is for. Tax is in no other part.
type Split struct{ Goods, Shipping, Fees, Tax int64 }

// Total is the whole amount.
func (s Split) Total() int64 { return s.Goods + s.Shipping + s.Fees + s.Tax }

// Plus adds two amounts, part by part.
func (s Split) Plus(other Split) Split {
	return Split{s.Goods + other.Goods, s.Shipping + other.Shipping, s.Fees + other.Fees, s.Tax + other.Tax}
}

// Minus subtracts part by part.
func (s Split) Minus(other Split) Split {
	return Split{s.Goods - other.Goods, s.Shipping - other.Shipping, s.Fees - other.Fees, s.Tax - other.Tax}
}

// Worth is what the customer paid for each part of an order. The parts add up to its total exactly.
type Worth struct {
	Lines          []Split
	Shipping, Fees Split
}

// Sum is the whole order.
func (w Worth) Sum() Split {
	sum := w.Shipping.Plus(w.Fees)
	for _, line := range w.Lines {
		sum = sum.Plus(line)
	}
	return sum
}

// Worth says what each part of the order costs after the order's discounts.
func (p *Purchase) Worth() Worth {
	costs, taxes := p.discountedParts()
	lines := len(p.Items)
	shipping, fees := lines, lines+1
	worth := Worth{Lines: make([]Split, lines)}
	for i := range costs {
		taxes[i] = min(taxes[i], costs[i]) // A discount that states no tax may have taken the tax's share too.
		if i < lines {
			worth.Lines[i] = Split{Goods: costs[i] - taxes[i], Tax: taxes[i]}
		}
	}
	worth.Shipping = Split{Shipping: costs[shipping] - taxes[shipping], Tax: taxes[shipping]}
	worth.Fees = Split{Fees: costs[fees] - taxes[fees], Tax: taxes[fees]}
	return worth
}

// discountedParts returns the cost, with tax, and the tax of each line, then of shipping, and last of the fees.
//
// A discount for shipping comes off shipping. The other discounts are spread over the lines in proportion to their cost,
// and only what the lines cannot bear goes to shipping and fees. Their tax is spread in proportion to the other taxes.
func (p *Purchase) discountedParts() (costs, taxes []int64) {
	lines := len(p.Items)
	shipping, fees := lines, lines+1
	costs, taxes = make([]int64, lines+2), make([]int64, lines+2)
	for i, line := range p.Items {
		taxes[i] = line.Tax.Decimal().Units
		costs[i] = gross(line.Quantity*line.UnitPrice.Units-line.Discount.Decimal().Units, taxes[i], p.TaxIncluded)
	}
	var off cost
	for _, charge := range p.Charges {
		tax := charge.Tax.Decimal().Units
		switch amount := gross(charge.Amount.Units, tax, p.TaxIncluded); {
		case charge.Kind == Shipping:
			costs[shipping], taxes[shipping] = costs[shipping]+amount, taxes[shipping]+tax
		case charge.Kind == Fee:
			costs[fees], taxes[fees] = costs[fees]+amount, taxes[fees]+tax
		case charge.For == Shipping:
			costs[shipping], taxes[shipping] = costs[shipping]-amount, taxes[shipping]-tax
		case charge.Kind == Discount:
			off = cost{off.gross + amount, off.tax + tax}
		}
	}
	takeOff(takeOff(off.gross, costs[:lines]), costs[lines:])
	takeOff(takeOff(off.tax, taxes[:lines]), taxes[lines:])
	return costs, taxes
}

// takeOff lowers the amounts in proportion, and returns what they could not bear.
func takeOff(discount int64, amounts []int64) (left int64) {
	if discount == 0 {
		return 0
	}
	for i, share := range money.Spread(discount, amounts) {
		amounts[i], discount = amounts[i]-share, discount-share
	}
	return discount
}
