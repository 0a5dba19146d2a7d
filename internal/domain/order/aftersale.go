package order

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
)

// MaxAfterSales and MaxAfterSaleLines bound the size of an order's row. An order that has reached either limit accepts only requests for
// all that is left of a line or of the money, so that it can still be completed.
const (
	MaxAfterSales     = 1000
	MaxAfterSaleLines = 4 * purchase.MaxLines
)

// AfterSale is one entry of the order's account, such as a return, with the facts published about it. Its refund or capture is in the
// order's Ledger, in the operations that have the same Part.
type AfterSale struct {
	// Part identifies the entry within its order. See call.ID.
	Part string `json:"part"`
	// Digest is a hash of the request. It tells a repeated request from a different request under the same idempotency key.
	Digest string           `json:"digest,omitempty"`
	Entry  *aftersale.Entry `json:"entry"`
	// Facts lists the facts about the entry. The first says that the request was accepted, and its Detail is the shop's reason.
	Facts message.Facts `json:"journal"`
	// Moved says that inventory has confirmed the change of stock for the entry's units.
	Moved bool `json:"moved,omitempty"`
	// Seen says that a person has acknowledged this chargeback, reversal or failed refund, and all earlier ones, or else this
	// refused change of address.
	Seen bool `json:"seen,omitempty"`
	// PaidAs is set if the provider had already paid the request's refund before a restore. It is the provider's id for that refund, and the
	// provider is not called again.
	PaidAs string `json:"paidAs,omitempty"`
	// Paying is set for an addition until it ends. BegunAt is when the addition's turn came, and its units were asked for.
	Paying  *aftersale.Paying `json:"paying,omitempty"`
	BegunAt time.Time         `json:"begunAt,omitzero"`
}

var admissions = map[aftersale.Kind]message.Type{
	aftersale.Shipment: message.OrderShipped, aftersale.Shortage: message.ShortageReported, aftersale.Return: message.OrderReturned,
	aftersale.Refund: message.RefundRequested, aftersale.Capture: message.CaptureRequested,
	aftersale.PaymentTry: message.PaymentRequested, aftersale.MoneyReceived: message.MoneyReceived,
	aftersale.ProviderRefund: message.RefundRecorded, aftersale.ProviderRefundFailed: message.RefundRecorded,
	aftersale.Correction: message.RefundRecorded,
	aftersale.Chargeback: message.OrderDisputed, aftersale.ChargebackReversed: message.DisputeReversed,
	aftersale.Cancellation: message.UnitsCancelled, aftersale.Tracking: message.TrackingCorrected,
	aftersale.Announcement: message.ReturnAnnounced, aftersale.ReturnClosed: message.ReturnClosed,
	aftersale.Picking: message.PickingStarted, aftersale.PickingStopped: message.PickingStopped,
	aftersale.AddressChange: message.AddressRequested, aftersale.AddressChanged: message.AddressChanged, aftersale.AddressKept: message.AddressKept,
	aftersale.Addition: message.AdditionRequested, aftersale.Added: message.LinesAdded, aftersale.AdditionFailed: message.AdditionFailed,
	aftersale.Exchange: message.ReturnExchanged,
}

// firstFormatKinds lists the kinds of entry that a reader of any message format knows.
var firstFormatKinds = []aftersale.Kind{
	aftersale.Shipment, aftersale.Shortage, aftersale.Return, aftersale.Refund, aftersale.Capture, aftersale.Correction,
	aftersale.ProviderRefund, aftersale.ProviderRefundFailed, aftersale.Chargeback, aftersale.ChargebackReversed,
}

// ErrKeyReused refuses an idempotency key that belongs to another request about the order.
var ErrKeyReused = errors.New("this Idempotency-Key was used for another request about this order")

// Account sums up what has happened since checkout.
func (o *Order) Account() *aftersale.Account {
	dispatched := o.DispatchMode == purchase.OnBooking && (o.Status == Fulfilled || o.unitsHaveMoved())
	a := aftersale.Open(&o.Purchase, o.Ledger, dispatched)
	a.InCheckout, a.PaidElsewhere = !o.paid(), !slices.Contains(o.Steps(), message.Payment)
	for i := range o.AfterSales {
		a.Enter(o.AfterSales[i].Part, o.AfterSales[i].Entry)
	}
	if addition := o.pending(aftersale.Addition); addition != nil {
		a.SetAside(addition.Part)
	}
	return a
}

// unitsHaveMoved reports that a unit has been reported shipped, returned or on its way back, after which the order cannot be cancelled.
func (o *Order) unitsHaveMoved() bool {
	return o.WasDispatched() || slices.ContainsFunc(o.AfterSales, func(s AfterSale) bool {
		return s.Entry.Kind == aftersale.Shipment || s.Entry.Kind == aftersale.Return || s.Entry.Kind == aftersale.Announcement
	})
}

