package sim

import (
	"maps"
	"math"
	"slices"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
)

// This file is the checker's own arithmetic for what an order is worth. It knows the order as it was sent, and nothing of the product's.

// rates are the tax rates that orders have. The first stands for no rate.
var rates = [...]money.Optional{"", "0", "5", "20"}

// share is the money at one tax rate.
type share struct{ net, tax float64 }

// shares is an amount by tax rate, in the order of rates, without any rounding.
type shares [len(rates)]share

// at returns an amount that has a single rate.
func at(rate money.Optional, net, tax float64) (s shares) {
	s[slices.Index(rates[:], rate)] = share{net, tax}
	return s
}

func (s shares) tax() (sum float64) {
	for _, share := range s {
		sum += share.tax
	}
	return sum
}

func (s shares) total() (sum float64) {
	for _, share := range s {
		sum += share.net + share.tax
	}
	return sum
}

// least is the lowest net or tax of any rate, or 0 if none is negative.
func (s shares) least() (least float64) {
	for _, share := range s {
		least = min(least, share.net, share.tax)
	}
	return least
}

// plus adds a multiple of other shares.
func (s shares) plus(times float64, other shares) shares {
	for i := range s {
		s[i].net, s[i].tax = s[i].net+times*other[i].net, s[i].tax+times*other[i].tax
	}
	return s
}

// scaledTo returns shares in the same proportion that add up to an amount.
func (s shares) scaledTo(minor float64) shares {
	if s.total() < 1e-6 {
		return at("", minor, 0)
	}
	return shares{}.plus(minor/s.total(), s)
}

// part is a line of an order, its shipping or its fees.
type part struct {
	placed shares
	// left is lowered only by the requests that name the part. Units counts a line's units that have not been repaid.
	left, units int64
	// dearest is the most that one unit of a line has cost, rounded up.
	dearest int64
}

// credit is what one request, or one refund at the provider, has taken off an order's worth.
type credit struct {
	minor  int64
	shares shares
	// part is the index of the part that a refund has named, or wholeOrder.
	part int
}

const wholeOrder = -1

// worth is what the customer should pay in the end, unless the order is cancelled.
type worth struct {
	minor          int64
	shares, placed shares
	// rounding is how far the product's tax, which is in whole minor units, may be from the exact share.
	rounding float64
	// parts has the lines, then shipping, then fees.
	parts []part
	// credits are kept by the part of a request's id, or by the provider's reference.
	credits map[string]credit
	// withheld has the worth of the units that had no refund because of a dispute, oldest first.
	withheld []shares
}

// worthOf takes the discounts off an order. All of its shipping has one tax rate, and so have its fees.
func worthOf(bought *purchase.Purchase) worth {
	lines := len(bought.Items)
	costs, taxes, rateOf := make([]int64, lines+2), make([]int64, lines+2), make([]money.Optional, lines+2)
	gross := func(price, itsTax int64) int64 {
		if bought.TaxIncluded {
			return price
		}
		return price + itsTax
	}
	add := func(i int, price, itsTax int64, rate money.Optional) {
		costs[i], taxes[i], rateOf[i] = costs[i]+gross(price, itsTax), taxes[i]+itsTax, rate
	}
	for i, line := range bought.Items {
		add(i, line.Quantity*line.UnitPrice.Units-line.Discount.Decimal().Units, line.Tax.Decimal().Units, line.TaxRate)
	}
	for _, charge := range bought.Charges {
		switch net, itsTax := charge.Amount.Units, charge.Tax.Decimal().Units; {
		case charge.For == purchase.Shipping:
			add(lines, -net, -itsTax, charge.TaxRate)
		case charge.Kind == purchase.Shipping:
			add(lines, net, itsTax, charge.TaxRate)
		case charge.Kind == purchase.Fee:
			add(lines+1, net, itsTax, charge.TaxRate)
		case !bought.HasRates():
			offCosts, offTaxes := money.Spread(gross(net, itsTax), costs[:lines]), money.Spread(itsTax, taxes[:lines])
			for i := range lines {
				costs[i], taxes[i] = costs[i]-offCosts[i], taxes[i]-offTaxes[i]
			}
		default: // The voucher is spread over the prices of the lines that have its rate, or of all lines if it has none.
			prices, itsTaxes := make([]int64, lines), make([]int64, lines)
			for i := range lines {
				if charge.TaxRate == "" || charge.TaxRate == rateOf[i] {
					prices[i], itsTaxes[i] = costs[i]-gross(0, taxes[i]), taxes[i]
				}
			}
			prices, itsTaxes = money.Spread(net, prices), money.Spread(itsTax, itsTaxes)
			for i := range lines {
				add(i, -prices[i], -itsTaxes[i], rateOf[i])
			}
		}
	}
	v := worth{credits: map[string]credit{}}
	for i, cost := range costs {
		p := part{left: cost, placed: at(rateOf[i], float64(cost-taxes[i]), float64(taxes[i]))}
		if i < lines {
			p.units, p.dearest = bought.Items[i].Quantity, cost/bought.Items[i].Quantity+1
		}
		v.minor, v.shares, v.parts = v.minor+cost, v.shares.plus(1, p.placed), append(v.parts, p)
	}
	v.placed = v.shares
	return v
}

