package engine

import (
	"context"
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
	// StallAfter is how long a call may stay unknown before it is reported as stalled.
	StallAfter time.Duration
	// LongestBackoff caps the wait between tries, unless the provider asks for more.
	LongestBackoff time.Duration
}

// Schedule makes a business row a durable job. The intent and its job are then one write, and
// can never disagree.
type Schedule struct {
	// DueAt is when to call, or, if Leased, when the process that is calling counts as dead.
	// It is zero while no call is wanted.
	DueAt  time.Time
	Leased bool
	// Tries counts unsettled calls. UnknownSince is when the current run of unknown ones began.
	Tries        int
	UnknownSince time.Time
	Trace        string
}

// ScheduleFields are the columns of a Schedule. Index the table by "due_at" too.
func ScheduleFields[R any](of func(*R) *Schedule) []store.Field[R] {
	return []store.Field[R]{
		store.Time("due_at", func(r *R) *time.Time { return &of(r).DueAt }),
		store.Flag("leased", func(r *R) *bool { return &of(r).Leased }),
		store.Int("tries", func(r *R) *int { return &of(r).Tries }),
		store.Time("unknown_since", func(r *R) *time.Time { return &of(r).UnknownSince }),
		store.Text("traceparent", func(r *R) *string { return &of(r).Trace }).Optional(),
	}
}

// Result is a call and how it ended.
type Result struct {
	Request call.Request
	Outcome call.Outcome
	// Stalled says that the call has been unknown for longer than CallLimits.StallAfter.
	Stalled bool
}

// JobSpec tells the engine which rows wait on calls, and what an outcome means for them.
type JobSpec[R any] struct {
	Table    *store.Table[R]
	Due      *store.Index
	Key      func(*R) string
	Schedule func(*R) *Schedule
	// Request returns the call that the row waits on, or the zero Request.
	Request func(*R) call.Request
	// Apply changes the row for a result, which may be of a call that is already settled.
	Apply    func(*Batch, *R, Result)
	Provider Provider
	Limits   CallLimits
}

// Jobs keeps the calls that a table's rows wait on going until they are settled.
type Jobs[R any] struct {
	JobSpec[R]
	*dispatcher
}

// NewJobs gives an engine its jobs.
func NewJobs[R any](e *Engine, spec JobSpec[R]) *Jobs[R] {
	jobs := &Jobs[R]{JobSpec: spec, dispatcher: newDispatcher(e, spec.Limits)}
	e.runner = jobs
	return jobs
}

// Follow stores a changed row, and starts or stops its call if that differs from the one before.
func (j *Jobs[R]) Follow(b *Batch, row *R, before call.Request) {
	schedule := j.Schedule(row)
	switch request := j.Request(row); {
	case request.Key == "":
		*schedule = Schedule{}
	case request.Key != before.Key:
		*schedule = Schedule{Trace: b.trace}
		j.dispatch(b, row)
	case request != before:
		j.Hurry(b, row)
	}
	j.Table.Put(b.Rows, row)
}

// Hurry ends a row's backoff, if it is in one.
func (j *Jobs[R]) Hurry(b *Batch, row *R) {
	if schedule := j.Schedule(row); !schedule.DueAt.IsZero() && !schedule.Leased {
		j.dispatch(b, row)
	}
}

// dispatch leases the row in the same commit, and hands its call to this process's workers.
// If they have no room, it leaves the row due, for any instance to claim.
func (j *Jobs[R]) dispatch(b *Batch, row *R) {
	schedule := j.Schedule(row)
	if j.room() > b.dispatched {
		b.dispatched++
		schedule.DueAt, schedule.Leased = b.Now.Add(j.Limits.Timeout+queueAllowance), true
		job := &Job{row: j.Key(row), request: j.Request(row), schedule: *schedule}
		b.AfterCommit(func() {
			if j.Request(row).Key == job.request.Key { // A later task of the batch may have settled it.
				j.offer(job)
			}
		})
	} else {
		j.release(b, schedule, b.Now)
	}
	j.Table.Put(b.Rows, row)
}

func (j *Jobs[R]) release(b *Batch, schedule *Schedule, due time.Time) {
	schedule.DueAt, schedule.Leased = due, false
	b.AfterCommit(func() { j.expect(due) })
}

// Submit commits the tasks that Perform returned.
func (j *Jobs[R]) Submit(ctx context.Context, tasks []*Task) error {
	return j.engine.submit(ctx, tasks)
}

// onRow is a task on one row, which does nothing if the row is gone.
func (j *Jobs[R]) onRow(name, key string, decide func(*Batch, *R, *Schedule)) *Task {
	return &Task{
		name: name,
		Need: func(b *Batch) { j.Table.Need(b.Rows, key) },
		Decide: func(b *Batch) {
			if row := j.Table.Get(b.Rows, key); row != nil {
				decide(b, row, j.Schedule(row))
			}
		},
	}
}

