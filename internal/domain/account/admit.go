package account

import (
	"errors"
	"fmt"
	"slices"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/validate"
)

// ErrExceeds refuses a request for more units or money than are left. The error's text names the remainder.
var ErrExceeds = errors.New("this is more than is left")

// Request is what the shop asks of an order after checkout.
type Request struct {
	Kind Kind
	// Lines needs only Line, Quantity and Restock. A shipment without any is of all that are left.
	Lines []Units
	// Amount is that of a Refund. For, if not empty, names the charge that it gives back.
	Amount money.Decimal
	For    purchase.ChargeKind
	// Reference is the provider's, for a kind that is AtProvider.
	Reference string
	// KeepMoney is for a return without a refund.
	KeepMoney               bool
	Carrier, TrackingNumber string
}

// Digest stands for a request with its reason. It is stored, so a new field may count only where it is set.
func (r Request) Digest(reason string) string {
	text := fmt.Sprintf("%s %s %q %q %t %q %q %q", r.Kind, r.Amount, r.For, r.Reference, r.KeepMoney, r.Carrier, r.TrackingNumber, reason)
	for _, units := range r.Lines {
		text += fmt.Sprintf(" %d %d %t", units.Line, units.Quantity, units.Restock)
	}
	return Part(text)
}

// Admit returns the entry that a request comes to, and leaves the account as it is.
// Its error is validate.Faults, or wraps ErrExceeds.
func (a *Account) Admit(request Request) (*Entry, error) {
	if request.Kind == Refund {
		return a.admitRefund(request)
	}
	entry := &Entry{
		Kind: request.Kind, Lines: slices.Clone(request.Lines), Carrier: request.Carrier, TrackingNumber: request.TrackingNumber,
	}
	if request.Kind == Shipment && request.Lines == nil {
		if entry.Lines = a.allUnshipped(); len(entry.Lines) == 0 {
			return nil, fmt.Errorf("%w: 0 units are left to ship", ErrExceeds)
		}
	}
	if faults := a.checkLines(entry); len(faults) > 0 {
		return nil, faults
	}
	if err := a.checkRemainders(entry); err != nil {
		return nil, err
	}
	if request.Kind != Shipment && !request.KeepMoney {
		a.price(entry)
	}
	return entry, nil
}

// CheckAmount reads an amount, which must be more than nothing and at most the limit. Verb says what the limit is for.
func CheckAmount(asked money.Decimal, limit money.Money, verb string) (money.Money, error) {
	amount, problem := purchase.AmountProblem(asked, limit.Currency)
	if problem == "" && amount.Minor == 0 {
		problem = "must be more than 0"
	}
	switch {
	case problem != "":
		return amount, validate.Faults{{Field: "amount", Problem: fmt.Sprintf("%s; %s can be %s", problem, limit, verb)}}
	case amount.Minor > limit.Minor:
		return amount, fmt.Errorf("%w: %s was asked for, and %s can still be %s", ErrExceeds, amount, limit, verb)
	}
	return amount, nil
}

func (a *Account) admitRefund(request Request) (*Entry, error) {
	amount, err := CheckAmount(request.Amount, a.Refundable(), "refunded")
	if err != nil {
		return nil, err
	}
	var preferred purchase.Split
	switch shipping, fees := a.worth.Shipping, a.worth.Fees; request.For {
	case purchase.Shipping:
		preferred = purchase.Split{Shipping: a.left.Shipping, Tax: money.Share(shipping.Tax, a.left.Shipping, shipping.Shipping)}
	case purchase.Fee:
		preferred = purchase.Split{Fees: a.left.Fees, Tax: money.Share(fees.Tax, a.left.Fees, fees.Fees)}
	}
	return &Entry{Kind: Refund, Refund: AmountsOf(a.take(amount.Minor, preferred), a.purchase)}, nil
}

func (a *Account) allUnshipped() (all []Units) {
	for _, line := range a.Lines {
		if line.Unshipped() > 0 {
			all = append(all, Units{Line: line.Line, Quantity: line.Unshipped()})
		}
	}
	return all
}

// checkLines also fills in each line's SKU.
func (a *Account) checkLines(entry *Entry) (faults validate.Faults) {
	faults.Add("carrier", validate.Prose(entry.Carrier, validate.MaxTextBytes))
	faults.Add("trackingNumber", validate.Prose(entry.TrackingNumber, validate.MaxTextBytes))
	if len(entry.Lines) == 0 {
		faults.Add("lines", "must have at least one line")
	}
	for i := range entry.Lines {
		switch units := &entry.Lines[i]; {
		case units.Line < 1 || units.Line > len(a.Lines):
			faults.Add(fmt.Sprintf("lines[%d].line", i),
				fmt.Sprintf("must be from 1 to %d, the order's lines, not %d", len(a.Lines), units.Line))
		case units.Quantity < 1:
			faults.Add(fmt.Sprintf("lines[%d].quantity", i), fmt.Sprintf("must be 1 or more, not %d", units.Quantity))
		default:
			units.SKU, units.Restock = a.Lines[units.Line-1].SKU, units.Restock && entry.Kind == Return
		}
	}
	return faults
}

// checkRemainders allows a line to stand twice, as when some of its units are restocked and others not.
func (a *Account) checkRemainders(entry *Entry) error {
	asked := map[int]int64{}
	for _, units := range entry.Lines {
		line := a.Lines[units.Line-1]
		left, to := line.Unshipped(), "ship"
		if entry.Kind == Return {
			left, to = line.Returnable(), "return"
		}
		if units.Quantity > left-asked[units.Line] {
			return fmt.Errorf("%w: line %d (%s) has %d left to %s", ErrExceeds, line.Line, line.SKU, left, to)
		}
		asked[units.Line] += units.Quantity
	}
	return nil
}

// price refunds the units' worth, or the money that is left if that is less.
func (a *Account) price(entry *Entry) {
	var sum purchase.Split
	worths, priced := make([]int64, len(entry.Lines)), map[int]int64{}
	for i, units := range entry.Lines {
		index := units.Line - 1
		worth := a.worthOfNext(index, a.repaid[index]+priced[index], units.Quantity)
		sum, worths[i], priced[index] = sum.Plus(worth), worth.Total(), priced[index]+units.Quantity
	}
	refund := a.take(sum.Total(), sum)
	for i, share := range money.Spread(refund.Total(), worths) {
		entry.Lines[i].Refunded = money.Given(a.purchase.Decimal(share))
	}
	entry.Refund = AmountsOf(refund, a.purchase)
	if withheld := min(sum.Total(), a.left.Total()) - refund.Total(); withheld > 0 {
		entry.Withheld = money.Given(a.purchase.Decimal(withheld))
	}
}