func (v *worth) clone() worth {
	clone := *v
	clone.parts, clone.credits, clone.withheld = slices.Clone(v.parts), maps.Clone(v.credits), slices.Clone(v.withheld)
	return clone
}

// priceOf is what some units of a line are worth: an equal share of what is left of the line, but no more than they have cost.
func (v *worth) priceOf(line int, quantity int64) int64 {
	p := v.parts[line]
	price := max(p.left, 0) * quantity / max(p.units, 1)
	if price/quantity > p.dearest {
		price = p.dearest * quantity
	}
	return price
}

// lower takes an amount off the worth, for one part or for the whole order.
func (v *worth) lower(name string, minor int64, part int) {
	var preferred shares
	if part != wholeOrder {
		preferred = v.parts[part].placed.scaledTo(float64(minor))
		v.parts[part].left -= minor
	}
	v.credits[name] = credit{minor, v.take(minor, preferred), part}
}

// take takes an amount off the worth, and returns its shares.
func (v *worth) take(minor int64, preferred shares) shares {
	taken := v.shares.pick(float64(minor), preferred)
	v.minor, v.shares = v.minor-minor, v.shares.plus(-1, taken)
	v.rounding++
	return taken
}

// pick returns the shares of an amount. They are the preferred ones as far as s has such shares. Net stands in for tax of the same rate,
// and the other way round. Any rest, and all of an amount without preferred shares, is made like what is left of s.
func (s shares) pick(minor float64, preferred shares) (taken shares) {
	for i, wanted := range preferred {
		has := s[i]
		gross := max(0, min(wanted.net+wanted.tax, has.net+has.tax))
		itsTax := max(0, min(max(wanted.tax, gross-has.net), has.tax, gross))
		taken[i] = share{gross - itsTax, itsTax}
	}
	return taken.plus(1, s.plus(-1, taken).scaledTo(minor-taken.total()))
}

// repay takes units off the worth, and returns their full price. The fee stays with the shop. It has the units' rates, as it does on their
// credit note, even if a refund for the whole order has left too little at those rates.
func (v *worth) repay(name string, lines []aftersale.Units, fee int64) (preferred shares) {
	var price int64
	prices := make([]int64, len(lines))
	for i, units := range lines {
		prices[i] = v.priceOf(units.Line-1, units.Quantity)
		price, preferred = price+prices[i], preferred.plus(1, v.parts[units.Line-1].placed.scaledTo(float64(prices[i])))
	}
	price = min(price, v.minor) // The units together are worth no more than the order still is.
	for i, share := range money.Spread(price, prices) {
		p := &v.parts[lines[i].Line-1]
		p.left, p.units = p.left-share, p.units-lines[i].Quantity
	}
	taken := v.take(price, preferred)
	v.rounding += float64(len(lines) - 1)
	kept := taken.scaledTo(float64(fee))
	all := &v.parts[len(v.parts)-1]
	if v.minor, v.shares = v.minor+fee, v.shares.plus(1, kept); fee > 0 {
		all.placed, all.left = all.placed.scaledTo(float64(all.left)).plus(1, preferred.scaledTo(float64(fee))), all.left+fee
	}
	v.credits[name] = credit{price - fee, taken.plus(-1, kept), wholeOrder}
	v.rounding += float64(min(fee, 1))
	return preferred
}

// raise takes back some of a credit. Money that the named credit does not account for is that of the withheld units, newest first, and
// then made like all that the order has lost. Money beyond the order's total, as when a customer has paid twice, has no tax.
func (v *worth) raise(name string, minor int64) {
	c, known := v.credits[name]
	back := c.shares.scaledTo(float64(min(minor, c.minor)))
	lost := v.placed.plus(-1, v.shares).plus(-1, back)
	rest := max(0, min(float64(minor)-back.total(), lost.total()))
	var preferred shares
	for _, units := range slices.Backward(v.withheld) {
		preferred = preferred.plus(1, units.scaledTo(min(units.total(), rest-preferred.total())))
	}
	back = back.plus(1, lost.pick(rest, preferred))
	back[0].net += float64(minor) - back.total()
	if v.minor, v.shares = v.minor+minor, v.shares.plus(1, back); known && c.part != wholeOrder {
		v.parts[c.part].left += minor
	}
	v.rounding++
}

// moveTo settles on one of the worths that the order can have, when that depends on the order in which news arrived.
func (v *worth) moveTo(minor int64) {
	v.rounding += math.Abs(float64(minor - v.minor))
	v.minor, v.shares = minor, v.shares.scaledTo(float64(minor))
}
