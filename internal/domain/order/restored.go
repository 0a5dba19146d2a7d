package order

import (
	"slices"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/payment"
)

// This file makes a cancellation wait until the steps know all that it must undo. There are two cases.
//
// An order that was open in a backup may have been paid and shipped since. The steps learn that only by making their calls
// again, and an undo that came first would pass over what they have yet to learn.
//
// A cancellation can also overtake an earlier request on its way to a step. Inventory would then put on sale units that
// were reported short, and payment would refund money that has gone back already.

// DeferredCancel is a cancellation that waits for its order to catch up.
type DeferredCancel struct {
	Reason message.Reason `json:"reason"`
	Note   string         `json:"note,omitempty"`
	Actor  string         `json:"actor,omitempty"`
}

// catchingUp reports that the order is repeating a checkout which it may have been through before a restore. That is so for an order
// that was open in the backup, and for one that may be a lost order sent again. Catching up ends with the checkout, or where a provider
// says that it waits for someone, since the first checkout got no further either.
func (o *Order) catchingUp() bool {
	if restored := o.Restored || len(o.LostMovements) > 0; !restored || o.Status.Final() || o.turningBack() {
		return false
	}
	report := o.Progress[o.position().Step]
	waitsForSomeone := report.Pending() || (report.Notice != nil && report.Notice.Type == message.StepWaiting)
	return !waitsForSomeone || report.Stalled()
}

func (o *Order) cancelMustWait() bool {
	if o.turningBack() || o.unitsHaveMoved() {
		return false // Cancel will do nothing.
	}
	unmovedShortage := func(s AfterSale) bool { return s.Entry.Kind == aftersale.Shortage && o.MovesStock(&s) && !s.Moved }
	return o.catchingUp() || len(o.LostMovements) > 0 || o.Ledger.Any((*payment.Operation).Unheard) || slices.ContainsFunc(o.AfterSales, unmovedShortage)
}

// CancelOnceCaughtUp is Cancel, deferred for as long as it must wait. If the order's lost movements have given all its
// money back, they are recorded first, so the cancellation refunds nothing.
func (o *Order) CancelOnceCaughtUp(reason message.Reason, note string, now time.Time) Effect {
	switch {
	case !o.cancelMustWait():
		return o.Cancel(reason, note, now)
	case o.DeferredCancel != nil:
		return Effect{}
	}
	o.DeferredCancel = &DeferredCancel{Reason: reason, Note: note, Actor: o.actor}
	return Effect{Changed: true}
}

// Resume follows each change of an order. It records the accepted movements and makes the deferred cancellation, if their time has come.
func (o *Order) Resume(now time.Time) []message.Message {
	deferred := o.DeferredCancel
	if deferred != nil && len(o.LostMovements) > 0 && !o.providerHoldsMoney() {
		o.acceptLostMovements()
	}
	messages := o.recordAcceptedMovements(now)
	if deferred == nil || o.cancelMustWait() {
		return messages
	}
	o.DeferredCancel = nil
	return append(messages, o.ActAs(deferred.Actor, func() Effect { return o.Cancel(deferred.Reason, deferred.Note, now) }).Messages...)
}
