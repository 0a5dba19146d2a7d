// Package ledger owns the payment service's view of money: what is left of each payment, and the journal of its movements.
//
// The order's account admits requests, but its commands may overtake each other and a cancellation. So a
// payment keeps its own balance, and no refund takes more than that.
package ledger

import (
	"slices"
	"time"

	"ordersaga/internal/domain/account"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
)

// Amount is minor units, with the tax that is in them.
type Amount struct {
	Minor int64 `json:"minor"`
	Tax   int64 `json:"tax,omitempty"`
}

// Minus subtracts both figures.
func (a Amount) Minus(other Amount) Amount { return Amount{a.Minor - other.Minor, a.Tax - other.Tax} }

// Negated reverses both signs.
func (a Amount) Negated() Amount { return Amount{}.Minus(a) }

// Portion returns some minor units with their share of the tax.
func (a Amount) Portion(minor int64) Amount {
	return Amount{minor, money.Share(a.Tax, min(minor, a.Minor), a.Minor)}
}

// TotalOf is what the customer pays for a purchase.
func TotalOf(bought *purchase.Purchase) Amount {
	return Amount{bought.Total.Units, bought.Worth().Sum().Tax}
}

// AmountOf is the money that an entry of the order's account moves.
func AmountOf(entry *account.Entry) Amount {
	if entry.Amount != "" {
		return Amount{entry.Amount.Decimal().Units, entry.Tax.Decimal().Units}
	}
	return Amount{entry.Refund.Split().Total(), entry.Refund.Split().Tax}
}

// Deduction is money of a payment that a cancellation must not refund: it has gone back otherwise, is on
// its way back, or was never captured. It is negative where such money has come to the shop again.
type Deduction struct {
	Part string `json:"part"`
	Amount
	// Pending marks a refund that the provider has not confirmed, and Refused one of those that it has turned down.
	Pending bool `json:"pending,omitempty"`
	Refused bool `json:"refused,omitempty"`
	// These three are set for a movement at the provider.
	Kind      account.Kind `json:"kind,omitempty"`
	Reference string       `json:"reference,omitempty"`
	Time      *time.Time   `json:"time,omitempty"`
}

// Balance is what has happened to a payment since its checkout. For most payments it is zero.
type Balance struct {
	Deductions []Deduction `json:"deductions,omitempty"`
	// Cancellation is the amount of the cancellation's refund. It is fixed when that begins, since
	// every attempt under one key must send the same body.
	Cancellation *Amount `json:"cancellation,omitempty"`
	// Capturing is set while a capture is under way, and Captured once it is done.
	Capturing bool `json:"capturing,omitempty"`
	Captured  bool `json:"captured,omitempty"`
	// CaptureReference is what refunds name in place of the hold's reference.
	CaptureReference string `json:"captureReference,omitempty"`
	// ByHand has the refunds that a person has made, or is likely to make, in ordersaga's place.
	ByHand []HandRefund `json:"byHand,omitempty"`
}

// IsZero reports that nothing has happened.
func (b *Balance) IsZero() bool {
	return len(b.Deductions) == 0 && len(b.ByHand) == 0 && b.Cancellation == nil && !b.Capturing && !b.Captured
}

// Left is the total less the deductions, and never negative.
func (b *Balance) Left(total Amount) Amount {
	for _, deduction := range b.Deductions {
		total = total.Minus(deduction.Amount)
	}
	total.Minor = max(total.Minor, 0)
	total.Tax = min(max(total.Tax, 0), total.Minor)
	return total
}

// Unconfirmed lists the parts of the refunds whose rows a movement at the provider may change.
func (b *Balance) Unconfirmed() (parts []string) {
	for _, deduction := range b.Deductions {
		if deduction.Pending {
			parts = append(parts, deduction.Part)
		}
	}
	for _, refund := range b.ByHand {
		if refund.Part != "" {
			parts = append(parts, refund.Part)
		}
	}
	return parts
}

// Find returns a part's deduction, or nil.
func (b *Balance) Find(part string) *Deduction {
	if i := slices.IndexFunc(b.Deductions, func(d Deduction) bool { return d.Part == part }); i >= 0 {
		return &b.Deductions[i]
	}
	return nil
}

// Deduct adds a deduction, unless its part has one.
func (b *Balance) Deduct(deduction Deduction) {
	if b.Find(deduction.Part) == nil {
		b.Deductions = append(b.Deductions, deduction)
	}
}

// Restore removes a part's deduction.
func (b *Balance) Restore(part string) {
	b.Deductions = slices.DeleteFunc(b.Deductions, func(d Deduction) bool { return d.Part == part })
}
