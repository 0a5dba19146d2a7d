package aftersale

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/tax"
	"ordersaga/internal/domain/validate"
)

// Kind is what happens to an order after checkout.
type Kind string

// The kinds.
const (
	// Shipment says that units have left the warehouse.
	Shipment Kind = "shipment"
	// Shortage says that units will never ship. They are refunded and written off.
	Shortage Kind = "shortage"
	// Return says that dispatched units have come back.
	Return Kind = "return"
	// Refund gives money back, and involves no units.
	Refund Kind = "refund"
	// Capture says that the order has asked to capture the money that checkout put on hold.
	Capture Kind = "capture"
	// PaymentTry is another try at paying what is due. MoneyReceived is money that has arrived for a manual payment.
	PaymentTry    Kind = "payment"
	MoneyReceived Kind = "money-received"
	// Correction reverses some of an earlier entry's credit, because its refund was given up or had been counted twice. The correction's
	// Reference is the earlier entry's part.
	Correction Kind = "correction"
)

// The kinds that change an order, and those of the warehouse's work.
const (
	// Cancellation says that units which have not shipped are no longer wanted. They are refunded and put on sale again.
	Cancellation Kind = "line-cancellation"
	// Announcement says that the customer is going to send units back. A ReturnReceipt asks for a Return of some of those units, and
	// ReturnClosed gives up the rest.
	Announcement  Kind = "return-announcement"
	ReturnReceipt Kind = "return-receipt"
	ReturnClosed  Kind = "return-closed"
	// Picking says that the warehouse has begun with the units that are left. A shipment or PickingStopped ends that.
	Picking        Kind = "picking"
	PickingStopped Kind = "picking-stopped"
	// Tracking corrects a shipment's carrier or tracking number.
	Tracking Kind = "tracking"
	// AddressChange asks for another shipping address. It ends in AddressChanged, or in AddressKept if the carrier refuses.
	AddressChange  Kind = "address-change"
	AddressChanged Kind = "address-changed"
	AddressKept    Kind = "address-kept"
	// Addition asks for more lines. It ends in Added, which raises the order's worth, or in AdditionFailed.
	Addition       Kind = "addition"
	Added          Kind = "added"
	AdditionFailed Kind = "addition-failed"
	// Exchange follows Added if the addition is paid with a return. It takes that return's units off the order's worth.
	Exchange Kind = "exchange"
)

// EndsChange reports a kind that says how an AddressChange or an Addition has ended.
func (k Kind) EndsChange() bool {
	return k == AddressChanged || k == AddressKept || k == Added || k == AdditionFailed
}

// MovesUnits reports a kind whose Lines leave the warehouse, come back to it, or are no longer sold.
func (k Kind) MovesUnits() bool {
	return k == Shipment || k == Shortage || k == Return || k == Cancellation
}

// The kinds that record what has already happened at the provider. They cause no call to the provider.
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

// Part derives the id of a request after checkout from a key: its Idempotency-Key, or its kind and the provider's reference. The id is a
// hash and not a counter, so a request that is sent again after a restore reaches the provider under the same idempotency key.
func Part(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:8])
}

// PartAtProvider returns the Part for a refund or chargeback made at the provider. The Part depends only on the kind, the payment and the
// reference, so the movement counts once even if both a webhook and a person report it.
func PartAtProvider(kind Kind, paymentID, reference string) string {
	if paymentID != payment.First {
		reference += "\x00" + paymentID
	}
	return Part(string(kind) + "\x00" + reference)
}

// Entry is one accepted change of an order's units or worth, such as a return. It never changes.
type Entry struct {
	Kind  Kind    `json:"kind"`
	Lines []Units `json:"lines,omitempty"`
	// Refund is what the customer gets back, or no longer has to pay. It is nil if that amount is zero.
	Refund *Amounts `json:"refund,omitempty"`
	// Credit is how much the entry lowers the order's worth. It is nil if it equals Refund, which is usual. The two differ if the customer's
	// bank has already taken the money back, if the order has no payment, or if a refund pays off an older debt.
	Credit *Amounts `json:"credit,omitempty"`
	// Taxes breaks the credit down by tax rate. It is absent if none of that money has a stated rate.
	Taxes []tax.AtRate `json:"taxes,omitempty"`
	// Named is the credit at the rates of the goods or charges that the entry is about. It is absent if it equals Taxes, which is usual. The
	// two differ if a refund for the whole order has left too little at those rates. Their difference moves that refund to other rates.
	Named []tax.AtRate `json:"named,omitempty"`
	// Corrected is set on a Correction. It has the lines whose credits are reversed, each with the whole of that credit.
	Corrected []LineCredit `json:"corrected,omitempty"`
	// For or Line is set if a refund is for one part of the order: shipping or the fees, or one line.
	For  purchase.ChargeKind `json:"for,omitempty"`
	Line int                 `json:"line,omitempty"`
	// Fee is what the shop keeps of a return's worth.
	Fee money.Optional `json:"fee,omitempty"`
	// FeeTax is the tax that Fee includes, at the rate of the returned units.
	FeeTax         money.Optional `json:"feeTax,omitempty"`
	Carrier        string         `json:"carrier,omitempty"`
	TrackingNumber string         `json:"trackingNumber,omitempty"`
	// Amount and Tax are set for a capture, a payment, and a movement at the provider. Reference is the provider's id for that movement.
	Amount    money.Optional `json:"amount,omitempty"`
	Tax       money.Optional `json:"tax,omitempty"`
	Reference string         `json:"reference,omitempty"`
	// Of is the part of the earlier entry that this one is about: the change that it ends, the announcement of its units, or the shipment
	// that it corrects. On an Addition, an Exchange and a Refund it is the return that pays.
	Of string `json:"of,omitempty"`
	// KeepMoney says that the units of an Announcement will not be refunded. Closes says that a Return gives up the rest of its announcement.
	KeepMoney bool `json:"keepMoney,omitempty"`
	Closes    bool `json:"closes,omitempty"`
	// Address is the new address of an AddressChange and of its AddressChanged.
	Address json.RawMessage `json:"shippingAddress,omitempty"`
	// Added has the lines and charges of an Addition and of the entry that ends it. An AdditionFailed has them only if they were reserved.
	Added *purchase.Addition `json:"added,omitempty"`
	// FirstLine is set on Added. It is the position that the first added line has in the order.
	FirstLine int `json:"firstLine,omitempty"`
}

