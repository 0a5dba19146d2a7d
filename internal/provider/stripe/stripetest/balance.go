package stripetest

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
	"time"
)

// transaction is a change to the account's balance.
type transaction struct {
	ID       string `json:"id"`
	Category string `json:"reporting_category"`
	Amount   int64  `json:"amount"`
	Currency string `json:"currency"`
	Created  int64  `json:"created"`
	source   source
}

// source is what caused a transaction. One field is set.
type source struct {
	paid    *intent
	refund  *refund
	dispute *dispute
}

type charge struct {
	ID             string            `json:"id"`
	Object         string            `json:"object"`
	Status         string            `json:"status"`
	AmountCaptured int64             `json:"amount_captured"`
	Currency       string            `json:"currency"`
	Intent         string            `json:"payment_intent"`
	Metadata       map[string]string `json:"metadata"`
	Details        struct {
		Card struct {
			CaptureBefore int64 `json:"capture_before,omitempty"`
		} `json:"card"`
	} `json:"payment_method_details"`
}

func (i *intent) charge() *charge {
	c := &charge{
		ID: "ch_" + i.ID, Object: "charge", Status: "succeeded", AmountCaptured: i.AmountReceived, Currency: i.Currency,
		Intent: i.ID, Metadata: i.Metadata,
	}
	if i.manual {
		c.Details.Card.CaptureBefore = i.captureBefore.Unix()
	}
	return c
}

// post settles in another currency than the customer's, so that a reader who confuses the two is caught.
func (s *Server) post(category string, amount int64, cause source) *transaction {
	const exchangeRate = 3
	posted := &transaction{
		ID: "txn_" + rand.Text(), Category: category, Amount: amount * exchangeRate, Currency: "pln",
		Created: time.Now().Unix(), source: cause,
	}
	s.transactions = append(s.transactions, posted)
	return posted
}

// Backdate moves all that has happened so far into the past.
func (s *Server) Backdate(by time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.transactions {
		t.Created -= int64(by.Seconds())
	}
	for _, r := range s.refunds {
		r.Created -= int64(by.Seconds())
	}
}

func (c source) encode(expanded bool) json.RawMessage {
	switch {
	case !expanded:
		return json.RawMessage(`"an id"`)
	case c.paid != nil:
		return respond(0, c.paid.charge()).body
	case c.refund != nil:
		return respond(0, c.refund).body
	}
	return respond(0, c.dispute).body
}

func (s *Server) listTransactions(r *http.Request) reply {
	type item struct {
		*transaction
		Source json.RawMessage `json:"source"`
	}
	var page struct {
		Data    []item `json:"data"`
		HasMore bool   `json:"has_more"`
	}
	older := s.transactions
	if i := slices.IndexFunc(older, func(t *transaction) bool { return t.ID == r.FormValue("starting_after") }); i >= 0 {
		older = older[:i]
	}
	const defaultLimit = 10
	for _, t := range slices.Backward(older) {
		if t.Created < integerOr(r, "created[gte]", 0) {
			break
		}
		if page.HasMore = int64(len(page.Data)) == integerOr(r, "limit", defaultLimit); page.HasMore {
			break
		}
		page.Data = append(page.Data, item{t, t.source.encode(expands(r, "data.source"))})
	}
	return respond(http.StatusOK, page)
}
