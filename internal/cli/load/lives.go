package load

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"ordersaga/internal/api/client"
	"ordersaga/internal/domain/aftersale"
)

// finishLives dispatches the run's orders and takes some units back. It returns how long that took, up to the last refund.
func (r *run) finishLives(ctx context.Context, openBefore int64) (time.Duration, error) {
	began, n := time.Now(), 0
	warehouse, working := errgroup.WithContext(ctx)
	warehouse.SetLimit(r.Connections)
	for id := range r.samples {
		requests := []aftersale.Request{{Kind: aftersale.Shipment, Carrier: "Load test"}}
		if n++; n%cycleLength == 0 {
			requests = append(requests, aftersale.Request{Kind: aftersale.Return, Lines: []aftersale.Units{{Line: 2, Quantity: 1, Restock: true}}})
		}
		warehouse.Go(func() error { return r.ask(working, id, requests) })
	}
	if err := warehouse.Wait(); err != nil {
		return 0, err
	}
	err := r.server.AwaitOpen(ctx, openBefore, r.DrainWait)
	return time.Since(began), err
}

func (r *run) ask(ctx context.Context, id string, requests []aftersale.Request) error {
	for _, request := range requests {
		_, err := client.Persist(ctx, func() error {
			_, _, err := r.server.Admit(ctx, id, string(request.Kind), request, "")
			return err
		})
		if client.Status(err) == http.StatusConflict {
			if o, readErr := r.server.Order(ctx, id, 0); readErr == nil && o.Reason != "" {
				return nil // Another of the mixes has turned the order back.
			}
		}
		if err != nil {
			return fmt.Errorf("the mix %s needs a server with --dispatch reported: order %s: %w", Lives, id, err)
		}
	}
	return nil
}