// Anonymous returns the entry without its address, or nil for nil.
func (e *Entry) Anonymous() *Entry {
	if !e.Personal() {
		return e
	}
	anonymous := *e
	anonymous.Address = nil
	return &anonymous
}

// Personal reports that the entry has data which Anonymous would remove.
func (e *Entry) Personal() bool { return e != nil && e.Address != nil }

// Credited is how far the entry lowers the order's worth.
func (e *Entry) Credited() purchase.Split { return cmp.Or(e.Credit, e.Refund).Split() }

// CreditedByRate is Credited, broken down by tax rate.
func (e *Entry) CreditedByRate() tax.ByRate {
	if e.Taxes == nil {
		return tax.Sum(e.Credited().At(""))
	}
	return tax.SumOf(e.Taxes)
}

// NamedByRate is Credited, at the rates of the goods or charges that the entry is about.
func (e *Entry) NamedByRate() tax.ByRate {
	if e.Named == nil {
		return e.CreditedByRate()
	}
	return tax.SumOf(e.Named)
}

// LineCredit is what an entry has taken off one of the order's lines. Amount includes Tax.
type LineCredit struct {
	Line   int           `json:"line"`
	Amount money.Decimal `json:"amount"`
	Tax    money.Decimal `json:"tax"`
}

func (e *Entry) credit() value { return value{e.Credited(), e.CreditedByRate()} }

// Quantity counts the entry's units: those of its Lines, or those that it adds.
func (e *Entry) Quantity() (count int64) {
	for _, units := range e.Lines {
		count += units.Quantity
	}
	if e.Added != nil {
		for _, item := range e.Added.Items {
			count += item.Quantity
		}
	}
	return count
}

// Minor returns the entry's amount in minor units: Amount for a capture or a movement at the provider, and otherwise the total of Refund.
func (e *Entry) Minor() int64 {
	if e.Amount != "" {
		return e.Amount.Decimal().Units
	}
	return e.Refund.Split().Total()
}

// Problem says what is wrong with an entry that was read from a message or a database, or returns "".
func (e *Entry) Problem() string {
	badUnits := func(u Units) bool { return u.Line < 1 || u.Quantity < 1 }
	switch {
	case ActionOf(e.Kind) == nil && !e.Kind.EndsChange() && !slices.Contains([]Kind{Capture, Correction, Exchange}, e.Kind):
		return "has an unknown kind"
	case e.Added == nil && (e.Kind == Addition || e.Kind == Added), e.Added != nil && !e.Added.Sound():
		return "adds no lines, or lines that do not add up"
	case slices.ContainsFunc(e.Lines, badUnits), e.Line < 0:
		return "has a line or a quantity below 1"
	case e.Amount.Decimal().Units < 0 || e.Tax.Decimal().Units < 0,
		e.Refund.Split().Total() < 0 && e.Kind != ProviderRefundFailed && e.Kind != Correction:
		return "has a negative amount"
	case e.CreditedByRate().Total() != e.Credited().At(""), e.NamedByRate().Total().Gross() != e.Credited().Total():
		return "has taxes that do not add up to its credit"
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
	// Damaged is set only in a request. It counts those of the returned units that cannot be sold again.
	Damaged int64 `json:"-"`
	// Refunded is these units' share of the entry's refund, tax included.
	Refunded money.Optional `json:"refunded,omitempty"`
	// Worth is what the units were worth, tax included. It is absent if it equals Refunded.
	Worth money.Optional `json:"worth,omitempty"`
}

// Credited is how far the units lower the worth of their line. It is absent for units that the customer goes on paying for.
func (u Units) Credited() money.Optional { return cmp.Or(u.Worth, u.Refunded) }

// Amounts is a sum of money, broken down by what it pays for. Amount is the total of the other fields.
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

// AmountsOf converts a split to decimals in the purchase's currency. It returns nil if every component is zero.
func AmountsOf(split purchase.Split, p *purchase.Purchase) *Amounts {
	if split == (purchase.Split{}) {
		return nil
	}
	return toAmounts(split, p)
}

func toAmounts(split purchase.Split, p *purchase.Purchase) *Amounts {
	return &Amounts{
		p.Decimal(split.Total()), p.Decimal(split.Goods), p.Decimal(split.Shipping), p.Decimal(split.Fees), p.Decimal(split.Tax),
	}
}
