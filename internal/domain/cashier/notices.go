package cashier

import (
	"cmp"
	"errors"
	"slices"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/payment"
)

// This file takes in what the provider says without being asked.

var movementKinds = map[call.MovementKind]aftersale.Kind{
	call.MovementRefund: aftersale.ProviderRefund, call.MovementRefundFailed: aftersale.ProviderRefundFailed,
	call.MovementChargeback: aftersale.Chargeback, call.MovementChargebackReversed: aftersale.ChargebackReversed,
}

// KindAtProvider returns the kind of entry that records a movement at the provider, or "" for a charge.
func KindAtProvider(movement call.MovementKind) aftersale.Kind { return movementKinds[movement] }

// ErrTooEarly refuses a notice for now, so that the provider sends it again.
var ErrTooEarly = errors.New("the call that this notice is about has no outcome yet, so send the notice again later")

// Notice takes word from the provider, such as a webhook. A claim only prompts a call that finds out. The movements and the end
// of a hold have been read from the provider's records, so they are entered as they are.
func (d *Decision) Notice(notice call.Notice) error {
	t := d.payments
	if t.Purchase == nil {
		return nil
	}
	claim := notice
	if claim.Operation == call.Charge { // A provider speaks of a hold as it does of a charge.
		claim.Operation = t.Step().Action.Operation
	}
	if notice.Part == "" {
		d.Checkout.Notice(claim)
	}
	d.promptFor(notice)
	// Until the charge has an outcome, nothing says whether a movement or the end of a hold is of this payment. Dropping it would lose it.
	unknown := t.State == participant.Doing || t.Facts.Last().InDoubt == message.Done
	if unknown && (len(notice.Movements) > 0 || notice.Captured != nil) {
		return ErrTooEarly
	}
	// A payment that is known only from a person's word has no reference to compare.
	vouchedFor := t.Reference == "" && t.State != participant.Doing && t.Ledger.Balance(0).Authorized > 0
	references := []string{t.Reference, t.Checkpoint, t.Ledger.Reference(payment.First)}
	if ours := notice.Reference != "" && (vouchedFor || slices.Contains(references, notice.Reference)); !ours {
		return nil
	}
	if err := d.takeFailureOfLostCall(notice); err != nil {
		return err
	}
	if notice.Captured != nil {
		if err := d.endHold(notice.Captured.Minor, notice.Reference); err != nil {
			return err
		}
	}
	for _, movement := range notice.Movements {
		// Reconciliation against the provider names a movement in another currency.
		if kind := KindAtProvider(movement.Kind); kind != "" && movement.Amount.Currency == t.Purchase.Amount().Currency {
			d.takeMovement(kind, movement.Reference, movement.Amount.Minor)
		}
	}
	return nil
}

// promptFor has the provider asked again about each operation for which the notice may be news.
func (d *Decision) promptFor(notice call.Notice) {
	for i := range d.payments.Ledger {
		op := &d.payments.Ledger[i]
		if op.Origin != payment.Called || op.Part != cmp.Or(notice.Part, payment.CancellationPart) {
			continue
		}
		ofRefund := notice.Operation == call.Refund && op.Kind == payment.Refund
		failed := ofRefund && notice.Status == call.Refused && op.State() == payment.Succeeded
		// A refund that a person has replaced may have been paid after all. It may also have failed since, with the news of its success still on its way.
		replaced := ofRefund && op.State() == payment.Replaced && op.Has(payment.Doubted)
		if op.State() == payment.Open || failed || replaced {
			d.prompt(op)
		}
	}
}

// takeFailureOfLostCall deals with a refund that ordersaga asked for before a restore, and that has failed since. The restored ledger
// has no call to repeat for that refund. It knows the refund only by its reference, and only once the order has been mended.
func (d *Decision) takeFailureOfLostCall(notice call.Notice) error {
	isTheCall := func(op *payment.Operation) bool {
		return op.Origin == payment.Called && op.Part == cmp.Or(notice.Part, payment.CancellationPart)
	}
	switch known := d.payments.Ledger.Known(payment.Refund, notice.FailedRefund); {
	case notice.FailedRefund == "":
	case known == nil && !d.payments.Ledger.Any(isTheCall):
		return ErrTooEarly
	case known != nil && known.Origin != payment.ByHand && !isTheCall(known):
		d.takeWord(known, payment.Outcome{Status: payment.FailedLater})
	}
	return nil
}

// takeMovement enters a movement, unless the ledger has it. A refund's failure that comes before the refund brings that along.
func (d *Decision) takeMovement(kind aftersale.Kind, reference string, minor int64) {
	ledger, failure := &d.payments.Ledger, kind == aftersale.ProviderRefundFailed
	if failure {
		kind = aftersale.ProviderRefund
	}
	operation := aftersale.OperationKinds[kind]
	if ledger.Known(operation, reference) == nil {
		d.takeReported(ledger.Report(payment.First, aftersale.PartAtProvider(kind, reference), operation, minor), reference)
	}
	if refund := ledger.Known(operation, reference); failure && refund != nil {
		d.takeWord(refund, payment.Outcome{Status: payment.FailedLater})
	}
}

// takeReported adds a movement that the provider has made by itself. A refund pays off the refunds that the provider had refused.
func (d *Decision) takeReported(op payment.Operation, reference string) {
	ledger := &d.payments.Ledger
	if op.Kind == payment.Refund && ledger.Known(op.Kind, reference) == nil {
		for _, cover := range ledger.Of(op.Payment).Covers(op.Amount.Minor) {
			d.record(ledger.Find(cover.Operation.ID()), payment.Outcome{Status: payment.Covered, Minor: cover.Minor, Reference: reference})
		}
	}
	// The provider may have said that this refund has failed, in its answer to a call, before a person's report of the refund arrives.
	known := ledger.Known(op.Kind, reference)
	hasFailed := known != nil && known.Has(payment.FailedLater) && !known.Has(payment.Succeeded)
	added := d.add(op)
	if d.succeed(added, op.Amount.Minor, reference, ""); hasFailed {
		d.takeWord(added, payment.Outcome{Status: payment.FailedLater})
	}
	d.mergeByReference(added)
}

// endHold takes the provider's word that the hold has ended, and how many minor units were captured of it.
// While ordersaga's own capture or release is under way, only the answer to that call says whether the notice is about the call.
func (d *Decision) endHold(captured int64, reference string) error {
	ledger := d.payments.Ledger
	underWay := func(op *payment.Operation) bool {
		releases := op.Kind == payment.Release || (op.Kind == payment.Capture && op.Amount.Minor == 0)
		return op.State() == payment.Open && ((releases && captured == 0) || (!releases && op.Kind == payment.Capture))
	}
	hold := ledger.Balance(0).Hold
	if hold == 0 {
		if vouched := ledger.CaptureOf(payment.First); captured > 0 && d.payments.paidPastProvider(payment.First) && !vouched.Has(payment.CapturedToo) {
			d.record(vouched, payment.Outcome{Status: payment.CapturedToo, Minor: captured, Reference: reference})
		}
		return nil
	} else if ledger.Any(underWay) {
		return ErrTooEarly
	}
	op := ledger.Report(payment.First, payment.CapturePart, payment.Capture, captured)
	if captured == 0 {
		op = ledger.Report(payment.First, payment.ReleasePart, payment.Release, hold)
	}
	d.takeReported(op, reference)
	return nil
}
