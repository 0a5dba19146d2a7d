package cashier

import (
	"cmp"

	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/payment"
)

// This file handles the order's commands: new operations, and outcomes that a person has stated for an operation.

// takeOperations applies the operations and stated outcomes in a command. A repeated command changes nothing, but is answered again.
func (d *Decision) takeOperations(asked payment.Ledger) error {
	t := d.payments
	unknown := func(op *payment.Operation) bool {
		if t.Ledger.Find(op.ID()) != nil {
			return false
		}
		// If the payment's record is a placeholder for a lost one, it has no Purchase. Only an operation made by hand is accepted then.
		return op.Version > 0 || t.State == "" || (t.Purchase == nil && op.Origin != payment.ByHand)
	}
	if asked.Any(unknown) {
		return ErrNoPayment
	}
	for i := range asked {
		if t.Ledger.Find(asked[i].ID()) == nil {
			d.begin(&asked[i])
		}
		if word := asked[i].Stated; word != nil {
			d.takeWord(t.Ledger.Find(asked[i].ID()), *word)
		}
		put(&d.told, asked[i].ID(), true)
	}
	return nil
}

func (d *Decision) begin(asked *payment.Operation) {
	t, success := d.payments, asked.Find(payment.Succeeded)
	fresh := payment.Operation{
		Payment: asked.Payment, Part: asked.Part, Attempt: asked.Attempt, Origin: asked.Origin, Kind: asked.Kind, Amount: asked.Amount,
		VouchedAt: asked.VouchedAt,
	}
	switch {
	case asked.Kind == payment.TaxCorrection:
		d.record(d.add(fresh), payment.Outcome{Status: payment.Succeeded, Moved: t.Ledger.Corrected(asked)})
	case asked.Origin == payment.ByHand:
		d.takeByHand(fresh, asked.Last())
	case asked.Origin == payment.Reported:
		d.takeReported(fresh, asked.Reference())
	case success != nil: // The provider paid this refund before a restore, so record it without a call.
		d.succeed(d.add(fresh), fresh.Amount.Minor, success.Reference, success.Detail)
	case asked.Kind == payment.Capture && t.State != participant.Done:
		d.record(d.add(fresh), payment.Outcome{Status: payment.Dropped, Detail: "the order's cancellation releases the hold"})
	case asked.Kind == payment.Capture && t.Ledger.Any(isDone(payment.Capture, asked.Payment)):
		d.record(d.add(fresh), payment.Outcome{Status: payment.Dropped, Detail: "the hold has been captured already"})
	default:
		d.add(fresh)
	}
}

func isDone(kind payment.Kind, paymentID string) func(*payment.Operation) bool {
	return func(op *payment.Operation) bool {
		return op.Kind == kind && op.Payment == paymentID && op.State() == payment.Succeeded
	}
}

// takeByHand records an operation that a person has carried out instead of the provider. The provider is never asked to pay it again.
//
// The person checked the provider's records some time ago, and ordersaga's request may have arrived since. So a refund whose request may
// have been sent is marked as in doubt, and its call is voided. If the provider has paid it after all, both refunds count: see
// payment.Question.
func (d *Decision) takeByHand(manual payment.Operation, word payment.Outcome) {
	t := d.payments
	doneAlready := t.Ledger.Any(func(op *payment.Operation) bool {
		if manual.Kind != payment.Refund {
			return isDone(manual.Kind, manual.Payment)(op)
		}
		return op.Part == manual.Part && op.Origin == payment.ByHand && op.Attempt >= manual.Attempt && op.State() == payment.Succeeded
	})
	if doneAlready {
		d.record(d.add(manual), payment.Outcome{Status: payment.Dropped, Detail: "it had been done already"})
		return
	}
	for i := range t.Ledger {
		op := &t.Ledger[i]
		if op.Part != manual.Part || op.Payment != manual.Payment || op.Origin != payment.Called {
			continue
		}
		mayHaveLeft := op.State() == payment.Open && op.Kind == payment.Refund && !d.unsent(op)
		if op.State() == payment.Open || (op.Failed() && t.Ledger.Current(op)) {
			d.record(op, payment.Outcome{Status: payment.Replaced, Other: manual.ID()})
		}
		if mayHaveLeft {
			d.record(op, payment.Outcome{Status: payment.Doubted})
			d.prompt(op)
		}
	}
	added := d.add(manual)
	d.succeed(added, manual.Amount.Minor, word.Reference, word.Detail)
	d.mergeByReference(added)
}

// mergeByReference merges a refund made by hand with a provider's refund that has the same reference, so that the money counts once.
func (d *Decision) mergeByReference(op *payment.Operation) {
	ledger, reference := d.payments.Ledger, op.Reference()
	named := func(byHand bool) *payment.Operation {
		return ledger.Latest(func(other *payment.Operation) bool {
			return other.Kind == payment.Refund && other.Reference() == reference && other.State() != payment.Merged &&
				other.Size() > 0 && (other.Origin == payment.ByHand) == byHand && !other.Has(payment.Same)
		})
	}
	if vouched, other := named(true), named(false); reference != "" && vouched != nil && other != nil {
		d.takeWord(other, payment.Outcome{Status: payment.Same, Other: vouched.ID()})
	}
}

// takeWord appends an outcome that a person or a notice has stated, unless the operation has it already. It does so even if the provider's
// answer has made the outcome pointless, because the order waits to see the outcome in the ledger.
func (d *Decision) takeWord(op *payment.Operation, word payment.Outcome) {
	if op.HasHeard(&word) {
		return
	}
	switch word.Status {
	case payment.FailedLater:
		d.failLater(op, payment.Outcome{Detail: cmp.Or(word.Detail, "the money of "+op.Reference()+" has come back")})
	case payment.Same:
		// One refund at the provider can be merged with only one refund by hand.
		isTaken := op.Has(payment.Same)
		d.record(op, payment.Outcome{Status: payment.Same, Other: word.Other, Detail: word.Detail})
		if vouched := d.payments.Ledger.Find(word.Other); vouched != nil && vouched.State() == payment.Succeeded && !isTaken {
			d.record(vouched, payment.Outcome{
				Status: payment.Merged, Moved: d.payments.Ledger.Return(vouched), Reference: vouched.Reference(), Other: op.ID(),
			})
		}
	case payment.GivenUp, payment.Confirmed, payment.Separate:
		second := op.SecondCapture()
		d.record(op, payment.Outcome{Status: word.Status, Other: word.Other, Reference: word.Reference, Detail: word.Detail})
		if second != nil && word.Status == payment.Separate {
			d.takeReported(d.payments.Ledger.Report(op.Payment, op.Part, op.Kind, second.Minor), second.Reference)
		}
	}
}
