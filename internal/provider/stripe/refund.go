package stripe

import (
	"cmp"
	"context"
	"slices"

	"github.com/stripe/stripe-go/v85"

	"ordersaga/internal/domain/call"
)

// refund pays back whatever is left of the payment, so it completes a partial refund that a person made.
func (p *Provider) refund(ctx context.Context, request call.Request) call.Outcome {
	if request.Reference == "" {
		return refused("the payment has no PaymentIntent, so it must be refunded by hand")
	}
	var refunds []*stripe.Refund
	for refund, err := range p.client.V1Refunds.List(ctx, &stripe.RefundListParams{PaymentIntent: &request.Reference}).All(ctx) {
		if err != nil {
			return unknown(err)
		}
		refunds = append(refunds, refund)
	}
	ours := slices.IndexFunc(refunds, func(refund *stripe.Refund) bool { return refund.Metadata[callKeyMetadata] == request.Key })
	pending := func(refund *stripe.Refund) bool { return refundOutcome(refund).Status == call.Pending }
	switch {
	case request.Intent == call.Recheck:
		return recheck(refunds, request)
	case ours >= 0:
		return refundOutcome(refunds[ours])
	case request.Intent == call.Void:
		// If Stripe carries out the request later after all, its webhook triggers another look-up.
		return call.Outcome{Status: call.Abandoned}
	case slices.ContainsFunc(refunds, pending):
		return call.Outcome{Status: call.Pending, Detail: "another refund of the payment is pending"}
	}
	return p.createRefund(ctx, request)
}

func (p *Provider) createRefund(ctx context.Context, request call.Request) call.Outcome {
	refund, err := sendIdempotently(request.Key, func(keyed stripe.Params) (*stripe.Refund, error) {
		params := &stripe.RefundCreateParams{Params: keyed, PaymentIntent: &request.Reference, Metadata: metadata(request)}
		return p.client.V1Refunds.Create(ctx, params)
	})
	switch failure := rejection(err); {
	case failure != nil && failure.Code == stripe.ErrorCodeChargeAlreadyRefunded:
		return call.Outcome{Status: call.Done, Detail: "Stripe had refunded it already"}
	case failure != nil:
		return refusedRefund(string(failure.Code), failure.Msg)
	case err != nil:
		return unknown(err)
	}
	return refundOutcome(refund)
}

// recheck finds out whether the refunds that have not failed, whoever made them, still return the whole payment.
func recheck(newestFirst []*stripe.Refund, request call.Request) call.Outcome {
	owed, _ := stripeAmount(request.Purchase.Amount()) // It has been charged, so Stripe can express it.
	var failure *call.Outcome
	for _, refund := range newestFirst {
		if outcome := refundOutcome(refund); outcome.Status != call.Refused {
			owed -= refund.Amount
		} else {
			failure = cmp.Or(failure, &outcome)
		}
	}
	if owed > 0 && failure != nil {
		return *failure
	}
	return call.Outcome{Status: call.Done}
}

func refundOutcome(refund *stripe.Refund) call.Outcome {
	switch refund.Status {
	case stripe.RefundStatusSucceeded:
		return call.Outcome{Status: call.Done}
	case stripe.RefundStatusFailed:
		return refusedRefund(string(refund.FailureReason), "Stripe says: "+string(refund.FailureReason))
	case stripe.RefundStatusCanceled:
		return refused("the refund was cancelled at Stripe")
	default:
		return call.Outcome{Status: call.Pending, Detail: "the refund is " + string(refund.Status)}
	}
}
