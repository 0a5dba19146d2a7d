package engine

import (
	"context"
	"slices"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/store"
)

// Provider is the outside world. Call never fails: whatever is not a clear answer is call.Unknown.
type Provider interface {
	Call(ctx context.Context, request call.Request) call.Outcome
}

// CallLimits bound the calls to one provider.
type CallLimits struct {
	Timeout time.Duration
	Workers int
	// Rate is the most calls that this process begins in a second; 0 means no limit.
	Rate float64
	// StallAfter is how long a call may go without an answer before it is reported as stalled.
	StallAfter time.Duration
	// LongestBackoff caps the wait between tries, unless the provider asks for more.
	LongestBackoff time.Duration
}

// JobTable is a table whose rows hold a call.Schedule. The wish for a call and its job are then one
// write, and can never disagree.
type JobTable[R any] struct {
	*store.Table[R]
	schedule            func(*R) *call.Schedule
	byDue, byUnknownAge *store.Index
}

// NewJobTable describes a table with the given fields, then a schedule's, then the trailing ones.
func NewJobTable[R any](name string, schedule func(*R) *call.Schedule, fields, trailing []store.Field[R]) JobTable[R] {
	table := store.NewTable(name, slices.Concat(fields, []store.Field[R]{
		store.Time("due_at", func(r *R) *time.Time { return &schedule(r).DueAt }),
		store.Flag("leased", func(r *R) *bool { return &schedule(r).Leased }),
		store.Int("tries", func(r *R) *int { return &schedule(r).Attempts }),
		store.Time("unknown_since", func(r *R) *time.Time { return &schedule(r).UnknownSince }),
		store.Text("traceparent", func(r *R) *string { return &schedule(r).Trace }).Optional(),
		store.Flag("unsent", func(r *R) *bool { return &schedule(r).Unsent }).AddedBy(2),
		store.Text("last_error", func(r *R) *string { return &schedule(r).LastError }).Optional().AddedBy(2),
	}, trailing)...)
	t := JobTable[R]{Table: table, schedule: schedule, byDue: table.Index("due_at"), byUnknownAge: table.Index("unknown_since")}
	t.byUnknownAge.Migration = 2
	return t
}

// Waiting is the query of the rows that wait on a call, the one that is due first at its head.
func (t JobTable[R]) Waiting() store.Query { return store.Query{Index: t.byDue} }

// JobSpec tells the engine which rows wait on calls, and what an outcome means for them.
type JobSpec[R any] struct {
	Table JobTable[R]
	Key   func(*R) string
	// Request returns the call that the row waits on, or the zero Request.
	Request func(*R) call.Request
	// Apply changes the row for the outcome of a call, which may be settled already.
	Apply func(*Batch, *R, call.Request, call.Outcome)
	// Stall reports that the row's call has gone without an answer for CallLimits.StallAfter, and
	// whether that changed the row. It may be nil, and may be called more than once.
	Stall    func(b *Batch, row *R, cause string) bool
	Provider Provider
	Limits   CallLimits
}

// Jobs keeps the calls that a table's rows wait on going until they are settled.
type Jobs[R any] struct {
	JobSpec[R]
	*dispatcher
	// These belong to whoever calls Claim.
	resumed bool
	stalls  stallWatch
	// damaged has the rows that could not be claimed, and when to try each again.
	damaged map[string]time.Time
}

// NewJobs gives an engine its jobs.
func NewJobs[R any](e *Engine, spec JobSpec[R]) *Jobs[R] {
	jobs := &Jobs[R]{JobSpec: spec, dispatcher: newDispatcher(e, spec.Limits), damaged: map[string]time.Time{}}
	e.runner = jobs
	return jobs
}

// Follow stores a changed row, and starts, hurries or stops its call if that differs from the one before.
func (j *Jobs[R]) Follow(b *Batch, row *R, before call.Request) {
	schedule, request := j.Table.schedule(row), j.Request(row)
	if schedule.Leased && !request.Same(before) {
		j.withdraw(j.Key(row)) // This is safe even if the batch fails: the call is only leased again.
	}
	switch {
	case request.Key == "":
		*schedule = call.Schedule{}
	case request.Key != before.Key:
		*schedule = call.NewSchedule(request, b.trace, b.Now)
		b.due = append(b.due, j.Key(row))
	case request.Intent == call.Void && before.Intent != call.Void:
		schedule.UnknownSince = time.Time{} // That was the stall which a person has now dealt with.
		j.Hurry(b, row)
	case !request.Same(before):
		j.Hurry(b, row)
	}
	j.Table.Put(b.Rows, row)
}

