package engine

import (
	"context"
	"fmt"
	"sync"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/retry"
)

const (
	// maxDetailBytes bounds what is kept of a provider's explanation.
	maxDetailBytes = 500
	// maxRetryAfter keeps one wild Retry-After from shelving an order for good.
	maxRetryAfter = time.Hour
)

// Runner is the steps that get an engine's calls made.
type Runner interface {
	// Claim leases the calls that are due, and returns when it should be called again.
	Claim(ctx context.Context) (next time.Time, err error)
	// Next takes the oldest leased call, for Perform. It returns nil if there is none.
	Next() *Job
	// Perform makes a call, outside any transaction, and returns the task that records its outcome.
	Perform(ctx context.Context, job *Job) *Task
	// Submit commits tasks that Perform returned. If they are lost, the lease runs out.
	Submit(ctx context.Context, tasks []*Task) error

	// Health is how this process finds the provider.
	Health() call.Health

	lease(*Batch)
	shared() *dispatcher
}

// Runner returns nil for a service that makes no calls.
func (e *Engine) Runner() Runner { return e.runner }

// call asks the provider, and makes whatever comes back fit to store.
func (d *dispatcher) call(ctx context.Context, provider Provider, job *Job) (outcome call.Outcome, trace string) {
	ctx, cancel := context.WithTimeout(ctx, d.limits.Timeout)
	defer cancel()
	if observer := d.engine.Observer; observer != nil {
		var end func(call.Outcome)
		ctx, end = observer.Call(ctx, job.trace, d.engine.Name(), job.request)
		trace = observer.Trace(ctx)
		defer func() { end(outcome) }()
	}
	defer func() {
		if cause := recover(); cause != nil {
			outcome = call.Outcome{Status: call.Unknown, Detail: fmt.Sprint("the provider's adapter panicked: ", cause)}
		}
		outcome.Detail = validate.Clean(outcome.Detail, maxDetailBytes)
		outcome.Reference = validate.Clean(outcome.Reference, len(outcome.Reference))
		outcome.Checkpoint = validate.Clean(outcome.Checkpoint, len(outcome.Checkpoint))
		outcome.RetryAfter = min(outcome.RetryAfter, maxRetryAfter)
	}()
	return provider.Call(ctx, job.request), trace
}

// runJobs drives a Runner: one goroutine claims, the workers call, and one records outcomes in batches.
func (e *Engine) runJobs(ctx context.Context, group *sync.WaitGroup) {
	d := e.runner.shared()
	outcomes := make(chan *Task, maxLeased)
	group.Go(func() { e.keepClaiming(ctx, d) })
	for range d.limits.Workers {
		group.Go(func() {
			for _, open := receive(ctx, d.wakeWorker); open; _, open = receive(ctx, d.wakeWorker) {
				for job := d.Next(); job != nil && ctx.Err() == nil; job = d.Next() {
					select {
					case outcomes <- e.runner.Perform(ctx, job):
					case <-ctx.Done():
					}
				}
			}
		})
	}
	group.Go(func() {
		for first, open := receive(ctx, outcomes); open; first, open = receive(ctx, outcomes) {
			tasks := []*Task{first}
			for len(outcomes) > 0 && len(tasks) < maxLeased {
				tasks = append(tasks, <-outcomes)
			}
			e.persist(ctx, "calls", func() error { return e.runner.Submit(ctx, tasks) })
			d.unrecorded.Add(-int64(len(tasks)))
		}
	})
}

func (e *Engine) keepClaiming(ctx context.Context, d *dispatcher) {
	for ctx.Err() == nil {
		d.mu.Lock()
		wait := d.expected.Sub(e.Now())
		if wait <= 0 {
			d.expected = time.Time{}
		}
		d.mu.Unlock()
		if wait > 0 {
			d.wakeClaimer.Wait(ctx, wait)
			continue
		}
		e.persist(ctx, "claims", func() error {
			next, err := e.runner.Claim(ctx)
			d.expect(next)
			return err
		})
		retry.Sleep(ctx, claimPause)
	}
}
