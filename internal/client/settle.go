package client

import (
	"context"
	"time"

	"ordersaga/internal/domain/books"
)

// settlePoll is how often the cheap count of open orders is read.
const settlePoll = 25 * time.Millisecond

// Pause waits for a time, unless the context ends first.
func Pause(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// AwaitOpen waits until no more than the given number of orders are open, or the time is up.
// It outlasts a server that is starting or briefly down.
func (c *Client) AwaitOpen(ctx context.Context, open int64, wait time.Duration) error {
	for deadline := time.Now().Add(wait); time.Now().Before(deadline); {
		stats, err := c.Stats(ctx)
		if !Passing(err) && (err != nil || stats.Open <= open) {
			return err
		}
		if err := Pause(ctx, settlePoll); err != nil {
			return err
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
		reopened := err == nil && report.Balanced && report.Open > 0
		if !reopened && !Passing(err) || time.Now().After(deadline) {
			return report, err
		}
		if err := Pause(ctx, settlePoll); err != nil {
			return nil, err
		}
	}
}

// A request that is told to come back is sent again after retryPause, for up to patience.
const (
	retryPause = 100 * time.Millisecond
	patience   = time.Minute
)

// Persist repeats a request that is safe to repeat while its failure is Passing.
func Persist(ctx context.Context, request func() error) (retries int, err error) {
	for first := time.Now(); ; retries++ {
		if err = request(); !Passing(err) || time.Since(first) > patience || Pause(ctx, retryPause) != nil {
			return retries, err
		}
	}
}
