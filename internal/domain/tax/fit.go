package tax

import (
	"math"

	"ordersaga/internal/domain/money"
)

// This file decides whether the taxes that a shop has stated are what their rate gives, in any of the ways in which shops round.

// Stated is the tax that a shop has stated for a line or a charge, with what that tax is on. The amounts are in minor units.
type Stated struct {
	Tax int64
	// Price is for all Units together, and after Discount has been taken off.
	Price, Discount, Units int64
}

// Rule is how a shop may have worked out its taxes.
type Rule struct {
	Rate money.Optional
	// Included says that the prices include their taxes.
	Included bool
	// ForEachUnit has the ways in which the tax of a single unit may have been rounded. A line's tax may always be rounded up or down.
	ForEachUnit []Rounding
}

// AnyRounding returns the rule of a shop that may round in any way.
func AnyRounding(rate money.Optional, included bool) Rule {
	return Rule{rate, included, []Rounding{Nearest, Down, Up}}
}

// Misfits returns the indexes of the taxes that no rounding explains.
//
// Each tax may be one minor unit off, as when it is the sum of several taxes that were rounded separately. A shop that rounds only the
// order's total puts the difference on some line. So if the sum fits, the taxes may together be off by one minor unit for each of them.
func (r Rule) Misfits(taxes []Stated) (misfits []int) {
	sum, allowed, missed := Stated{Units: 1}, int64(len(taxes)), int64(0)
	for i, stated := range taxes {
		miss := r.Miss(stated)
		if miss > 1 {
			misfits = append(misfits, i)
		}
		sum.Tax, sum.Price, missed = sum.Tax+stated.Tax, sum.Price+stated.Price, missed+min(miss, allowed+1)
	}
	if missed <= allowed && r.Miss(sum) <= 1 {
		return nil
	}
	return misfits
}

// Miss returns by how many minor units a tax misses the nearest amount that rounding can give. No rounding explains a tax at the rate 0.
//
// Rounding for each unit gives only a few amounts, and none between them. At 20%, 1,000 units of 0.04 have a tax of 8.00 if the line is
// rounded, and of 0.00 or 10.00 if each unit is. A tax of 2.00 misses by 2.00.
func (r Rule) Miss(s Stated) int64 {
	if partsOf(r.Rate) == 0 && s.Tax != 0 {
		return math.MaxInt64
	}
	// A shop that keeps two more decimal places for the tax of a unit is off by up to one minor unit for each 200 units.
	fine := s.Units / 200
	miss := max(0, Down.On(s.Price, r.Rate, r.Included)-s.Tax-fine, s.Tax-Up.On(s.Price, r.Rate, r.Included)-fine)
	if miss > 0 {
		for _, tax := range r.Ways(s) {
			miss = min(miss, max(s.Tax-tax, tax-s.Tax))
		}
	}
	return miss
}

// Ways returns the tax that each way of rounding gives, and ignores the stated one. One index is the same way for every line. The first
// way rounds the line's tax to the nearest minor unit.
func (r Rule) Ways(s Stated) []int64 {
	on := func(rounding Rounding, price int64) int64 { return rounding.On(price, r.Rate, r.Included) }
	taxes := []int64{on(Nearest, s.Price), on(Down, s.Price), on(Up, s.Price)}
	// A discount may not divide among the units. A shop then leaves the fraction in the unit's price, or rounds that price, or has some
	// units cost one minor unit more, or takes the discount's tax off the tax of the full price.
	cheaper, dearer, countOfDearer := Down.divide(s.Price, s.Units), Up.divide(s.Price, s.Units), s.Price%s.Units
	for _, rounding := range r.ForEachUnit {
		low, high := on(rounding, cheaper), on(rounding, dearer)
		taxes = append(taxes,
			rounding.divide(on(rounding, s.Price), s.Units)*s.Units,
			low*s.Units, high*s.Units, on(rounding, Nearest.divide(s.Price, s.Units))*s.Units,
			low*(s.Units-countOfDearer)+high*countOfDearer,
			on(rounding, (s.Price+s.Discount)/s.Units)*s.Units-on(rounding, s.Discount))
	}
	return taxes
}