// AfterSale returns the request after checkout that has the given Part, or nil.
func (o *Order) AfterSale(part string) *AfterSale {
	if i := slices.IndexFunc(o.AfterSales, func(s AfterSale) bool { return s.Part == part }); i >= 0 {
		return &o.AfterSales[i]
	}
	return nil
}

// Admission is the result of accepting a request after checkout, such as a return.
type Admission struct {
	Part string
	// Replayed says that the request repeats an earlier one, and has changed nothing.
	Replayed bool
	// Plan is what the request does. It is empty if the request is Replayed.
	Plan aftersale.Plan
}

// Admit checks a request after checkout, such as a return, against the order's account. It then records the request, and returns the
// commands for inventory and payment. A request that is repeated under the same idempotency key changes nothing.
func (o *Order) Admit(key string, request aftersale.Request, reason string, now time.Time) (Admission, Effect, error) {
	receipt := Receipt{Key: aftersale.Part(key), Digest: o.Digest(request, reason)}
	request.Of = o.partIn(request.Of)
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
	if recorded := o.recordedRefundFor(request, err, now); recorded != "" {
		plan, err = aftersale.Plan{Part: recorded}, nil
	}
	if err != nil {
		return Admission{}, Effect{}, err
	} else if recordedBefore := plan.Entry == nil; recordedBefore {
		return Admission{Part: plan.Part, Replayed: true}, o.keepReceipt(receipt, plan.Part), nil
	}
	if err := cmp.Or(o.checkRoom(plan.Entry, units.Finishes(plan.Entry)), o.checkShortageNotInParcel(plan.Entry)); err != nil {
		return Admission{}, Effect{}, err
	}
	paidAs, err := o.matchLostMovements(&plan, now)
	if err != nil && len(plan.Entry.Lines) > 0 && len(o.LostMovements) > 0 && o.allIsRefunded() {
		// The provider has refunded all the money since the backup. So record the units without a refund, if the action allows that.
		request.KeepMoney, request.Fee = true, ""
		if without, refusal := units.Plan(receipt.Key, request, now); refusal == nil && without.Entry.Refund == nil {
			plan, err = without, nil
		}
	}
	if err != nil {
		return Admission{}, Effect{}, err
	}
	messages := o.enterRequest(AfterSale{Part: plan.Part, Digest: receipt.Digest, Entry: plan.Entry, PaidAs: paidAs, Paying: plan.Paying}, reason, now)
	messages = append(messages, o.requestOperations(now, plan.Operations...)...)
	if request.Kind == aftersale.Cancellation || request.Kind == aftersale.Shortage {
		o.cancelIfEmpty()
	} else {
		o.cancelIfEmptyAndRefunded(o.AfterSales[len(o.AfterSales)-1:])
	}
	return Admission{Part: plan.Part, Plan: plan}, o.advance(now).after(messages), nil
}

// admitMovement records a refund or a chargeback that the shop reports from the provider, and stores the request's idempotency key.
func (o *Order) admitMovement(receipt Receipt, request aftersale.Request, reason string, now time.Time) (Admission, Effect, error) {
	plan, effect, err := o.recordMovement(request, reason, now)
	if err != nil {
		return Admission{}, Effect{}, err
	}
	admission := Admission{Part: plan.Part, Replayed: !effect.Changed, Plan: plan}
	effect.Changed = o.keepReceipt(receipt, plan.Part).Changed || effect.Changed
	return admission, effect, nil
}

// keepReceipt stores the key of a request that has no entry of its own, so that a delayed copy of the request changes nothing. Past the
// limit the key is not stored.
func (o *Order) keepReceipt(receipt Receipt, part string) Effect {
	if len(o.Receipts) >= MaxAfterSales {
		return Effect{}
	}
	receipt.Part = part
	o.Receipts = append(o.Receipts, receipt)
	return Effect{Changed: true}
}

// partIn returns the part in the id of one of the order's requests. Any other text is returned in a form that matches no part.
func (o *Order) partIn(id string) string {
	if part := call.PartOf(id); id == "" || id == o.PartID(part) {
		return part
	}
	return "unknown " + id
}

// recordMovement records a refund or a chargeback that happened at the provider. It changes nothing if the order already has that movement.
func (o *Order) recordMovement(request aftersale.Request, reason string, now time.Time) (aftersale.Plan, Effect, error) {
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
	commands := o.requestOperations(now, op)
	messages := append(o.followOperations(reason, now), commands...)
	return plan, o.advance(now).after(messages), nil
}

// Digest returns a hash of a request, which tells a repeated request from a different request under the same idempotency key.
func (o *Order) Digest(request aftersale.Request, reason string) string {
	request.Of = o.partIn(request.Of)
	return request.Digest(reason, o.Amount().Currency)
}

