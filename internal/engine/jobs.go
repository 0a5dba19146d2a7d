package engine

import (
	"context"
	"time"

	"ordersaga/internal/domain/call"
)

// JobSpec tells the engine which provider call each row of a table needs, and how to apply the call's outcome to the row.
type JobSpec[R any] struct {
	Table JobTable[R]
	// Lane is the name of the rows' queue in a table that several providers share. It is empty for a table without lanes.
	Lane string
	Key  func(*R) string
	// Request returns the call that the row needs now, or the zero Request if the row needs no call.
	Request func(*Batch, *R) call.Request
	// Transient is set if a row exists only for its call. The row is then deleted as soon as it needs no call.
	Transient bool
	// Need names the other rows that Request, Apply and Stall read. It may be nil.
	Need func(b *Batch, key string)
	// Apply updates the row with the outcome of a call. The outcome may be late or a duplicate, for a call that is already settled.
	Apply func(*Batch, *R, call.Request, call.Outcome)
	// Stall is called when the row's call has had no clear answer for CallLimits.StallAfter. If Stall changes the row, it must also store
	// the row. It may be called more than once for the same call, and it may be nil.
	Stall func(b *Batch, row *R, cause string)
}

// Jobs schedules the provider calls that the rows of one table need, and retries each call until it is settled.
type Jobs[R any] struct {
	JobSpec[R]
	caller *Caller
	// resumed and stalls have no lock, as only Claim's goroutine uses them.
	resumed bool
	stalls  stallWatch
}

// jobSource is Jobs without its type parameter, so that one Caller can serve tables of different row types.
type jobSource interface {
	// housekeep takes back the leases of a crashed process, and reports stalled calls.
	housekeep(ctx context.Context) error
	// due returns up to limit calls that are due before a time, earliest first. If polls is set, it reads the lane of polls.
	due(ctx context.Context, polls bool, before time.Time, limit int) ([]dueCall, error)
	// need asks for a row to be loaded. schedule returns the loaded row's schedule, or nil if the row does not exist.
	need(b *Batch, key string)
	schedule(b *Batch, key string) *call.Schedule
	// lease marks the row as leased, and returns the Job with which a worker makes its call.
	lease(b *Batch, key string) *Job
	record(job *Job, outcome call.Outcome) *Task
	giveBack(job *Job) *Task
}

// rowRef identifies a row across all the tables that one Caller serves.
type rowRef struct {
	source jobSource
	key    string
}

// NewJobs registers a table with a Caller, which then makes the calls that the table's rows need.
func NewJobs[R any](caller *Caller, spec JobSpec[R]) *Jobs[R] {
	jobs := &Jobs[R]{JobSpec: spec, caller: caller}
	caller.sources = append(caller.sources, jobs)
	return jobs
}

func (j *Jobs[R]) ref(row *R) rowRef { return rowRef{source: j, key: j.Key(row)} }

// Follow stores a changed row and updates its schedule. Pass the call that the row needed before the change. Follow schedules a new call,
// cancels a call that is no longer needed, and ends the backoff of a call whose request has changed.
func (j *Jobs[R]) Follow(b *Batch, row *R, before call.Request) {
	schedule, request := j.Table.schedule(row), j.Request(b, row)
	if schedule.Leased && !request.Same(before) {
		j.caller.withdraw(j.ref(row)) // Withdrawing is safe even if the batch then fails: the call is simply given back and leased again.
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
		schedule.UnknownSince = time.Time{} // A person has resolved the stalled call, so the time until a stall starts again.
		j.Hurry(b, row)
	case !request.Same(before):
		j.Hurry(b, row)
	}
	j.Table.Put(b.Rows, row)
}

// Hurry makes a row's call due now if the call is waiting in a backoff.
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
	// Do not decode the rows here. A damaged row then fails only its own claim task, and not the whole scan.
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

// onRow returns a task that calls decide on one row. The task does nothing if the row no longer exists.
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
		// Nothing to schedule: the lease has passed to another worker, or the call is settled.
		case !held || request.Key != job.request.Key:
		case !request.Same(job.request):
			schedule.Continue(job.lease)
			b.callsOf(j.caller).addClaimed(job.row)
		default:
			if j.Stall != nil && schedule.Stalled(b.Now, limits.StallAfter) {
				j.Stall(b, row, schedule.LastError)
			}
			next := *schedule
			b.AfterCommit(func() {
				j.caller.scheduleRetry(job.row, next)
				j.caller.logUnknown(job.request, outcome, next.Attempts)
			})
		}
	})
}

// giveBack returns a task that ends the lease of a call which no worker began.
func (j *Jobs[R]) giveBack(job *Job) *Task {
	return j.onRow("give back a call's lease", job.row.key, func(b *Batch, row *R, schedule *call.Schedule) {
		if schedule.Holds(job.lease) {
			schedule.Return(job.lease)
			// Tell the row that its request was not sent. A cancelled order, for example, can then drop the call.
			j.apply(b, row, job, call.Outcome{Status: call.Unknown, Unsent: true})
			b.AfterCommit(func() { j.caller.enqueue(leaseResult{left: true}) })
		}
	})
}

func (j *Jobs[R]) apply(b *Batch, row *R, job *Job, outcome call.Outcome) {
	before := j.Request(b, row)
	j.Apply(b, row, job.request, outcome)
	j.Follow(b, row, before)
}
