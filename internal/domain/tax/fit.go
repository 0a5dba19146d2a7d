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
	on := func(rounding Rounding, price int64) int64 { return rounding.On(price, r.Rate, r.Included) }
	// A shop that keeps two more decimal places for the tax of a unit is off by up to one minor unit for each 200 units.
	fine := s.Units / 200
	miss := max(0, on(Down, s.Price)-s.Tax-fine, s.Tax-on(Up, s.Price)-fine)
	for _, rounding := range r.ForEachUnit {
		if miss == 0 {
			break
		}
		// After a discount, some units may cost one minor unit more than the others.
		unit, dearer := s.Price/s.Units, s.Price%s.Units
		low, high := on(rounding, unit), on(rounding, unit+min(dearer, 1))
		beforeDiscount := on(rounding, (s.Price+s.Discount)/s.Units) * s.Units
		for _, tax := range [...]int64{
			low * s.Units, high * s.Units, low*(s.Units-dearer) + high*dearer,
			beforeDiscount - on(Down, s.Discount), beforeDiscount - on(Up, s.Discount),
		} {
			miss = min(miss, max(s.Tax-tax, tax-s.Tax))
		}
	}
	return miss
}
