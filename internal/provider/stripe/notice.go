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
			Object        string                     `json:"object"`
			Status        stripe.RefundStatus        `json:"status"`
			FailureReason stripe.RefundFailureReason `json:"failure_reason"`
			Metadata      map[string]string          `json:"metadata"`
		} `json:"object"`
	} `json:"data"`
}

// Notice verifies and reads a webhook. Events repeat and come in any order, so only a failed refund,
// which is final, is taken at its word. Any other just has the order's call made again now.
func (p *Provider) Notice(body []byte, header http.Header) (notice call.Notice, relevant bool, err error) {
	if err := stripe.ValidatePayload(body, header.Get("Stripe-Signature"), p.webhookSecret); err != nil {
		return notice, false, fmt.Errorf("the Stripe-Signature is not valid: %w", err)
	}
	var received event
	readable := json.Unmarshal(body, &received) == nil // Another kind of object may have other types under these names.
	object := received.Data.Object
	notice.OrderID = object.Metadata[orderTag]
	if outcome := refundOutcome(object.Status, object.FailureReason); object.Object == "refund" && outcome.Status == call.Refused {
		outcome.Detail = purchase.Clean(outcome.Detail, maxReasonBytes)
		notice.Key, notice.Outcome = object.Metadata[keyTag], outcome
	}
	return notice, readable && purchase.OrderIDProblem(notice.OrderID) == "", nil
}
