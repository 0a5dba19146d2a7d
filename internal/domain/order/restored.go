package order

import (
	"slices"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/payment"
)

// This file defers a cancellation until the steps know everything that it must undo. There are two cases.
//
// An order that was open in a backup may have been paid and shipped before the restore. The steps find that out only by repeating their
// calls. An undo that came first would miss the charge or the parcel.
//
// A cancellation can also overtake an earlier request on its way to a step. Inventory would then put units back on sale that were reported
// short, payment would refund money that has been refunded already, and shipping would miss a parcel that is being booked.

// DeferredCancel is a cancellation that has been accepted, and is held back until cancelMustWait is false.
type DeferredCancel struct {
	Reason message.Reason `json:"reason"`
	Note   string         `json:"note,omitempty"`
	Actor  string         `json:"actor,omitempty"`
}

// catchingUp reports that the order is repeating a checkout which it may already have been through before a restore. That applies to an
// order that was open in the backup, and to a new order that may be a lost one sent again. Catching up ends when checkout ends. It also
// ends when a provider says that it is waiting, as for the customer, because the first checkout cannot have got further.
func (o *Order) catchingUp() bool {
	if restored := o.Restored || len(o.LostMovements) > 0; !restored || o.Status.Final() || o.cancellationBegun() {
		return false
	}
	report := o.Progress[o.position().Step]
	waitsForSomeone := report.Pending() || o.AwaitsPayment() || (report.Notice != nil && report.Notice.Type == message.StepWaiting)
	return !waitsForSomeone || report.Stalled()
}

func (o *Order) cancelMustWait() bool {
	if o.cancellationBegun() || o.unitsHaveMoved() {
		return false // There is no need to wait, because Cancel will do nothing for this order.
	}
	unmoved := func(s AfterSale) bool { return o.MovesStock(&s) && !s.Moved }
	overtakes := o.Ledger.Any((*payment.Operation).Unacknowledged) || slices.ContainsFunc(o.AfterSales, unmoved) || o.Bookings.Any(isWaitedFor)
	return o.catchingUp() || len(o.LostMovements) > 0 || overtakes || o.hasPendingChange()
}

// CancelOnceCaughtUp cancels the order, or defers the cancellation while earlier requests or a restore's lost movements are outstanding.
// If the lost movements have already given all the money back, they are recorded first, so the cancellation refunds nothing.
func (o *Order) CancelOnceCaughtUp(reason message.Reason, note string, now time.Time) Effect {
	switch {
	case !o.cancelMustWait():
		return o.Cancel(reason, note, now)
	case o.DeferredCancel != nil:
		return Effect{}
	}
	o.DeferredCancel = &DeferredCancel{Reason: reason, Note: note, Actor: o.actor}
	return o.advance(now)
}

// Resume must be called after each change of an order. It records the accepted lost movements and starts a deferred cancellation, once
// nothing holds them back.
func (o *Order) Resume(now time.Time) []message.Message {
	if o.DeferredCancel != nil && len(o.LostMovements) > 0 && !o.shopHoldsMoney() {
		o.acceptLostMovements()
	}
	messages := o.recordAcceptedMovements(now)
	deferred := o.DeferredCancel
	if deferred == nil || o.cancelMustWait() {
		return messages
	}
	o.DeferredCancel = nil
	return append(messages, o.ActAs(deferred.Actor, func() Effect { return o.Cancel(deferred.Reason, deferred.Note, now) }).Messages...)
}
