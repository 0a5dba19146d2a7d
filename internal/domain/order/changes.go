package order

import (
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
)

// This file has what the changes that take several steps share: a change of address, and an addition.
//
// Such a change is an entry that asks for it, and later an entry that ends it. No state is stored in between. After each event the order
// works out the change's next step from its entries, its ledger and its bookings, so a crash or a duplicate message cannot repeat a step.
// Changes of one kind take turns, oldest first.

// checkTakesChange refuses a cancellation of units, a change of address or an addition that the order's state does not allow.
func (o *Order) checkTakesChange(kind aftersale.Kind) error {
	switch {
	case o.Erased:
		return fmt.Errorf("%w: its customer has been erased, so place a new order", ErrUnfitting)
	case o.CancelRefused() && !o.unitsHaveMoved():
		return fmt.Errorf("%w: the carrier has refused to cancel it, so report its shipment or a return first", ErrUnfitting)
	case kind == aftersale.Addition && o.Suspect():
		return fmt.Errorf("%w: it is flagged as possible fraud, so clear it first", ErrUnfitting)
	case kind == aftersale.Addition && o.History != nil:
		return fmt.Errorf("%w: it was recorded as history, and no parcel would be booked for added lines, so place a new order", ErrUnfitting)
	case kind == aftersale.Addition && len(o.Steps().DeclaredSteps()) > 0:
		return fmt.Errorf("%w: added lines would skip the step %s of its plan, so place a new order", ErrUnfitting, o.Steps().DeclaredSteps()[0])
	case kind != aftersale.Addition && o.DispatchMode != purchase.OnReport:
		return fmt.Errorf("%w: 0 units are left to ship, since all units counted as dispatched on booking (see --dispatch). "+
			"Cancel the whole order, or take a return", ErrUnfitting)
	}
	return nil
}

// endOf returns the entry that has ended a change, or nil.
func (o *Order) endOf(change string) *AfterSale {
	if i := slices.IndexFunc(o.AfterSales, func(s AfterSale) bool { return s.Entry.Of == change && s.Entry.Kind.EndsChange() }); i >= 0 {
		return &o.AfterSales[i]
	}
	return nil
}

// pending returns the oldest change of a kind that has not ended, or nil. The pointer is valid until the next entry is added.
func (o *Order) pending(kind aftersale.Kind) *AfterSale {
	for i := range o.AfterSales {
		if sale := &o.AfterSales[i]; sale.Entry != nil && sale.Entry.Kind == kind && o.endOf(sale.Part) == nil {
			return sale
		}
	}
	return nil
}

func (o *Order) hasPendingChange() bool {
	return o.pending(aftersale.Addition) != nil || o.pending(aftersale.AddressChange) != nil
}

// Changing reports that a change or a cancellation has been accepted, and will go on without the customer.
func (o *Order) Changing() bool {
	return (o.hasPendingChange() || o.DeferredCancel != nil) && o.Settling()
}

// followChanges takes every step that the order's changes can take now.
func (o *Order) followChanges(now time.Time) (messages []message.Message) {
	for progress := o.Status == Fulfilled && len(o.AfterSales) > 0; progress; {
		taken := slices.Concat(o.followAddressChange(now), o.followAddition(now), o.rebook(false, now), o.cancelUnneededBooking(now),
			o.refundFailedAdditions(now))
		messages, progress = append(messages, taken...), len(taken) > 0
	}
	return messages
}

// end appends the entry that ends a change.
func (o *Order) end(change string, entry *aftersale.Entry, event message.Fact, now time.Time) []message.Message {
	entry.Of = change
	return o.addWith(AfterSale{Part: partAfter(change, entry.Kind), Entry: entry}, event, now)
}

// partAfter derives the part of an entry that follows from a change, so that it is the same after a restore.
func partAfter(change string, kind aftersale.Kind) string {
	return aftersale.Part(change + "\x00" + string(kind))
}

// cancelIfEmpty has the order cancelled if none of its units has shipped and none is left. The cancellation gives the charges back, and
// Resume begins it once the last request has gone through. An order whose last units were reported short without a refund is left alone
// until it is worth nothing, since the cancellation would refund them.
func (o *Order) cancelIfEmpty() {
	if a := o.Account(); a.Dispatch() != aftersale.None || a.Unshipped() > 0 || o.cancellationBegun() || o.DeferredCancel != nil ||
		o.pending(aftersale.Addition) != nil {
		return
	}
	for _, sale := range slices.Backward(o.AfterSales) {
		switch entry := sale.Entry; {
		case !entry.Kind.MovesUnits():
			continue
		case entry.Kind == aftersale.Cancellation:
			o.DeferredCancel = &DeferredCancel{Reason: message.Requested, Note: "all of its units were cancelled or short", Actor: o.actor}
		case entry.Lines[0].Credited() != "" || o.Worth() == 0:
			o.DeferredCancel = &DeferredCancel{Reason: message.OutOfStock, Note: "all of its units were short or cancelled", Actor: o.actor}
		}
		return
	}
}

// cancelIfEmptyAndRefunded has an empty order cancelled if the new entries have left it worth nothing. That happens when its last units
// were reported short without a refund, and the money is refunded later.
func (o *Order) cancelIfEmptyAndRefunded(entered []AfterSale) {
	lowersWorth := func(sale AfterSale) bool { return sale.Entry.Credited().Total() > 0 }
	if o.Status == Fulfilled && slices.ContainsFunc(entered, lowersWorth) && o.Worth() == 0 {
		o.cancelIfEmpty()
	}
}
