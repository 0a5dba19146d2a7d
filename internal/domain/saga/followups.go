package saga

import (
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
)

// A follow-up is an operation on a payment after checkout. The order service asks for it by a command, in either flow.
// It has the rules of an undo: it may be refused, also days later, and is then tried again under a new key or settled by hand.

// Refund gives back part of a payment.
var Refund = &Step{
	Name: message.Payment, Service: Payment.Service, Record: "refund", FollowUp: true,
	Events: message.PaymentEvents, Commands: message.PaymentCommands,
	Undo: Undo{
		Operation: call.Refund, Command: message.RefundPart,
		Done: message.PartRefunded, Skipped: message.PartRefundCovered, Refused: message.PartRefundFailed,
		Repeated: message.PartRefundRepeated,
	},
	Resolutions:  []Resolution{{"refunded", message.Undone}, {"not-refunded", message.UndoRefused}},
	Explanations: paymentExplanations,
}

// Capture takes the money of a hold.
var Capture = &Step{
	Name: message.Payment, Service: Payment.Service, Record: "capture", FollowUp: true,
	Events: message.PaymentEvents, Commands: message.PaymentCommands,
	Undo: Undo{
		Operation: call.Capture, Command: message.CapturePayment,
		Done: message.PaymentCaptured, Skipped: message.CaptureSkipped, Refused: message.CaptureFailed,
	},
	Resolutions:  []Resolution{{"charged", message.Undone}, {"not-charged", message.UndoRefused}},
	Explanations: captureExplanations,
}

// CapturePart is the Part of an order's one capture.
const CapturePart = "capture"

// FollowUpOf returns the follow-up that a part stands for.
func FollowUpOf(part string) *Step {
	if part == CapturePart {
		return Capture
	}
	return Refund
}

// hold and capturedHold are the payment step of an order that is captured on dispatch, before and after its capture.
var hold, capturedHold = func() (*Step, *Step) {
	captured := *Payment
	captured.Action.Operation = call.Authorize
	held := captured
	held.Undo.Operation, held.Undo.Done, held.Undo.Repeated = call.Release, message.PaymentCancelled, ""
	held.Explanations = holdExplanations
	return &held, &captured
}()

// PaymentOf returns the payment step as it applies to a purchase, which may be nil.
func PaymentOf(bought *purchase.Purchase, captured bool) *Step {
	switch {
	case bought == nil || bought.CaptureMode == purchase.Immediately:
		return Payment
	case captured:
		return capturedHold
	}
	return hold
}
