package order

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/cashier"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/saga"
)

// This file has an order's wait for its customer's money: in checkout, or after it has shipped on terms.

// ErrNotYet refuses a request about paying that has come before the order's first payment has had an answer. It can be sent again.
var ErrNotYet = errors.New("the order's first payment has not been answered yet")

func (o *Order) atPayment() bool { return o.position() == saga.Position{Step: message.Payment} }

// AwaitsPayment reports that checkout can go on only once the customer or the bank has acted.
func (o *Order) AwaitsPayment() bool {
	if len(o.Ledger) == 0 || !o.atPayment() || o.Ledger.Any((*payment.Operation).Unacknowledged) {
		return false
	} else if next := o.Ledger.NextCharge(); next != nil {
		return next.Pending()
	}
	return cashier.MayWait(&o.Purchase, o.Ledger) && !cashier.Covered(&o.Purchase, o.Ledger)
}

// PaymentAction returns what the customer must do before the order is paid, or nil.
func (o *Order) PaymentAction() *payment.Action {
	if o.cancelling() || o.Ledger.Any((*payment.Operation).Unacknowledged) {
		return nil
	} else if deadline := o.AdditionDeadline(); !deadline.IsZero() {
		addition := o.pending(aftersale.Addition).Part
		if action := actionOn(o.Ledger.For(addition), true, deadline); action != nil {
			action.AdditionID = o.PartID(addition)
			return action
		}
	}
	return actionOn(o.Ledger.For(""), o.AwaitsPayment(), o.payBy())
}

// actionOn returns the action of the payments for one debt: that of their pending charge, or else a request to pay if the order waits.
func actionOn(ledger payment.Ledger, waits bool, deadline time.Time) *payment.Action {
	switch next := ledger.NextCharge(); {
	case next != nil && next.Pending() && next.Last().Action != nil:
		action := *next.Last().Action
		action.PaymentID = next.Payment
		return &action
	case next == nil && waits:
		return askToPay(ledger, deadline)
	}
	return nil
}

// askToPay returns the action that asks for another payment. It names the newest payment that was not dropped, and says why that failed.
func askToPay(ledger payment.Ledger, deadline time.Time) *payment.Action {
	action := &payment.Action{Type: payment.ActionPay, ExpiresAt: deadline}
	for _, id := range slices.Backward(ledger.Payments()) {
		if latest := ledger.Opening(id); latest != nil && latest.State() != payment.Dropped {
			action.PaymentID = id
			if declined := ledger.Latest(func(op *payment.Operation) bool { return op.Part == latest.Part && op.Declined() }); declined != nil {
				action.Reason = cmp.Or(declined.Result().Detail, "the payment was declined")
			}
			break
		}
	}
	return action
}

// payBy is when the order stops waiting for its money, or the zero time if only the order's timeout applies. Money that is on its way,
// such as a bank debit, cannot be called off. Cancelling its order would only have the customer debited and then refunded.
func (o *Order) payBy() (deadline time.Time) {
	if wait := o.PaymentWait(); wait > 0 {
		deadline = o.PlacedAt.Add(wait)
	}
	if next := o.Ledger.NextCharge(); next != nil && next.OnItsWayUntil().After(deadline) {
		return next.OnItsWayUntil()
	}
	return deadline
}

// PaymentDeadline is when an order that is Waiting for its money is cancelled, or the zero time. An order with lost movements has no
// deadline, since the customer may have paid before the restore.
func (o *Order) PaymentDeadline() time.Time {
	if !o.Waiting() || o.AtStep != "" || len(o.LostMovements) > 0 {
		return time.Time{}
	}
	return o.payBy()
}

// ExpirePayment cancels an order whose PaymentDeadline has passed.
func (o *Order) ExpirePayment(now time.Time) Effect {
	if deadline := o.PaymentDeadline(); deadline.IsZero() || deadline.After(now) || o.Uncompared {
		return Effect{}
	}
	return o.Cancel(message.Timeout, "it was not paid in time", now)
}

// DueAt is when the money that the customer owes must have arrived, or the zero time if the customer owes none. Money that a person has
// written off, or that the bank has taken back, does not count. Nor does that of a checkout which has only the order's usual timeout.
func (o *Order) DueAt() time.Time {
	switch {
	case len(o.Ledger) <= 1 && o.paid() && !o.ShipsOnCredit(): // The usual order has only its charge.
	case o.AwaitsPayment():
		return o.payBy()
	case o.cancelling() || !o.paid() || o.Balance().Shortfall() <= o.AcceptedShortfall:
	default:
		return o.PlacedAt.Add(o.Terms.Duration())
	}
	return time.Time{}
}

// refundsByHand lists the refunds of manual payments that a person has yet to make.
func (o *Order) refundsByHand() []payment.Claim {
	return slices.DeleteFunc(o.claims(o.Balance()), func(claim payment.Claim) bool { return !o.Ledger.IsManual(claim.Operation.Payment) })
}

