package stripe

import (
	"context"

	"github.com/stripe/stripe-go/v85"

	"ordersaga/internal/domain/call"
)

// refund returns all that is left of the payment, so one that a person began in part is completed.
func (p *Provider) refund(ctx context.Context, request call.Request) call.Outcome {
	if request.Reference == "" {
		return refused("the payment has no PaymentIntent, so it must be refunded by hand")
	}
	othersPending := false
	for refund, err := range p.client.V1Refunds.List(ctx, &stripe.RefundListParams{PaymentIntent: &request.Reference}).All(ctx) {
		if err != nil {
			return unknown(err)
		}
		outcome := refundOutcome(refund.Status, refund.FailureReason)
		if refund.Metadata[keyTag] == request.Key {
			return outcome
		}
		othersPending = othersPending || outcome.Status == call.Pending
	}
	if othersPending {
		return call.Outcome{Status: call.Pending, Detail: "another refund of the payment is pending"}
	}
	refund, err := p.client.V1Refunds.Create(ctx, &stripe.RefundCreateParams{
		Params: stripe.Params{IdempotencyKey: &request.Key}, PaymentIntent: &request.Reference, Metadata: tags(request),
	})
	switch failure := rejection(err); {
	case failure != nil && failure.Code == stripe.ErrorCodeChargeAlreadyRefunded:
		return call.Outcome{Status: call.Done, Detail: "Stripe had refunded it already"}
	case failure != nil:
		return refused(failure.Msg)
	case err != nil:
		return unknown(err)
	}
	return refundOutcome(refund.Status, refund.FailureReason)
}

func refundOutcome(status stripe.RefundStatus, reason stripe.RefundFailureReason) call.Outcome {
	switch status {
	case stripe.RefundStatusSucceeded:
		return call.Outcome{Status: call.Done}
	case stripe.RefundStatusFailed:
		return refused("Stripe says: " + string(reason))
	case stripe.RefundStatusCanceled:
		return refused("the refund was cancelled at Stripe")
	default:
		return call.Outcome{Status: call.Pending, Detail: "the refund is " + string(status)}
	}
}
