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
	// maxConflicts is how often a transaction is tried while it conflicts with other transactions. Racing instances cause far fewer
	// conflicts than this. At the limit, the conflict is returned as an error and the caller backs off.
	maxConflicts = 20
	// commitTimeout limits a transaction, so that a database that hangs is reported as an outage.
	commitTimeout = 20 * time.Second
)

// Task is one unit of work in a batch: handling a message, a request, or the outcome of a provider call.
//
// A batch may run several times, for example after a conflict. So Need and Decide must be safe to repeat: they may change the Batch and
// overwrite variables, but must have no other side effects.
type Task struct {
	// Need asks for the rows that Decide reads. It is called again after each load until no row is missing, so it may use one loaded row to
	// find the key of another. It may be nil.
	Need   func(*Batch)
	Decide func(*Batch)
	// Prepare runs before the batch, outside any transaction, and only for tasks that handle a message. It is for rare work that must scan
	// a range of rows. An error counts as an outage, so the message is tried again. It may be nil.
	Prepare func(context.Context) error

	name, trace, orderID string
	// record is the bus record that the task handles. If the task can never succeed, the record becomes a dead letter. A task without a
	// record gets the failure in err instead.
	record *bus.Record
	err    error
	// erasure is set if the task's message announces that an order was erased. See carryOutErasures.
	erasure *Erasure
}

// Together combines several tasks into one that runs them in order. It returns nil if there are no tasks.
func Together(tasks ...*Task) *Task {
	if len(tasks) == 0 {
		return nil
	}
	return &Task{
		Need: func(b *Batch) {
			for _, task := range tasks {
				if task.Need != nil {
					task.Need(b)
				}
			}
		},
		Decide: func(b *Batch) {
			for _, task := range tasks {
				task.Decide(b)
			}
		},
	}
}

// Batch is an open transaction as its tasks see it. It collects the rows that they change and the messages that they publish.
type Batch struct {
	Rows *store.Workspace
	Now  time.Time

	trace  string
	outbox outboxWriter
	after  []func()
	// rejection is the error that the current task passed to Reject.
	rejection error
	calls     map[*Caller]*dueCalls
}

// Reject fails the current task and discards its changes. If the task handles a message, the message becomes a dead letter.
func (b *Batch) Reject(cause error) { b.rejection = fmt.Errorf("%w: %w", errRejected, cause) }

// AfterCommit runs f once the batch is durable, and only then.
func (b *Batch) AfterCommit(f func()) { b.after = append(b.after, f) }

var (
	// errPanic wraps a panic that was recovered from a task.
	errPanic    = errors.New("panic")
	errRejected = errors.New("rejected")
)

// poisoned reports whether an error is the fault of a task itself, so that trying that task again would fail in the same way.
func poisoned(err error) bool {
	return errors.Is(err, errPanic) || errors.Is(err, errRejected) || errors.Is(err, store.ErrBadData)
}

// Step runs the tasks in order and commits them, at most MaxBatch in a transaction. An error means an outage: some of the tasks may have
// been committed, and it is safe to run all of them again.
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

// isolate commits a batch. If a poison task (one that can never succeed) fails the batch, isolate commits each half separately, and so on
// until that task is alone. The other tasks are committed, and the poison task becomes a dead letter or gets an error.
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
	e.Log.Error("a task failed because of a bug or a damaged row; the rest of its batch is not affected",
		"task", tasks[0].name, "orderId", tasks[0].orderID, "error", err)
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
			if err := e.lockOutbox(ctx, tx); err != nil {
				return err
			}
		}
		return tx.Write(ctx, changes)
	})
	if !b.outbox.empty() {
		e.wakeRelay.Notify() // Wake the relay after an error too, since the commit may have succeeded anyway.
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
