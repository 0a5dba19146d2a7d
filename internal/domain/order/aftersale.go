package order

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/account"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
)

// These bound what one order's row can grow to. Beyond them it still takes the requests that finish it.
const (
	MaxAfterSales     = 1000
	MaxAfterSaleLines = 4 * purchase.MaxLines
)

// AfterSale is a request that the order has admitted after checkout, with how far it has got. It is a short
// saga of its own, which the order service drives by commands in either flow.
type AfterSale struct {
	// Part tells it from the order's others. See call.ID.
	Part string `json:"part"`
	// Digest stands for the request as it was sent, to tell a repeat from another request under the same key.
	Digest string         `json:"digest,omitempty"`
	Entry  *account.Entry `json:"entry"`
	// Journal begins with the fact that it was admitted, whose Detail is the shop's reason.
	Journal message.Journal `json:"journal"`
	// Payment is what the payment service has reported of its refund or capture.
	Payment saga.Report `json:"payment"`
	// Acknowledged says that inventory has moved its units, or that payment has recorded its movement at the provider.
	// On a capture it says that a person has seen that the provider captured another amount than was due.
	Acknowledged bool `json:"acknowledged,omitempty"`
	// Uncaptured marks a refund that came before the capture, which was lowered by it. So no money goes back.
	Uncaptured bool `json:"uncaptured,omitempty"`
	// Skipped says that the order's cancellation has taken the place of its refund or capture.
	Skipped bool `json:"skipped,omitempty"`
	// PaidAs is the provider's reference for the request's refund, if the provider paid it before a restore. No call is made for it.
	PaidAs string `json:"paidAs,omitempty"`
}

var admissions = map[account.Kind]message.Type{
	account.Shipment: message.OrderShipped, account.Shortage: message.ShortageReported, account.Return: message.OrderReturned,
	account.Refund: message.RefundRequested, account.Capture: message.CaptureRequested,
	account.ProviderRefund: message.RefundRecorded, account.ProviderRefundFailed: message.RefundRecorded,
	account.Correction: message.RefundRecorded,
	account.Chargeback: message.OrderDisputed, account.ChargebackReversed: message.DisputeReversed,
}

// ErrKeyReused refuses an idempotency key that belongs to another request about the order.
var ErrKeyReused = errors.New("this Idempotency-Key was used for another request about this order")

// Account sums up what has happened since checkout.
func (o *Order) Account() *account.Account {
	dispatched := o.DispatchMode == purchase.OnBooking && (o.Status == Fulfilled || o.unitsHaveMoved())
	a := account.Open(&o.Purchase, slices.Contains(o.Steps(), message.Payment), dispatched)
	for i := range o.AfterSales {
		a.Enter(o.AfterSales[i].Entry)
	}
	return a
}

// unitsHaveMoved reports that a unit has been reported shipped or returned, after which the order cannot be cancelled.
func (o *Order) unitsHaveMoved() bool {
	return slices.ContainsFunc(o.AfterSales, func(s AfterSale) bool {
		return s.Entry.Kind == account.Shipment || s.Entry.Kind == account.Return
	})
}

// AfterSale returns the request that has a part, or nil.
func (o *Order) AfterSale(part string) *AfterSale {
	if i := slices.IndexFunc(o.AfterSales, func(s AfterSale) bool { return s.Part == part }); i >= 0 {
		return &o.AfterSales[i]
	}
	return nil
}

// Admission is the answer to a request after checkout.
type Admission struct {
	Part string
	// Replayed says that an earlier request had the same effect.
	Replayed bool
}

// Admit holds a request against the order's account, and sets it going. Under a key that it has seen, it changes nothing.
func (o *Order) Admit(key string, request account.Request, reason string, now time.Time) (Admission, Effect, error) {
	receipt := Receipt{Key: account.Part(key), Digest: o.Digest(request, reason)}
	if earlier, known := o.receiptFor(receipt.Key); known && earlier.Digest == receipt.Digest {
		return Admission{Part: earlier.Part, Replayed: true}, Effect{}, nil
	} else if known {
		return Admission{}, Effect{}, ErrKeyReused
	}
	switch {
	case request.Kind.AtProvider():
		return o.admitMovement(receipt, request, reason, now)
	case o.Uncompared:
		return Admission{}, Effect{}, errNotCompared
	case o.catchingUp():
		return Admission{}, Effect{}, fmt.Errorf("%w, and the order is still going through its checkout", ErrRecovering)
	}
	if err := o.checkFits(request); err != nil {
		kept := o.keepRefusedParcel(receipt, request, reason, now)
		if kept.Changed {
			err = fmt.Errorf("%w. Stop the parcel if you can: the order is flagged until a person says whether it has left", err)
		}
		return Admission{}, kept, err
	}
	units := o.Account()
	entry, err := units.Admit(request)
	if err != nil {
		return Admission{}, Effect{}, err
	}
	if err := cmp.Or(o.checkRoom(entry, units.Finishes(entry)), o.checkSparesRefusedParcels(entry)); err != nil {
		return Admission{}, Effect{}, err
	}
	sale := AfterSale{Part: receipt.Key, Digest: receipt.Digest, Entry: entry, Uncaptured: entry.Refund != nil && o.awaitsCapture()}
	sale.PaidAs, err = o.matchLostRefund(&sale, now)
	if nothingLeftToPay := len(o.LostMovements) > 0 && !o.providerHoldsMoney(); err != nil && len(entry.Lines) > 0 && nothingLeftToPay {
		request.KeepMoney, sale.Uncaptured = true, false // All the money has gone back since the backup, but the units still count.
		sale.Entry, err = units.Admit(request)
	}
	if err != nil {
		return Admission{}, Effect{}, err
	}
	messages := o.enterRequest(sale, reason, now)
	return Admission{Part: sale.Part}, o.advance(now).after(messages), nil
}

