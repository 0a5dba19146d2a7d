package ledger

import (
	"fmt"
	"time"

	"ordersaga/internal/domain/account"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/saga"
)

// Payment is the checkout's record of a payment, with its balance.
type Payment struct {
	*participant.Record
	*Balance
}

// Step returns the payment step as it applies now.
func (p Payment) Step() *saga.Step { return saga.PaymentOf(p.Purchase, p.Captured) }

// ChargeReference is the provider's name for the money that was taken, which a refund names.
func (p Payment) ChargeReference() string {
	if p.CaptureReference != "" {
		return p.CaptureReference
	}
	return p.Reference
}

// Remaining is the money that nothing but a cancellation has a claim on.
func (p Payment) Remaining() Amount { return p.Left(TotalOf(p.Purchase)) }

// Call completes the record's request. An undo waits for a capture, whose outcome decides between a refund and a release.
func (p Payment) Call(request call.Request) call.Request {
	switch {
	case p.Capturing:
		return call.Request{}
	case request.Operation != call.Refund:
		return request
	case p.Cancellation != nil && p.Cancellation.Minor != p.Purchase.Total.Units:
		request.Amount = money.Given(p.Purchase.Decimal(p.Cancellation.Minor))
	}
	request.Reference = p.ChargeReference()
	return request
}

// FollowUp is a refund or a capture on which a decision has just been made.
type FollowUp struct {
	*participant.Record
	Decision *participant.Decision
	Amount   Amount
}

// Follow brings the balance in line with a follow-up, and ends one that must make no call.
func (p Payment) Follow(f FollowUp) {
	p.FixCancellation()
	if f.Part == saga.CapturePart {
		p.followCapture(f)
	} else {
		p.followRefund(f)
		p.followByHand(f)
	}
	p.FixCancellation()
}

func (p Payment) followRefund(f FollowUp) {
	if f.State == participant.UndoRefused {
		p.recount(f)
	}
	deducted, owed := p.Find(f.Part) != nil, f.State == participant.Undoing || f.State == participant.UndoRefused
	switch {
	case owed && !deducted && p.cancelling():
		f.Decision.Skip("the refund of the order's cancellation includes it")
	case f.State == participant.Undoing && (!deducted || f.Decision.Unsent || p.Find(f.Part).Refused):
		p.Restore(f.Part) // Until a request has left, a chargeback can still take the money.
		if left := p.unclaimed(); f.Amount.Minor > left {
			detail := fmt.Sprintf("only %s of the payment is left", p.Purchase.Decimal(left))
			f.Decision.Report(f.Request(saga.Refund), call.Outcome{Status: call.Refused, Reason: p.whyLessIsLeft(), Detail: detail})
			if leftOutOfCancellation := deducted && p.cancelling(); !leftOutOfCancellation {
				return
			}
		}
		p.Deduct(Deduction{Part: f.Part, Amount: f.Amount, Pending: true})
		if f.State == participant.UndoRefused { // The check above has refused it.
			p.recount(f)
		}
	case f.State == participant.Undone:
		paid := Deduction{Part: f.Part, Amount: f.Amount}
		p.Deduct(paid)
		*p.Find(f.Part) = paid
	}
	if deduction := p.Find(f.Part); deduction != nil {
		deduction.Refused = f.State == participant.UndoRefused
	}
}

func (p Payment) whyLessIsLeft() message.Reason {
	var disputed int64
	for _, deduction := range p.Deductions {
		if deduction.Kind == account.Chargeback || deduction.Kind == account.ChargebackReversed {
			disputed += deduction.Minor
		}
	}
	if disputed > 0 {
		return message.Disputed
	}
	return ""
}

func (p Payment) followCapture(f FollowUp) {
	uncaptured := Deduction{Part: f.Part, Amount: TotalOf(p.Purchase).Minus(f.Amount)}
	switch tooLate := p.State != participant.Done && !p.Capturing && !p.Captured; {
	case f.State == participant.Skipped:
	case tooLate:
		if f.State != participant.Undone {
			f.Decision.Skip("the order's cancellation releases the hold")
		}
	case f.State == participant.Undoing:
		p.Capturing = true
		p.Deduct(uncaptured)
	case f.State == participant.Undone && !p.Captured:
		p.Capturing, p.Captured, p.CaptureReference = false, true, f.Journal.Last().ProviderReference
		p.Deduct(uncaptured)
	case f.State == participant.UndoRefused:
		p.Capturing = false
		p.Restore(f.Part)
	}
}

// RecordAtProvider takes in a movement that has happened at the provider, and returns the deductions that are new. A refund's failure
// that comes before the refund brings that along. Tax is worked out in proportion unless the amount has any.
func (p Payment) RecordAtProvider(kind account.Kind, reference string, amount Amount, now time.Time) (added []Deduction) {
	part := account.PartAtProvider(kind, reference)
	if p.Find(part) != nil {
		return nil
	}
	p.FixCancellation()
	if amount.Tax == 0 {
		amount = TotalOf(p.Purchase).Portion(amount.Minor)
	}
	if kind == account.ProviderRefundFailed {
		added = p.RecordAtProvider(account.ProviderRefund, reference, amount, now)
		amount = p.Find(account.PartAtProvider(account.ProviderRefund, reference)).Amount
	}
	if kind == account.ProviderRefundFailed || kind == account.ChargebackReversed {
		amount = amount.Negated()
	}
	deduction := Deduction{Part: part, Amount: amount, Kind: kind, Reference: reference, Time: &now}
	p.Deduct(deduction)
	return append(added, deduction)
}

// Recorded tells the order of those deductions that are movements at the provider.
func (p Payment) Recorded(deductions ...Deduction) (messages []message.Message) {
	for _, deduction := range deductions {
		if !deduction.Kind.AtProvider() {
			continue
		}
		subject, amount := p.Subject, p.Purchase.Decimal(max(deduction.Minor, -deduction.Minor))
		subject.Part = deduction.Part
		m := subject.Message(message.Fact{Type: message.TransactionRecorded, Time: *deduction.Time}, 1)
		m.Entry = &account.Entry{Kind: deduction.Kind, Amount: money.Given(amount), Reference: deduction.Reference}
		messages = append(messages, m)
	}
	return messages
}
