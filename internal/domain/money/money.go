package money

import "math"

// Currency is an ISO 4217 code with the number of decimal places of its minor unit.
type Currency struct {
	Code   string
	Digits int
}

// Money is a whole number of a currency's minor units.
type Money struct {
	Minor    int64
	Currency Currency
}

// In converts d, an amount in major units such as 12.50, to the currency's minor units. It fails rather than round.
func (d Decimal) In(currency Currency) (Money, error) {
	amount := Money{Minor: d.Units, Currency: currency}
	for scale := d.Scale; scale > currency.Digits; scale-- {
		if amount.Minor%10 != 0 {
			return Money{}, ErrTooPrecise
		}
		amount.Minor /= 10
	}
	for scale := d.Scale; scale < currency.Digits; scale++ {
		var err error
		if amount, err = amount.Times(10); err != nil {
			return Money{}, err
		}
	}
	return amount, nil
}

// Times multiplies by a positive quantity.
func (m Money) Times(quantity int64) (Money, error) {
	if m.Minor > math.MaxInt64/quantity || m.Minor < -math.MaxInt64/quantity {
		return Money{}, ErrRange
	}
	m.Minor *= quantity
	return m, nil
}

// Plus adds an amount of the same currency.
func (m Money) Plus(other Money) (Money, error) {
	sum := m.Minor + other.Minor
	overflowed := (sum > m.Minor) != (other.Minor > 0)
	if overflowed {
		return Money{}, ErrRange
	}
	m.Minor = sum
	return m, nil
}

// Decimal returns the amount in major units.
func (m Money) Decimal() Decimal { return Decimal{Units: m.Minor, Scale: m.Currency.Digits} }

// String formats the amount as "12.50 USD".
func (m Money) String() string { return m.Decimal().String() + " " + m.Currency.Code }
