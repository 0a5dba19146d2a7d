package api

import (
	"context"
	"net/http"

	"ordersaga/internal/service/orders"
)

// Recovery says what the latest restore has lost, and how much of that has come back.
type Recovery struct {
	orders.Recovery
	LostOrders int `json:"lostOrders" doc:"The orders that the payment provider has records of, and that have not been sent again."`
}

func (s *Server) recoveryRoute() {
	answer(s, report("get-recovery", "/recovery", "orders", "Read what the latest restore has lost, or 404 if there was no restore"),
		func(ctx context.Context, _ *struct{}) (*Recovery, error) {
			recovery, err := s.Recovery(ctx)
			if recovery == nil && err == nil {
				err = newProblem(http.StatusNotFound, "this shop has never been restored from a backup")
			}
			return recovery, err
		})
}

// Recovery returns nil for a shop that has never been restored.
func (s *Server) Recovery(ctx context.Context) (*Recovery, error) {
	state, err := s.Services.Orders.Recovery(ctx)
	if state == nil || err != nil {
		return nil, err
	}
	lost, err := s.Services.Orders.CountLostOrders(ctx)
	return &Recovery{Recovery: *state, LostOrders: lost}, err
}
