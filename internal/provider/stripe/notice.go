package stripe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/stripe/stripe-go/v85"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/validate"
)

// Notice verifies and reads a webhook. It is not relevant unless it is about a payment, refund or dispute of an order.
// An event about any other kind of object is a call.ErrUnusableNotice.
func (p *Provider) Notice(ctx context.Context, body []byte, header http.Header) (notice call.Notice, relevant bool, err error) {
	if err := stripe.ValidatePayload(body, header.Get("Stripe-Signature"), p.webhookSecret); err != nil {
		return notice, false, fmt.Errorf("%w: the Stripe-Signature is not valid: %w", call.ErrForgedNotice, err)
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	object, err := p.subjectOf(ctx, body)
	if err != nil {
		return notice, false, err
	}
	notice.OrderID = object.Metadata[orderIDMetadata]
	paid := object.Status == string(stripe.PaymentIntentStatusSucceeded)
	held := object.Status == string(stripe.PaymentIntentStatusRequiresCapture)
	switch {
	case object.Object == refundObject:
		notice.Operation, notice.Reference = call.Refund, object.PaymentIntent
		notice.Part = validate.Clean(call.PartOf(object.Metadata[refundIDMetadata]), validate.MaxTextBytes)
		notice.Status = refundOutcome(&stripe.Refund{Status: stripe.RefundStatus(object.Status)}).Status
		if notice.Status == call.Refused && madeByOrdersaga(object.Metadata) {
			notice.FailedRefund = validate.Clean(object.ID, validate.MaxTextBytes)
		}
	case object.Object == disputeObject:
		notice.Reference = object.PaymentIntent
	case object.Object == intentObject && (paid || held):
		notice.Operation, notice.Status, notice.Reference = call.Charge, call.Done, validate.Clean(object.ID, validate.MaxTextBytes)
	}
	if ended := paid || object.Status == string(stripe.PaymentIntentStatusCanceled); ended && notice.OrderID != "" &&
		object.CaptureMethod == string(stripe.PaymentIntentCaptureMethodManual) {
		notice.Reference = validate.Clean(object.ID, validate.MaxTextBytes)
		if notice.Captured, err = p.capturedOfEndedHold(ctx, object.ID); err != nil {
			return notice, false, fmt.Errorf("looking up a hold that has ended: %w", err)
		}
	}
	unasked := object.Object == disputeObject || (object.Object == refundObject && !madeByOrdersaga(object.Metadata))
	if unasked && notice.Reference != "" {
		if notice.OrderID, notice.Movements, err = p.lookUp(ctx, notice.Reference); err != nil {
			return notice, false, fmt.Errorf("looking up the payment of a %s: %w", object.Object, err)
		}
	}
	return notice, validate.OrderID(notice.OrderID) == "", nil
}

func madeByOrdersaga(metadata map[string]string) bool { return metadata[callKeyMetadata] != "" }

// lookUpTimeout ends before Stripe gives up on the delivery of a webhook.
const lookUpTimeout = 8 * time.Second

// lookUp returns the order that an intent was made for, if any, and the movements of it that ordersaga did not ask for.
func (p *Provider) lookUp(ctx context.Context, intentID string) (orderID string, movements []call.Movement, _ error) {
	var postings []posting
	metadata, err := p.metadataOf(ctx, intentID)
	if orderID = metadata[orderIDMetadata]; orderID != "" {
		postings, err = p.unaskedPostings(ctx, intentID)
	}
	if err != nil {
		return "", nil, errors.New(unknown(err).Detail)
	}
	for _, found := range postings {
		movement, err := found.movement(orderID)
		if err != nil {
			return "", nil, err
		}
		movements = append(movements, movement)
	}
	return orderID, movements, nil
}

// metadataOf returns nil for an intent that the account does not have.
func (p *Provider) metadataOf(ctx context.Context, intentID string) (map[string]string, error) {
	intent, err := p.client.V1PaymentIntents.Retrieve(ctx, intentID, nil)
	if isNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return intent.Metadata, nil
}

// unaskedPostings lists what others' refunds, and disputes, have done to a payment. Each comes before its reversal.
func (p *Provider) unaskedPostings(ctx context.Context, intentID string) (postings []posting, _ error) {
	refunds, err := p.refundsOf(ctx, intentID, "data.failure_balance_transaction")
	if err != nil {
		return nil, err
	}
	for _, refund := range slices.Backward(refunds) {
		if madeByOrdersaga(refund.Metadata) {
			continue
		}
		reversal := refund.FailureBalanceTransaction
		if stands(refund) || reversal != nil {
			postings = append(postings, refundPosting(refund, call.MovementRefund, refund.Created))
		}
		if reversal != nil {
			postings = append(postings, refundPosting(refund, call.MovementRefundFailed, reversal.Created))
		}
	}
	for dispute, err := range p.client.V1Disputes.List(ctx, &stripe.DisputeListParams{PaymentIntent: &intentID}).All(ctx) {
		if err != nil {
			return nil, err
		}
		withdrawalFirst := func(a, b *stripe.BalanceTransaction) int { return cmp.Compare(a.Amount, b.Amount) }
		for _, transaction := range slices.SortedFunc(slices.Values(dispute.BalanceTransactions), withdrawalFirst) {
			postings = append(postings, disputePosting(dispute, transaction).exact(refunds))
		}
	}
	return slices.DeleteFunc(postings, func(found posting) bool { return found.kind == "" }), nil
}
