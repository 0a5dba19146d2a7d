package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"ordersaga/internal/process/retry"
)

// pollEvery is how often a loop looks for work without being woken. That finds the work that a crashed instance left behind.
const pollEvery = time.Second

type periodicJob struct {
	name  string
	every time.Duration
	run   func(context.Context) error
}

// Every registers a periodic job. Once Work has been called, run is called repeatedly, with the given pause between runs.
func (e *Engine) Every(pause time.Duration, name string, run func(context.Context) error) {
	e.periodicJobs = append(e.periodicJobs, periodicJob{name: name, every: pause, run: run})
}

// SuspendCalls stops Work from making provider calls. The calls stay due in the database, for a later process to make.
func (e *Engine) SuspendCalls() { e.callsSuspended = true }

// Running is a started engine. It controls the engine's goroutines.
type Running struct {
	engine *Engine
	ctx    context.Context // ctx ends when the goroutines must stop. It belongs to no request.
	cancel context.CancelFunc
	group  sync.WaitGroup
	// unsubscribe is nil unless the service is subscribed to a bus.
	unsubscribe func()
}

// Start starts the goroutine that commits requests in shared batches. Call Work and Publish to also consume, call providers and publish.
func (e *Engine) Start(ctx context.Context) *Running {
	r := &Running{engine: e}
	r.ctx, r.cancel = context.WithCancel(context.WithoutCancel(ctx))
	for _, caller := range e.callers {
		caller.idle.Store(true)
	}
	q := &queue{waiting: make(chan submission, queueSize), stopped: make(chan struct{})}
	e.queue.Store(q)
	r.group.Go(func() { e.serve(r.ctx, q) })
	return r
}

// Work makes this process an instance of the service: it starts the provider calls, the periodic jobs and the subscription to the bus.
func (r *Running) Work() (err error) {
	e := r.engine
	for _, caller := range e.callers {
		if !e.callsSuspended {
			caller.idle.Store(false)
			caller.run(r.ctx, &r.group)
		}
	}
	for _, c := range e.periodicJobs {
		r.group.Go(func() {
			for ok := true; ok; ok = retry.Sleep(r.ctx, c.every) {
				e.report(r.ctx, c.name, c.run(r.ctx))
			}
		})
	}
	if e.feed == nil {
		r.unsubscribe, err = e.Bus.Subscribe(e.Subscription(), e.Receive)
	}
	return err
}

// Publish starts the relay. For an engine that was passed to Join, it instead starts the engine's feed and its reading of all feeds.
func (r *Running) Publish() {
	if e := r.engine; e.feed != nil {
		e.feed.run(r.ctx, &r.group)
		r.group.Go(func() { e.keepDelivering(r.ctx) })
	} else {
		r.group.Go(func() { e.runLoop(r.ctx, "relay", e.wakeRelay, e.relayAndPause) })
	}
}

// Unsubscribe lets the current batch finish, and then takes no more records from the bus.
func (r *Running) Unsubscribe() {
	if r.unsubscribe != nil {
		r.unsubscribe()
		r.unsubscribe = nil
	}
}

// Idle reports that no call is in flight and nothing waits to be published.
func (r *Running) Idle(ctx context.Context) bool {
	if slices.ContainsFunc(r.engine.callers, func(c *Caller) bool { return c.unrecorded.Load() > 0 }) {
		return false
	}
	oldest, err := r.engine.outboxEnd(ctx, false)
	return err == nil && oldest == 0
}

// Halt tells the goroutines to stop. Their unfinished work is stored in the database, and the next start resumes it.
func (r *Running) Halt() { r.cancel() }

// Wait returns once the goroutines have ended.
func (r *Running) Wait() {
	r.group.Wait()
	r.Unsubscribe()
}

// runLoop repeats a step until the context ends. If the step reports more work, it runs again at once. Otherwise it runs again when wake is
// signalled, or after pollEvery.
func (e *Engine) runLoop(ctx context.Context, part string, wake retry.Signal, step func(context.Context) (more bool, err error)) {
	for ctx.Err() == nil {
		more := false
		e.retryUntilDone(ctx, part, func() (err error) {
			more, err = step(ctx)
			return err
		})
		if !more {
			wake.Wait(ctx, pollEvery)
		}
	}
}

// retryUntilDone repeats a step, with backoff, until it succeeds or the context ends. Its failures are reported as an outage of the part.
func (e *Engine) retryUntilDone(ctx context.Context, part string, step func() error) {
	retry.Until(ctx, func() bool {
		err := step()
		e.report(ctx, part, err)
		return err == nil
	})
}

// receive waits for a value from the channel. It returns false if the context has ended.
func receive[T any](ctx context.Context, from <-chan T) (value T, open bool) {
	select {
	case value = <-from:
		return value, ctx.Err() == nil
	case <-ctx.Done():
		return value, false
	}
}