// enterRequest adds an accepted request to the order's account. A shipment may also clear two flags: the flag for an earlier, refused
// report of the same parcel, and the flag for a carrier that refused to cancel.
func (o *Order) enterRequest(sale AfterSale, reason string, now time.Time) []message.Message {
	messages := o.add(sale, reason, now)
	o.forgetRefusedParcel(sale)
	if shipping := o.Progress[message.Shipping]; shipping.Blocked() && o.unitsHaveMoved() {
		shipping.Accepted = true // The shop has reported the parcel as shipped, so it accepts the carrier's refusal.
		o.Progress[message.Shipping] = shipping
	}
	return messages
}

// Receipt remembers an idempotency key, with the digest of its request and the part under which that request was recorded.
type Receipt struct {
	// Key is the hash of the idempotency key, as aftersale.Part makes it.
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
	fromWarehouse := slices.Contains([]aftersale.Kind{aftersale.Shipment, aftersale.Shortage, aftersale.Picking}, request.Kind)
	switch {
	case request.Kind == aftersale.PaymentTry || request.Kind == aftersale.MoneyReceived:
		return o.checkTakesMoney(request.Kind)
	case o.Status != Fulfilled:
		return fmt.Errorf("%w: it is %s, and this needs a FULFILLED order", ErrUnfitting, o.Status)
	// A deferred cancellation waits until the refunds that a restore has lost are entered again, so it must not refuse those refunds.
	case o.DeferredCancel != nil && (request.Kind != aftersale.Refund || !o.mayRecordLostMovements()):
		return fmt.Errorf("%w: it is about to be cancelled", ErrUnfitting)
	case request.Kind == aftersale.Shipment && o.RefusesShipments(), request.Kind == aftersale.Picking && o.DispatchBlocked() != "":
		return fmt.Errorf("%w: its dispatch is blocked. %s", ErrUnfitting, strings.TrimSuffix(o.DispatchBlocked(), "."))
	case fromWarehouse && o.DispatchMode != purchase.OnReport:
		return fmt.Errorf("%w: 0 units are left to ship, since all units counted as dispatched on booking (see --dispatch)", ErrUnfitting)
	case request.Kind == aftersale.Cancellation || request.Kind == aftersale.AddressChange || request.Kind == aftersale.Addition:
		return o.checkTakesChange(request.Kind)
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

// add appends an entry to the order's account. It returns the event that announces the entry, and any command for inventory.
func (o *Order) add(sale AfterSale, reason string, now time.Time) []message.Message {
	return o.addWith(sale, message.Fact{Detail: reason}, now)
}

// addWith is add for an event that has more than a Detail. It sets the event's type.
func (o *Order) addWith(sale AfterSale, event message.Fact, now time.Time) []message.Message {
	event.Type = admissions[sale.Entry.Kind]
	o.restartTimeoutIfIdle(now)
	o.AfterSales = append(o.AfterSales, sale)
	added := &o.AfterSales[len(o.AfterSales)-1]
	return append(o.publishAbout(added, event, now), o.moveStock(added, now)...)
}

// afterSaleMessage builds a message about one request. OrderFulfilled has given every reader the order's lines, so later messages leave
// them out. A large order would otherwise be repeated in each of its returns.
func (o *Order) afterSaleMessage(sale *AfterSale, fact message.Fact, seq int) message.Message {
	subject := o.subject()
	if subject.Part = sale.Part; o.Facts.Has(message.OrderFulfilled) {
		subject.Purchase = o.WithoutLines()
	}
	m := subject.Message(fact, seq)
	// A reader that ignores Credit or Taxes would lower the sale by the wrong amount, and one that lacks the kind would reject the entry.
	if m.Entry = sale.Entry; sale.Entry.Credit != nil || sale.Entry.Taxes != nil || !slices.Contains(firstFormatKinds, sale.Entry.Kind) {
		m.Format = message.Format
	}
	return m
}

func (o *Order) publishAbout(sale *AfterSale, fact message.Fact, now time.Time) []message.Message {
	fact.Time, fact.Actor = now, o.actor
	sale.Facts = append(sale.Facts, fact)
	return []message.Message{o.afterSaleMessage(sale, fact, len(sale.Facts))}
}

// moveStock returns the MoveStock command for a request's units, if it has any. Inventory ignores a repeat of the command.
func (o *Order) moveStock(sale *AfterSale, now time.Time) []message.Message {
	if !o.MovesStock(sale) {
		return nil
	}
	return []message.Message{o.afterSaleMessage(sale, message.Fact{Type: message.MoveStock, Time: now, Actor: sale.Facts[0].Actor}, 1)}
}

// noteStockMoved records inventory's answer to moveStock. It returns false for a duplicate answer or an unknown part.
func (o *Order) noteStockMoved(part string) (changed bool) {
	sale := o.AfterSale(part)
	if changed = sale != nil && !sale.Moved; changed {
		sale.Moved = true
	}
	return changed
}
