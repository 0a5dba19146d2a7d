package account

import (
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
)

// Kind is what happens to an order after checkout.
type Kind string

// The kinds.
const (
	// Shipment says that units have left.
	Shipment Kind = "shipment"
	// Shortage says that units will never ship. They are refunded and written off.
	Shortage Kind = "shortage"
	// Return says that dispatched units have come back.
	Return Kind = "return"
	// Refund is money only.
	Refund Kind = "refund"
)

// Entry is a request that the account has admitted. It never changes.
type Entry struct {
	Kind  Kind    `json:"kind"`
	Lines []Units `json:"lines,omitempty"`
	// Refund is nil if no money goes back.
	Refund         *Amounts `json:"refund,omitempty"`
	Carrier        string   `json:"carrier,omitempty"`
	TrackingNumber string   `json:"trackingNumber,omitempty"`
}

// Units is a quantity of one of the order's lines.
type Units struct {
	// Line is the position in the order's items, from 1.
	Line     int    `json:"line"`
	SKU      string `json:"sku"`
	Quantity int64  `json:"quantity"`
	// Restock says that returned units can be sold again.
	Restock bool `json:"restock,omitempty"`
	// Refunded is these units' share of the entry's refund, tax included.
	Refunded money.Optional `json:"refunded,omitempty"`
}

// Amounts is money, with what it is for. Amount is the sum of the others.
type Amounts struct {
	Amount   money.Decimal `json:"amount"`
	Goods    money.Decimal `json:"goods"`
	Shipping money.Decimal `json:"shipping"`
	Fees     money.Decimal `json:"fees"`
	Tax      money.Decimal `json:"tax"`
}

// Split returns the amounts in minor units. It is zero for nil.
func (a *Amounts) Split() purchase.Split {
	if a == nil {
		return purchase.Split{}
	}
	return purchase.Split{Goods: a.Goods.Units, Shipping: a.Shipping.Units, Fees: a.Fees.Units, Tax: a.Tax.Units}
}

// AmountsOf spells a split in a purchase's currency. It returns nil for no money.
func AmountsOf(split purchase.Split, p *purchase.Purchase) *Amounts {
	if split.Total() == 0 {
		return nil
	}
	return &Amounts{p.Decimal(split.Total()), p.Decimal(split.Goods), p.Decimal(split.Shipping), p.Decimal(split.Fees), p.Decimal(split.Tax)}
}
