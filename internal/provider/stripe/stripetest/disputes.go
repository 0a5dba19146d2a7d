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
	// taken is what the bank has at present, in the customer's currency.
	taken int64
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
	opened.taken = amount
	opened.Transactions = append(opened.Transactions, s.post("dispute", -amount, source{dispute: opened}))
	return webhook(opened)
}

// CloseDispute decides an order's disputes of which nothing has been reinstated. A dispute that was lost can still be won.
// Even a lost one reinstates the part of the disputed amount that the customer had been refunded.
func (s *Server) CloseDispute(orderID string, won bool) (event Webhook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	paid := s.intentOf(orderID)
	for _, d := range s.disputesOf(paid.ID) {
		if d.taken != d.Amount {
			continue
		}
		reinstated := min(d.Amount-s.refundable(paid), paid.AmountReceived-s.refundable(paid))
		if d.Status = "lost"; won {
			d.Status, reinstated = "won", d.Amount
		}
		if reinstated > 0 {
			d.taken -= reinstated
			d.Transactions = append(d.Transactions, s.post("dispute_reversal", reinstated, source{dispute: d}))
		}
		event = webhook(d)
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

func (s *Server) disputesOf(intentID string) []*dispute {
	return slices.DeleteFunc(slices.Clone(s.disputes), func(d *dispute) bool { return d.Intent != intentID })
}

func (s *Server) chargedBack(paid *intent) (amount int64) {
	for _, d := range s.disputesOf(paid.ID) {
		amount += d.taken
	}
	return amount
}

func (s *Server) retrieveDispute(r *http.Request) reply {
	if i := slices.IndexFunc(s.disputes, func(found *dispute) bool { return found.ID == r.PathValue("id") }); i >= 0 {
		return respond(http.StatusOK, s.disputes[i])
	}
	return missing("dispute")
}

func (s *Server) listDisputes(r *http.Request) reply {
	newestFirst := s.disputesOf(r.FormValue("payment_intent"))
	slices.Reverse(newestFirst)
	return respond(http.StatusOK, map[string][]*dispute{"data": newestFirst})
}
