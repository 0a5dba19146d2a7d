// Package iso4217 owns the list of currencies, which the domain takes as a parameter.
package iso4217

import (
	"cmp"
	"strings"

	"github.com/bojanz/currency"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
)

// Find looks a currency up by its code, in any letter case.
func Find(code string) (money.Currency, bool) {
	code = strings.ToUpper(code)
	digits, known := currency.GetDigits(code)
	return money.Currency{Code: code, Digits: int(digits)}, known
}

// WithDefault is Find, but reads the empty code as the given one.
func WithDefault(fallback string) purchase.Currencies {
	return func(code string) (money.Currency, bool) { return Find(cmp.Or(code, fallback)) }
}

// Marks reports whether a sign beside an amount, such as "£" or "gbp", can stand for the currency.
func Marks(sign, code string) bool {
	symbol, _ := currency.GetSymbol(code, currency.NewLocale("en"))
	// "CA$" is also written "$", but no part of a code stands for it.
	return strings.EqualFold(sign, code) || symbol != code && strings.HasSuffix(symbol, sign)
}
