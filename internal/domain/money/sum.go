package money

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// Sum is a total over many orders, which may outgrow a Decimal. Its zero value is zero.
type Sum struct {
	// small has the units if they fit, so that adding up a report allocates nothing. Otherwise large has them.
	small int64
	large *big.Int // never changed in place, so that a Sum may be copied
	scale int
}

// SumOf starts a total at d.
func SumOf(d Decimal) Sum { return Sum{small: d.Units, scale: d.Scale} }

func sumOfUnits(units *big.Int, scale int) Sum {
	if units.IsInt64() {
		return Sum{small: units.Int64(), scale: scale}
	}
	return Sum{large: units, scale: scale}
}

// unitsAt returns the total in units of 10^-scale. The scale must be at least the sum's own.
func (s Sum) unitsAt(scale int) *big.Int {
	if s.large == nil {
		return shifted(big.NewInt(s.small), scale-s.scale)
	}
	return shifted(s.large, scale-s.scale)
}

// alignedWith reports that both totals are small, and that their units can be added or compared as they are.
func (s Sum) alignedWith(other Sum) bool {
	return s.large == nil && other.large == nil &&
		(s.scale == other.scale || (s.small == 0 && s.scale < other.scale) || (other.small == 0 && other.scale < s.scale))
}

// Plus returns s + other.
func (s Sum) Plus(other Sum) Sum {
	scale, total := max(s.scale, other.scale), s.small+other.small
	if overflows := (total < s.small) != (other.small < 0); s.alignedWith(other) && !overflows {
		return Sum{small: total, scale: scale}
	}
	return sumOfUnits(new(big.Int).Add(s.unitsAt(scale), other.unitsAt(scale)), scale)
}

// Minus returns s - other.
func (s Sum) Minus(other Sum) Sum {
	if other.large == nil && other.small != math.MinInt64 {
		return s.Plus(Sum{small: -other.small, scale: other.scale})
	}
	return s.Plus(sumOfUnits(new(big.Int).Neg(other.unitsAt(other.scale)), other.scale))
}

// IsZero reports whether the total is 0, with any number of decimal places.
func (s Sum) IsZero() bool { return s.large == nil && s.small == 0 }

// Compare returns -1, 0 or 1 as s is less than, equal to or greater than other.
func (s Sum) Compare(other Sum) int {
	if s.alignedWith(other) {
		return cmp.Compare(s.small, other.small)
	}
	scale := max(s.scale, other.scale)
	return s.unitsAt(scale).Cmp(other.unitsAt(scale))
}

// Mean divides a total that is not negative by a positive count, rounding half up.
func (s Sum) Mean(count int64) Sum {
	mean := new(big.Int).Add(s.unitsAt(s.scale), big.NewInt(count/2))
	return sumOfUnits(mean.Quo(mean, big.NewInt(count)), s.scale)
}

// Append appends the total to a text, with all of its decimal places.
func (s Sum) Append(text []byte) []byte {
	firstDigit := len(text)
	if s.large == nil {
		text = strconv.AppendInt(text, s.small, 10)
	} else {
		text = append(text, s.large.String()...)
	}
	if s.scale <= 0 {
		return text
	}
	if text[firstDigit] == '-' {
		firstDigit++
	}
	for len(text)-firstDigit <= s.scale {
		text = slices.Insert(text, firstDigit, '0')
	}
	return slices.Insert(text, len(text)-s.scale, '.')
}

// usualLength is room for the text of nearly every total.
const usualLength = 24

// String formats the total with all of its decimal places.
func (s Sum) String() string { return string(s.Append(make([]byte, 0, usualLength))) }

// MarshalJSON writes a JSON number.
func (s Sum) MarshalJSON() ([]byte, error) { return s.Append(make([]byte, 0, usualLength)), nil }

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Sum) UnmarshalJSON(data []byte) error {
	if short, ok := parseShortSum(data); ok {
		*s = short
		return nil
	}
	whole, fraction, _ := strings.Cut(string(data), ".")
	units, ok := new(big.Int).SetString(whole+fraction, 10)
	if !ok {
		return ErrSyntax
	}
	*s = sumOfUnits(units, len(fraction))
	return nil
}

// parseShortSum reads the usual total, which has no sign and too few digits to overflow. A year's best sellers read very many of them.
func parseShortSum(data []byte) (s Sum, ok bool) {
	const safeDigits = 18
	for i, c := range data {
		switch {
		case c >= '0' && c <= '9':
			s.small = 10*s.small + int64(c-'0')
		case c == '.' && s.scale == 0 && i > 0:
			s.scale = len(data) - 1 - i
		default:
			return s, false
		}
	}
	return s, len(data) > 0 && len(data) <= safeDigits
}
