package cashier

import (
	"cmp"

	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/payment"
)

// This file takes what the order asks for: new operations, and a person's word on an operation.

// takeOperations acts once on each operation and each word, however often it is asked, and answers every time.
func (d *Decision) takeOperations(asked payment.Ledger) error {
	t := d.payments
	unknown := func(op *payment.Operation) bool {
		if t.Ledger.Find(op.ID()) != nil {
			return false
		}
		// Once a step is known to be lost, a person may still say that they have given the money back.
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
	case success != nil: // The provider had paid it before a restore.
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

// takeByHand records what a person has done in the provider's place. The provider is never asked for that part again.
//
// A person looked at the provider's records some time ago, and a request for the refund may have arrived since. So a refund whose
// request may have left is in doubt, and is voided. If the provider has paid it after all, both refunds count: see payment.Question.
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

// mergeByReference counts a refund once if a person and the provider both call it by the same reference.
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

// takeWord appends a person's word. It does so even if the provider has made the word pointless meanwhile, since the order waits for it.
func (d *Decision) takeWord(op *payment.Operation, word payment.Outcome) {
	if op.HasHeard(&word) {
		return
	}
	switch word.Status {
	case payment.FailedLater:
		d.failLater(op, payment.Outcome{Detail: cmp.Or(word.Detail, "the money of "+op.Reference()+" has come back")})
	case payment.Same:
		isTaken := op.Has(payment.Same) // One refund of the provider's cannot be two refunds by hand.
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
