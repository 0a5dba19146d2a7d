package order

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
)

// These bound what one order's row can grow to. Beyond them it still takes the requests that finish it.
const (
	MaxAfterSales     = 1000
	MaxAfterSaleLines = 4 * purchase.MaxLines
)

// AfterSale is an entry of the order's account, with the facts about it. Its money is in the operations that have the same part.
type AfterSale struct {
	// Part tells it from the order's others. See call.ID.
	Part string `json:"part"`
	// Digest stands for the request as it was sent, to tell a repeat from another request under the same key.
	Digest string           `json:"digest,omitempty"`
	Entry  *aftersale.Entry `json:"entry"`
	// Facts begins with the fact that it was admitted, whose Detail is the shop's reason.
	Facts message.Facts `json:"journal"`
	// Moved says that inventory has moved its units.
	Moved bool `json:"moved,omitempty"`
	// Seen says that a person has acknowledged this movement at the provider, and those before it.
	Seen bool `json:"seen,omitempty"`
	// PaidAs is the provider's reference for the request's refund, if the provider paid it before a restore. No call is made for it.
	PaidAs string `json:"paidAs,omitempty"`
}

var admissions = map[aftersale.Kind]message.Type{
	aftersale.Shipment: message.OrderShipped, aftersale.Shortage: message.ShortageReported, aftersale.Return: message.OrderReturned,
	aftersale.Refund: message.RefundRequested, aftersale.Capture: message.CaptureRequested,
	aftersale.ProviderRefund: message.RefundRecorded, aftersale.ProviderRefundFailed: message.RefundRecorded,
	aftersale.Correction: message.RefundRecorded,
	aftersale.Chargeback: message.OrderDisputed, aftersale.ChargebackReversed: message.DisputeReversed,
}

// ErrKeyReused refuses an idempotency key that belongs to another request about the order.
var ErrKeyReused = errors.New("this Idempotency-Key was used for another request about this order")

// Account sums up what has happened since checkout.
func (o *Order) Account() *aftersale.Account {
	dispatched := o.DispatchMode == purchase.OnBooking && (o.Status == Fulfilled || o.unitsHaveMoved())
	a := aftersale.Open(&o.Purchase, o.Ledger, dispatched)
	for i := range o.AfterSales {
		a.Enter(o.AfterSales[i].Entry)
	}
	return a
}

