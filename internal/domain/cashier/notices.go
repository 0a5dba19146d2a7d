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

// This file handles notices, which are messages that the provider sends without being asked, such as webhooks.

var movementKinds = map[call.MovementKind]aftersale.Kind{
	call.MovementRefund: aftersale.ProviderRefund, call.MovementRefundFailed: aftersale.ProviderRefundFailed,
	call.MovementChargeback: aftersale.Chargeback, call.MovementChargebackReversed: aftersale.ChargebackReversed,
}

// KindAtProvider returns the kind of entry that records a movement at the provider, or "" for a charge.
func KindAtProvider(movement call.MovementKind) aftersale.Kind { return movementKinds[movement] }

// ErrTooEarly refuses a notice that cannot be handled yet, so that the provider sends it again later.
var ErrTooEarly = errors.New("the call that this notice is about has no outcome yet, so send the notice again later")

// Notice handles a provider's notice, such as a webhook. The status that the notice claims is not trusted, and only causes a call that
// finds out. Its Movements and Captured were read from the provider's records, so they are recorded as they are.
func (d *Decision) Notice(notice call.Notice) error {
	p := d.payments
	if p.Purchase == nil {
		return nil
	}
	claim := notice
	if claim.Operation == call.Charge { // A provider's notices call a hold a charge too, so use the order's own operation.
		claim.Operation = p.Step().Action.Operation
	}
	if notice.Part == "" {
		d.Checkout.Notice(claim)
	}
	d.promptFor(notice)
	// Until the charge has an outcome, there is no reference to show whether a movement or the end of a hold belongs to this payment.
	// Ignoring the notice would lose the movement, so have the provider send it again.
	unknown := p.State == participant.Doing || p.Facts.Last().InDoubt == message.Done
	if unknown && (len(notice.Movements) > 0 || notice.Captured != nil) {
		return ErrTooEarly
	}
	// A payment that a person resolved as charged may have no reference to compare. Any reference is then accepted.
	vouchedFor := p.Reference == "" && p.State != participant.Doing && p.Ledger.Balance(0).Authorized > 0
	references := []string{p.Reference, p.Checkpoint, p.Ledger.Reference(payment.First)}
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
		// Skip a movement in another currency. Reconciliation with the provider will report it.
		if kind := KindAtProvider(movement.Kind); kind != "" && movement.Amount.Currency == p.Purchase.Amount().Currency {
			d.takeMovement(kind, movement.Reference, movement.Amount.Minor)
		}
	}
	return nil
}

// promptFor schedules a call to the provider for each operation whose result the notice may change.
func (d *Decision) promptFor(notice call.Notice) {
	for i := range d.payments.Ledger {
		op := &d.payments.Ledger[i]
		if op.Origin != payment.Called || op.Part != cmp.Or(notice.Part, payment.CancellationPart) {
			continue
		}
		ofRefund := notice.Operation == call.Refund && op.Kind == payment.Refund
		failed := ofRefund && notice.Status == call.Refused && op.State() == payment.Succeeded
		// The provider may have paid a refund that a person has replaced by hand. Ask whatever the notice claims, because the notice of a
		// refund's failure can arrive before the notice of its success.
		replaced := ofRefund && op.MayYetSucceed()
		if op.State() == payment.Open || failed || replaced {
			d.prompt(op)
		}
	}
}

// takeFailureOfLostCall handles the failure of a refund that ordersaga asked for after a backup, and that a restore has lost. The restored
// ledger has no call to repeat for that refund. It can match the refund only by its reference, and only after the refund has been entered
// again. Until then the notice gets ErrTooEarly.
func (d *Decision) takeFailureOfLostCall(notice call.Notice) error {
	isTheCall := func(op *payment.Operation) bool {
		return op.Origin == payment.Called && op.Part == cmp.Or(notice.Part, payment.CancellationPart)
	}
	switch known := d.payments.Ledger.Known(payment.Refund, notice.FailedRefund); {
	case notice.FailedRefund == "":
	case known == nil && !d.payments.Ledger.Any(isTheCall):
		return ErrTooEarly
	case known != nil && known.Origin != payment.ByHand && !isTheCall(known):
		d.appendStated(known, payment.Outcome{Status: payment.FailedLater})
	}
	return nil
}

// takeMovement records a movement at the provider, unless the ledger has it already. If a refund's failure arrives before the refund
// itself, both are recorded.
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
		d.appendStated(refund, payment.Outcome{Status: payment.FailedLater})
	}
}

// takeReported adds an operation that happened at the provider without ordersaga asking. If it is a refund, it pays off the refunds that
// the provider had refused.
func (d *Decision) takeReported(op payment.Operation, reference string) {
	ledger := &d.payments.Ledger
	if op.Kind == payment.Refund && ledger.Known(op.Kind, reference) == nil {
		for _, cover := range ledger.Of(op.Payment).Covers(op.Amount.Minor) {
			d.record(ledger.Find(cover.Operation.ID()), payment.Outcome{Status: payment.Covered, Minor: cover.Minor, Reference: reference})
		}
	}
	// A call's answer may already have said that the refund with this reference failed. Then record the reported refund as failed too.
	known := ledger.Known(op.Kind, reference)
	hasFailed := known != nil && known.Has(payment.FailedLater) && !known.Has(payment.Succeeded)
	added := d.add(op)
	if d.succeed(added, op.Amount.Minor, reference, ""); hasFailed {
		d.appendStated(added, payment.Outcome{Status: payment.FailedLater})
	}
	d.mergeByReference(added)
}

// endHold records that the hold has ended at the provider, with the given minor units captured. It returns ErrTooEarly while ordersaga's
// own capture or release is under way, because only that call's answer shows whether the call ended the hold.
func (d *Decision) endHold(captured int64, reference string) error {
	ledger := d.payments.Ledger
	underWay := func(op *payment.Operation) bool {
		releases := op.Kind == payment.Release || (op.Kind == payment.Capture && op.Amount.Minor == 0)
		return op.State() == payment.Open && ((releases && captured == 0) || (!releases && op.Kind == payment.Capture))
	}
	hold := ledger.Balance(0).Hold
	if hold == 0 {
		if vouched := ledger.CaptureOf(payment.First); captured > 0 && d.payments.paidOutsideProvider(payment.First) && !vouched.Has(payment.CapturedToo) {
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
