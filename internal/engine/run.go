package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"ordersaga/internal/process/retry"
)

// pollEvery finds work that no signal announced: what another instance left when it died.
const pollEvery = time.Second

type chore struct {
	name  string
	every time.Duration
	run   func(context.Context) error
}

// Every has Work call run again and again, with a pause between.
func (e *Engine) Every(pause time.Duration, name string, run func(context.Context) error) {
	e.chores = append(e.chores, chore{name: name, every: pause, run: run})
}

// SuspendCalls has Work make none of the service's calls. They stay in the database, due, for a later process.
func (e *Engine) SuspendCalls() { e.callsSuspended = true }

// Running is an engine with goroutines behind it.
type Running struct {
	engine *Engine
	ctx    context.Context // It is the life of the goroutines, not of a request.
	cancel context.CancelFunc
	group  sync.WaitGroup
	// unsubscribe is nil unless the service is at work.
	unsubscribe func()
}

// Start lets requests share commits. By itself it neither publishes, consumes nor calls.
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

// Work makes the process an instance of the service: it consumes, calls and does the chores.
func (r *Running) Work() (err error) {
	e := r.engine
	for _, caller := range e.callers {
		if !e.callsSuspended {
			caller.idle.Store(false)
			caller.run(r.ctx, &r.group)
		}
	}
	for _, c := range e.chores {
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

// Publish starts the relay, or for an engine that is joined its feed and its reading of all feeds.
func (r *Running) Publish() {
	if e := r.engine; e.feed != nil {
		e.feed.run(r.ctx, &r.group)
		r.group.Go(func() { e.keepDelivering(r.ctx) })
	} else {
		r.group.Go(func() { e.keepAt(r.ctx, "relay", e.wakeRelay, e.relayAndPause) })
	}
}

// Unsubscribe finishes the batch in hand, and takes no more from the bus.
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

// Halt tells the goroutines to end. What they leave undone is durable, and the next start resumes it.
func (r *Running) Halt() { r.cancel() }

// Wait returns once the goroutines have ended.
func (r *Running) Wait() {
	r.group.Wait()
	r.Unsubscribe()
}

// keepAt repeats a step until the context ends: at once while it finds more to do, else when it is woken.
func (e *Engine) keepAt(ctx context.Context, part string, wake retry.Signal, step func(context.Context) (more bool, err error)) {
	for ctx.Err() == nil {
		more := false
		e.persist(ctx, part, func() (err error) {
			more, err = step(ctx)
			return err
		})
		if !more {
			wake.Wait(ctx, pollEvery)
		}
	}
}

// persist repeats a step until it succeeds, and reports the outage meanwhile.
func (e *Engine) persist(ctx context.Context, part string, step func() error) {
	retry.Until(ctx, func() bool {
		err := step()
		e.report(ctx, part, err)
		return err == nil
	})
}

// receive reports false once the context has ended.
func receive[T any](ctx context.Context, from <-chan T) (value T, open bool) {
	select {
	case value = <-from:
		return value, ctx.Err() == nil
	case <-ctx.Done():
		return value, false
	}
}
