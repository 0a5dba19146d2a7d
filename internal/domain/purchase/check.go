package purchase

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"ordersaga/internal/domain/money"
)

// Limits of one order.
const (
	MaxLines        = 2000
	MaxQuantity     = 1_000_000
	MaxTextBytes    = 255
	MaxAddressBytes = 16 << 10
)

// Fault says what is wrong with one field, such as "items[2].quantity".
type Fault struct {
	Field   string
	Problem string
}

// Faults lists every field at fault in one request.
type Faults []Fault

// Add records a problem. An empty problem, or a second one for the field just named, is left out.
func (f *Faults) Add(field, problem string) {
	if problem != "" && (len(*f) == 0 || (*f)[len(*f)-1].Field != field) {
		*f = append(*f, Fault{Field: field, Problem: problem})
	}
}

// Err returns the faults as an error, or nil if there are none.
func (f Faults) Err() error {
	if len(f) == 0 {
		return nil
	}
	return f
}

func (f Faults) Error() string {
	sentences := make([]string, len(f))
	for i, fault := range f {
		sentences[i] = fault.Field + " " + fault.Problem
	}
	return strings.Join(sentences, "; ")
}

// LineField names a field of the line at index.
func LineField(index int, name string) string { return fmt.Sprintf("items[%d].%s", index, name) }

// Currencies finds a currency by its code. The empty code stands for the default currency.
type Currencies func(code string) (money.Currency, bool)

// Check applies every rule to the draft, and computes its total.
func (d Draft) Check(currencies Currencies) (Purchase, Faults) {
	var faults Faults
	faults.Add("customerId", NameProblem(d.CustomerID))
	for _, text := range d.texts() {
		faults.Add(text.field, TextProblem(text.value, MaxTextBytes))
	}
	faults.Add("shippingAddress", TextProblem(string(d.ShippingAddress), MaxAddressBytes))
	currency, known := currencies(d.Currency)
	if !known {
		faults.Add("currency", "is not an ISO 4217 currency code")
	}
	switch {
	case len(d.Items) == 0:
		faults.Add("items", "must have at least one line")
	case len(d.Items) > MaxLines:
		faults.Add("items", fmt.Sprintf("has more than the limit of %d lines", MaxLines))
		return Purchase{}, faults
	}

	lines := make([]Line, len(d.Items))
	total := money.Money{Currency: currency}
	var overflow error
	for i, line := range d.Items {
		price, problems := line.check(currency, known)
		for _, fault := range problems {
			faults.Add(LineField(i, fault.Field), fault.Problem)
		}
		line.UnitPrice = price.Decimal()
		lines[i] = line
		if len(problems) == 0 && overflow == nil {
			if price, overflow = price.Times(line.Quantity); overflow == nil {
				total, overflow = total.Plus(price)
			}
		}
	}
	if overflow != nil {
		faults.Add("total", "is too large: the limit is 2^63-1 minor units")
	}
	d.Items, d.Currency = lines, currency.Code
	return Purchase{Draft: d, Total: total.Decimal()}, faults
}

func (l Line) check(currency money.Currency, currencyKnown bool) (money.Money, Faults) {
	var faults Faults
	faults.Add("sku", NameProblem(l.SKU))
	if l.Quantity < 1 || l.Quantity > MaxQuantity {
		faults.Add("quantity", fmt.Sprintf("must be from 1 to %d, not %d", MaxQuantity, l.Quantity))
	}
	price, err := l.UnitPrice.In(currency)
	switch {
	case l.UnitPrice.Units < 0:
		faults.Add("unitPrice", "must not be negative")
	case err == nil || !currencyKnown:
	case errors.Is(err, money.ErrTooPrecise):
		faults.Add("unitPrice", fmt.Sprintf("%s has more than the %d decimal places of %s", l.UnitPrice, currency.Digits, currency.Code))
	default:
		faults.Add("unitPrice", err.Error())
	}
	return price, faults
}

// TextProblem says why text cannot be stored, or returns "".
func TextProblem(text string, maxBytes int) string {
	switch {
	case len(text) > maxBytes:
		return fmt.Sprintf("is longer than the limit of %d bytes", maxBytes)
	case !utf8.ValidString(text):
		return "is not valid UTF-8"
	case strings.ContainsRune(text, 0):
		return "contains a NUL character"
	}
	return ""
}

// NameProblem says why text cannot be a SKU or a customer's id, or returns "".
func NameProblem(text string) string {
	if strings.TrimSpace(text) == "" {
		return "is required"
	}
	return TextProblem(text, MaxTextBytes)
}

// OrderIDProblem says why text cannot be an order's id, or returns "". Control characters are
// kept out because a tab separates the id from the rest of a composite key.
func OrderIDProblem(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return "contains a control character"
	}
	return NameProblem(text)
}

// Clean makes text from outside safe to store, and cuts it to about maxBytes.
func Clean(text string, maxBytes int) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text[:min(len(text), maxBytes)], "\uFFFD"), "\x00", "\uFFFD")
}
