package stripe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/stripe/stripe-go/v85"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/validate"
)

// event is the few fields that every version of Stripe's API has, so the endpoint's version does not matter.
type event struct {
	Data struct {
		Object struct {
			ID            string            `json:"id"`
			Object        string            `json:"object"`
			Status        string            `json:"status"`
			PaymentIntent string            `json:"payment_intent"`
			Metadata      map[string]string `json:"metadata"`
		} `json:"object"`
	} `json:"data"`
}

// Notice verifies and reads a webhook. It is not relevant unless it is about a payment or refund of an order.
func (p *Provider) Notice(ctx context.Context, body []byte, header http.Header) (notice call.Notice, relevant bool, err error) {
	if err := stripe.ValidatePayload(body, header.Get("Stripe-Signature"), p.webhookSecret); err != nil {
		return notice, false, fmt.Errorf("%w: the Stripe-Signature is not valid: %w", call.ErrForgedNotice, err)
	}
	var received event
	readable := json.Unmarshal(body, &received) == nil // Another kind of object may have other types under these names.
	object := received.Data.Object
	notice.OrderID = object.Metadata[orderIDMetadata]
	switch {
	case object.Object == "refund":
		notice.Operation, notice.Reference = call.Refund, object.PaymentIntent
		notice.Part = validate.Clean(call.PartOf(object.Metadata[refundIDMetadata]), validate.MaxTextBytes)
		notice.Status = refundOutcome(&stripe.Refund{Status: stripe.RefundStatus(object.Status)}).Status
		if notice.OrderID == "" && notice.Reference != "" { // A refund made in the Dashboard has none of our metadata.
			notice.OrderID, err = p.orderOf(ctx, notice.Reference)
		}
	case object.Object == "payment_intent" && object.Status == string(stripe.PaymentIntentStatusSucceeded):
		notice.Operation, notice.Status, notice.Reference = call.Charge, call.Done, validate.Clean(object.ID, validate.MaxTextBytes)
	}
	namesOrder := err == nil && validate.OrderID(notice.OrderID) == ""
	return notice, readable && namesOrder, err
}

// lookUpTimeout ends before Stripe gives up on the delivery of a webhook.
const lookUpTimeout = 8 * time.Second

// orderOf returns the id of the order that an intent was made for, or "".
func (p *Provider) orderOf(ctx context.Context, intentID string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	intent, err := p.client.V1PaymentIntents.Retrieve(ctx, intentID, nil)
	if failure, fromStripe := errors.AsType[*stripe.Error](err); fromStripe && failure.HTTPStatusCode == http.StatusNotFound {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("looking up the payment of a refund: %s", unknown(err).Detail)
	}
	return intent.Metadata[orderIDMetadata], nil
}
