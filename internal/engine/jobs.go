package engine

import (
	"context"
	"time"

	"ordersaga/internal/domain/call"
)

// JobSpec tells the engine which rows wait on calls, and what an outcome means for them.
type JobSpec[R any] struct {
	Table JobTable[R]
	// Lane names the lanes that hold the rows, if the table has lanes.
	Lane string
	Key  func(*R) string
	// Request returns the call that the row waits on, or the zero Request.
	Request func(*Batch, *R) call.Request
	// Transient says that a row is nothing but its call, and is deleted once that is no longer wanted.
	Transient bool
	// Need names the other rows that Request, Apply and Stall read. It may be nil.
	Need func(b *Batch, key string)
	// Apply changes the row for the outcome of a call, which may be settled already.
	Apply func(*Batch, *R, call.Request, call.Outcome)
	// Stall is told that the row's call has gone without an answer for CallLimits.StallAfter, and stores the row if that changes it.
	// It may be nil, and may be called more than once.
	Stall func(b *Batch, row *R, cause string)
}

// Jobs keeps the calls that a table's rows wait on going until they are settled.
type Jobs[R any] struct {
	JobSpec[R]
	caller *Caller
	// These belong to whoever calls Claim.
	resumed bool
	stalls  stallWatch
}

// jobSource is Jobs as its Caller sees it, which may have the rows of several tables to serve.
type jobSource interface {
	// tidy takes back a dead process's leases, and reports stalls.
	tidy(ctx context.Context) error
	// due returns the first calls of the ordinary lane, or of the lane of polls, that are due before a time.
	due(ctx context.Context, polls bool, before time.Time, limit int) ([]dueCall, error)
	// need loads a row, and schedule returns its schedule, or nil if the row is gone.
	need(b *Batch, key string)
	schedule(b *Batch, key string) *call.Schedule
	// lease stores the row as leased, and returns its call.
	lease(b *Batch, key string) *Job
	record(job *Job, outcome call.Outcome) *Task
	giveBack(job *Job) *Task
}

// rowRef identifies a row among all that wait on one provider.
type rowRef struct {
	source jobSource
	key    string
}

// NewJobs has a Caller serve a table's rows.
func NewJobs[R any](caller *Caller, spec JobSpec[R]) *Jobs[R] {
	jobs := &Jobs[R]{JobSpec: spec, caller: caller}
	caller.sources = append(caller.sources, jobs)
	return jobs
}

func (j *Jobs[R]) ref(row *R) rowRef { return rowRef{source: j, key: j.Key(row)} }

// Follow stores a changed row, and starts, hurries or stops its call if that differs from the one before.
func (j *Jobs[R]) Follow(b *Batch, row *R, before call.Request) {
	schedule, request := j.Table.schedule(row), j.Request(b, row)
	if schedule.Leased && !request.Same(before) {
		j.caller.withdraw(j.ref(row)) // This is safe even if the batch fails: the call is only leased again.
	}
	switch {
	case request.Key == "" && j.Transient:
		*schedule = call.Schedule{}
		j.Table.Delete(b.Rows, j.Key(row))
		return
	case request.Key == "":
		*schedule = call.Schedule{}
	case request.Key != before.Key:
		*schedule = call.NewSchedule(request, b.trace, b.Now)
		b.callsOf(j.caller).addFresh(j.ref(row))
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
		b.callsOf(j.caller).addFresh(j.ref(row))
		j.Table.Put(b.Rows, row)
	}
}

func (j *Jobs[R]) due(ctx context.Context, polls bool, before time.Time, limit int) ([]dueCall, error) {
	if polls && j.Lane == "" {
		return nil, nil
	}
	query := j.Table.dueBefore(Lane{Name: j.Lane, Polls: polls}, before)
	query.Limit = limit
	// Rows are read undecoded, so that a damaged one fails alone, in its own task.
	rows, err := j.caller.engine.Reader().Scan(ctx, j.Table.Spec, query)
	calls, dueAt := make([]dueCall, len(rows)), j.Table.Position("due_at")
	for i, row := range rows {
		calls[i] = dueCall{row: rowRef{source: j, key: row[0].Text}, at: time.UnixMicro(row[dueAt].Int), poll: polls}
	}
	return calls, err
}

func (j *Jobs[R]) need(b *Batch, key string) {
	if j.Table.Need(b.Rows, key); j.Need != nil {
		j.Need(b, key)
	}
}

func (j *Jobs[R]) schedule(b *Batch, key string) *call.Schedule {
	if row := j.Table.Get(b.Rows, key); row != nil {
		return j.Table.schedule(row)
	}
	return nil
}

func (j *Jobs[R]) lease(b *Batch, key string) *Job {
	row := j.Table.Get(b.Rows, key)
	schedule := j.Table.schedule(row)
	job := &Job{row: j.ref(row), request: j.Request(b, row), trace: schedule.Trace, firstTry: schedule.Attempts == 0}
	job.request.Repeat, job.request.Restored = !schedule.Unsent, j.caller.engine.Restored(job.request.Purchase)
	job.lease = schedule.Lease(b.Now.Add(j.caller.leaseTime()))
	j.Table.Put(b.Rows, row)
	return job
}

// onRow is a task on one row, which does nothing if the row is gone.
func (j *Jobs[R]) onRow(name, key string, decide func(*Batch, *R, *call.Schedule)) *Task {
	return &Task{
		name: name,
		Need: func(b *Batch) { j.need(b, key) },
		Decide: func(b *Batch) {
			if row := j.Table.Get(b.Rows, key); row != nil {
				decide(b, row, j.Table.schedule(row))
			}
		},
	}
}

func (j *Jobs[R]) record(job *Job, outcome call.Outcome) *Task {
	name, limits := string(job.request.Operation)+" "+string(outcome.Status), j.caller.limits
	return j.onRow(name, job.row.key, func(b *Batch, row *R, schedule *call.Schedule) {
		held := schedule.Holds(job.lease)
		schedule.Finish(job.lease, job.request.Key, outcome, b.Now, limits.LongestBackoff)
		j.apply(b, row, job, outcome)
		switch request := j.Request(b, row); {
		case !held || request.Key != job.request.Key: // It is settled, or in another worker's hands.
		case !request.Same(job.request):
			schedule.Continue(job.lease)
			b.callsOf(j.caller).addClaimed(job.row)
		default:
			if j.Stall != nil && schedule.Stalled(b.Now, limits.StallAfter) {
				j.Stall(b, row, schedule.LastError)
			}
			next := *schedule
			b.AfterCommit(func() {
				j.caller.expectRepeat(job.row, next)
				j.caller.logUnknown(job.request, outcome, next.Attempts)
			})
		}
	})
}

// giveBack returns the lease of a call that was not begun.
func (j *Jobs[R]) giveBack(job *Job) *Task {
	return j.onRow("give a call back", job.row.key, func(b *Batch, row *R, schedule *call.Schedule) {
		if schedule.Holds(job.lease) {
			schedule.Return(job.lease)
			// The row may have been waiting to learn that its request never left.
			j.apply(b, row, job, call.Outcome{Status: call.Unknown, Unsent: true})
			b.AfterCommit(func() { j.caller.enqueue(leasing{left: true}) })
		}
	})
}

func (j *Jobs[R]) apply(b *Batch, row *R, job *Job, outcome call.Outcome) {
	before := j.Request(b, row)
	j.Apply(b, row, job.request, outcome)
	j.Follow(b, row, before)
}
