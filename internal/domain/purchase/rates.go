package purchase

import (
	"fmt"
	"slices"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/tax"
	"ordersaga/internal/domain/validate"
)

// This file checks that an order's taxes follow their rates once the order's discounts have come off, which is how its invoice shows them.

// taxedAtRate is all that an order has at one tax rate.
type taxedAtRate struct {
	rate money.Optional
	// stated has each line, shipping charge and fee as the shop has sent it, and origins says where each of those is.
	stated  []tax.Stated
	origins []origin
	// discounted has each part after the order's discounts. taken is what those discounts have taken off, and lowered counts those parts.
	discounted []tax.Stated
	taken      tax.Stated
	lowered    int64
}

// origin has the field of a stated tax's rate, and the index in taxedAtRate.discounted of the part that the tax belongs to.
type origin struct {
	field string
	part  int
}

// checkRates refuses taxes that do not fit their rates. The parts are those of discountedParts.
func (p *Purchase) checkRates(parts []part) (faults validate.Faults) {
	for _, taxed := range p.groupByRate(parts) {
		faults = append(faults, p.checkRate(taxed)...)
	}
	return faults
}

// checkRate accepts the taxes of one rate if they are stated as they are before the order's discounts, and those discounts take off the
// tax that the rate gives. It also accepts them if they fit what is left after the discounts.
func (p *Purchase) checkRate(t *taxedAtRate) (faults validate.Faults) {
	rule := tax.AnyRounding(t.rate, p.TaxIncluded)
	misfits := rule.Misfits(t.stated)
	if len(misfits) == 0 && rule.Miss(t.taken) <= t.lowered {
		return nil
	}
	// Rounding each unit up would explain most taxes that a discount has failed to lower, so it is no excuse after the discounts.
	rule.ForEachUnit = []tax.Rounding{tax.Nearest, tax.Down}
	misfitsAfter := rule.Misfits(t.discounted)
	if len(misfitsAfter) == 0 && t.lowered > 0 {
		return nil
	}
	due := func(s tax.Stated) money.Decimal { return p.Decimal(tax.Nearest.On(s.Price, t.rate, p.TaxIncluded)) }
	how := map[bool]string{false: "on", true: "within"}[p.TaxIncluded]
	for _, i := range misfits {
		if stated, from := t.stated[i], t.origins[i]; t.lowered == 0 || slices.Contains(misfitsAfter, from.part) {
			faults.Add(from.field, fmt.Sprintf("of %s%% makes a tax of about %s %s %s, but the tax is %s",
				t.rate, due(stated), how, p.Decimal(stated.Price), p.Decimal(stated.Tax)))
		}
	}
	if len(faults) == 0 {
		faults.Add("charges", fmt.Sprintf("has discounts that take %s off the prices at %s%%, which lowers their tax by about %s, but the "+
			"discounts take off %s of that tax; give each discount its tax and its taxRate, or state every tax as it is after the discounts",
			p.Decimal(t.taken.Price), t.rate, due(t.taken), p.Decimal(t.taken.Tax)))
	}
	return faults
}

// groupByRate returns what the order has at each rate that it states, in the order in which the rates first occur.
func (p *Purchase) groupByRate(parts []part) (groups []*taxedAtRate) {
	for i, before := range p.partsBeforeDiscounts() {
		if before.rate == "" {
			continue
		}
		at := slices.IndexFunc(groups, func(t *taxedAtRate) bool { return t.rate == before.rate })
		if at < 0 {
			at, groups = len(groups), append(groups, &taxedAtRate{rate: before.rate, taken: tax.Stated{Units: 1}})
		}
		t, full := groups[at], tax.Stated{Tax: before.tax, Price: p.priceOf(before.cost), Units: 1}
		if i < len(p.Items) {
			full.Discount, full.Units = p.Items[i].Discount.Decimal().Units, p.Items[i].Quantity
			t.state(LineField(i, "taxRate"), full)
		} else {
			p.stateCharges(t, before.kind)
		}
		left := tax.Stated{Tax: parts[i].tax, Price: p.priceOf(parts[i].cost), Units: full.Units}
		left.Discount = full.Discount + full.Price - left.Price
		if t.discounted = append(t.discounted, left); left != full {
			t.taken.Tax, t.taken.Price, t.lowered = t.taken.Tax+full.Tax-left.Tax, t.taken.Price+full.Price-left.Price, t.lowered+1
		}
	}
	return groups
}

// state adds a tax that belongs to the part which is added to discounted next.
func (t *taxedAtRate) state(field string, stated tax.Stated) {
	t.stated, t.origins = append(t.stated, stated), append(t.origins, origin{field, len(t.discounted)})
}

func (p *Purchase) stateCharges(t *taxedAtRate, kind ChargeKind) {
	for i, charge := range p.Charges {
		if charge.Kind == kind && charge.TaxRate == t.rate {
			t.state(ChargeField(i, "taxRate"), tax.Stated{Tax: charge.Tax.Decimal().Units, Price: charge.Amount.Units, Units: 1})
		}
	}
}

// priceOf returns a cost as the order's prices are given: with its tax only if they include tax.
func (p *Purchase) priceOf(c cost) int64 {
	if p.TaxIncluded {
		return c.gross
	}
	return c.gross - c.tax
}
