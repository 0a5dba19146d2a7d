package order

import (
	"slices"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
)

// This file says when a hold is captured, and for how much.

// CaptureMargin is how long before its expiry a hold is captured, even if nothing has been dispatched. The margin is long enough for an
// overnight outage of the provider or of ordersaga.
const CaptureMargin = 12 * time.Hour

// assumedHoldLifetime is the assumed lifetime of a hold that a person has resolved as charged, since no expiry is known for such a hold. The
// shortest lifetime that Stripe lists for an online card payment is 4 days and 18 hours.
const assumedHoldLifetime = 4 * 24 * time.Hour

// mayCapture reports that the order's money has been put on hold, and that nothing has asked for its capture.
func (o *Order) mayCapture() bool {
	held := o.CaptureMode == purchase.OnDispatch && o.paid() && o.Ledger.Balance(0).Authorized > 0
	return held && !o.cancelling() && o.Ledger.CaptureOf(payment.First) == nil
}

// CaptureDueAt is when the hold must be captured if nothing is dispatched before, or the zero time.
func (o *Order) CaptureDueAt() time.Time {
	switch expiresAt := o.Progress[message.Payment].ExpiresAt; {
	case !o.mayCapture(), o.capturedAnotherAmount():
	case expiresAt != nil:
		return expiresAt.Add(-CaptureMargin)
	case slices.ContainsFunc(o.Facts, vouchesForPayment):
		return o.PlacedAt.Add(assumedHoldLifetime - CaptureMargin)
	}
	return time.Time{}
}

func vouchesForPayment(f message.Fact) bool {
	return f.Type == message.OrderResolved && f.Step == message.Payment && f.Settled == message.Done
}

// CaptureExpiring captures a hold that is about to expire.
func (o *Order) CaptureExpiring(now time.Time) Effect {
	if due := o.CaptureDueAt(); due.IsZero() || due.After(now) {
		return Effect{}
	}
	return o.advance(now)
}

// CaptureAtDispatch is the minor units that the order's first dispatch would capture, or 0.
func (o *Order) CaptureAtDispatch() int64 {
	if !o.mayCapture() {
		return 0
	}
	return o.amountToCapture().Minor
}

// amountToCapture returns the order's current worth, up to its total. A shortage or a refund before the capture therefore lowers the
// capture, and no money needs to be paid back.
func (o *Order) amountToCapture() payment.Amount {
	worth := aftersale.AmountOf(o.Account().Worth())
	return worth.Portion(min(worth.Minor, o.Total.Units))
}

func (o *Order) captureIfDue(now time.Time) []message.Message {
	if !o.mayCapture() || o.capturedAnotherAmount() {
		return nil
	}
	a, due, reason := o.Account(), o.CaptureDueAt(), ""
	switch {
	case a.Balance().Hold == 0: // The hold is gone. Ask anyway: the provider's refusal flags the order and blocks its dispatch.
		reason = "the hold was released at the provider"
	case a.Dispatch() != aftersale.None:
	case a.Worth().Total() == 0 && a.Unshipped() == 0:
		reason = "nothing is left to ship or to pay"
	case !due.IsZero() && !due.After(now):
		reason = "the hold is about to expire"
	default:
		return nil
	}
	return o.capture(o.amountToCapture(), reason, now)
}

func (o *Order) capture(amount payment.Amount, reason string, now time.Time) []message.Message {
	messages := o.noteCapture(amount, reason, now)
	return append(messages, o.requestOperations(now, o.Ledger.Next(payment.First, payment.CapturePart, payment.Capture, amount))...)
}

func (o *Order) noteCapture(amount payment.Amount, reason string, now time.Time) []message.Message {
	entry := &aftersale.Entry{Kind: aftersale.Capture, Amount: money.Given(o.Decimal(amount.Minor)), Tax: money.Given(o.Decimal(amount.Tax))}
	return o.add(AfterSale{Part: payment.CapturePart, Entry: entry}, reason, now)
}

// followCaptureAtProvider records a capture that a person has made at the provider. If the person captured more than the order is worth,
// as by overlooking a shortage, the excess is refunded at once.
func (o *Order) followCaptureAtProvider(op *payment.Operation, now time.Time) []message.Message {
	if o.AfterSale(payment.CapturePart) != nil {
		return nil
	}
	messages := o.noteCapture(op.Amount, "the hold was captured at the provider", now)
	if o.cancelling() {
		return messages
	}
	return append(messages, o.payDebt("more was captured at the provider than was due", now)...)
}

// refusedCapture returns the capture that the provider has refused, if a person must see to it. It returns nil once the money is
// neither due nor on hold, and also while the order is being cancelled or any of its operations is under way.
func (o *Order) refusedCapture() *payment.Operation {
	capture := o.Ledger.CaptureOf(payment.First)
	if capture == nil || !capture.Failed() || o.cancelling() || o.Ledger.Any((*payment.Operation).UnderWay) {
		return nil
	} else if b := o.Balance(); b.Due <= 0 && b.Hold == 0 {
		return nil
	}
	return capture
}

// captureFailed reports that the hold's capture has been refused, and that the money has not been taken since.
func (o *Order) captureFailed() bool {
	refused := func(op *payment.Operation) bool { return op.Kind == payment.Capture && op.Has(payment.Refused) }
	return o.Ledger.Any(refused) && o.Ledger.CaptureOf(payment.First).State() != payment.Succeeded
}

// paymentIsProcessing reports a payment that is with the bank and may take days, such as a direct debit. It cannot be called off,
// so cancelling the order at its deadline would only have the customer debited and then refunded.
func (o *Order) paymentIsProcessing(now time.Time) bool {
	notice := o.Progress[message.Payment].Notice
	return notice != nil && notice.ExpiresAt != nil && now.Before(*notice.ExpiresAt)
}