// unitsHaveMoved reports that a unit has been reported shipped or returned, after which the order cannot be cancelled.
func (o *Order) unitsHaveMoved() bool {
	return slices.ContainsFunc(o.AfterSales, func(s AfterSale) bool {
		return s.Entry.Kind == aftersale.Shipment || s.Entry.Kind == aftersale.Return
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
	// Plan is what the request does. It is empty if the request is Replayed.
	Plan aftersale.Plan
}

// Admit holds a request against the order's account, and sets it going. Under a key that it has seen, it changes nothing.
func (o *Order) Admit(key string, request aftersale.Request, reason string, now time.Time) (Admission, Effect, error) {
	receipt := Receipt{Key: aftersale.Part(key), Digest: o.Digest(request, reason)}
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
	plan, err := units.Plan(receipt.Key, request, now)
	if err != nil {
		return Admission{}, Effect{}, err
	}
	if err := cmp.Or(o.checkRoom(plan.Entry, units.Finishes(plan.Entry)), o.checkSparesRefusedParcels(plan.Entry)); err != nil {
		return Admission{}, Effect{}, err
	}
	paidAs, err := o.matchLostRefund(&plan, now)
	if nothingLeftToPay := len(o.LostMovements) > 0 && !o.providerHoldsMoney(); err != nil && len(plan.Entry.Lines) > 0 && nothingLeftToPay {
		request.KeepMoney, request.Fee = true, "" // All the money has gone back since the backup, but the units still count.
		plan, err = units.Plan(receipt.Key, request, now)
	}
	if err != nil {
		return Admission{}, Effect{}, err
	}
	messages := o.enterRequest(AfterSale{Part: plan.Part, Digest: receipt.Digest, Entry: plan.Entry, PaidAs: paidAs}, reason, now)
	messages = append(messages, o.ask(now, plan.Operations...)...)
	return Admission{Part: plan.Part, Plan: plan}, o.advance(now).after(messages), nil
}

// admitMovement takes the shop's word for a movement at the provider, and keeps its key.
func (o *Order) admitMovement(receipt Receipt, request aftersale.Request, reason string, now time.Time) (Admission, Effect, error) {
	plan, effect, err := o.takeReport(request, reason, now)
	if err != nil {
		return Admission{}, Effect{}, err
	}
	admission := Admission{Part: plan.Part, Replayed: !effect.Changed, Plan: plan}
	if len(o.Receipts) < MaxAfterSales { // Without its key, a repeat is still known by its reference.
		receipt.Part, effect.Changed = plan.Part, true
		o.Receipts = append(o.Receipts, receipt)
	}
	return admission, effect, nil
}

// takeReport changes nothing for a movement that the order knows already.
func (o *Order) takeReport(request aftersale.Request, reason string, now time.Time) (aftersale.Plan, Effect, error) {
	account := o.Account()
	plan, err := account.Plan("", request, now)
	if err != nil || len(plan.Operations) == 0 {
		return plan, Effect{}, err
	}
	b, op := account.Balance(), plan.Operations[0]
	finishes := op.Stated != nil || (op.Kind == payment.Reversal && op.Amount.Minor == b.Disputed) ||
		(op.Kind != payment.Reversal && b.Kept() > 0 && op.Amount.Minor >= b.Kept())
	if err := o.checkRoom(new(aftersale.Entry), finishes); err != nil {
		return plan, Effect{}, err
	}
	commands := o.ask(now, op)
	messages := append(o.followOperations(reason, now), commands...)
	return plan, o.advance(now).after(messages), nil
}

// Digest stands for a request, to tell a repeat from another request under the same key.
func (o *Order) Digest(request aftersale.Request, reason string) string {
	return request.Digest(reason, o.Amount().Currency)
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
	// Key is the aftersale.Part of the key.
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

func (o *Order) checkFits(request aftersale.Request) error {
	fromWarehouse := request.Kind == aftersale.Shipment || request.Kind == aftersale.Shortage
	switch {
	case o.Status != Fulfilled:
		return fmt.Errorf("%w: it is %s, and a %s needs a FULFILLED order", ErrUnfitting, o.Status, request.Kind)
	case o.DeferredCancel != nil:
		return fmt.Errorf("%w: it is about to be cancelled", ErrUnfitting)
	case request.Kind == aftersale.Shipment && o.RefusesShipments():
		return fmt.Errorf("%w: its dispatch is blocked. %s", ErrUnfitting, strings.TrimSuffix(o.DispatchBlocked(), "."))
	case o.asksCarrierAgain():
		return fmt.Errorf("%w: the carrier is being asked again to cancel it", ErrUnfitting)
	case fromWarehouse && o.DispatchMode != purchase.OnReport:
		return fmt.Errorf("%w: 0 units are left to ship, since its booking counted as the dispatch of all (see --dispatch)", ErrUnfitting)
	}
	return nil
}

func (o *Order) checkRoom(entry *aftersale.Entry, finishes bool) error {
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

// add appends an entry to the order's account, and returns its first fact and what it asks of inventory.
func (o *Order) add(sale AfterSale, reason string, now time.Time) []message.Message {
	o.beginWork(now)
	o.AfterSales = append(o.AfterSales, sale)
	added := &o.AfterSales[len(o.AfterSales)-1]
	return append(o.publishAbout(added, message.Fact{Type: admissions[sale.Entry.Kind], Detail: reason}, now), o.moveStock(added, now)...)
}

func (o *Order) about(sale *AfterSale, fact message.Fact, seq int) message.Message {
	subject := o.subject()
	subject.Part = sale.Part
	m := subject.Message(fact, seq)
	if m.Entry = sale.Entry; sale.Entry.Credit != nil { // An earlier release would take the refund for what the sale falls by.
		m.Format = message.Format
	}
	return m
}

func (o *Order) publishAbout(sale *AfterSale, fact message.Fact, now time.Time) []message.Message {
	fact.Time, fact.Actor = now, o.actor
	sale.Facts = append(sale.Facts, fact)
	return []message.Message{o.about(sale, fact, len(sale.Facts))}
}

// moveStock returns the command for a request's units, if it has any. Inventory acts once, however often it is asked.
func (o *Order) moveStock(sale *AfterSale, now time.Time) []message.Message {
	if !o.MovesStock(sale) {
		return nil
	}
	return []message.Message{o.about(sale, message.Fact{Type: message.MoveStock, Time: now, Actor: sale.Facts[0].Actor}, 1)}
}

// noteStockMoved takes inventory's answer to moveStock, and reports whether that was news.
func (o *Order) noteStockMoved(part string) (news bool) {
	sale := o.AfterSale(part)
	if news = sale != nil && !sale.Moved; news {
		sale.Moved = true
	}
	return news
}
