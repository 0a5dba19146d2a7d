package saga

import (
	"strings"

	"ordersaga/internal/domain/money"
)

const undoRefused = "The step {step} refused its undo{detail}, so what it did still stands."

// paymentExplanations covers only the charge. Package order explains the troubles of refunds and releases, from the order's balance.
var paymentExplanations = map[Trouble]string{
	ActionUnknown: "The payment provider has not said whether {amount} was charged{detail}.",
	ActionInDoubt: "It was resolved as not charged, but a charge of {amount} may still have reached the provider. {next}",
	DoneLate:      "The provider charged {amount} after all, so it is being refunded.",
}

var holdExplanations = map[Trouble]string{
	ActionUnknown: "The payment provider has not said whether {amount} is held{detail}.",
	ActionInDoubt: "It was resolved as not charged, but a request to hold {amount} may still have reached the provider. {next}",
	DoneLate:      "The provider held {amount} after all, so it is being released.",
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
	next := "ordersaga is asking whether the request took effect."
	if report.DoubtNeedsPerson() {
		next = "That could not be ruled out" + detail + ": look at its records again, and resolve once more."
	}
	return strings.NewReplacer("{step}", string(s.Name), "{amount}", amount.String(), "{detail}", detail, "{next}",
		next).Replace(explanation)
}
