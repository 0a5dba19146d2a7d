package purchase

import (
	"errors"
	"fmt"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/validate"
)

// Limits of one order.
const (
	MaxLines         = 2000
	MaxQuantity      = 1_000_000
	MaxAddressBytes  = 16 << 10
	MaxMetadataBytes = 16 << 10
)

// LineField names a field of the line at index.
func LineField(index int, name string) string { return fmt.Sprintf("items[%d].%s", index, name) }

// Currencies finds a currency by its code. The empty code stands for the default currency.
type Currencies func(code string) (money.Currency, bool)

// Check applies every rule to the draft, and computes its total.
func (d Draft) Check(currencies Currencies) (Purchase, validate.Faults) {
	var faults validate.Faults
	faults.Add("customerId", validate.Name(d.CustomerID))
	for _, text := range d.texts() {
		faults.Add(text.field, validate.Text(text.value, validate.MaxTextBytes))
	}
	faults.Add("shippingAddress", validate.Text(string(d.ShippingAddress), MaxAddressBytes))
	faults.Add("metadata", d.Metadata.Problem(MaxMetadataBytes))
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

func (l Line) check(currency money.Currency, currencyKnown bool) (money.Money, validate.Faults) {
	var faults validate.Faults
	faults.Add("sku", validate.Name(l.SKU))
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
