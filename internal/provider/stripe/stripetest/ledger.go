package stripetest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"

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
		if s.intent(r.Intent).Metadata[orderTag] == orderID {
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
			i.Status, i.NextAction = "succeeded", nil
			if !paid {
				i.decline()
			}
			event = webhook(i)
		}
	}
	return event
}

// FinishRefund makes an order's refunds succeed or fail. Even one that had succeeded can fail, as at Stripe.
func (s *Server) FinishRefund(orderID string, arrived bool) Webhook {
	return s.finishRefunds(arrived, func(r *refund) bool { return s.intent(r.Intent).Metadata[orderTag] == orderID })
}

// FinishRefundOf is FinishRefund for one refund, named by ordersaga's id or by Stripe's.
func (s *Server) FinishRefundOf(refundID string, arrived bool) Webhook {
	return s.finishRefunds(arrived, func(r *refund) bool { return r.ID == refundID || r.Metadata["ordersaga_refund_id"] == refundID })
}

func (s *Server) finishRefunds(arrived bool, chosen func(*refund) bool) (event Webhook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.refunds {
		if chosen(r) && r.Status != "failed" {
			r.Status = "succeeded"
			if !arrived {
				r.Status, r.FailureReason = "failed", "expired_or_canceled_card"
			}
			event = webhook(r)
		}
	}
	return event
}

// Net is what was paid for an order less its refunds that have not failed, in Stripe's minor units.
func (s *Server) Net(orderID string) (net int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, i := range s.intents {
		if i.Metadata[orderTag] == orderID && i.Status == "succeeded" {
			net += s.refundable(i)
		}
	}
	return net
}

// Metadata is that of an order's first intent.
func (s *Server) Metadata(orderID string) map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.intentOf(orderID).Metadata)
}

func (s *Server) intentOf(orderID string) *intent {
	return s.intents[slices.IndexFunc(s.intents, func(i *intent) bool { return i.Metadata[orderTag] == orderID })]
}

// RefundInDashboard refunds an order's payment as a person would, with none of the product's metadata.
func (s *Server) RefundInDashboard(orderID string, amount int64) Webhook {
	s.mu.Lock()
	defer s.mu.Unlock()
	return webhook(s.addRefund(s.intentOf(orderID), amount, nil))
}

// CompleteRefund carries out, after all, the request for a refund that was answered with a 500.
func (s *Server) CompleteRefund(orderID, key string) Webhook {
	s.mu.Lock()
	defer s.mu.Unlock()
	paid := s.intentOf(orderID)
	return webhook(s.addRefund(paid, s.refundable(paid), map[string]string{orderTag: orderID, "ordersaga_key": key}))
}

// PayAnother adds a second, succeeded intent with the same metadata as the order's own.
func (s *Server) PayAnother(orderID string) Webhook {
	s.mu.Lock()
	defer s.mu.Unlock()
	other := *s.intentOf(orderID)
	other.ID, other.Status = fmt.Sprint("pi_", len(s.intents)+1), "succeeded"
	s.intents = append(s.intents, &other)
	return webhook(other)
}

// ChangeAmount edits an order's intent, as another program with the account's key could.
func (s *Server) ChangeAmount(orderID string, amount int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intentOf(orderID).Amount = amount
}
