// Package purchase owns what a customer asked for, and the rules that a request must meet.
// A purchase never changes once it is accepted.
package purchase

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"ordersaga/internal/domain/document"
	"ordersaga/internal/domain/money"
)

// ChannelImport marks orders that came from a file.
const ChannelImport = "import"

// Line is a quantity of one product at one price. A SKU may stand on several lines.
type Line struct {
	SKU       string        `json:"sku"`
	Quantity  int64         `json:"quantity"`
	UnitPrice money.Decimal `json:"unitPrice"`
}

// Draft is an order as the shop states it.
type Draft struct {
	CustomerID      string          `json:"customerId"`
	Items           []Line          `json:"items"`
	Currency        string          `json:"currency,omitempty"`
	Reference       string          `json:"reference,omitempty"`
	Channel         string          `json:"channel,omitempty"`
	Email           string          `json:"email,omitempty"`
	ShippingAddress json.RawMessage `json:"shippingAddress,omitempty"`
	PaymentMethod   string          `json:"paymentMethod,omitempty"`
	PaymentCustomer string          `json:"paymentCustomer,omitempty"`
	// Plan names the order's steps. It is empty for the default plan.
	Plan     string          `json:"plan,omitempty"`
	Metadata document.Object `json:"metadata,omitempty"`
}

// Purchase is a checked draft: it names its currency, and every amount has that currency's digits.
type Purchase struct {
	Draft
	Total    money.Decimal `json:"total"`
	PlacedAt time.Time     `json:"placedAt"`
}

// Amount is what the customer pays.
func (p *Purchase) Amount() money.Money {
	return money.Money{Minor: p.Total.Units, Currency: money.Currency{Code: p.Currency, Digits: p.Total.Scale}}
}

// Equal reports whether two checked drafts ask for the same thing.
func (d *Draft) Equal(other *Draft) bool {
	return d.texts() == other.texts() && d.Currency == other.Currency && d.Metadata == other.Metadata &&
		slices.Equal(d.Items, other.Items) && bytes.Equal(d.ShippingAddress, other.ShippingAddress)
}

type namedText struct{ field, value string }

func (d *Draft) texts() [7]namedText {
	return [...]namedText{
		{"customerId", d.CustomerID}, {"reference", d.Reference}, {"channel", d.Channel}, {"email", d.Email},
		{"paymentMethod", d.PaymentMethod}, {"paymentCustomer", d.PaymentCustomer}, {"plan", d.Plan},
	}
}
