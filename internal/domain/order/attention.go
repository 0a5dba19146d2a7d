package order

import (
	"fmt"
	"time"

	"ordersaga/internal/domain/message"
)

// Resolution is what a person found or settled outside the system.
type Resolution string

// The resolutions.
const (
	Charged           Resolution = "charged"
	NotCharged        Resolution = "not-charged"
	Refunded          Resolution = "refunded"
	Booked            Resolution = "booked"
	NotBooked         Resolution = "not-booked"
	ShipmentCancelled Resolution = "shipment-cancelled"
	// Shipped accepts that the carrier would not cancel.
	Shipped Resolution = "shipped"
)

var resolutions = []struct {
	name    Resolution
	step    message.Step
	settled message.Result
}{
	{Charged, message.Payment, message.Done},
	{NotCharged, message.Payment, message.Refused},
	{Refunded, message.Payment, message.Undone},
	{Booked, message.Shipping, message.Done},
	{NotBooked, message.Shipping, message.Refused},
	{ShipmentCancelled, message.Shipping, message.Undone},
	{Shipped, message.Shipping, message.UndoRefused},
}

// Resolutions lists those that fit the order now. One fits only a step that is itself stuck:
// a step that can go on alone would do again what the person did by hand.
func (o *Order) Resolutions() []Resolution {
	var fitting []Resolution
	for _, r := range resolutions {
		if o.fits(r.step, r.settled) {
			fitting = append(fitting, r.name)
		}
	}
	return fitting
}

func (o *Order) fits(step message.Step, settled message.Result) bool {
	standing := o.Progress.Of(step)
	stuck := standing.Stalled() || o.Overdue && o.position().Step == step
	switch settled {
	case message.Undone:
		return standing.Result == message.UndoRefused && standing.Notice == nil || standing.Repeated() || stuck && standing.Result != ""
	case message.UndoRefused:
		return standing.Blocked() && o.Status == Fulfilled
	default:
		return stuck && standing.Result == ""
	}
}

// Resolve passes a person's word to the step that it concerns. It changes nothing if it does not fit.
func (o *Order) Resolve(resolution Resolution, note string, now time.Time) Effect {
	for _, r := range resolutions {
		if r.name != resolution || !o.fits(r.step, r.settled) {
			continue
		}
		if standing := o.Progress.Of(r.step); r.name == Shipped || standing.Repeated() {
			standing.Accepted = true
		}
		detail := "resolved as " + string(resolution)
		if note != "" {
			detail += ": " + note
		}
		return o.advance(now, message.Fact{Type: message.OrderResolved, Step: r.step, Settled: r.settled, Detail: detail})
	}
	return Effect{}
}

func (o *Order) flag(now time.Time) {
	o.Attention = o.trouble()
	switch {
	case o.Attention == "":
		o.FlaggedAt = time.Time{}
	case o.FlaggedAt.IsZero():
		o.FlaggedAt = now
	}
}

func (o *Order) trouble() string {
	payment, shipping := &o.Progress.Payment, &o.Progress.Shipping
	switch {
	case payment.Stalled() && payment.Result == "":
		return fmt.Sprintf("The payment provider has not said whether %s was charged%s.", o.Amount(), aside(payment.Notice.Detail))
	case payment.Stalled():
		return fmt.Sprintf("The payment provider has not confirmed the refund of %s%s.", o.Amount(), aside(payment.Notice.Detail))
	case payment.Blocked():
		return fmt.Sprintf("The refund was refused%s, so the customer is owed %s.", aside(payment.Detail), o.Amount())
	case payment.Repeated():
		return fmt.Sprintf("The provider refunded %s and a person recorded a refund too, so the customer may have got it twice.", o.Amount())
	case shipping.Stalled() && shipping.Result == "":
		return fmt.Sprintf("The carrier has not said whether the shipment is booked%s.", aside(shipping.Notice.Detail))
	case shipping.Stalled():
		return fmt.Sprintf("The carrier has not confirmed that the shipment is cancelled%s.", aside(shipping.Notice.Detail))
	case shipping.Blocked():
		return fmt.Sprintf("The carrier refused to cancel the shipment%s, so it is still on its way.", aside(shipping.Detail))
	case o.Overdue:
		return fmt.Sprintf("The cancellation is overdue: the %s service has not finished its undo.", o.position().Step)
	}
	return ""
}

func aside(detail string) string {
	if detail == "" {
		return ""
	}
	return " (" + detail + ")"
}
