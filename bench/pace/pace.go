// Package pace times a peer's sagas, with a fixed number in flight.
package pace

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// WarmUpSagas is enough to open every connection and prepare its statements before the clock starts.
const WarmUpSagas = 300

// Result holds the figures of one run. Latency is from starting a saga to having its durable result.
type Result struct {
	PerSecond float64
	P50, P99  time.Duration
}

// Time completes WarmUpSagas sagas, and then times count more. Each that ends starts the next. They are numbered from 0.
func Time(ctx context.Context, count, inFlight int, complete func(n int) error) (Result, error) {
	if _, err := drive(ctx, 0, WarmUpSagas, inFlight, complete); err != nil {
		return Result{}, fmt.Errorf("warming up: %w", err)
	}
	began := time.Now()
	latencies, err := drive(ctx, WarmUpSagas, count, inFlight, complete)
	elapsed := time.Since(began)
	slices.Sort(latencies)
	return Result{PerSecond: float64(count) / elapsed.Seconds(), P50: percentile(latencies, 50), P99: percentile(latencies, 99)}, err
}

// drive completes count sagas, numbered from first, and returns how long each took.
func drive(ctx context.Context, first, count, inFlight int, complete func(n int) error) ([]time.Duration, error) {
	latencies := make([]time.Duration, count)
	var taken atomic.Int64
	workers, ctx := errgroup.WithContext(ctx)
	for range min(inFlight, count) {
		workers.Go(func() error {
			for ctx.Err() == nil {
				i := int(taken.Add(1)) - 1
				if i >= count {
					return nil
				}
				began := time.Now()
				if err := complete(first + i); err != nil {
					return err
				}
				latencies[i] = time.Since(began)
			}
			return ctx.Err()
		})
	}
	return latencies, workers.Wait()
}

// percentile is the nearest-rank percentile of a sorted, non-empty sample.
func percentile(sorted []time.Duration, percent int) time.Duration {
	return sorted[(len(sorted)*percent+99)/100-1]
}
