package console

import (
	"context"

	"ordersaga/internal/api"
	"ordersaga/internal/engine"
)

// recovery returns what every page says about a recent restore, or nil. It is shown for as long as the shop is expected to
// send its lost day again, and beyond that while the provider's records have yet to be read.
func (c *console) recovery(r *request) *api.Recovery {
	if !r.may("GET /recovery") {
		return nil
	}
	ctx, cancel := context.WithTimeout(r.Context(), badgeTimeout)
	defer cancel()
	recovery, _ := c.server.Recovery(ctx) // The banner is no reason to fail a page.
	if recovery == nil || (recovery.Failure == "" && c.Now().After(recovery.RestoredAt.Add(engine.ResendWindow))) {
		return nil
	}
	return recovery
}
