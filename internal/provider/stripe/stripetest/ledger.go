package stripetest

import (
	"fmt"
	"net/http"

	"github.com/stripe/stripe-go/v85"
)

// Ledger lists an order's intents, then its refunds, each as "succeeded 500 usd" or "refund failed".
func (s *Server) Ledger(orderID string) (entries []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, i := range s.intents {
		if i.Metadata[orderTag] == orderID {
			entries = append(entries, fmt.Sprint(i.Status, " ", i.Amount, " ", i.Currency))
		}
	}
	for _, r := range s.refunds {
		if r.Metadata[orderTag] == orderID {
			entries = append(entries, "refund "+r.Status)
		}
	}
	return entries
}

// Webhook is a signed event, for the test to deliver when and as often as it likes.
type Webhook struct {
	Body   []byte
	Header http.Header
}

func webhook[T any](object T) Webhook {
	body := respond(0, map[string]map[string]T{"data": {"object": object}}).body
	signed := stripe.GenerateTestSignedPayload(&stripe.UnsignedPayload{Payload: body, Secret: WebhookSecret})
	return Webhook{Body: body, Header: http.Header{"Stripe-Signature": {signed.Header}}}
}

// FinishPayment ends an order's payment that waits for the customer or the bank.
func (s *Server) FinishPayment(orderID string, paid bool) (event Webhook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, i := range s.intents {
		if i.Metadata[orderTag] == orderID && (i.Status == "requires_action" || i.Status == "processing") {
			if i.Status, i.NextAction = "succeeded", nil; !paid {
				i.decline()
			}
			event = webhook(i)
		}
	}
	return event
}

// FinishRefund has an order's refund succeed, or fail whatever it had seemed to do.
func (s *Server) FinishRefund(orderID string, arrived bool) (event Webhook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.refunds {
		if r.Metadata[orderTag] == orderID && r.Status != "failed" {
			if r.Status = "succeeded"; !arrived {
				r.Status, r.FailureReason = "failed", "expired_or_canceled_card"
			}
			event = webhook(r)
		}
	}
	return event
}
