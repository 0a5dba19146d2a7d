package order

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/booking"
	"ordersaga/internal/domain/carrier"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
)

// This file keeps the order's copy of its calls to the carrier: it asks for them, cancels the bookings that nothing needs, and says when a
// call needs a person.

// isWaitedFor reports a call, or a person's word about it, that the shipping service has yet to answer.
func isWaitedFor(c *booking.Call) bool { return c.Awaited() || c.Stated != nil }

// askCarrier adds a call, and returns the command that sends it to the shipping service.
func (o *Order) askCarrier(call booking.Call, now time.Time) []message.Message {
	o.restartTimeoutIfIdle(now)
	call.AskedAt, call.Entries = now, len(o.AfterSales)
	o.Bookings = append(o.Bookings, call)
	return []message.Message{o.bookingCommand(call, now)}
}

func (o *Order) bookingCommand(call booking.Call, now time.Time) message.Message {
	subject := o.subject()
	subject.Part = call.ID()
	m := subject.Message(message.Fact{Type: message.ChangeBooking, Time: now}, 1)
	m.Booking, m.Format = &call, message.Format
	return m
}

// unansweredBookings returns the commands that the shipping service has yet to answer. That service ignores a repeat.
func (o *Order) unansweredBookings(now time.Time) (commands []message.Message) {
	for _, call := range o.Bookings {
		if isWaitedFor(&call) {
			commands = append(commands, o.bookingCommand(call, now))
		}
	}
	return commands
}

// linesOf lists the positions of the lines that a booking carries.
func (o *Order) linesOf(id string) (lines []int) {
	if call := o.Bookings.Making(id); call != nil {
		return call.Lines
	}
	for i := range o.Items {
		lines = append(lines, i+1)
	}
	return lines
}

// neededBookings lists the live bookings, except those that a person had given up and those of failed additions.
func (o *Order) neededBookings() []string {
	return slices.DeleteFunc(o.Bookings.Live(), func(id string) bool {
		call := o.Bookings.Making(id)
		if call == nil {
			return false
		}
		end := o.endOf(call.Part)
		return call.Failure() != nil || (end != nil && end.Entry.Kind == aftersale.AdditionFailed)
	})
}

// hasLeft reports that units have been shipped under a booking, so that it must not be cancelled.
func (o *Order) hasLeft(id string) bool {
	lines, since := o.linesOf(id), 0
	if call := o.Bookings.Making(id); call != nil {
		since = call.Entries
	}
	return slices.ContainsFunc(o.AfterSales[min(since, len(o.AfterSales)):], func(s AfterSale) bool {
		return s.Entry.Kind == aftersale.Shipment &&
			slices.ContainsFunc(s.Entry.Lines, func(u aftersale.Units) bool { return slices.Contains(lines, u.Line) })
	})
}

// carriesNothing reports that no unit has shipped under a booking, and that none of its units is left to ship.
func (o *Order) carriesNothing(id string, account *aftersale.Account) bool {
	isLeft := func(line int) bool { return line > len(account.Lines) || account.Lines[line-1].Unshipped() > 0 }
	return o.DispatchMode == purchase.OnReport && !slices.ContainsFunc(o.linesOf(id), isLeft) && !o.hasLeft(id)
}

// cancelUnneededBooking asks the carrier, once, to cancel a booking that nothing needs. An order that is about to be cancelled leaves its
// empty bookings to that cancellation.
func (o *Order) cancelUnneededBooking(now time.Time) []message.Message {
	if len(o.Bookings) == 0 || o.Bookings.Any((*booking.Call).Awaited) {
		return nil
	}
	account, needed := o.Account(), o.neededBookings()
	for _, id := range o.Bookings.Live() {
		empty := o.DeferredCancel == nil && o.pending(aftersale.Addition) == nil && o.carriesNothing(id, account)
		if (empty || !slices.Contains(needed, id)) && o.Bookings.Cancelling(id, booking.Unneeded) == nil {
			return o.askCarrier(booking.Call{Kind: booking.Cancel, Booking: id, Part: booking.Unneeded}, now)
		}
	}
	return nil
}

// The resolutions of a call to the carrier. The shipping step has the same ones.
const (
	Booked            Resolution = "booked"
	notBooked         Resolution = "not-booked"
	shipmentCancelled Resolution = "shipment-cancelled"
)

// bookingTroubles lists the reasons why the order's parcels need a person. The shipping step reports on those of a cancellation itself.
func (o *Order) bookingTroubles() (troubles []trouble) {
	for i := range o.Bookings {
		call := &o.Bookings[i]
		if call.Stated != nil || strings.HasPrefix(call.Part, carrier.UndoPrefix) {
			continue
		}
		t, last := trouble{name: func() string { return o.PartID(call.ID()) }}, call.Last()
		stuck := call.Open() && (last.Status == booking.Stalled || (o.Overdue && call.Awaited()))
		switch {
		case stuck && call.Kind == booking.Cancel:
			t.explanation = fmt.Sprintf("The carrier has not confirmed that a parcel is cancelled%s.", inBrackets(last.Detail))
			t = t.offering(shipmentCancelled, o.stateBooking(call, booking.Done))
		case stuck && call.Awaited():
			t.explanation = fmt.Sprintf("The carrier has not said whether a further parcel is booked%s.", inBrackets(last.Detail))
			t = t.offering(Booked, o.stateBooking(call, booking.Done)).offering(notBooked, o.stateBooking(call, booking.GivenUp))
		case stuck:
			t.explanation = "A parcel was resolved as not booked, but its request may still have reached the carrier, who does not answer. " +
				"Look at the carrier's records again, and resolve once more."
			t = t.offering(Booked, o.stateBooking(call, booking.Done)).offering(notBooked, o.stateBooking(call, booking.Refused))
		case call.Part == booking.Unneeded && last.Status == booking.Refused && slices.Contains(o.Bookings.Live(), call.Booking):
			t.explanation = fmt.Sprintf("The carrier refused to cancel a parcel that must not leave%s. Stop it if you can.", inBrackets(last.Detail))
			t = t.offering(shipmentCancelled, o.stateBooking(call, booking.Done)).offering(Acknowledged, o.stateBooking(call, booking.GivenUp))
		default:
			continue
		}
		troubles = append(troubles, t)
	}
	if len(o.Bookings) == 0 {
		return nil
	}
	return slices.Concat(troubles, o.missingParcel(), o.keptAddress())
}

// stateBooking returns the remedy that sends a person's word about a call to the shipping service.
func (o *Order) stateBooking(call *booking.Call, status booking.Status) remedy {
	return func(request ResolveRequest, now time.Time) []message.Message {
		o.restartTimeoutIfIdle(now)
		call.Stated = &booking.Outcome{Status: status, Time: now, Reference: request.Reference, Detail: request.detail()}
		about := o.AfterSale(call.Part)
		if about == nil { // An order has bookings only after a change, so it has an entry.
			about = &o.AfterSales[len(o.AfterSales)-1]
		}
		return append(o.publishAbout(about, shippingResolved(request), now), o.bookingCommand(*call, now))
	}
}

func shippingResolved(request ResolveRequest) message.Fact {
	return message.Fact{Type: message.OrderResolved, Step: message.Shipping, Detail: request.detail()}
}
