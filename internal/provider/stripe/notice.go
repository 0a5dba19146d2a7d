package stripe

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/stripe/stripe-go/v85"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/purchase"
)

const maxReasonBytes = 200

// event is the few fields that every version of Stripe's API has, so the endpoint's version does not matter.
type event struct {
	Data struct {
		Object struct {
			ID            string                     `json:"id"`
			Object        string                     `json:"object"`
			Status        string                     `json:"status"`
			FailureReason stripe.RefundFailureReason `json:"failure_reason"`
			Metadata      map[string]string          `json:"metadata"`
		} `json:"object"`
	} `json:"data"`
}

// Notice verifies and reads a webhook. Events repeat and come in any order, so only what is final is
// taken at its word: a refund that failed, or a payment that succeeded, perhaps after a person gave it up.
// Any other just has the order's call made again now.
func (p *Provider) Notice(body []byte, header http.Header) (notice call.Notice, relevant bool, err error) {
	if err := stripe.ValidatePayload(body, header.Get("Stripe-Signature"), p.webhookSecret); err != nil {
		return notice, false, fmt.Errorf("the Stripe-Signature is not valid: %w", err)
	}
	var received event
	readable := json.Unmarshal(body, &received) == nil // Another kind of object may have other types under these names.
	object := received.Data.Object
	notice.OrderID = object.Metadata[orderTag]
	if outcome := refundOutcome(stripe.RefundStatus(object.Status), object.FailureReason); object.Object == "refund" && outcome.Status == call.Refused {
		outcome.Detail = purchase.Clean(outcome.Detail, maxReasonBytes)
		notice.Key, notice.Outcome = object.Metadata[keyTag], outcome
	}
	if object.Object == "payment_intent" && object.Status == string(stripe.PaymentIntentStatusSucceeded) {
		notice.Key, notice.Outcome = object.Metadata[keyTag], call.Outcome{Status: call.Done, Reference: purchase.Clean(object.ID, purchase.MaxTextBytes)}
	}
	return notice, readable && purchase.OrderIDProblem(notice.OrderID) == "", nil
}
