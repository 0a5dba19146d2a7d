package outbound

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/process/retry"
)

const (
	readTimeout = 20 * time.Second
	// failedReads is low, so that an outage is reported at once. A provider that only asks for patience gets more.
	failedReads, throttledReads = 4, 12
	// silentReads is lower still, since each takes the whole timeout while a person may be waiting.
	silentReads = 2
	// longestRetryAfter is the longest wait that is worth holding up a report for.
	longestRetryAfter = time.Minute
)

// Read repeats a request that has no effect, a bounded number of times. The engine repeats calls durably, but a
// statement is read outside it, and would lose thousands of pages to one failure. An attempt returns nil if it succeeded.
func Read(ctx context.Context, attempt func(context.Context) (failure *call.Outcome)) error {
	for attempts, silent := 1, 0; ; attempts++ {
		timed, cancel := context.WithTimeout(ctx, readTimeout)
		failure := attempt(timed)
		timedOut := timed.Err() != nil
		cancel()
		switch {
		case failure == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case timedOut:
			if silent++; silent == silentReads {
				return fmt.Errorf("the provider was asked %d times, and did not answer within %s", silent, readTimeout)
			}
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
