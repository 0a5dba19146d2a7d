package account

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/validate"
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
	// Capture takes the money that the checkout only held.
	Capture Kind = "capture"
	// Correction takes a refund that was given up out of the account. Its Reference is that refund's part.
	Correction Kind = "correction"
)

// The kinds that record what has happened at the provider. They call nobody.
const (
	ProviderRefund       Kind = "provider-refund"
	ProviderRefundFailed Kind = "provider-refund-failed"
	Chargeback           Kind = "chargeback"
	ChargebackReversed   Kind = "chargeback-reversed"
)

// AtProvider reports a kind that only records what has happened at the provider.
func (k Kind) AtProvider() bool {
	return k == ProviderRefund || k == ProviderRefundFailed || k == Chargeback || k == ChargebackReversed
}

// Part names the operation that a key stands for: an Idempotency-Key, or a kind with the provider's reference. It is derived and not
// counted, so that a request which is sent again after a restore reaches the provider under the same key.
func Part(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:8])
}

// PartAtProvider is the Part of a movement at the provider, which so counts once however it is learnt of.
func PartAtProvider(kind Kind, reference string) string {
	return Part(string(kind) + "\x00" + reference)
}

// Entry is a request that the account has admitted. It never changes.
type Entry struct {
	Kind  Kind    `json:"kind"`
	Lines []Units `json:"lines,omitempty"`
	// Refund is nil if no money goes back.
	Refund *Amounts `json:"refund,omitempty"`
	// Withheld is what the units are worth beyond their refund, because the customer's bank had taken it.
	Withheld       money.Optional `json:"withheld,omitempty"`
	Carrier        string         `json:"carrier,omitempty"`
	TrackingNumber string         `json:"trackingNumber,omitempty"`
	// Amount and Tax are those of a capture, or of a movement at the provider, which also has a Reference.
	Amount    money.Optional `json:"amount,omitempty"`
	Tax       money.Optional `json:"tax,omitempty"`
	Reference string         `json:"reference,omitempty"`
}

// Problem says what is wrong with an entry that has come from outside, or returns "".
func (e *Entry) Problem() string {
	badUnits := func(u Units) bool { return u.Line < 1 || u.Quantity < 1 }
	switch {
	case !e.Kind.AtProvider() && !slices.Contains([]Kind{Shipment, Shortage, Return, Refund, Capture, Correction}, e.Kind):
		return "has an unknown kind"
	case slices.ContainsFunc(e.Lines, badUnits):
		return "has a line or a quantity below 1"
	case e.Amount.Decimal().Units < 0 || e.Tax.Decimal().Units < 0,
		e.Refund.Split().Total() < 0 && e.Kind != ProviderRefundFailed && e.Kind != Correction:
		return "has a negative amount"
	case e.Kind.AtProvider():
		return validate.Name(e.Reference)
	}
	return ""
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
	return &Amounts{
		p.Decimal(split.Total()), p.Decimal(split.Goods), p.Decimal(split.Shipping), p.Decimal(split.Fees), p.Decimal(split.Tax),
	}
}
