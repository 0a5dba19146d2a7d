package order

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/cashier"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/payment"
)

// This file handles lost movements: money that moved at the provider after a backup, and that is missing from the restored database.
//
// While an order has a lost movement, it is flagged, its dispatch is blocked, and it pays no refund. The movement is recorded in one of
// three ways. A call is repeated under its original key, and the provider returns the original result. Or the shop sends a request again,
// and its amount matches a lost refund, so no call is made. Or a person resolves the order as "recorded".

// Recorded is the resolution that enters the order's lost movements in its ledger, as the provider's records show them.
const Recorded Resolution = "recorded"

// ErrRecovering refuses a request for now, because the order may lack changes that a restore has lost. The same request can be sent again.
var ErrRecovering = errors.New("the shop has been restored from a backup")

var errNotCompared = fmt.Errorf("%w, and the payment provider's records since that backup have not been read yet", ErrRecovering)

// duplicateRefundWindow is how long the order refuses another refund of the same amount after a lost refund has been entered again. Both
// the shop's system and a person may re-enter the same lost refund, and the second request would look like a new refund and be paid.
const duplicateRefundWindow = 24 * time.Hour

// LostMovement is money that moved at the provider after a backup was taken, and that is missing from the restored database.
type LostMovement struct {
	// Provider is the name of the provider whose records have the movement.
	Provider  string            `json:"provider"`
	Kind      call.MovementKind `json:"kind"`
	Reference string            `json:"reference"`
	Minor     int64             `json:"minor"`
	// Accepted says that the movement is to be recorded as soon as no call about the order's money is under way.
	Accepted bool `json:"accepted,omitempty"`
}

func (o *Order) lostRefund(op *payment.Operation) LostMovement {
	return LostMovement{Provider: o.Ledger.ProviderOf(op.Payment), Kind: call.MovementRefund, Reference: op.Reference()}
}

func (m LostMovement) same(other LostMovement) bool {
	return m.Provider == other.Provider && m.Kind == other.Kind && m.Reference == other.Reference
}

// NoteLostMovements stores the movements, oldest first, that a comparison found in the provider's records but not in the restored
// database.
func (o *Order) NoteLostMovements(movements []LostMovement, now time.Time) Effect {
	if len(movements) == 0 {
		return Effect{}
	}
	for _, movement := range movements {
		if !slices.ContainsFunc(o.LostMovements, movement.same) {
			// Accept a chargeback without asking a person, since no request that the shop sends again could duplicate it.
			movement.Accepted = movement.Kind == call.MovementChargeback
			o.LostMovements = append(o.LostMovements, movement)
		}
	}
	if o.Ledger.NextCharge() != nil { // A pending payment may have succeeded since the backup, and its next poll may be hours away.
		return o.advance(now).after(o.RefreshPayments(now).Messages)
	}
	return o.advance(now)
}

// dropRecordedMovements removes from LostMovements the movements that the ledger now has.
func (o *Order) dropRecordedMovements() {
	if len(o.LostMovements) == 0 {
		return
	}
	captured := o.Balance().Paid
	if neverPaid := o.Status == Cancelled && captured == 0; neverPaid && lostNet(o.LostMovements) == 0 {
		o.LostMovements = nil // The lost movements cancel out, and the ledger shows no payment, so there is nothing to record.
	}
	o.LostMovements = slices.DeleteFunc(o.LostMovements, func(lost LostMovement) bool {
		ledger := o.ledgerAt(lost.Provider)
		if lost.Kind == call.MovementCharge {
			return slices.ContainsFunc(ledger.Payments(), func(id string) bool { return lost.isChargeOf(ledger.Of(id)) })
		}
		known := ledger.Known(payment.AnyPayment, aftersale.OperationKinds[cashier.KindAtProvider(lost.Kind)], lost.Reference)
		return known != nil && (lost.Kind != call.MovementRefundFailed || known.Has(payment.FailedLater))
	})
}

