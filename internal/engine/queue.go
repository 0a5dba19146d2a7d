package engine

import (
	"context"
	"errors"
	"fmt"
)

// queueSize limits the requests that wait for a commit. A client should not wait longer than a few full batches take, so further requests
// get ErrOverloaded.
const queueSize = 4 * DefaultMaxBatch

// The errors that Do can return, apart from outages.
var (
	// ErrOverloaded means that the request was not taken, and may be sent again soon.
	ErrOverloaded = errors.New("too much work is waiting")
	// ErrPoison means that the request ran into a bug or a damaged row, so sending it again would fail in the same way.
	ErrPoison = errors.New("the request cannot be processed")
)

var errStopped = errors.New("the service is stopping")

// queue gathers the tasks of many goroutines into shared commits.
type queue struct {
	waiting chan submission
	stopped chan struct{}
}

type submission struct {
	tasks []*Task
	done  chan error
}

// Do commits the tasks of a request, in one batch with any other waiting tasks. After ErrOverloaded nothing was committed. After any other
// error, the tasks may or may not have been committed.
func (e *Engine) Do(ctx context.Context, name string, tasks ...*Task) error {
	if q := e.queue.Load(); q != nil && len(q.waiting) == queueSize {
		return ErrOverloaded
	}
	trace := ""
	if e.Observer != nil {
		trace = e.Observer.Trace(ctx)
	}
	for _, task := range tasks {
		task.name, task.trace = name, trace
	}
	if err := e.submit(ctx, tasks); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, task := range tasks {
		if task.err != nil {
			return task.err
		}
	}
	return nil
}

// Ask is Do for a single task that returns a result. An error from decide is a business refusal: Ask returns it to the caller, and the
// batch still commits.
func Ask[T any](ctx context.Context, e *Engine, name string, need func(*Batch), decide func(*Batch) (T, error)) (T, error) {
	var answer T
	var refusal error
	if err := e.Do(ctx, name, &Task{Need: need, Decide: func(b *Batch) { answer, refusal = decide(b) }}); err != nil {
		var none T // The task may still be running, so its answer must not be read.
		return none, err
	}
	return answer, refusal
}

func (e *Engine) submit(ctx context.Context, tasks []*Task) error {
	q := e.queue.Load()
	if q == nil || len(tasks) == 0 {
		return e.Step(ctx, tasks)
	}
	s := submission{tasks: tasks, done: make(chan error, 1)}
	for waiting := q.waiting; ; {
		select {
		case waiting <- s:
			waiting = nil
		case err := <-s.done:
			return err
		case <-q.stopped:
			return errStopped
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// serve commits the queued tasks in batches until the context ends. It never waits for a batch to fill: the next batch is whatever arrived
// while the previous batch was committing.
func (e *Engine) serve(ctx context.Context, q *queue) {
	defer close(q.stopped)
	for {
		var taken []submission
		select {
		case s := <-q.waiting:
			taken = append(taken, s)
		case <-ctx.Done():
			return
		}
		tasks := append([]*Task(nil), taken[0].tasks...)
		for len(tasks) < e.MaxBatch && len(q.waiting) > 0 {
			s := <-q.waiting
			taken, tasks = append(taken, s), append(tasks, s.tasks...)
		}
		err := e.Step(ctx, tasks)
		e.report(ctx, "database", err)
		for _, s := range taken {
			s.done <- err
		}
	}
}
