package tax

import (
	"fmt"

	"ordersaga/internal/domain/money"
)

const (
	// rateDigits is the most decimal places of a rate, which is enough for one such as Quebec's 14.975.
	rateDigits = 4
	// whole is 100%, in the parts that partsOf counts.
	whole = 100 * 10_000
)

// partsOf returns a valid rate in millionths.
func partsOf(rate money.Optional) int64 {
	exact, _ := rate.Decimal().In(money.Currency{Digits: rateDigits}) // ParseRate has accepted the rate.
	return exact.Minor
}

// ParseRate spells a rate without trailing zeros, so that 20 and 20.0 are the same rate. It says what is wrong with the rate, or returns "".
func ParseRate(rate money.Optional) (_ money.Optional, problem string) {
	if rate == "" {
		return "", ""
	}
	exact, err := rate.Decimal().In(money.Currency{Digits: rateDigits})
	if err != nil || exact.Minor < 0 || exact.Minor > whole {
		return "", fmt.Sprintf("must be a percentage from 0 to 100, with at most %d decimal places", rateDigits)
	}
	return spell(exact.Minor), ""
}

// spell is the reverse of partsOf.
func spell(parts int64) money.Optional {
	short := money.Decimal{Units: parts, Scale: rateDigits}
	for short.Scale > 0 && short.Units%10 == 0 {
		short = money.Decimal{Units: short.Units / 10, Scale: short.Scale - 1}
	}
	return money.Given(short)
}

// Combined returns the rate of several taxes on one price, such as 12 for 5 and 7. No percentage may be negative. It drops the decimal
// places that a rate cannot have, and the result is at most 100.
func Combined(percentages ...money.Decimal) money.Optional {
	var parts int64
	for _, percentage := range percentages {
		for percentage.Scale > rateDigits {
			percentage = money.Decimal{Units: percentage.Units / 10, Scale: percentage.Scale - 1}
		}
		if percentage.Compare(money.Decimal{Units: 100}) > 0 {
			return spell(whole)
		}
		parts += partsOf(money.Given(percentage))
	}
	return spell(min(parts, whole))
}

// Rounding is a way to make a tax a whole number of minor units.
type Rounding int

// The roundings. Nearest rounds a half up.
const (
	Nearest Rounding = iota
	Down
	Up
)

// On returns the tax that a rate puts on a price. Included says that the price includes that tax.
func (r Rounding) On(price int64, rate money.Optional, included bool) int64 {
	parts, of := partsOf(rate), int64(whole)
	if included {
		of += parts
	}
	return price/of*parts + r.divide(price%of*parts, of) // Dividing the price first keeps the product from overflowing.
}

func (r Rounding) divide(amount, by int64) int64 {
	quotient, rest := amount/by, amount%by
	if (r == Up && rest > 0) || (r == Nearest && 2*rest >= by) {
		quotient++
	}
	return quotient
}