// isChargeOf reports that one payment's operations have the lost charge. Two charges can have one amount, and only their references tell
// them apart. A person's reference may be missing or wrong.
func (m LostMovement) isChargeOf(own payment.Ledger) bool {
	named := func(reference string) bool { return reference == m.Reference || reference == "" }
	return own.Any(func(op *payment.Operation) bool {
		if capture := op.Find(payment.CapturedToo); capture != nil { // The payment also has money that did not come through the provider.
			return capture.Minor == m.Minor && named(capture.Reference)
		}
		return op.Moved().Minor > 0 && own.Balance(0).Paid == m.Minor && (named(op.Reference()) || op.VouchedAt != nil)
	})
}

// ledgerAt returns the operations of the payments that were made at a provider.
func (o *Order) ledgerAt(provider string) payment.Ledger {
	return slices.DeleteFunc(slices.Clone(o.Ledger), func(op payment.Operation) bool { return o.Ledger.ProviderOf(op.Payment) != provider })
}

// lostNet returns the net effect of the movements on the shop's money: charges and money that came back, less refunds and chargebacks.
func lostNet(movements []LostMovement) (minor int64) {
	for _, lost := range movements {
		if lost.Kind == call.MovementRefund || lost.Kind == call.MovementChargeback {
			minor -= lost.Minor
		} else {
			minor += lost.Minor
		}
	}
	return minor
}

// unexplainedMovements returns the lost movements, except those that match a call under way, whose answer will record them.
func (o *Order) unexplainedMovements() []LostMovement {
	if len(o.LostMovements) == 0 {
		return nil
	}
	left := slices.Clone(o.LostMovements)
	for _, op := range slices.Concat(o.Ledger, o.expectedUndoOperations()) {
		if i := o.findLost(left, &op); i >= 0 && op.State() == payment.Open && op.Kind != payment.Release {
			left = slices.Delete(left, i, i+1)
		}
	}
	return left
}

// findLost returns the index of a movement that an operation would make if it succeeded, or -1.
func (o *Order) findLost(movements []LostMovement, op *payment.Operation) int {
	provider, kind := cmp.Or(op.Provider, o.Ledger.ProviderOf(op.Payment)), cashier.MovementOf(op, payment.Succeeded)
	return slices.IndexFunc(movements, func(m LostMovement) bool {
		return m.Provider == provider && m.Kind == kind && m.Minor == op.Amount.Minor
	})
}

// mayBeCapture reports a lost charge that is taken for the capture of a hold. A provider may give a capture a reference of its own, so
// only a charge of just what an addition waits for is taken for something else.
func (o *Order) mayBeCapture(lost LostMovement) bool {
	isHold := func(id string) bool { return o.Ledger.Reference(id) == lost.Reference }
	return lost.Kind == call.MovementCharge && o.mayCapture() && (o.Account().Unpaid().Minor != lost.Minor || slices.ContainsFunc(o.uncaptured(), isHold))
}

// lostCapture returns the sum of the captures that providers made after the backup and that the restored order has not asked for.
func (o *Order) lostCapture() (minor int64) {
	for _, lost := range o.LostMovements {
		if o.mayBeCapture(lost) {
			minor += lost.Minor
		}
	}
	return minor
}

// capturedAnotherAmount reports a lost capture whose amount differs from what is due now. The shortages or refunds that lowered
// the capture must be entered again before it is recorded. Entered afterwards, they would be paid out a second time.
func (o *Order) capturedAnotherAmount() bool {
	return o.lostCapture() > 0 && o.lostCapture() != o.CaptureAtDispatch()
}

// shipmentRepeatsLostCapture reports that a shipment should be accepted despite a lost movement, because it would request exactly the lost
// capture, and nothing else blocks dispatch. It is false if all the money has since gone back, because the order may have been cancelled.
func (o *Order) shipmentRepeatsLostCapture() bool {
	return o.lostCapture() > 0 && !o.capturedAnotherAmount() && lostNet(o.LostMovements) > 0 && len(o.blocks()) == 0
}