// Hurry ends a row's backoff, if it is in one.
func (j *Jobs[R]) Hurry(b *Batch, row *R) {
	if schedule := j.Table.schedule(row); !schedule.DueAt.IsZero() && !schedule.Leased {
		schedule.Hurry(b.Now)
		b.due = append(b.due, j.Key(row))
		j.Table.Put(b.Rows, row)
	}
}

// lease runs when a batch is decided. It leases as many of the batch's due calls as workers can start,
// in the same commit. A call that has only now come due goes ahead of none that wait in the table.
func (j *Jobs[R]) lease(b *Batch) {
	if len(b.claimed)+len(b.due) == 0 {
		return
	}
	room, backlog := j.room()
	l := leasing{caughtUp: !backlog || b.claimedAll}
	for i, key := range slices.Concat(b.claimed, b.due) {
		row := j.Table.Get(b.Rows, key)
		schedule := j.Table.schedule(row)
		switch hasWaited, firstTry := i < len(b.claimed), schedule.Attempts == 0; {
		case !schedule.Due(b.Now): // A later task of the batch has settled it, or it stands here twice.
		case len(l.leased) < room && (hasWaited || l.caughtUp):
			lease := schedule.Lease(b.Now.Add(j.leaseTime()))
			l.leased = append(l.leased, &Job{row: key, request: j.Request(row), trace: schedule.Trace, lease: lease, firstTry: firstTry})
			j.Table.Put(b.Rows, row)
		case schedule.UnknownSince.IsZero():
			l.left, l.untried = true, append(l.untried, key)
		default:
			l.left = true
		}
	}
	b.AfterCommit(func() { j.enqueue(l) })
}

// onRow is a task on one row, which does nothing if the row is gone.
func (j *Jobs[R]) onRow(name, key string, decide func(*Batch, *R, *call.Schedule)) *Task {
	return &Task{
		name: name,
		Need: func(b *Batch) { j.Table.Need(b.Rows, key) },
		Decide: func(b *Batch) {
			if row := j.Table.Get(b.Rows, key); row != nil {
				decide(b, row, j.Table.schedule(row))
			}
		},
	}
}

// Perform implements Runner.
func (j *Jobs[R]) Perform(ctx context.Context, job *Job) *Task {
	if job.lease.Until.Sub(j.engine.Now()) < j.Limits.Timeout {
		j.finish(job, nil)
		return j.giveBack(job) // The lease would run out during the call.
	}
	outcome, trace := j.call(ctx, j.Provider, job)
	j.finish(job, &outcome)
	task := j.onRow(string(job.request.Operation)+" "+string(outcome.Status), job.row, func(b *Batch, row *R, schedule *call.Schedule) {
		j.record(b, row, schedule, job, outcome)
	})
	task.trace, task.orderID = trace, job.request.OrderID
	return task
}

func (j *Jobs[R]) record(b *Batch, row *R, schedule *call.Schedule, job *Job, outcome call.Outcome) {
	held := schedule.Holds(job.lease)
	schedule.Finish(job.lease, job.request.Key, outcome, b.Now, j.Limits.LongestBackoff)
	j.apply(b, row, job, outcome)
	switch request := j.Request(row); {
	case !held || request.Key != job.request.Key: // It is settled, or in another worker's hands.
	case !request.Same(job.request):
		schedule.Continue(job.lease)
		b.claimed = append(b.claimed, job.row)
	default:
		if j.Stall != nil && schedule.Stalled(b.Now, j.Limits.StallAfter) {
			j.Stall(b, row, schedule.LastError)
		}
		next := *schedule
		b.AfterCommit(func() {
			j.expectRepeat(job.row, next)
			j.logUnknown(job.request, outcome, next.Attempts)
		})
	}
}

// giveBack returns the lease of a call that was not begun.
func (j *Jobs[R]) giveBack(job *Job) *Task {
	return j.onRow("give a call back", job.row, func(b *Batch, row *R, schedule *call.Schedule) {
		if schedule.Holds(job.lease) {
			schedule.Return(job.lease)
			// The row may have been waiting to learn that its request never left.
			j.apply(b, row, job, call.Outcome{Status: call.Unknown, Unsent: true})
			b.AfterCommit(func() { j.enqueue(leasing{left: true}) })
		}
	})
}

func (j *Jobs[R]) apply(b *Batch, row *R, job *Job, outcome call.Outcome) {
	before := j.Request(row)
	j.Apply(b, row, job.request, outcome)
	j.Follow(b, row, before)
}

// Submit implements Runner.
func (j *Jobs[R]) Submit(ctx context.Context, tasks []*Task) error {
	return j.engine.submit(ctx, tasks)
}
