package purchase

import (
	"fmt"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/validate"
)

// Split is an amount in minor units, broken down by what it pays for. Goods, Shipping and Fees exclude tax.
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
		// Cap each tax at the cost of its part. CheckTaxes refuses a new order that needs this cap, but a stored order may need it. The
		// refunds and journal rows of such an order were computed with the cap, so its worth must not change.
		taxes[i] = min(taxes[i], costs[i])
		if i < lines {
			worth.Lines[i] = Split{Goods: costs[i] - taxes[i], Tax: taxes[i]}
		}
	}
	worth.Shipping = Split{Shipping: costs[shipping] - taxes[shipping], Tax: taxes[shipping]}
	worth.Fees = Split{Fees: costs[fees] - taxes[fees], Tax: taxes[fees]}
	return worth
}

// CheckTaxes refuses a checked purchase whose discounts leave a line, shipping or the fees costing less than their own tax. The rule is
// not part of Draft.Check, because a stored order may break this rule and must still pass Draft.Check.
func (p *Purchase) CheckTaxes() validate.Faults {
	if len(p.Charges) == 0 {
		return nil
	}
	costs, taxes := p.discountedParts()
	for i := range costs {
		if taxes[i] <= costs[i] {
			continue
		}
		part := fmt.Sprintf("items[%d]", i)
		if i >= len(p.Items) {
			part = [...]string{"shipping", "fees"}[i-len(p.Items)]
		}
		return validate.Faults{{Field: "charges", Problem: fmt.Sprintf(
			"has discounts that leave %s to pay for %s, which is less than its tax of %s; state the tax that each discount takes off, "+
				"or lower each tax to what is due after the discounts, or put the discounts on their lines",
			p.Decimal(costs[i]), part, p.Decimal(taxes[i]))}}
	}
	return nil
}

// discountedParts returns each part's cost including tax, and its tax, after discounts. The parts are the lines, then shipping, then fees.
//
// A discount for shipping comes off shipping. The other discounts are spread over the lines in proportion to the lines' cost. If they
// exceed that cost, the excess comes off shipping and fees. The discounts' tax is spread in the same way over the parts' taxes.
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

// takeOff spreads a discount over the amounts in proportion, and lowers them in place. It returns the part of the discount that exceeds
// their sum.
func takeOff(discount int64, amounts []int64) (left int64) {
	if discount == 0 {
		return 0
	}
	for i, share := range money.Spread(discount, amounts) {
		amounts[i], discount = amounts[i]-share, discount-share
	}
	return discount
}