// matchLostMovements keeps a request from moving money twice after a restore. While the order has lost movements, a request may move only
// the amounts of those. Its operations are then marked as paid, and the reference of the first movement is returned. The match is by
// amount, because a provider's statement does not say which idempotency key made a movement.
func (o *Order) matchLostMovements(plan *aftersale.Plan, now time.Time) (reference string, _ error) {
	unexplained, payout := o.unexplainedMovements(), plan.Payout()
	charges := plan.Entry.Kind == aftersale.PaymentTry && plan.Operations[0].IsCharge()
	switch {
	case plan.Entry.Kind == aftersale.Addition:
		return "", o.checkAdditionRepeats(plan, unexplained)
	case charges && !slices.ContainsFunc(unexplained, func(lost LostMovement) bool { return lost.Kind == call.MovementCharge }):
		return "", nil
	case charges:
	case plan.Entry.Refund == nil:
		return "", nil
	case len(unexplained) == 0:
		return "", o.checkNotRepeatOfLostRefund(payout, now)
	case payout == 0 && o.Worth()-plan.Entry.Minor() >= o.lostCapture():
		return "", nil
	}
	left, matched := slices.Clone(unexplained), len(plan.Operations) > 0
	for i := range plan.Operations {
		op := &plan.Operations[i]
		if at := o.findLost(left, op); at >= 0 {
			o.markAsPaid(op, left[at], now)
			reference, left = cmp.Or(reference, left[at].Reference), slices.Delete(left, at, at+1)
		} else if !o.Ledger.IsManual(op.Payment) {
			matched = false
		}
	}
	if !matched {
		verb := map[bool]string{true: "charge", false: "refund"}[charges]
		return "", fmt.Errorf("%w: it would %s %s. %s", ErrUnfitting, verb, o.money(plan.Entry.Minor()), o.describeLost(unexplained))
	}
	return reference, nil
}

// checkAdditionRepeats is matchLostMovements for an addition, whose operations are made later. It also refuses to count a charge that was
// refunded since, as the charge of a failed addition is.
func (o *Order) checkAdditionRepeats(plan *aftersale.Plan, unexplained []LostMovement) error {
	if len(unexplained) == 0 {
		return nil
	}
	operations := o.Account().PlanExchange(plan.Part, plan.Entry).Operations
	if slices.ContainsFunc(unexplained, func(lost LostMovement) bool { return lost.Kind == call.MovementCharge }) {
		for _, listed := range plan.Paying.Payments {
			operations = append(operations, payment.OpenAt(listed.Provider, "", plan.Part, payment.Amount{Minor: listed.Amount.Decimal().Units}, false))
		}
	}
	for _, op := range operations {
		at := o.findLost(unexplained, &op)
		givenBack := func(lost LostMovement) bool {
			return op.IsCharge() && lost.Kind == call.MovementRefund && lost.Provider == op.Provider && lost.Minor == op.Amount.Minor
		}
		if manual := op.Kind == payment.Expect || o.Ledger.IsManual(op.Payment); !manual && (at < 0 || slices.ContainsFunc(unexplained[at:], givenBack)) {
			return fmt.Errorf("%w: it would move %s again. %s", ErrUnfitting, o.money(op.Amount.Minor), o.describeLost(unexplained))
		}
	}
	return nil
}

// adoptLostMovements marks as paid each planned operation that matches a lost movement, and returns the operations. It is for the steps of
// an addition, which are taken after its request was accepted.
func (o *Order) adoptLostMovements(operations []payment.Operation, now time.Time) []payment.Operation {
	left := o.unexplainedMovements()
	for i := range operations {
		if at := o.findLost(left, &operations[i]); at >= 0 && operations[i].Kind != payment.Expect {
			o.markAsPaid(&operations[i], left[at], now)
			left = slices.Delete(left, at, at+1)
		}
	}
	return operations
}

// markAsPaid gives a planned operation the success that it had before the restore, so that no call is made for it.
func (o *Order) markAsPaid(op *payment.Operation, lost LostMovement, now time.Time) {
	if op.Kind == payment.Authorize { // The lost movement is the hold's capture, so the money has been taken.
		op.Kind = payment.Charge
	}
	op.Outcomes = []payment.Outcome{{
		Status: payment.Succeeded, Time: now, Moved: o.Ledger.Movement(op, lost.Minor), Reference: lost.Reference,
		Detail: "the provider had paid it before the restore",
	}}
}

