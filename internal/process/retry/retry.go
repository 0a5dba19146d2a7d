// Package retry owns how a goroutine waits: between attempts during an outage, and for more work.
package retry

import (
	"context"
	"time"
)

// The first retries come quickly, since most failures pass at once. Later ones stay frequent enough
// that work resumes within a second of an outage's end.
const (
	firstDelay = 25 * time.Millisecond
	// MaxDelay is the longest pause between two attempts.
	MaxDelay = time.Second
)

// Backoff is the pause that follows a number of earlier failures.
func Backoff(failures int) time.Duration {
	const maxDoublings = 6 // Enough to pass MaxDelay.
	return min(firstDelay<<min(failures, maxDoublings), MaxDelay)
}

// Until repeats an attempt, with growing pauses, until it succeeds or the context ends.
// No number of failures makes it give up.
func Until(ctx context.Context, attempt func() (succeeded bool)) {
	failures := 0
	for !attempt() && Sleep(ctx, Backoff(failures)) {
		failures++
	}
}

// Sleep reports false if the context has ended, which also cuts the pause short.
func Sleep(ctx context.Context, pause time.Duration) bool {
	Signal(nil).Wait(ctx, pause)
	return ctx.Err() == nil
}

// Signal wakes one goroutine. Notifications that it has not yet received count as one, so Notify never blocks.
type Signal chan struct{}

// NewSignal returns a signal that has not been notified.
func NewSignal() Signal { return make(Signal, 1) }

// Notify ends the current Wait, or else the next.
func (s Signal) Notify() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Wait returns on a notification, after the timeout, or when the context ends.
func (s Signal) Wait(ctx context.Context, timeout time.Duration) {
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	select {
	case <-s:
	case <-timer.C:
	case <-ctx.Done():
	}
}
