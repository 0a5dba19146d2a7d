package importer

import (
	"regexp"
	"slices"
	"strings"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/tax"
)

// This file finds the parts of an order's discount and tax that belong to its shipping. They never change the order's total,
// but they decide what a later refund pays.

// withShippingShares returns a draft from price with those parts moved from the goods to shipping.
func (p *pricer) withShippingShares(draft purchase.Draft) purchase.Draft {
	if len(draft.Charges) == 0 || draft.Charges[0].Kind != purchase.Shipping {
		return draft
	}
	draft.Items, draft.Charges = slices.Clone(draft.Items), slices.Clone(draft.Charges)
	var goods, discount int64
	for _, line := range draft.Items {
		goods += line.Quantity*line.UnitPrice.Units - line.Discount.Decimal().Units
	}
	shipping, last := draft.Charges[0].Amount.Units, len(draft.Charges)-1
	if draft.Charges[last].Kind == purchase.Discount {
		discount = draft.Charges[last].Amount.Units
	}
	offShipping := p.discountOnShipping(goods, shipping, discount)
	if offShipping > 0 {
		draft.Charges = slices.Concat(draft.Charges[:last], p.charge(purchase.Discount, discount-offShipping),
			[]purchase.Charge{{Kind: purchase.Discount, For: purchase.Shipping, Amount: p.spell(offShipping)}})
	}
	if p.taxesByRate(&draft) {
		p.spreadTaxByRate(&draft)
		return draft
	}

	goodsLeft := max(goods-(discount-offShipping), 0)
	shippingLeft := max(goods+shipping-discount-goodsLeft, 0)
	prices, total := p.taxablePrices(draft.Items), p.orderAmount(taxField)
	var taxable int64
	for _, price := range prices {
		taxable += price
	}
	onShipping := p.taxOnShipping(total, money.Share(taxable, goodsLeft, goods), shippingLeft, draft.TaxIncluded)
	if onShipping > draft.Charges[0].Tax.Decimal().Units {
		draft.Charges[0].Tax = p.unlessZero(onShipping)
		for i, share := range money.Spread(total-onShipping, prices) {
			draft.Items[i].Tax = p.unlessZero(share)
		}
	}
	return draft
}

// discountOnShipping returns the part of the discount that the subtotal does not show as taken off the goods.
// With goods of 50, a discount of 9 and a subtotal of 45, that is 4. It is 0 if shipping could not bear that part.
func (p *pricer) discountOnShipping(goods, shipping, discount int64) int64 {
	if discount == 0 || !p.states(subtotalField) {
		return 0
	}
	rest := discount - (goods - p.orderAmount(subtotalField))
	if rest < 0 || rest > min(discount, shipping) {
		return 0
	}
	return rest
}

// taxOnShipping returns the part of the tax that the taxable goods do not explain. Both prices are after the discounts.
// With a rate, the goods explain their tax at that rate. Without one, they explain any tax up to their price.
func (p *pricer) taxOnShipping(total, goods, shipping int64, taxIncluded bool) int64 {
	if total == 0 {
		return 0
	}
	rate, taxes := p.taxRate()
	if rate == "0" {
		return min(max(total-goods, 0), shipping)
	}
	taxOn := func(price int64) int64 { return tax.Nearest.On(price, rate, taxIncluded) }
	// A shop may round each tax of each line, which can be off by half a minor unit every time.
	rounding := (int64(len(p.rows))*taxes + 1) / 2
	switch rest, full := total-taxOn(goods), min(taxOn(shipping), total); {
	case rest <= rounding:
		return 0
	case rest >= full-rounding:
		return full
	default:
		return rest // Only some of the order's taxes apply to shipping.
	}
}

var percentage = regexp.MustCompile(`(\d*[.,]?\d+)[\s\p{Zs}]*%`)

// taxRate adds up the rates of the order's taxes, each from a cell such as "VAT 20%", and counts those taxes.
// The rate is 0 if one of the taxes states none, or if the order's rows state different ones.
func (p *pricer) taxRate() (rate money.Optional, taxes int64) {
	var percentages []money.Decimal
	for _, f := range taxRateFields {
		var name string
		for _, r := range p.rows {
			switch cell := r.get(f); {
			case cell == "" || cell == name:
			case !p.header.exported && !percentage.MatchString(cell):
				p.refuse(r, "%s %.40q must be a percentage with its sign, such as 20%%", f, cell)
			case name != "":
				return "0", 0
			default:
				name = cell
			}
		}
		if name == "" {
			continue
		}
		match := percentage.FindStringSubmatch(name)
		if match == nil {
			return "0", 0
		}
		percent, err := money.Parse(strings.Replace(match[1], ",", ".", 1))
		if err != nil {
			return "0", 0
		}
		percentages = append(percentages, percent)
	}
	return tax.Combined(percentages...), int64(len(percentages))
}