func (o *Order) checkNotRepeatOfLostRefund(payout int64, now time.Time) error {
	for _, earlier := range o.AfterSales {
		reentered := o.Ledger.Known(payment.AnyPayment, payment.Refund, earlier.PaidAs)
		if reentered != nil && reentered.Size() == payout && now.Before(earlier.Facts[0].Time.Add(duplicateRefundWindow)) {
			return fmt.Errorf("%w: the refund %s of %s, from before the restore, is in the books already, and this may be the same refund. "+
				`If it is, enter a return's units with "refund":false. If it is a new refund, send it tomorrow under a new key`,
				ErrUnfitting, earlier.PaidAs, o.money(payout))
		}
	}
	return nil
}

// recordedRefundFor returns the part of the lost refund that a request repeats, or "".
//
// After a restore, a cancellation records the order's lost refunds by itself if they add up to all the money. If the carrier then refuses
// to cancel, the shop may still send the request that made one of those refunds. That request finds nothing left to refund, and is
// answered with the recorded refund instead of an error.
func (o *Order) recordedRefundFor(request aftersale.Request, refusal error, now time.Time) string {
	if request.Kind != aftersale.Refund || !errors.Is(refusal, aftersale.ErrExceeds) || !o.CancelRefused() || o.Worth() > 0 {
		return ""
	}
	for _, sale := range o.AfterSales {
		recordedAt := sale.Facts[0].Time
		cancelledSince := func(f message.Fact) bool {
			return f.Type == message.CancellationRequested && !f.Time.Before(recordedAt)
		}
		if sale.Entry.Kind != aftersale.ProviderRefund || sale.PaidAs == "" || !slices.ContainsFunc(o.Facts, cancelledSince) ||
			!now.Before(recordedAt.Add(duplicateRefundWindow)) {
			continue
		}
		claimed := slices.ContainsFunc(o.Receipts, func(r Receipt) bool { return r.Part == sale.Part })
		if !claimed && (request.Amount == "" || request.Amount.Decimal().Compare(sale.Entry.Amount.Decimal()) == 0) {
			return sale.Part
		}
	}
	return ""
}

// mayRecordLostMovements reports that the order has lost movements which will not be recorded unless a person acts.
func (o *Order) mayRecordLostMovements() bool {
	return !o.catchingUp() && slices.ContainsFunc(o.unexplainedMovements(), func(lost LostMovement) bool { return !lost.Accepted })
}

// shopHoldsMoney reports that some of the order's money is still with the shop, counting its lost movements too.
func (o *Order) shopHoldsMoney() bool {
	return o.Balance().Kept()+lostNet(o.LostMovements) > 0
}

// allIsRefunded reports that the order's refunds, with its lost ones, add up to all that was paid. A chargeback does not count, because it
// leaves the order's worth alone, and the shop may win that money back.
func (o *Order) allIsRefunded() bool {
	withoutDisputes := slices.DeleteFunc(slices.Clone(o.LostMovements), func(lost LostMovement) bool {
		return lost.Kind == call.MovementChargeback || lost.Kind == call.MovementChargebackReversed
	})
	b := o.Balance()
	return b.Paid-b.Refunded+lostNet(withoutDisputes) <= 0
}

func (o *Order) acceptLostMovements() {
	for i := range o.LostMovements {
		o.LostMovements[i].Accepted = true
	}
}

// recordAcceptedMovements records the accepted lost movements, oldest first. It waits while any payment call is under way, since that call
// may be the same movement. A movement that cannot be recorded, such as the charge of a cancelled order, is dropped here, and the
// comparison with the provider then reports it as a difference.
func (o *Order) recordAcceptedMovements(now time.Time) (messages []message.Message) {
	for len(o.LostMovements) > 0 && o.LostMovements[0].Accepted && !o.catchingUp() && !o.moneyIsMoving() {
		lost := o.LostMovements[0]
		if kind := cashier.KindAtProvider(lost.Kind); kind != "" {
			request := aftersale.Request{Kind: kind, Amount: money.Given(o.Decimal(lost.Minor)), Reference: lost.Reference}
			request.PaymentID = o.PaymentAt(lost.Provider, kind, lost.Reference, lost.Minor)
			_, effect, _ := o.recordMovement(request, "it is in the provider's records since the backup", now)
			messages = append(messages, effect.Messages...)
		} else {
			messages = append(messages, o.recordLostCharge(lost, now)...)
		}
		o.LostMovements = slices.DeleteFunc(o.LostMovements, lost.same)
		messages = append(messages, o.advance(now).Messages...)
	}
	return messages
}

