package engine

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/purchase"
)

const (
	// readyJobs holds the calls of a few full batches, so that they need not be claimed one more time.
	readyJobs = 4 * DefaultMaxBatch
	// queueAllowance is how long a leased call may wait for a worker.
	queueAllowance = 5 * time.Second
	// Claims are made in batches: with less room than claimAtLeast, the runner pauses for crowdedPause.
	claimAtLeast = readyJobs / 8
	crowdedPause = 20 * time.Millisecond
	// maxDetailBytes bounds what is kept of a provider's explanation.
	maxDetailBytes = 500
	// maxRetryAfter keeps one wild Retry-After from shelving an order for good.
	maxRetryAfter = time.Hour
)

// Runner is the steps that get an engine's calls made.
type Runner interface {
	// Claim leases the calls that are due, and returns when it should be called again.
	Claim(ctx context.Context) (next time.Time, err error)
	// Ready holds the leased calls.
	Ready() <-chan *Job
	// Perform makes a call, outside any transaction, and returns the task that records its outcome.
	Perform(ctx context.Context, job *Job) *Task
	// Submit commits tasks that Perform returned. If they are lost, the lease runs out.
	Submit(ctx context.Context, tasks []*Task) error

	shared() *dispatcher
}

// Runner returns nil for a service that makes no calls.
func (e *Engine) Runner() Runner { return e.runner }

// Job is a leased call.
type Job struct {
	row      string
	request  call.Request
	schedule Schedule
}

// holds reports whether the job's lease is the row's current one.
func (j *Job) holds(schedule *Schedule) bool {
	return schedule.Leased && schedule.DueAt.Equal(j.schedule.DueAt)
}

// dispatcher is the part of Jobs that does not depend on the row's type.
type dispatcher struct {
	engine *Engine
	limits CallLimits
	born   time.Time
	ready  chan *Job
	// resumed belongs to whoever calls Claim.
	resumed bool
	// idle is set in a process that serves the service's requests but does not run it.
	idle atomic.Bool
	// unrecorded counts the jobs that were offered, and whose outcome is not yet committed.
	unrecorded atomic.Int64

	mu       sync.Mutex
	expected time.Time
	bell     bell
}

func newDispatcher(e *Engine, limits CallLimits) *dispatcher {
	return &dispatcher{engine: e, limits: limits, born: e.Now(), ready: make(chan *Job, readyJobs), bell: newBell()}
}

func (d *dispatcher) shared() *dispatcher { return d }

// Ready implements Runner.
func (d *dispatcher) Ready() <-chan *Job { return d.ready }

func (d *dispatcher) room() int {
	if d.idle.Load() {
		return 0
	}
	return cap(d.ready) - len(d.ready)
}

// offer never blocks a commit. A job that does not fit after all waits out its lease.
func (d *dispatcher) offer(job *Job) {
	select {
	case d.ready <- job:
		d.unrecorded.Add(1)
	default:
	}
}

// expect has Claim called by the given time.
func (d *dispatcher) expect(due time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.expected.IsZero() || due.Before(d.expected) {
		d.expected = due
		d.bell.ring()
	}
}

// call asks the provider, and makes whatever comes back fit to store.
func (d *dispatcher) call(ctx context.Context, provider Provider, job *Job) (outcome call.Outcome, trace string) {
	ctx, cancel := context.WithTimeout(ctx, d.limits.Timeout)
	defer cancel()
	if observer := d.engine.Observer; observer != nil {
		var end func(call.Outcome)
		ctx, end = observer.Call(ctx, job.schedule.Trace, d.engine.Name(), job.request)
		trace = observer.Trace(ctx)
		defer func() { end(outcome) }()
	}
	defer func() {
		if cause := recover(); cause != nil {
			outcome = call.Outcome{Status: call.Unknown, Detail: fmt.Sprint("the provider's adapter panicked: ", cause)}
		}
		outcome.Detail = purchase.Clean(outcome.Detail, maxDetailBytes)
		outcome.Reference = purchase.Clean(outcome.Reference, len(outcome.Reference))
		outcome.Checkpoint = purchase.Clean(outcome.Checkpoint, len(outcome.Checkpoint))
		outcome.RetryAfter = min(outcome.RetryAfter, maxRetryAfter)
	}()
	return provider.Call(ctx, job.request), trace
}

// runJobs drives a Runner: one goroutine claims, the workers call, and one records outcomes in batches.
func (e *Engine) runJobs(ctx context.Context, group *sync.WaitGroup) {
	d := e.runner.shared()
	outcomes := make(chan *Task, readyJobs)
	group.Go(func() { e.keepClaiming(ctx, d) })
	for range d.limits.Workers {
		group.Go(func() {
			for job, open := receive(ctx, d.ready); open; job, open = receive(ctx, d.ready) {
				select {
				case outcomes <- e.runner.Perform(ctx, job):
				case <-ctx.Done():
				}
			}
		})
	}
	group.Go(func() {
		for first, open := receive(ctx, outcomes); open; first, open = receive(ctx, outcomes) {
			tasks := []*Task{first}
			for len(outcomes) > 0 && len(tasks) < readyJobs {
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
			await(ctx, d.bell, wait)
			continue
		}
		e.persist(ctx, "claims", func() error {
			next, err := e.runner.Claim(ctx)
			d.expect(next)
			return err
		})
		_ = sleep(ctx, crowdedPause) // Calls that come due close together share a claim.
	}
}
