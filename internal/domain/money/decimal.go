// Package money owns exact amounts. No value in it is ever a float.
package money

import (
	"errors"
	"math/big"
	"strconv"
	"strings"
)

// maxScale is the most decimal places that a Decimal may have. An int64 has 19 digits, so one is left for the whole part.
const maxScale = 18

// Errors of parsing and arithmetic, worded to follow the name of a field.
var (
	ErrSyntax     = errors.New("is not a decimal number")
	ErrRange      = errors.New("is too large")
	ErrTooPrecise = errors.New("has too many decimal places")
)

// Decimal is the exact number Units / 10^Scale. In JSON it is a number with Scale decimal places.
type Decimal struct {
	Units int64
	Scale int
}

// Parse reads a number in JSON's syntax. It also accepts leading zeros, ".5" and "5.".
func Parse(text string) (Decimal, error) {
	text, exponent, err := cutExponent(text)
	if err != nil {
		return Decimal{}, err
	}
	unsigned, negative := strings.CutPrefix(text, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits := whole + fraction
	if digits == "" || strings.Trim(digits, "0123456789") != "" {
		return Decimal{}, ErrSyntax
	}
	scale := len(fraction) - exponent
	if scale < 0 {
		digits, scale = digits+strings.Repeat("0", -scale), 0
	}
	digits = strings.TrimLeft(digits, "0")
	if digits == "" {
		return Decimal{Scale: min(scale, maxScale)}, nil
	}
	// Keep trailing zeros, as in "5.00", because they show a currency's decimal places. Drop only as many as the number needs to fit.
	for scale > 0 && strings.HasSuffix(digits, "0") && !fitsDecimal(digits, scale) {
		digits, scale = digits[:len(digits)-1], scale-1
	}
	units, err := strconv.ParseInt(digits, 10, 64)
	// A number such as 1.2345678901234567890123 overflows because of its fraction, so report it as too precise and not as too large.
	fractionOverflows := err != nil && scale > 0 && len(digits)-scale < maxScale/2
	switch {
	case scale > maxScale || fractionOverflows:
		return Decimal{}, ErrTooPrecise
	case err != nil:
		return Decimal{}, ErrRange
	case negative:
		units = -units
	}
	return Decimal{Units: units, Scale: scale}, nil
}

// cutExponent splits "1.5e2" into "1.5" and 2.
func cutExponent(text string) (mantissa string, exponent int, _ error) {
	at := strings.IndexAny(text, "eE")
	if at < 0 {
		return text, 0, nil
	}
	parsed, err := strconv.ParseInt(text[at+1:], 10, 32)
	// ParseInt stops at an overflow, and so does not see a bad character after it.
	junkAfterOverflow := err != nil && strings.Trim(text[at+1:], "+-0123456789") != ""
	if junkAfterOverflow || errors.Is(err, strconv.ErrSyntax) {
		return "", 0, ErrSyntax
	}
	// With an exponent beyond this bound, any number but zero is too large or too precise. So clamping the exponent changes no result.
	bound := int64(at + 2*maxScale)
	return text[:at], int(min(max(parsed, -bound), bound)), nil
}

func fitsDecimal(digits string, scale int) bool { return scale <= maxScale && fitsInt64(digits) }

func fitsInt64(digits string) bool {
	const largest = "9223372036854775807"
	return len(digits) < len(largest) || (len(digits) == len(largest) && digits <= largest)
}

// String formats the number with all of its decimal places.
func (d Decimal) String() string { return SumOf(d).String() }

// Compare returns -1, 0 or 1 as d is less than, equal to or greater than other.
func (d Decimal) Compare(other Decimal) int {
	return shifted(big.NewInt(d.Units), other.Scale).Cmp(shifted(big.NewInt(other.Units), d.Scale))
}

// shifted returns n * 10^places.
func shifted(n *big.Int, places int) *big.Int {
	if places == 0 {
		return n
	}
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(places)), nil)
	return power.Mul(power, n)
}

// MarshalJSON writes a JSON number.
func (d Decimal) MarshalJSON() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalJSON reads a JSON number.
func (d *Decimal) UnmarshalJSON(data []byte) (err error) {
	*d, err = Parse(string(data))
	return err
}
