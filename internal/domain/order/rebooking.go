package order

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/booking"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
)

// This file books units again whose parcel has been cancelled although they must still travel. That happens when the carrier refuses a
// later step: the booking for a new address, or the cancellation of the order's second parcel.

// bookingOf returns the booking that carries what is left of a line: the latest one that was made for it. It may have been cancelled.
func (o *Order) bookingOf(line int) string {
	for _, call := range slices.Backward(o.Bookings) {
		if call.Kind == booking.Book && call.Has(booking.Done) && call.Failure() == nil && slices.Contains(call.Lines, line) {
			return call.Booking
		}
	}
	return booking.Checkout
}

// unitsToCarry lists the units that must still reach the customer, and whose booking fits.
func (o *Order) unitsToCarry(fits func(id string) bool) (units []aftersale.Units) {
	for _, line := range o.Account().Lines {
		left := line.Unshipped()
		if o.DispatchMode == purchase.OnBooking { // The units have counted as shipped since they were first booked.
			left = line.Returnable()
		}
		if left > 0 && fits(o.bookingOf(line.Line)) {
			units = append(units, aftersale.Units{Line: line.Line, SKU: line.SKU, Quantity: left})
		}
	}
	return units
}

// unbookedUnits lists the units whose parcel has been cancelled, unless a cancellation or a change of address is still at work on them.
func (o *Order) unbookedUnits() []aftersale.Units {
	if len(o.Bookings) == 0 || o.Status != Fulfilled || o.DeferredCancel != nil || o.pending(aftersale.AddressChange) != nil {
		return nil
	}
	live := o.Bookings.Live()
	return o.unitsToCarry(func(id string) bool { return !slices.Contains(live, id) })
}

// bookingFor returns the call that books some units as one parcel.
func (o *Order) bookingFor(units []aftersale.Units, id, part string, address json.RawMessage) booking.Call {
	account := o.Account()
	call := booking.Call{Kind: booking.Book, Booking: id, Part: part, Parcel: &booking.Parcel{Address: address, Worth: o.Decimal(account.WorthOf(units))}}
	for _, u := range units {
		call.Lines, call.Parcel.Items = append(call.Lines, u.Line), append(call.Parcel.Items, account.Items[u.Line-1].Part(u.Quantity))
	}
	return call
}

// rebookings returns the attempts to book the unbooked units, and the Part that they share. Each cancelled parcel begins a new series.
func (o *Order) rebookings() (attempts booking.Calls, part string) {
	cancelled := slices.DeleteFunc(slices.Clone(o.Bookings), func(c booking.Call) bool { return c.Kind != booking.Cancel || !c.Has(booking.Done) })
	part = "again-" + strconv.Itoa(len(cancelled))
	return slices.DeleteFunc(slices.Clone(o.Bookings), func(c booking.Call) bool { return c.Part != part }), part
}

func (o *Order) nextRebooking() booking.Call {
	attempts, part := o.rebookings()
	return o.bookingFor(o.unbookedUnits(), part+"-"+strconv.Itoa(len(attempts)+1), part, o.Address())
}

func (o *Order) mayRebook() bool { return len(o.unbookedUnits()) > 0 && !o.Bookings.Any(isWaitedFor) }

// rebook asks the carrier to book the unbooked units. Only the first attempt is made unasked, and each further one needs a person's retry.
func (o *Order) rebook(byPerson bool, now time.Time) []message.Message {
	if !o.mayRebook() || o.Erased {
		return nil
	} else if attempts, _ := o.rebookings(); len(attempts) > 0 && !byPerson {
		return nil
	}
	return o.askCarrier(o.nextRebooking(), now)
}

// missingParcel returns the trouble of units that the carrier has not booked again.
func (o *Order) missingParcel() []trouble {
	if !o.mayRebook() {
		return nil
	}
	attempts, part := o.rebookings()
	detail := "the customer's address has been erased"
	if len(attempts) > 0 {
		detail = cmp.Or(attempts[len(attempts)-1].Failure(), new(booking.Outcome)).Detail
	}
	t := trouble{
		explanation: fmt.Sprintf("The parcel with %s was cancelled, and the carrier has not booked it again%s. Retry the order, "+
			"or book the parcel at the carrier and resolve the order as booked.", describeParcel(&aftersale.Entry{Lines: o.unbookedUnits()}), inBrackets(detail)),
		name: func() string { return o.PartID(part) },
	}
	return []trouble{t.offering(Booked, func(request ResolveRequest, now time.Time) []message.Message {
		// The command that askCarrier returns is left out, because the next one also says that the parcel is booked.
		o.askCarrier(o.nextRebooking(), now)
		return o.stateBooking(&o.Bookings[len(o.Bookings)-1], booking.Done)(request, now)
	})}
}
