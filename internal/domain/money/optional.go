package money

import "math/bits"

// Optional is the text of a Decimal, or "" if the number is absent. As a string it works with omitempty in JSON, and structs that contain
// it can be compared with ==.
type Optional string

// Given returns d as an Optional that is present.
func Given(d Decimal) Optional { return Optional(d.String()) }

// Decimal is zero if o is absent.
func (o Optional) Decimal() Decimal {
	if o == "" {
		return Decimal{}
	}
	d, _ := Parse(string(o)) // Parse cannot fail, because an Optional only ever holds the text of a Decimal.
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

// Share returns amount × part ÷ whole, rounded down. No argument may be negative, and part must not exceed whole.
func Share(amount, part, whole int64) int64 {
	if whole == 0 {
		return 0
	}
	high, low := bits.Mul64(uint64(amount), uint64(part))
	share, _ := bits.Div64(high, low, uint64(whole))
	return int64(share)
}

// Spread divides an amount in proportion to the weights. No share exceeds its weight. The shares add up to exactly the amount, or to the
// sum of the weights if that sum is smaller.
func Spread(amount int64, weights []int64) []int64 {
	return Apportion(min(amount, sumOf(weights)), weights)
}

// Apportion divides all of an amount in proportion to the weights, even if it exceeds their sum. If every weight is zero, so is every share.
func Apportion(amount int64, weights []int64) []int64 {
	var passed, given int64
	shares, whole := make([]int64, len(weights)), sumOf(weights)
	for i, weight := range weights {
		passed += weight
		shares[i] = Share(amount, passed, whole) - given
		given += shares[i]
	}
	return shares
}

func sumOf(amounts []int64) (sum int64) {
	for _, amount := range amounts {
		sum += amount
	}
	return sum
}
