package order

import (
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/domain/account"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
)

// This file follows a hold that has been captured or released at the provider, without the order's asking.
//
// Either way the order asks for its capture at once. The provider answers that the money has been taken already, which
// enters it in the journal. Or it refuses because the hold is gone, which flags the order and blocks its dispatch.

// takenAtProvider returns the minor units that the provider has taken of a hold which has ended there.
func (o *Order) takenAtProvider() (minor int64, ended bool) {
	notice := o.Progress[message.Payment].Notice
	if notice == nil || notice.Type != message.HoldEnded {
		return 0, false
	}
	return o.Total.Units - notice.RefundAmount.Decimal().Units, true
}

// captureEndedHold asks for the amount that the provider has taken. Shortages and refunds that were to come off the capture,
// but did not, become refunds like any later one.
func (o *Order) captureEndedHold(taken int64, now time.Time) []message.Message {
	due, reason := o.Account().Left(), "the hold was captured at the provider"
	if taken == 0 {
		taken, reason = due.Total(), "the hold was released at the provider"
	}
	for i := range slices.Backward(o.AfterSales) {
		if sale := &o.AfterSales[i]; sale.Uncaptured && sale.Minor() <= taken-due.Total() {
			sale.Uncaptured, sale.Payment.Result, due = false, message.Done, due.Plus(sale.Entry.Refund.Split())
		}
	}
	tax := money.Share(due.Tax, min(taken, due.Total()), due.Total())
	return o.capture(purchase.Split{Goods: taken - tax, Tax: tax}, reason, now)
}

// leftUncaptured is what the order would have captured, less what was captured at the provider. It is negative if too much was
// captured there, and 0 once a person has acknowledged the difference.
func (o *Order) leftUncaptured() int64 {
	taken, _ := o.takenAtProvider()
	if capture := o.AfterSale(saga.CapturePart); taken == 0 || capture == nil || capture.Acknowledged {
		return 0
	}
	return o.Total.Units - o.Payment().Waived.Decimal().Units - taken
}

// accountsForLowCapture reports a shortage or refund that a person has anticipated, by capturing that much less at the provider.
// Paying it out as well would give the money back twice.
func (o *Order) accountsForLowCapture(sale *AfterSale) bool {
	comesOffThePrice := sale.Entry.Kind == account.Shortage || sale.Entry.Kind == account.Refund
	return comesOffThePrice && sale.Entry.Refund != nil && o.leftUncaptured() > 0 && sale.Minor() <= o.leftUncaptured()
}

// explainEndedHold says why a capture that was made at the provider needs a person, or returns "".
func (o *Order) explainEndedHold() string {
	difference := o.leftUncaptured()
	if difference == 0 {
		return ""
	}
	taken, _ := o.takenAtProvider()
	captured := fmt.Sprintf("%s of the hold was captured at the provider", o.money(taken))
	if difference < 0 {
		return fmt.Sprintf("%s, which is %s more than was due. Refund that at the provider.", captured, o.money(-difference))
	}
	return fmt.Sprintf("%s, which is %s less than was due. Report the shortage or refund that this was for: up to that amount, "+
		"it pays nothing out.", captured, o.money(difference))
}

func (o *Order) acknowledgeEndedHold(note string, now time.Time) Effect {
	capture := o.AfterSale(saga.CapturePart)
	capture.Acknowledged = true
	seen := o.publishAbout(capture, message.Fact{Type: message.OrderResolved, Step: message.Payment, Detail: Acknowledged.with(note)}, now)
	return o.advance(now).after(seen)
}
