// Package invoice owns invoices and credit notes: what each says, how they are numbered, and the tax that they add up to.
//
// A document follows from one change of an order's worth, so an order's invoices less its credit notes equal that worth, rate by rate.
package invoice

import (
	"encoding/json"
	"time"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/tax"
)

// Kind says whether a document raises or lowers what the customer should pay.
type Kind string

// The kinds.
const (
	Invoice    Kind = "invoice"
	CreditNote Kind = "credit-note"
)

// Reason says what has caused a document. A credit note for a request after checkout has that request's aftersale.Kind.
type Reason string

// The reasons that are not the kind of a request.
const (
	ForOrder        Reason = "order"
	ForAddition     Reason = "addition"
	ForCorrection   Reason = "correction"
	ForCancellation Reason = "cancellation"
)

// The parts of the documents that no entry of the order has caused.
const (
	FirstPart        = "checkout"
	CancellationPart = "cancellation"
)

// Document is an invoice or a credit note. Once it has a number it never changes, except that its Buyer can be erased.
type Document struct {
	Number         string    `json:"number" example:"INV-2027-000001"`
	Kind           Kind      `json:"kind" enum:"invoice,credit-note"`
	OrderID        string    `json:"orderId"`
	OrderReference string    `json:"orderReference,omitempty"`
	IssuedAt       time.Time `json:"issuedAt"`
	Date           string    `json:"date" doc:"The day of issue, in the server's time zone."`
	DueDate        string    `json:"dueDate,omitempty" doc:"The day by which an order on terms must be paid."`
	Reason         Reason    `json:"reason" enum:"order,addition,correction,cancellation,line-cancellation,shortage,return,exchange,refund,provider-refund" doc:"A correction is the invoice that takes back a credit note, as when its refund is given up. An invoice and a credit note that move a refund to other tax rates are corrections too."`
	// Invoice and OtherInvoices are set on a credit note.
	Invoice       string         `json:"invoice,omitempty" doc:"The number of the invoice that a credit note lowers."`
	OtherInvoices []string       `json:"otherInvoices,omitempty" nullable:"false" doc:"The order's further invoices that it lowers too."`
	Currency      string         `json:"currency"`
	Total         money.Decimal  `json:"total" doc:"The sum of the lines, and of the taxes' nets and taxes. It is never negative."`
	Lines         []DocumentLine `json:"lines" nullable:"false"`
	Taxes         []tax.AtRate   `json:"taxes" nullable:"false"`
	Fee           money.Optional `json:"fee,omitempty" doc:"What the shop has kept of a return. The lines are lower by that much."`
	TaxIncluded   bool           `json:"taxIncluded,omitempty" doc:"Each unitPrice and discount includes tax."`
	TaxCountry    string         `json:"taxCountry,omitempty"`
	Buyer         *Buyer         `json:"buyer,omitempty" doc:"Absent once the customer has been erased."`
	Seller        string         `json:"seller,omitempty" doc:"The text of --seller-file at the time of issue."`
	// Part names the change of the order that has caused the document: FirstPart, CancellationPart or an entry's part. The
	// further documents of one entry have a suffix.
	Part string `json:"-"`
	// Position counts all documents of the shop in the order of issue, from 1.
	Position int64 `json:"-"`
}

// Buyer is the personal data on a document.
type Buyer struct {
	CustomerID string          `json:"customerId"`
	Email      string          `json:"email,omitempty"`
	Address    json.RawMessage `json:"address,omitempty" doc:"The order's billing address, or else the shipping address that it was placed with."`
	TaxID      string          `json:"taxId,omitempty"`
}

// LineKind says what a line of a document is for.
type LineKind string

// The kinds of line. Other is money for the order as a whole.
const (
	Goods    LineKind = "goods"
	Shipping LineKind = "shipping"
	Fee      LineKind = "fee"
	Other    LineKind = "other"
)

// DocumentLine is one line of a document.
type DocumentLine struct {
	Kind      LineKind       `json:"kind" enum:"goods,shipping,fee,other"`
	Line      int            `json:"line,omitempty" doc:"The position of the goods among the order's lines."`
	SKU       string         `json:"sku,omitempty"`
	Name      string         `json:"name,omitempty"`
	Quantity  int64          `json:"quantity,omitempty"`
	UnitPrice money.Optional `json:"unitPrice,omitempty" doc:"Only on an invoice."`
	Discount  money.Optional `json:"discount,omitempty" doc:"The line's own discount, and its share of the order's."`
	tax.AtRate
	Total money.Decimal `json:"total"`
}

func (l *DocumentLine) share() tax.Share {
	return tax.Share{Rate: l.Rate, Net: l.Net.Units, Tax: l.Tax.Units}
}

// costing returns the line with the amounts of a share, in a currency with so many decimal places.
func (l DocumentLine) costing(share tax.Share, digits int) DocumentLine {
	l.AtRate, l.Total = tax.ByRate{share}.In(digits)[0], money.Decimal{Units: share.Gross(), Scale: digits}
	return l
}

// Signed is how much the document raises what the customer should pay, rate by rate. It is negative for a credit note.
func (d *Document) Signed() tax.ByRate {
	if d.Kind == CreditNote {
		return tax.SumOf(d.Taxes).Negated()
	}
	return tax.SumOf(d.Taxes)
}

// Erase removes the buyer.
func (d *Document) Erase(time.Time) { d.Buyer = nil }

// addUp sets the taxes and the total from the lines.
func (d *Document) addUp() {
	shares := make([]tax.Share, len(d.Lines))
	for i := range d.Lines {
		shares[i] = d.Lines[i].share()
	}
	rates := tax.Sum(shares...)
	d.Taxes, d.Total.Units = rates.In(d.Total.Scale), rates.Total().Gross()
}

// following returns an empty document for the same order and buyer.
func (d *Document) following(kind Kind, reason Reason, part string) *Document {
	return &Document{
		Kind: kind, Reason: reason, Part: part, OrderID: d.OrderID, OrderReference: d.OrderReference, Currency: d.Currency,
		Total: money.Decimal{Scale: d.Total.Scale}, TaxIncluded: d.TaxIncluded, TaxCountry: d.TaxCountry, Buyer: d.Buyer,
	}
}