// Perform implements Runner.
func (j *Jobs[R]) Perform(ctx context.Context, job *Job) *Task {
	if job.schedule.DueAt.Sub(j.engine.Now()) < j.Limits.Timeout {
		// The lease would run out during the call. If it is still ours, renew it and queue again.
		return j.onRow("renew a lease", job.row, func(b *Batch, row *R, schedule *Schedule) {
			if job.holds(schedule) {
				j.dispatch(b, row)
			}
		})
	}
	outcome, trace := j.call(ctx, j.Provider, job)
	task := j.onRow(string(job.request.Operation)+" "+string(outcome.Status), job.row, func(b *Batch, row *R, schedule *Schedule) {
		j.record(b, row, schedule, job, outcome)
	})
	task.trace, task.orderID = trace, job.request.OrderID
	return task
}

func (j *Jobs[R]) record(b *Batch, row *R, schedule *Schedule, job *Job, outcome call.Outcome) {
	before := j.Request(row)
	result := Result{Request: job.request, Outcome: outcome}
	unknown := outcome.Status == call.Unknown
	if before.Key == job.request.Key {
		if !unknown {
			schedule.UnknownSince = time.Time{}
		} else if schedule.UnknownSince.IsZero() {
			schedule.UnknownSince = b.Now
		}
		result.Stalled = unknown && b.Now.Sub(schedule.UnknownSince) >= j.Limits.StallAfter
	}
	j.Apply(b, row, result)
	j.Follow(b, row, before)

	request := j.Request(row)
	if request.Key != job.request.Key || !job.holds(schedule) {
		return // Settled, or in another worker's hands.
	}
	if request.Checkpoint != job.request.Checkpoint || request.Abandon != job.request.Abandon {
		j.dispatch(b, row)
		return
	}
	schedule.Tries++
	age := j.Limits.LongestBackoff * time.Duration(schedule.Tries) // What is pending slows down try by try.
	if unknown {
		age = b.Now.Sub(schedule.UnknownSince)
	}
	delay := max(outcome.RetryAfter, call.Backoff(request.Key, schedule.Tries, age, j.Limits.LongestBackoff))
	j.release(b, schedule, b.Now.Add(delay))
	if tries := schedule.Tries; unknown && tries&(tries-1) == 0 {
		b.AfterCommit(func() {
			j.engine.Log.Warn("a call's outcome is unknown, so it will be made again", "orderId", request.OrderID,
				"operation", request.Operation, "tries", tries, "detail", outcome.Detail)
		})
	}
}

// Claim implements Runner.
func (j *Jobs[R]) Claim(ctx context.Context) (time.Time, error) {
	if err := j.resume(ctx); err != nil {
		return time.Time{}, err
	}
	now, room := j.engine.Now(), j.room()
	if room < claimAtLeast {
		return now.Add(crowdedPause), nil
	}
	// Rows are read undecoded, so that a damaged one fails alone, in its own task.
	rows, err := j.engine.Reader().Scan(ctx, j.Table.Spec, store.Query{
		Index: j.Due, Limit: room, Where: []store.Condition{store.TimeIs("due_at", store.Below, now.Add(pollEvery))},
	})
	if err != nil {
		return time.Time{}, err
	}
	next, dueAt := now.Add(pollEvery), j.Table.Position("due_at")
	if len(rows) == room {
		next = now.Add(crowdedPause)
	}
	var tasks []*Task
	for _, row := range rows {
		if due := time.UnixMicro(row[dueAt].Int); due.After(now) {
			next = due
			break
		}
		tasks = append(tasks, j.onRow("claim a call", row[0].Text, func(b *Batch, row *R, schedule *Schedule) {
			if !schedule.DueAt.IsZero() && !schedule.DueAt.After(b.Now) {
				j.dispatch(b, row)
			}
		}))
	}
	return next, j.engine.submit(ctx, tasks)
}

// resume takes back, once, the leases of the process that ran the service before this one.
func (j *Jobs[R]) resume(ctx context.Context) error {
	if j.resumed || !j.engine.Alone {
		return nil
	}
	// Leases that end later than this were given out by this process.
	inherited := j.born.Add(j.Limits.Timeout + queueAllowance)
	query := store.Query{Index: j.Due, Limit: DefaultMaxBatch, Where: []store.Condition{
		store.TimeIs("due_at", store.Below, inherited), {Column: "leased", Operator: store.Equal, Value: store.Value{Int: 1}},
	}}
	for {
		rows, err := j.engine.Reader().Scan(ctx, j.Table.Spec, query)
		if j.resumed = err == nil && len(rows) == 0; err != nil || j.resumed {
			return err
		}
		tasks := make([]*Task, len(rows))
		for i, row := range rows {
			tasks[i] = j.onRow("resume a call", row[0].Text, func(b *Batch, row *R, schedule *Schedule) {
				if schedule.Leased && schedule.DueAt.Before(inherited) {
					j.dispatch(b, row)
				}
			})
		}
		if err := j.engine.submit(ctx, tasks); err != nil {
			return err
		}
		query.After = j.Table.CursorAt(j.Due, rows[len(rows)-1])
	}
}
