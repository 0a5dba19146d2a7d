package stripe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/stripe/stripe-go/v85"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
)

// stripeDigits has the currencies whose minor unit at Stripe is not that of ISO 4217.
var stripeDigits = map[string]int{"ISK": 2, "UGX": 2, "MGA": 0}

func stripeAmount(amount money.Money) (int64, error) {
	digits, differs := stripeDigits[amount.Currency.Code]
	if !differs {
		return amount.Minor, nil
	}
	converted, err := amount.Decimal().In(money.Currency{Digits: digits})
	return converted.Minor, err
}

// createIntent moves no money. Only an intent whose id has been stored is ever confirmed, so a
// second one, made after a crash, is harmless.
func (p *Provider) createIntent(ctx context.Context, request call.Request) call.Outcome {
	bought := request.Purchase
	amount, err := stripeAmount(bought.Amount())
	switch {
	case err != nil:
		return refused(fmt.Sprintf("for Stripe, %s %v", bought.Amount(), err))
	case bought.PaymentMethod == "":
		return refused("the order has no paymentMethod")
	}
	params := &stripe.PaymentIntentCreateParams{
		Params: stripe.Params{IdempotencyKey: new(request.Key + "_create")},
		Amount: &amount, Currency: new(strings.ToLower(bought.Currency)), PaymentMethod: &bought.PaymentMethod, Metadata: tags(request),
		// A method that redirects would need a return_url, which only the shop's front end has.
		AutomaticPaymentMethods: &stripe.PaymentIntentCreateAutomaticPaymentMethodsParams{Enabled: new(true), AllowRedirects: new("never")},
	}
	if bought.PaymentCustomer != "" {
		params.Customer = &bought.PaymentCustomer
	}
	intent, err := p.client.V1PaymentIntents.Create(ctx, params)
	if storedFailure(err) {
		params.IdempotencyKey = new(stripe.NewIdempotencyKey())
		intent, err = p.client.V1PaymentIntents.Create(ctx, params)
	}
	if failure := rejection(err); failure != nil {
		return refused(failure.Msg) // Such as an amount below the account's minimum.
	} else if err != nil {
		return unknown(err)
	}
	return call.Outcome{Status: call.Pending, Checkpoint: intent.ID}
}

// storedFailure reports a 500 that Stripe will repeat for as long as it keeps the key.
func storedFailure(err error) bool {
	failure, answered := errors.AsType[*stripe.Error](err)
	return answered && failure.HTTPStatusCode >= http.StatusInternalServerError && headerOf(failure).Get("Idempotent-Replayed") == "true"
}

// advanceIntent looks the intent up, and confirms it if that has not been done.
func (p *Provider) advanceIntent(ctx context.Context, request call.Request) call.Outcome {
	intent, err := p.client.V1PaymentIntents.Retrieve(ctx, request.Checkpoint, nil)
	if err == nil && intent.Status == stripe.PaymentIntentStatusRequiresConfirmation && !request.Abandon {
		intent, err = p.client.V1PaymentIntents.Confirm(ctx, request.Checkpoint, &stripe.PaymentIntentConfirmParams{
			Params: stripe.Params{IdempotencyKey: new(request.Key + "_confirm")}, UseStripeSDK: new(true),
		})
		if failure := rejection(err); failure != nil {
			return p.cancelIntent(ctx, request, refused(failure.Msg))
		}
	}
	if err != nil {
		return unknown(err)
	}
	ended := call.Outcome{Status: call.Abandoned}
	if intent.LastPaymentError != nil {
		ended = refused(intent.LastPaymentError.Msg)
	} else if !request.Abandon {
		ended = refused("the PaymentIntent was cancelled, or lost its payment method")
	}
	switch status := intent.Status; {
	case status == stripe.PaymentIntentStatusSucceeded:
		return call.Outcome{Status: call.Done, Reference: request.Checkpoint}
	case status == stripe.PaymentIntentStatusCanceled:
		return ended
	case status == stripe.PaymentIntentStatusRequiresPaymentMethod, request.Abandon:
		return p.cancelIntent(ctx, request, ended)
	}
	return call.Outcome{Status: call.Pending, Checkpoint: request.Checkpoint, Detail: "the payment is " + string(intent.Status), Action: actionOf(intent)}
}

// cancelIntent comes before every refusal: whoever has the client secret could still pay an intent
// that is merely declined.
func (p *Provider) cancelIntent(ctx context.Context, request call.Request, ended call.Outcome) call.Outcome {
	intent, err := p.client.V1PaymentIntents.Cancel(ctx, request.Checkpoint, nil)
	if failure, answered := errors.AsType[*stripe.Error](err); answered && failure.Code == stripe.ErrorCodePaymentIntentUnexpectedState ||
		err == nil && intent.Status != stripe.PaymentIntentStatusCanceled {
		return call.Outcome{Status: call.Pending, Checkpoint: request.Checkpoint, Detail: "the payment has gone too far to be cancelled"}
	}
	if err != nil {
		return unknown(err)
	}
	return ended
}

func actionOf(intent *stripe.PaymentIntent) *message.Action {
	next := intent.NextAction
	if intent.Status != stripe.PaymentIntentStatusRequiresAction || next == nil {
		return nil
	}
	action := &message.Action{Type: string(next.Type), ClientSecret: intent.ClientSecret}
	if next.RedirectToURL != nil {
		action.RedirectURL = next.RedirectToURL.URL
	}
	return action
}