// RefundByHandSince is the time since which a person has had to send back money of a manual payment, or the zero time. The money is either
// that of a refund, or what the customer has transferred beyond the amount due.
func (o *Order) RefundByHandSince() time.Time {
	receipt := o.Ledger.Latest(func(op *payment.Operation) bool { return op.Kind == payment.Charge && o.Ledger.IsManual(op.Payment) })
	if receipt == nil {
		return time.Time{}
	} else if claims := o.refundsByHand(); len(claims) > 0 {
		return claims[0].Operation.Result().Time
	} else if o.Balance().Unclaimed > 0 && o.Attention != "" {
		return receipt.Result().Time
	}
	return time.Time{}
}

// RefreshPayments has the providers of the order's pending payments asked again now. It changes nothing if no payment is pending.
func (o *Order) RefreshPayments(now time.Time) Effect {
	if o.Ledger.NextCharge() == nil && !o.atPayment() {
		return Effect{}
	}
	command := o.subject().Message(message.Fact{Type: message.RefreshPayments, Time: now}, 1)
	command.Format = message.Format
	return Effect{Changed: true, Messages: []message.Message{command}}
}

// withdrawTooLargeTry calls off a try after checkout that is for more than is now due, as when the goods have come back meanwhile.
func (o *Order) withdrawTooLargeTry(now time.Time) []message.Message {
	try := o.Ledger.For("").NextCharge()
	if try == nil || !o.paid() || o.cancelling() || try.Unacknowledged() || try.State() != payment.Open || try.Has(payment.Withdrawn) ||
		try.Amount.Minor <= o.Balance().Shortfall() {
		return nil
	}
	return o.stateOutcome(try, payment.Outcome{Status: payment.Withdrawn}, now)
}

// undecidedTry returns the id of the payment that may yet bring the rest of a fulfilled order's money, or "".
func (o *Order) undecidedTry() string {
	if try := o.Ledger.For("").NextCharge(); try != nil && o.Status == Fulfilled {
		return try.Payment
	}
	return ""
}

// refundExcessOf refunds what a try has taken beyond what was still due. That happens if the try succeeds before withdrawTooLargeTry can
// call it off.
func (o *Order) refundExcessOf(paymentID string, now time.Time) []message.Message {
	if paymentID == "" || o.Ledger.Opening(paymentID).State() != payment.Succeeded || o.Balance().Held > 0 || !o.mayRetryRefusals() {
		return nil
	}
	return o.payDebt("the payment was for more than was still due", now)
}

// checkTakesMoney refuses another try at paying, or the record of money that has arrived, if the order's state does not allow it.
func (o *Order) checkTakesMoney(kind aftersale.Kind) error {
	switch ending := o.cancelling() || o.DeferredCancel != nil; {
	case !slices.Contains(o.Steps(), message.Payment):
		return fmt.Errorf("%w: its plan has no payment", ErrUnfitting)
	case ending && kind == aftersale.PaymentTry:
		return fmt.Errorf("%w: it is cancelled, or is being cancelled", ErrUnfitting)
	case len(o.Ledger) > 0 || ending:
		return nil
	case o.Waiting():
		return fmt.Errorf("%w: it waits at the step %s, which comes before its payment", ErrUnfitting, o.AtStep)
	}
	return ErrNotYet
}

// announcePaying publishes PaymentRequired once for each thing that the customer is asked to do. It publishes OrderPaid when an order that
// had to wait for its money has all of it. An order that is paid at once gets neither.
func (o *Order) announcePaying(now time.Time) {
	if action := o.PaymentAction(); action != nil && action.Type != payment.ActionProcessing {
		announced := func(f message.Fact) bool {
			return f.Type == message.PaymentRequired && f.Action != nil && f.PaymentID == action.PaymentID && f.Action.Type == action.Type
		}
		if action = action.WithoutSecret(); !slices.ContainsFunc(o.Facts, announced) {
			o.publish(message.Fact{Type: message.PaymentRequired, PaymentID: action.PaymentID, Action: action}, now)
		}
	}
	asked := func(f message.Fact) bool {
		return f.Type == message.PaymentRequired && o.Ledger.AdditionOf(f.PaymentID) == ""
	}
	waited := slices.ContainsFunc(o.Facts, asked) || o.Ledger.For("").Any(func(op *payment.Operation) bool {
		return op.Kind == payment.Expect || (op.IsCharge() && op.Has(payment.Waiting))
	})
	paidBefore := o.History != nil && o.History.Paid.Decimal() == o.Total
	if !waited || paidBefore || !o.paid() || o.cancelling() || o.Facts.Has(message.OrderPaid) {
		return
	}
	if b := o.Balance(); b.Shortfall() == 0 && b.Authorized > 0 {
		o.publish(message.Fact{Type: message.OrderPaid}, now)
	}
}

// dropChargesOfLostRecord ends the charges that the order has as open, when the payment service has given up the step without saying what
// became of them. That service's database has then lost the order, and a person has resolved it.
func (o *Order) dropChargesOfLostRecord(m *message.Message) {
	if m.Type != message.PaymentCancelled || len(m.Operations) > 0 || message.ResolutionIn(m.Detail) == "" {
		return
	}
	for i := range o.Ledger {
		if op := &o.Ledger[i]; op.IsCharge() && op.State() == payment.Open && !op.Has(payment.Withdrawn) {
			op.Outcomes = append(op.Outcomes, payment.Outcome{Status: payment.Dropped, Time: m.Time})
		}
	}
}
