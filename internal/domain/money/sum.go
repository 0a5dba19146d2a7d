package money

import (
	"math/big"
	"strings"
)

// Sum is a total over many orders, which may outgrow a Decimal. Its zero value is zero.
type Sum struct {
	units *big.Int // never changed in place, so that a Sum may be copied
	scale int
}

// SumOf starts a total at d.
func SumOf(d Decimal) Sum { return Sum{units: big.NewInt(d.Units), scale: d.Scale} }

// unitsAt returns the total in units of 10^-scale. The scale must be at least the sum's own.
func (s Sum) unitsAt(scale int) *big.Int {
	if s.units == nil {
		return new(big.Int)
	}
	return shifted(s.units, scale-s.scale)
}

// Plus returns s + other.
func (s Sum) Plus(other Sum) Sum {
	if other.units == nil {
		return s
	}
	scale := max(s.scale, other.scale)
	return Sum{units: new(big.Int).Add(s.unitsAt(scale), other.unitsAt(scale)), scale: scale}
}

// Minus returns s - other.
func (s Sum) Minus(other Sum) Sum {
	return s.Plus(Sum{units: new(big.Int).Neg(other.unitsAt(other.scale)), scale: other.scale})
}

// IsZero reports whether the total is 0, with any number of decimal places.
func (s Sum) IsZero() bool { return s.units == nil || s.units.Sign() == 0 }

// Compare returns -1, 0 or 1 as s is less than, equal to or greater than other.
func (s Sum) Compare(other Sum) int {
	scale := max(s.scale, other.scale)
	return s.unitsAt(scale).Cmp(other.unitsAt(scale))
}

// Mean divides a total that is not negative by a positive count, rounding half up.
func (s Sum) Mean(count int64) Sum {
	mean := new(big.Int).Add(s.unitsAt(s.scale), big.NewInt(count/2))
	return Sum{units: mean.Quo(mean, big.NewInt(count)), scale: s.scale}
}

// String formats the total with all of its decimal places.
func (s Sum) String() string { return withPoint(s.unitsAt(s.scale).String(), s.scale) }

// MarshalJSON writes a JSON number.
func (s Sum) MarshalJSON() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Sum) UnmarshalJSON(data []byte) error {
	whole, fraction, _ := strings.Cut(string(data), ".")
	units, ok := new(big.Int).SetString(whole+fraction, 10)
	if !ok {
		return ErrSyntax
	}
	*s = Sum{units: units, scale: len(fraction)}
	return nil
}
