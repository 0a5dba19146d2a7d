package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"ordersaga/internal/bus"
	"ordersaga/internal/store"
)

const (
	// maxConflicts is far more than racing instances cause. Past it the caller backs off.
	maxConflicts = 20
	// commitTimeout turns a database that hangs into one that is down.
	commitTimeout = 20 * time.Second
)

// Task is one decision: a message, a request, or a call's outcome. A batch may be run several
// times, so both functions must leave nothing behind but through the Batch, or by plain assignment.
type Task struct {
	// Need names the rows that Decide reads. It is called again until all are loaded, so what it
	// needs may depend on what it has been given. It may be nil.
	Need   func(*Batch)
	Decide func(*Batch)
	// Prepare, which may be nil, runs for a message before the batch that has it, and outside any transaction. It is for rare
	// work that reads a range of rows. Its error is an outage.
	Prepare func(context.Context) error

	name, trace, orderID string
	// record is what to park if the task turns out to be poison. Without one, err is set instead.
	record *bus.Record
	err    error
	// erasure is set if the task records one, which must then be carried out.
	erasure *Erasure
}

// Together makes one task of several, or returns nil if there are none.
func Together(tasks ...*Task) *Task {
	if len(tasks) == 0 {
		return nil
	}
	return &Task{
		Need: func(b *Batch) {
			for _, task := range tasks {
				task.Need(b)
			}
		},
		Decide: func(b *Batch) {
			for _, task := range tasks {
				task.Decide(b)
			}
		},
	}
}

// Batch is one transaction in the making.
type Batch struct {
	Rows *store.Workspace
	Now  time.Time

	trace  string
	outbox packer
	after  []func()
	// rejection is why the task in hand cannot be decided.
	rejection error
	calls     map[*Caller]*dueCalls
}

// Reject gives up the task in hand, and all that it did. If it is a message, it becomes a dead letter.
func (b *Batch) Reject(cause error) { b.rejection = fmt.Errorf("%w: %w", errRejected, cause) }

// AfterCommit runs f once the batch is durable, and only then.
func (b *Batch) AfterCommit(f func()) { b.after = append(b.after, f) }

var (
	// errPanic marks a bug that one task ran into.
	errPanic    = errors.New("panic")
	errRejected = errors.New("rejected")
)

// poisoned reports an error that one task causes, and would cause again.
func poisoned(err error) bool {
	return errors.Is(err, errPanic) || errors.Is(err, errRejected) || errors.Is(err, store.ErrBadData)
}

// Step commits the tasks in order, in as few transactions as MaxBatch allows. An error is an
// outage: any of the tasks may have been committed, and all may be run again.
func (e *Engine) Step(ctx context.Context, tasks []*Task) error {
	for _, task := range tasks {
		if task.trace != "" && e.Observer != nil {
			parent := task.trace
			var end func()
			task.trace, end = e.Observer.Task(parent, e.Name(), task.name, task.orderID)
			defer func() { end(); task.trace = parent }()
		}
	}
	for batch := range slices.Chunk(tasks, e.MaxBatch) {
		if err := e.isolate(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// isolate halves a batch that is poisoned until the poison stands alone, so the rest go on.
func (e *Engine) isolate(ctx context.Context, tasks []*Task) error {
	err := e.commit(ctx, tasks)
	for conflicts := 1; errors.Is(err, store.ErrConflict) && conflicts < maxConflicts; conflicts++ {
		err = e.commit(ctx, tasks)
	}
	switch {
	case !poisoned(err):
		return err
	case len(tasks) > 1:
		if err := e.isolate(ctx, tasks[:len(tasks)/2]); err != nil {
			return err
		}
		return e.isolate(ctx, tasks[len(tasks)/2:])
	case tasks[0].record != nil:
		return e.commit(ctx, []*Task{e.park(tasks[0].record, err.Error())})
	}
	e.Log.Error("a task failed on its own", "task", tasks[0].name, "orderId", tasks[0].orderID, "error", err)
	tasks[0].err = fmt.Errorf("%w: %w", ErrPoison, err)
	return nil
}

func (e *Engine) commit(ctx context.Context, tasks []*Task) error {
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	b := &Batch{Rows: store.NewWorkspace(e.Schema), Now: e.Now()}
	err := e.Store.Update(ctx, func(tx store.Tx) error {
		if err := e.load(ctx, tx, b, tasks); err != nil {
			return err
		}
		for _, task := range tasks {
			b.trace = task.trace
			if err := e.guard(task.Decide, b); err != nil {
				return err
			}
		}
		for _, caller := range e.callers {
			if err := e.guard(caller.lease, b); err != nil {
				return err
			}
		}
		changes, err := b.changes()
		if err != nil || len(changes) == 0 {
			return err
		}
		if !b.outbox.empty() {
			if err := e.awaitWritersTurn(ctx, tx); err != nil {
				return err
			}
		}
		return tx.Write(ctx, changes)
	})
	if !b.outbox.empty() {
		e.wakeRelay.Notify() // Also after an error, which may hide a commit.
	}
	if err != nil {
		return err
	}
	for _, f := range b.after {
		f()
	}
	return nil
}

func (e *Engine) load(ctx context.Context, tx store.Tx, b *Batch, tasks []*Task) error {
	if len(tasks) > 1 {
		b.Rows.Bound()
	}
	for waiting := slices.Clone(tasks); len(waiting) > 0; {
		unmet := waiting[:0]
		for _, task := range waiting {
			if err := e.guard(task.Need, b); err != nil {
				return err
			}
			if b.Rows.Missed() {
				unmet = append(unmet, task)
			}
		}
		if err := b.Rows.LoadNext(ctx, tx); err != nil {
			return err
		}
		waiting = unmet
	}
	return nil
}

func (e *Engine) guard(f func(*Batch), b *Batch) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			e.Log.Debug("recovered from a panic", "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("%w: %v", errPanic, cause)
		}
	}()
	if f != nil {
		f(b)
	}
	return b.rejection
}

func (b *Batch) changes() ([]store.Change, error) {
	changes, err := b.Rows.Changes()
	if err != nil || b.outbox.empty() {
		return changes, err
	}
	outboxRows, err := b.outbox.rows(b.Now)
	return append(changes, store.Change{Table: store.Outbox.Spec, Inserts: outboxRows}), err
}
