package stripetest

import (
	"fmt"
	"net/http"
	"slices"
)

type dispute struct {
	ID           string         `json:"id"`
	Object       string         `json:"object"`
	Status       string         `json:"status"`
	Amount       int64          `json:"amount"`
	Currency     string         `json:"currency"`
	Intent       string         `json:"payment_intent"`
	Transactions []*transaction `json:"balance_transactions"`
}

// Inquire has the customer's bank ask about an order's payment, which moves no money.
func (s *Server) Inquire(orderID string, amount int64) Webhook {
	s.mu.Lock()
	defer s.mu.Unlock()
	return webhook(s.addDispute(orderID, amount, "warning_needs_response"))
}

// Dispute has the customer's bank take an amount back. The payment cannot be refunded until the dispute is won.
func (s *Server) Dispute(orderID string, amount int64) Webhook {
	s.mu.Lock()
	defer s.mu.Unlock()
	opened := s.addDispute(orderID, amount, "needs_response")
	opened.Transactions = append(opened.Transactions, s.post("dispute", -amount, source{dispute: opened}))
	return webhook(opened)
}

// CloseDispute decides an order's disputes that are not yet won. One that was lost can still be won.
func (s *Server) CloseDispute(orderID string, won bool) (event Webhook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.disputesOf(s.intentOf(orderID).ID) {
		if d.withdrawn() {
			if d.Status = "lost"; won {
				d.Status, d.Transactions = "won", append(d.Transactions, s.post("dispute_reversal", d.Amount, source{dispute: d}))
			}
			event = webhook(d)
		}
	}
	return event
}

func (s *Server) addDispute(orderID string, amount int64, status string) *dispute {
	paid := s.intentOf(orderID)
	added := &dispute{
		ID: fmt.Sprint("du_", len(s.disputes)+1), Object: "dispute",
		Status: status, Amount: amount, Currency: paid.Currency, Intent: paid.ID,
	}
	s.disputes = append(s.disputes, added)
	return added
}

func (d *dispute) withdrawn() bool { return len(d.Transactions) == 1 }

func (s *Server) disputesOf(intentID string) []*dispute {
	return slices.DeleteFunc(slices.Clone(s.disputes), func(d *dispute) bool { return d.Intent != intentID })
}

func (s *Server) chargedBack(paid *intent) (amount int64) {
	for _, d := range s.disputesOf(paid.ID) {
		if d.withdrawn() {
			amount += d.Amount
		}
	}
	return amount
}

func (s *Server) listDisputes(r *http.Request) reply {
	newestFirst := s.disputesOf(r.FormValue("payment_intent"))
	slices.Reverse(newestFirst)
	return respond(http.StatusOK, map[string][]*dispute{"data": newestFirst})
}
