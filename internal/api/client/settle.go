package client

import (
	"context"
	"time"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/process/retry"
)

// settlePoll is how often the count of open orders is read. That costs far less than a reconciliation.
const settlePoll = 25 * time.Millisecond

// AwaitOpen waits until no more than the given number of orders are open, or the time is up.
// It keeps polling while the server is starting or briefly down.
func (c *Client) AwaitOpen(ctx context.Context, open int64, wait time.Duration) error {
	for deadline := time.Now().Add(wait); time.Now().Before(deadline); {
		stats, err := c.Stats(ctx)
		switch {
		case err == nil && stats.Open <= open:
			return nil
		case err != nil && !Transient(err):
			return err
		case !retry.Sleep(ctx, settlePoll):
			return ctx.Err()
		}
	}
	return nil
}

// ReconcileSettled waits up to the given time for open orders to finish, and then checks the books.
func (c *Client) ReconcileSettled(ctx context.Context, wait time.Duration) (*books.Report, error) {
	for deadline := time.Now().Add(wait); ; {
		if err := c.AwaitOpen(ctx, 0, time.Until(deadline)); err != nil {
			return nil, err
		}
		report, err := c.Reconcile(ctx)
		openAgain := err == nil && report.Balanced && report.Open > 0
		worthRepeating := openAgain || Transient(err)
		if !worthRepeating || time.Now().After(deadline) {
			return report, err
		}
		if !retry.Sleep(ctx, settlePoll) {
			return nil, ctx.Err()
		}
	}
}

// After a transient failure a request is sent again every retryPause, for up to retryTimeout.
// The pause does not grow, because a load test counts it in the order's latency.
const (
	retryPause   = 100 * time.Millisecond
	retryTimeout = time.Minute
)

// Persist retries an idempotent request while its failure is transient, and returns the number of retries.
func Persist(ctx context.Context, request func() error) (retries int, err error) {
	for began := time.Now(); ; retries++ {
		err = request()
		worthRepeating := Transient(err) && time.Since(began) <= retryTimeout
		if !worthRepeating || !retry.Sleep(ctx, retryPause) {
			return retries, err
		}
	}
}
