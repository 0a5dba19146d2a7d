package order

import (
	"fmt"
	"strings"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/saga"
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
	if doubt := standing.Doubt(); doubt != "" {
		answersDoubt := settled == doubt || doubt == message.Done && settled == message.Refused
		return standing.DoubtNeedsPerson() && answersDoubt
	}
	overdueHere := o.Overdue && o.position().Step == step
	stuck := standing.Stalled() || overdueHere
	switch settled {
	case message.Undone:
		undoRefused := standing.Result == message.UndoRefused && standing.Notice == nil
		undoStuck := stuck && standing.Result != ""
		return undoRefused || undoStuck || standing.Repeated()
	case message.UndoRefused:
		return standing.Blocked() && step == message.Shipping && (o.Status == Fulfilled || standing.Overruled)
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
		standing := o.Progress.Of(r.step)
		if r.name == Shipped || standing.Repeated() {
			standing.Accepted = true
		}
		detail := "resolved as " + string(resolution)
		if note != "" {
			detail += ": " + note
		}
		return o.advance(now, message.Fact{
			Type: message.OrderResolved, Step: r.step, Settled: r.settled, InDoubt: standing.Doubt(), Detail: detail,
		})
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

// trouble says why the order needs a person, or returns "".
func (o *Order) trouble() string {
	trouble := strings.TrimSpace(paymentTrouble(&o.Progress.Payment, o.Amount()) + " " + shippingTrouble(&o.Progress.Shipping))
	if trouble != "" {
		return trouble
	}
	if o.Overdue {
		return fmt.Sprintf("The cancellation is overdue: the %s service has not finished its undo.", o.position().Step)
	}
	return ""
}

func paymentTrouble(payment *saga.Standing, amount money.Money) string {
	switch {
	case payment.Doubt() == message.Done:
		return fmt.Sprintf("It was resolved as not charged, but a charge of %s may still have reached the provider. %s",
			amount, nextStep(payment))
	case payment.Doubt() == message.Undone:
		return fmt.Sprintf("It was resolved as refunded, but a refund of %s may still have reached the provider. %s",
			amount, nextStep(payment))
	case payment.UndoingLate():
		return fmt.Sprintf("The provider charged %s after all, so it is being refunded.", amount)
	case payment.Stalled() && payment.Result == "":
		return fmt.Sprintf("The payment provider has not said whether %s was charged%s.", amount, aside(payment.Notice.Detail))
	case payment.Stalled():
		return fmt.Sprintf("The payment provider has not confirmed the refund of %s%s.", amount, aside(payment.Notice.Detail))
	case payment.Blocked() && payment.Disputed:
		return fmt.Sprintf("The payment of %s is disputed, so the bank has the money and the refund was refused%s. "+
			"Do not pay the customer by hand: that would pay twice.", amount, aside(payment.Detail))
	case payment.Blocked():
		return fmt.Sprintf("The refund was refused%s, so the customer is owed %s.", aside(payment.Detail), amount)
	case payment.Repeated():
		return fmt.Sprintf("The provider refunded %s and a person recorded a refund too, so the customer may have got it twice.", amount)
	}
	return ""
}

func shippingTrouble(shipping *saga.Standing) string {
	switch {
	case shipping.Doubt() != "":
		return "It was resolved as not booked, but a booking may still have reached the carrier. " + nextStep(shipping)
	case shipping.UndoingLate():
		return "The carrier booked the shipment after all, so it is being cancelled."
	case shipping.Stalled() && shipping.Result == "":
		return fmt.Sprintf("The carrier has not said whether the shipment is booked%s.", aside(shipping.Notice.Detail))
	case shipping.Stalled():
		return fmt.Sprintf("The carrier has not confirmed that the shipment is cancelled%s.", aside(shipping.Notice.Detail))
	case shipping.Blocked() && shipping.Overruled:
		return fmt.Sprintf("The carrier booked the shipment after all and refused to cancel it%s, so it is on its way unpaid.",
			aside(shipping.Detail))
	case shipping.Blocked():
		return fmt.Sprintf("The carrier refused to cancel the shipment%s, so it is still on its way.", aside(shipping.Detail))
	}
	return ""
}

// nextStep says who is to clear up a doubt.
func nextStep(standing *saga.Standing) string {
	if standing.DoubtNeedsPerson() {
		return fmt.Sprintf("That could not be ruled out%s: look at its records again, and resolve once more.", aside(standing.Notice.Detail))
	}
	return "It is being asked."
}

func aside(detail string) string {
	if detail == "" {
		return ""
	}
	return " (" + detail + ")"
}
