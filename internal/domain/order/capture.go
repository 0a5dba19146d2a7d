package order

import (
	"slices"
	"time"

	"ordersaga/internal/domain/account"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
)

// CaptureMargin is how long before its end a hold is captured. It outlasts a night's outage of the provider or of ordersaga.
const CaptureMargin = 12 * time.Hour

// vouchedHoldLife is taken as the life of a hold that is known only from a person's word. The shortest that Stripe
// lists for a card online is 4 days and 18 hours.
const vouchedHoldLife = 4 * 24 * time.Hour

// awaitsCapture reports that the order's money is only held, and that nothing has asked for its capture.
func (o *Order) awaitsCapture() bool {
	held := o.CaptureMode == purchase.OnDispatch && o.Progress[message.Payment].Result == message.Done
	return held && o.AfterSale(saga.CapturePart) == nil
}

// moneyIsTaken is false for a hold until it has been captured.
func (o *Order) moneyIsTaken() bool {
	if o.CaptureMode == purchase.Immediately {
		return true
	}
	capture := o.AfterSale(saga.CapturePart)
	return capture != nil && capture.Payment.Result == message.Undone && !capture.Skipped
}

// neverCaptured reports a hold that has been released, or whose refused capture a person has given up.
func (o *Order) neverCaptured() bool {
	capture := o.AfterSale(saga.CapturePart)
	return capture != nil && (capture.Skipped || capture.Payment.Accepted)
}

// CaptureDueAt is when the hold must be captured if nothing is dispatched before, or the zero time.
func (o *Order) CaptureDueAt() time.Time {
	switch expiresAt := o.Progress[message.Payment].ExpiresAt; {
	case !o.mayCapture(), o.capturedAnotherAmount():
	case expiresAt != nil:
		return expiresAt.Add(-CaptureMargin)
	case slices.ContainsFunc(o.Journal, vouchesForPayment):
		return o.PlacedAt.Add(vouchedHoldLife - CaptureMargin)
	}
	return time.Time{}
}

func vouchesForPayment(f message.Fact) bool {
	return f.Type == message.OrderResolved && f.Step == message.Payment && f.Settled == message.Done
}

func (o *Order) mayCapture() bool {
	return o.awaitsCapture() && o.Status != Cancelling && o.Status != Cancelled
}

// CaptureExpiring captures a hold that is about to expire.
func (o *Order) CaptureExpiring(now time.Time) Effect {
	if due := o.CaptureDueAt(); due.IsZero() || due.After(now) {
		return Effect{}
	}
	return o.advance(now)
}

// captureIfDue asks for the total, less what has been taken off it so far.
func (o *Order) captureIfDue(now time.Time) []message.Message {
	if !o.mayCapture() || o.capturedAnotherAmount() {
		return nil
	}
	a, due, reason := o.Account(), o.CaptureDueAt(), ""
	switch taken, ended := o.takenAtProvider(); {
	case ended:
		return o.captureEndedHold(taken, now)
	case a.Dispatch() != account.None:
	case a.Left().Total() == 0 && a.Unshipped() == 0:
		reason = "nothing is left to ship or to pay"
	case !due.IsZero() && !due.After(now):
		reason = "the hold is about to expire"
	default:
		return nil
	}
	return o.capture(a.Left(), reason, now)
}

func (o *Order) capture(amount purchase.Split, reason string, now time.Time) []message.Message {
	entry := &account.Entry{Kind: account.Capture, Amount: money.Given(o.Decimal(amount.Total())), Tax: money.Given(o.Decimal(amount.Tax))}
	return o.add(AfterSale{Part: saga.CapturePart, Entry: entry}, reason, now)
}
