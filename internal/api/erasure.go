package api

import (
	"context"
	"net/http"

	"ordersaga/internal/service/orders"
)

// Erased is the answer to an erasure.
type Erased struct {
	Orders int `json:"orders" doc:"How many orders this request erased. It is 0 for a customer who is unknown, or was erased before."`

	NearMatches []orders.NearMatch `json:"nearMatches,omitempty" nullable:"false" doc:"Up to 20 customers who were not erased, and may be the same person."`
}

type eraseInput struct {
	ID string            `path:"id" doc:"The customerId of the orders, or with by=email their e-mail address."`
	By orders.Identifier `query:"by" enum:"id,email" default:"id" doc:"An id is matched exactly, and an address in any letter case."`
}

func (s *Server) erasureRoute() {
	erase := route{
		id: "erase-customer", method: http.MethodPost, path: "/customers/{id}/erase", tag: "orders",
		summary: "Erase a customer's personal data from every service", status: http.StatusAccepted, slow: true,
	}
	answer(s, erase, func(ctx context.Context, in *eraseInput) (Erased, error) {
		erasure, err := s.Services.Orders.Erase(ctx, in.By, in.ID)
		return Erased(erasure), err
	})
}
