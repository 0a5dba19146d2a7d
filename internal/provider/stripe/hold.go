package stripe

import (
	"context"
	"errors"
	"time"

	"github.com/stripe/stripe-go/v85"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
)

// expansions has an authorisation's charge sent whole, since that says when the hold expires.
func expansions(request call.Request) []*string {
	if request.Operation != call.Authorize {
		return nil
	}
	return []*string{new("latest_charge")}
}

// shortestHoldLife is the shortest time for which Stripe says that a hold of an online payment lasts.
const shortestHoldLife = 4*24*time.Hour + 18*time.Hour

// expiryOf returns when a hold lapses. Stripe says that only for a card. Any other hold, such as one of Link,
// Klarna or PayPal, is taken to last for the shortest time, so that it is captured too early rather than never.
func expiryOf(intent *stripe.PaymentIntent) time.Time {
	heldSince := intent.Created
	if charge := intent.LatestCharge; charge != nil {
		if details := charge.PaymentMethodDetails; details != nil && details.Card != nil && details.Card.CaptureBefore > 0 {
			return time.Unix(details.Card.CaptureBefore, 0).UTC()
		}
		heldSince = max(heldSince, charge.Created)
	}
	return time.Unix(heldSince, 0).Add(shortestHoldLife).UTC()
}

// capturedOfEndedHold returns what has been captured of a hold, or nil if the hold still stands or the account does not have it.
func (p *Provider) capturedOfEndedHold(ctx context.Context, intentID string) (*money.Money, error) {
	intent, err := p.client.V1PaymentIntents.Retrieve(ctx, intentID, nil)
	switch {
	case isNotFound(err):
		return nil, nil
	case err != nil:
		return nil, errors.New(unknown(err).Detail)
	case intent.Status != stripe.PaymentIntentStatusSucceeded && intent.Status != stripe.PaymentIntentStatusCanceled:
		return nil, nil
	}
	captured, err := posting{reference: intent.ID, amount: intent.AmountReceived, currency: intent.Currency}.movement("")
	return &captured.Amount, err
}

// capture does not send the request's key. An intent is captured only once whatever the key, and a 500 that
// Stripe had stored under it would be repeated for a day, in which the hold may expire.
func (p *Provider) capture(ctx context.Context, request call.Request) call.Outcome {
	if request.Reference == "" {
		return refused("the hold has no PaymentIntent, so it must be captured by hand")
	}
	amount, err := stripeAmount(request.Money())
	if err != nil {
		return unsupportedAmount(request, err)
	}
	wanted := request.Intent == call.Perform
	intent, err := p.client.V1PaymentIntents.Retrieve(ctx, request.Reference, nil)
	if err == nil && intent.Status == stripe.PaymentIntentStatusRequiresCapture && wanted {
		intent, err = p.client.V1PaymentIntents.Capture(ctx, request.Reference,
			&stripe.PaymentIntentCaptureParams{AmountToCapture: &amount})
		if failure := rejection(err); failure != nil {
			return refused(failure.Msg)
		}
	}
	switch {
	case err != nil:
		return unknown(err)
	case intent.Status == stripe.PaymentIntentStatusSucceeded:
		return call.Outcome{Status: call.Done, Reference: intent.ID, Amount: unlessAsked(request, intent.AmountReceived)}
	case intent.Status == stripe.PaymentIntentStatusProcessing:
		return call.Outcome{Status: call.Pending, Detail: "the capture is processing"}
	case !wanted:
		return call.Outcome{Status: call.Abandoned}
	case intent.Status == stripe.PaymentIntentStatusRequiresCapture:
		return call.Outcome{Status: call.Pending, Detail: "Stripe has not captured it yet"}
	case intent.Status == stripe.PaymentIntentStatusCanceled:
		return refused("the hold has expired, or was released")
	}
	return refused("there is no hold to capture: the payment is " + string(intent.Status))
}

// release cancels the intent of a hold. One that has expired is cancelled already.
func (p *Provider) release(ctx context.Context, request call.Request) call.Outcome {
	if request.Reference == "" {
		return refused("the hold has no PaymentIntent, so it must be released by hand, or left to expire")
	}
	released := call.Outcome{Status: call.Done, Reference: request.Reference}
	switch intent, err := p.client.V1PaymentIntents.Retrieve(ctx, request.Reference, nil); {
	case err != nil:
		return unknown(err)
	case intent.Status == stripe.PaymentIntentStatusCanceled:
		return released
	case intent.Status == stripe.PaymentIntentStatusSucceeded:
		return refused("the hold has been captured, so the payment must be refunded")
	case request.Intent != call.Perform:
		return call.Outcome{Status: call.Abandoned}
	}
	return p.cancelIntent(ctx, request.Reference, request, released)
}
