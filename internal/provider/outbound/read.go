package outbound

import (
	"context"
	"errors"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/retry"
)

const (
	readTimeout = 30 * time.Second
	// failedReads is low, so that an outage is reported at once. A provider that only asks for patience gets more.
	failedReads, throttledReads = 4, 12
	// longestRetryAfter is the longest wait that is worth holding up a report for.
	longestRetryAfter = time.Minute
)

// Read repeats a request that has no effect, a bounded number of times. The engine repeats calls durably, but a
// statement is read outside it, and would lose thousands of pages to one failure. An attempt returns nil if it succeeded.
func Read(ctx context.Context, attempt func(context.Context) (failure *call.Outcome)) error {
	for attempts := 1; ; attempts++ {
		timed, cancel := context.WithTimeout(ctx, readTimeout)
		failure := attempt(timed)
		cancel()
		if failure == nil {
			return nil
		}
		allowed := failedReads
		if failure.Throttled {
			allowed = throttledReads
		}
		if attempts >= allowed || failure.RetryAfter > longestRetryAfter {
			return errors.New(failure.Detail)
		}
		if !retry.Sleep(ctx, max(failure.RetryAfter, retry.Backoff(attempts))) {
			return ctx.Err()
		}
	}
}
