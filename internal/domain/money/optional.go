package money

import "math/bits"

// Optional is a Decimal that may be absent, as its text. JSON leaves an absent one out, and values that hold one can be compared.
type Optional string

// Given returns d as an Optional that is present.
func Given(d Decimal) Optional { return Optional(d.String()) }

// Decimal is zero if o is absent.
func (o Optional) Decimal() Decimal {
	if o == "" {
		return Decimal{}
	}
	d, _ := Parse(string(o)) // Only a Decimal's own text is ever put here.
	return d
}

// MarshalJSON writes a JSON number.
func (o Optional) MarshalJSON() ([]byte, error) { return o.Decimal().MarshalJSON() }

// UnmarshalJSON reads a JSON number, or null.
func (o *Optional) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	d, err := Parse(string(data))
	*o = Given(d)
	return err
}

// Share returns amount × part ÷ whole, rounded down. None is negative, and the part is at most the whole.
func Share(amount, part, whole int64) int64 {
	if whole == 0 {
		return 0
	}
	high, low := bits.Mul64(uint64(amount), uint64(part))
	share, _ := bits.Div64(high, low, uint64(whole))
	return int64(share)
}

// Spread divides an amount in proportion to the weights. No share exceeds its weight, and the shares add up to the
// amount exactly, or to all of the weights if those are less.
func Spread(amount int64, weights []int64) []int64 {
	var whole, passed, given int64
	for _, weight := range weights {
		whole += weight
	}
	shares := make([]int64, len(weights))
	for i, weight := range weights {
		passed += weight
		shares[i] = Share(min(amount, whole), passed, whole) - given
		given += shares[i]
	}
	return shares
}
