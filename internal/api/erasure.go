package api

import (
	"context"
	"net/http"
)

// Erased is the answer to an erasure.
type Erased struct {
	Orders int `json:"orders" doc:"How many orders this request erased. It is 0 for a customer who is unknown, or was erased before."`
}

type eraseInput struct {
	ID string `path:"id" doc:"The customerId of the orders."`
}

func (s *Server) erasureRoute() {
	erase := route{
		id: "erase-customer", method: http.MethodPost, path: "/customers/{id}/erase", tag: "orders",
		summary: "Erase a customer's personal data from every service", status: http.StatusAccepted, slow: true,
	}
	answer(s, erase, func(ctx context.Context, in *eraseInput) (Erased, error) {
		erased, err := s.Services.Orders.EraseCustomer(ctx, in.ID)
		return Erased{Orders: erased}, err
	})
}
