package saga

import (
	"strings"

	"ordersaga/internal/domain/money"
)

const (
	refundRefused  = "The refund was refused{detail}, so the customer is owed {amount}."
	releaseRefused = "The provider refused to release the hold of {amount}{detail}."
	undoRefused    = "The step {step} refused its undo{detail}, so what it did still stands."
)

var paymentExplanations = map[Trouble]string{
	ActionUnknown:   "The payment provider has not said whether {amount} was charged{detail}.",
	UndoUnknown:     "The payment provider has not confirmed the refund of {amount}{detail}.",
	UndoRefused:     refundRefused,
	LateUndoRefused: refundRefused,
	UndoDisputed: "The payment of {amount} is disputed, so the bank has the money and the refund was refused{detail}. " +
		"Do not pay the customer by hand: that would pay twice.",
	ActionInDoubt: "It was resolved as not charged, but a charge of {amount} may still have reached the provider. {next}",
	UndoInDoubt:   "It was resolved as refunded, but a refund of {amount} may still have reached the provider. {next}",
	DoneLate:      "The provider charged {amount} after all, so it is being refunded.",
	UndoneTwice:   "The provider refunded {amount} and a person recorded a refund too, so the customer may have got it twice.",
}

var holdExplanations = map[Trouble]string{
	ActionUnknown:   "The payment provider has not said whether {amount} is held{detail}.",
	UndoUnknown:     "The payment provider has not confirmed that the hold of {amount} is released{detail}.",
	UndoRefused:     releaseRefused,
	LateUndoRefused: releaseRefused,
	ActionInDoubt:   "It was resolved as not charged, but a request to hold {amount} may still have reached the provider. {next}",
	DoneLate:        "The provider held {amount} after all, so it is being released.",
}

var captureExplanations = map[Trouble]string{
	UndoUnknown: "The payment provider has not confirmed the capture of {amount}{detail}.",
	UndoRefused: "The capture of {amount} was refused{detail}, so the order is not paid.",
}

var shippingExplanations = map[Trouble]string{
	ActionUnknown:   "The carrier has not said whether the shipment is booked{detail}.",
	UndoUnknown:     "The carrier has not confirmed that the shipment is cancelled{detail}.",
	UndoRefused:     "The carrier refused to cancel the shipment{detail}, so it is still on its way.",
	LateUndoRefused: "The carrier booked the shipment after all and refused to cancel it{detail}, so it is on its way unpaid.",
	ActionInDoubt:   "It was resolved as not booked, but a booking may still have reached the carrier. {next}",
	DoneLate:        "The carrier booked the shipment after all, so it is being cancelled.",
}

var declaredExplanations = map[Trouble]string{
	ActionUnknown:   "The step {step} has not said whether it is done{detail}.",
	UndoUnknown:     "The step {step} has not confirmed its undo{detail}.",
	UndoRefused:     undoRefused,
	LateUndoRefused: undoRefused,
	ActionInDoubt:   "The step {step} was resolved as not done, but a request may still have reached it. {next}",
	DoneLate:        "The step {step} was done after all, so it is being undone.",
}

// Explain says why the step needs a person, or returns "". The amount is the money that is at stake.
func (s *Step) Explain(report Report, undoing bool, amount money.Money) string {
	explanation := s.Explanations[report.Trouble(undoing, false)]
	if explanation == "" || report.Accepted {
		return ""
	}
	detail := report.Detail
	if report.Notice != nil {
		detail = report.Notice.Detail
	}
	if detail != "" {
		detail = " (" + detail + ")"
	}
	next := "It is being asked."
	if report.DoubtNeedsPerson() {
		next = "That could not be ruled out" + detail + ": look at its records again, and resolve once more."
	}
	return strings.NewReplacer("{step}", string(s.Name), "{amount}", amount.String(), "{detail}", detail, "{next}",
		next).Replace(explanation)
}