// Digest stands for a request, to tell a repeat from another request under the same key.
func (o *Order) Digest(request account.Request, reason string) string {
	return o.inOwnDigits(request).Digest(reason)
}

// enterRequest adds one of the shop's requests. A shipment also clears the flag for a refused report of the same parcel, and the flag
// for a carrier that would not cancel.
func (o *Order) enterRequest(sale AfterSale, reason string, now time.Time) []message.Message {
	messages := o.add(sale, reason, now)
	o.forgetRefusedParcel(sale)
	if shipping := o.Progress[message.Shipping]; shipping.Blocked() && o.unitsHaveMoved() {
		shipping.Accepted = true // The shop knows that the parcel has left.
		o.Progress[message.Shipping] = shipping
	}
	return messages
}

// Receipt ties an idempotency key to the request that it came with, and to the part that was its answer.
type Receipt struct {
	// Key is the account.Part of the key.
	Key    string `json:"key"`
	Digest string `json:"digest"`
	Part   string `json:"part"`
}

func (o *Order) receiptFor(key string) (Receipt, bool) {
	if sale := o.AfterSale(key); sale != nil {
		return Receipt{Key: key, Digest: sale.Digest, Part: key}, true
	}
	if i := slices.IndexFunc(o.Receipts, func(r Receipt) bool { return r.Key == key }); i >= 0 {
		return o.Receipts[i], true
	}
	return Receipt{}, false
}

// inOwnDigits lets 5 and 5.00 be the same request.
func (o *Order) inOwnDigits(request account.Request) account.Request {
	if amount, err := request.Amount.In(o.Amount().Currency); err == nil {
		request.Amount = amount.Decimal()
	}
	return request
}

func (o *Order) checkFits(request account.Request) error {
	fromWarehouse := request.Kind == account.Shipment || request.Kind == account.Shortage
	switch {
	case o.Status != Fulfilled:
		return fmt.Errorf("%w: it is %s, and a %s needs a FULFILLED order", ErrUnfitting, o.Status, request.Kind)
	case o.DeferredCancel != nil:
		return fmt.Errorf("%w: it is about to be cancelled", ErrUnfitting)
	case request.Kind == account.Shipment && o.RefusesShipments():
		return fmt.Errorf("%w: its dispatch is blocked. %s", ErrUnfitting, strings.TrimSuffix(o.DispatchBlocked(), "."))
	case o.CancelRefused() && o.Progress[message.Shipping].Notice != nil:
		return fmt.Errorf("%w: the carrier is being asked again to cancel it", ErrUnfitting)
	case request.Kind == account.Refund && o.neverCaptured():
		return fmt.Errorf("%w: its money was never captured, so %s can be refunded", ErrUnfitting, o.money(0))
	case fromWarehouse && o.DispatchMode != purchase.OnReport:
		return fmt.Errorf("%w: 0 units are left to ship, since its booking counted as the dispatch of all (see --dispatch)", ErrUnfitting)
	}
	return nil
}

func (o *Order) checkRoom(entry *account.Entry, finishes bool) error {
	lines := len(entry.Lines)
	for i := range o.AfterSales {
		lines += len(o.AfterSales[i].Entry.Lines)
	}
	if full := len(o.AfterSales) >= MaxAfterSales || lines > MaxAfterSaleLines; full && !finishes {
		return fmt.Errorf("%w: after %d requests, or %d lines in all, an order takes only a request for all that is left of a line "+
			"or of its money", ErrUnfitting, MaxAfterSales, MaxAfterSaleLines)
	}
	return nil
}

// add keeps an admitted request, and returns its first fact and its commands.
func (o *Order) add(sale AfterSale, reason string, now time.Time) []message.Message {
	if o.Status.Final() && !o.Settling() {
		o.TimedFrom = now
	}
	sale.Uncaptured = sale.Uncaptured || o.accountsForLowCapture(&sale)
	if sale.FollowUp() != nil {
		sale.Payment.Result = message.Done // The payment stands, and the follow-up has yet to change that.
	}
	o.AfterSales = append(o.AfterSales, sale)
	added := &o.AfterSales[len(o.AfterSales)-1]
	return append(o.publishAbout(added, message.Fact{Type: admissions[sale.Entry.Kind], Detail: reason}, now), o.commandsOf(added, now)...)
}