// recordLostCharge records a lost charge as the capture of a hold at its provider, or else as a new payment. If the order does not wait
// for that payment, as when a restore has lost its addition, the shop then owes the money.
func (o *Order) recordLostCharge(lost LostMovement, now time.Time) []message.Message {
	for _, capture := range o.planCaptures(o.uncaptured()) {
		if o.mayBeCapture(lost) && o.Ledger.ProviderOf(capture.Payment) == lost.Provider && lost.Minor <= o.Ledger.Of(capture.Payment).Balance(0).Authorized {
			capture.Amount = capture.Amount.Portion(lost.Minor)
			return o.capture([]payment.Operation{capture}, "the provider captured it after the backup", now)
		}
	}
	if o.Status != Fulfilled && !o.AwaitsPayment() {
		return nil
	}
	account, part := o.Account(), aftersale.Part(lost.Provider+" "+lost.Reference)
	plan, err := account.Plan(part, aftersale.Request{Kind: aftersale.PaymentTry, Provider: lost.Provider, Amount: money.Given(o.Decimal(lost.Minor))}, now)
	if err != nil && o.Status != Fulfilled {
		return nil
	} else if err != nil {
		plan = account.PlanOverpayment(part, lost.Provider, lost.Minor)
	}
	o.markAsPaid(&plan.Operations[0], lost, now)
	messages := o.add(AfterSale{Part: plan.Part, Entry: plan.Entry}, "it is in the provider's records since the backup", now)
	return append(messages, o.requestOperations(now, plan.Operations...)...)
}

// PaymentAt returns the payment that a refund or a chargeback in a provider's records belongs to. A statement does not name the payment,
// so this is the payment that has the movement's reference already, or else one at that provider with just that amount left, or else the
// first one that has enough.
func (o *Order) PaymentAt(provider string, kind aftersale.Kind, reference string, minor int64) (paymentID string) {
	ledger := o.ledgerAt(provider)
	if known := cmp.Or(ledger.Known(payment.AnyPayment, aftersale.OperationKinds[kind], reference),
		ledger.Known(payment.AnyPayment, payment.Chargeback, reference)); known != nil {
		return known.Payment
	}
	ids := ledger.Payments()
	if i := slices.IndexFunc(ids, func(id string) bool { return ledger.Of(id).Balance(0).Kept() == minor }); i >= 0 {
		return ids[i]
	}
	for _, id := range ids {
		if b := ledger.Of(id).Balance(0); b.Kept() >= minor {
			return id
		} else if b.Paid > 0 {
			paymentID = id
		}
	}
	return paymentID
}

func (o *Order) moneyIsMoving() bool {
	return o.Ledger.Any(func(op *payment.Operation) bool { return op.State() == payment.Open && o.isWorkedOn(op) }) || len(o.expectedUndoOperations()) > 0
}

func (o *Order) explainLostMovements() string {
	if !o.mayRecordLostMovements() {
		return ""
	}
	advice := "Enter again the payment, addition, shipment, return, refund or cancellation that caused it, which moves no money a second time. " +
		"If there was none, resolve the order as recorded."
	if o.Status == Cancelled || o.Status == Cancelling {
		advice = "The order is cancelled, but its parcel may have left before the restore. Ask the carrier, and refund the customer " +
			"at the provider only if it has not. Then resolve the order as recorded."
	}
	return o.describeLost(o.unexplainedMovements()) + " " + advice
}

func (o *Order) describeLost(movements []LostMovement) string {
	var named []string
	for _, lost := range movements[:min(len(movements), maxExplanations)] {
		named = append(named, fmt.Sprintf("the %s %s of %s", lost.Kind, lost.Reference, o.money(lost.Minor)))
	}
	if more := len(movements) - len(named); more > 0 {
		named = append(named, fmt.Sprintf("%d more", more))
	}
	return "The provider has moved money since the backup that the restored books lack: " + strings.Join(named, ", ") + "."
}
