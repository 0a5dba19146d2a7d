package stripe

import (
	"cmp"
	"context"
	"slices"

	"github.com/stripe/stripe-go/v85"

	"ordersaga/internal/domain/call"
)

// refund pays back the request's amount. Without one it pays whatever is left of the payment, so it completes a
// partial refund that a person made.
func (p *Provider) refund(ctx context.Context, request call.Request) call.Outcome {
	if request.Reference == "" {
		return refused("the payment has no PaymentIntent, so it must be refunded by hand")
	}
	refunds, err := p.refundsOf(ctx, request.Reference)
	if err != nil {
		return unknown(err)
	}
	ours, ofTheRest := madeFor(request, refunds), request.Amount == "" && request.PartID == ""
	pending := func(refund *stripe.Refund) bool { return refundOutcome(refund).Status == call.Pending }
	switch {
	case request.Intent == call.Recheck && ours == nil && request.PartID != "":
		return call.Outcome{Status: call.Done} // A person has made it in the Dashboard, and its own webhook tells if it fails.
	case request.Intent == call.Recheck && ours == nil:
		return p.recheck(ctx, refunds, request)
	case request.Intent == call.Recheck && stands(ours):
		return call.Outcome{Status: call.Done, Reference: ours.ID}
	case ours != nil:
		return outcomeFor(request, ours)
	case request.Intent == call.Void:
		// If Stripe carries out the request later after all, its webhook triggers another look-up.
		return call.Outcome{Status: call.Abandoned}
	case ofTheRest && slices.ContainsFunc(refunds, pending):
		return call.Outcome{Status: call.Pending, Detail: "another refund of the payment is pending"}
	}
	return p.createRefund(ctx, request, refunds)
}

// refundsOf lists an intent's refunds, newest first.
func (p *Provider) refundsOf(ctx context.Context, intentID string, expand ...string) (refunds []*stripe.Refund, _ error) {
	params := &stripe.RefundListParams{PaymentIntent: &intentID}
	for _, field := range expand {
		params.AddExpand(field)
	}
	for refund, err := range p.client.V1Refunds.List(ctx, params).All(ctx) {
		if err != nil {
			return nil, err
		}
		refunds = append(refunds, refund)
	}
	return refunds, nil
}

// madeFor finds the refund that has the request's key, or that pays the same part under another key. It may be nil.
func madeFor(request call.Request, newestFirst []*stripe.Refund) *stripe.Refund {
	for _, refund := range newestFirst {
		paysSamePart := request.PartID != "" && refund.Metadata[refundIDMetadata] == request.PartID && stands(refund)
		if paysSamePart || refund.Metadata[callKeyMetadata] == request.Key {
			return refund
		}
	}
	return nil
}

// stands reports that a refund has succeeded, or may yet.
func stands(refund *stripe.Refund) bool { return refundOutcome(refund).Status != call.Refused }

func (p *Provider) createRefund(ctx context.Context, request call.Request, earlier []*stripe.Refund) call.Outcome {
	params := &stripe.RefundCreateParams{PaymentIntent: &request.Reference, Metadata: p.metadata(request)}
	if request.PartID != "" {
		params.Metadata[refundIDMetadata] = request.PartID
	}
	if request.Amount != "" {
		amount, err := stripeAmount(request.Money())
		if err != nil {
			return unsupportedAmount(request, err)
		}
		params.Amount = &amount
	}
	refund, err := sendIdempotently(request.Key, func(keyed stripe.Params) (*stripe.Refund, error) {
		params.Params = keyed
		return p.client.V1Refunds.Create(ctx, params)
	})
	switch failure := rejection(err); {
	case failure != nil && failure.Code == stripe.ErrorCodeChargeAlreadyRefunded && request.PartID == "":
		return refundedAlready(request, earlier)
	case failure != nil:
		return refusedRefund(string(failure.Code), failure.Msg)
	case err != nil:
		return unknown(err)
	}
	return outcomeFor(request, refund)
}

// refundedAlready ends a cancellation that finds nothing left, with the refund that took the last of it.
func refundedAlready(request call.Request, newestFirst []*stripe.Refund) call.Outcome {
	outcome := call.Outcome{Status: call.Done}
	if i := slices.IndexFunc(newestFirst, stands); i >= 0 {
		outcome = outcomeFor(request, newestFirst[i])
	}
	outcome.Detail = "Stripe had refunded it already"
	return outcome
}

// outcomeFor adds a refund's amount to its outcome, if that is not the one that was asked for.
func outcomeFor(request call.Request, refund *stripe.Refund) call.Outcome {
	outcome := refundOutcome(refund)
	if outcome.Status == call.Done {
		outcome.Amount = unlessAsked(request, refund.Amount)
	}
	return outcome
}

// recheck finds out whether the refunds that have not failed, whoever made them, still return the whole payment.
func (p *Provider) recheck(ctx context.Context, newestFirst []*stripe.Refund, request call.Request) call.Outcome {
	var returned int64
	var failure *call.Outcome
	for _, refund := range newestFirst {
		if outcome := refundOutcome(refund); outcome.Status != call.Refused {
			returned += refund.Amount
		} else {
			failure = cmp.Or(failure, &outcome)
		}
	}
	if failure == nil {
		return call.Outcome{Status: call.Done}
	}
	intent, err := p.client.V1PaymentIntents.Retrieve(ctx, request.Reference, nil) // A capture may have taken less than the total.
	if err != nil {
		return unknown(err)
	} else if returned < intent.AmountReceived {
		return *failure
	}
	return call.Outcome{Status: call.Done}
}

func refundOutcome(refund *stripe.Refund) call.Outcome {
	switch refund.Status {
	case stripe.RefundStatusSucceeded:
		return call.Outcome{Status: call.Done, Reference: refund.ID}
	case stripe.RefundStatusFailed:
		outcome := refusedRefund(string(refund.FailureReason), "Stripe says: "+string(refund.FailureReason))
		outcome.Reference = refund.ID // A person may have seen this refund in the Dashboard, and vouched for it.
		return outcome
	case stripe.RefundStatusCanceled:
		return refused("the refund was cancelled at Stripe")
	default:
		return call.Outcome{Status: call.Pending, Detail: "the refund is " + string(refund.Status)}
	}
}
