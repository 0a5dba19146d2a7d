package engine

import (
	"cmp"
	"context"
	"maps"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/store"
)

// damagedPause is how long claims pass over a row that cannot be read. It would otherwise stay at the
// head of the queue, and use up the room of the others.
const damagedPause = time.Minute

// Claim implements Runner.
func (j *Jobs[R]) Claim(ctx context.Context) (time.Time, error) {
	for _, chore := range []func(context.Context) error{j.resume, j.giveBackWithdrawn, j.reportStalls} {
		if err := chore(ctx); err != nil {
			return time.Time{}, err
		}
	}
	now := j.engine.Now()
	room, _ := j.room()
	if room == 0 {
		return j.whenRoom(), nil
	}
	// Rows are read undecoded, so that a damaged one fails alone, in its own task. One more than there
	// is room for shows whether any are left.
	maps.DeleteFunc(j.damaged, func(_ string, until time.Time) bool { return until.Before(now) })
	rows, err := j.scan(ctx, j.Table.byDue, now.Add(pollEvery), nil, room+1+len(j.damaged))
	if err != nil {
		return time.Time{}, err
	}
	next, dueAt := now.Add(pollEvery), j.Table.Position("due_at")
	var keys []string
	for _, row := range rows {
		if due := time.UnixMicro(row[dueAt].Int); due.After(now) {
			next = due
			break
		}
		if _, damaged := j.damaged[row[0].Text]; !damaged {
			keys = append(keys, row[0].Text)
		}
	}
	all := len(keys) <= room
	j.setBacklog(!all, len(keys) == 0)
	if !all {
		keys, next = j.share(keys[:room]), now
	}
	tasks := make([]*Task, len(keys))
	for i, key := range keys {
		tasks[i] = j.onRow("claim a call", key, func(b *Batch, _ *R, _ *call.Schedule) {
			b.claimed, b.claimedAll = append(b.claimed, key), all
		})
	}
	if err := j.engine.submit(ctx, tasks); err != nil {
		return time.Time{}, err
	}
	for i, task := range tasks {
		if task.err != nil {
			j.damaged[keys[i]] = now.Add(damagedPause)
		}
	}
	return next, nil
}

// scan reads the rows whose time in an index is before a bound, without their bulky column.
func (j *Jobs[R]) scan(ctx context.Context, index *store.Index, before time.Time, after store.Cursor, limit int) ([]store.Row, error) {
	return j.engine.Reader().Scan(ctx, j.Table.Spec, store.Query{
		Index: index, After: after, Limit: limit, Omit: "purchase", Where: []store.Condition{store.TimeIs(index.Columns[0], store.Below, before)},
	})
}

// visit commits a task for each row of a scan from the cursor on, and moves the cursor past them.
// Where task returns nil, there is nothing to do for the row.
func (j *Jobs[R]) visit(ctx context.Context, index *store.Index, before time.Time, cursor *store.Cursor, task func(store.Row) *Task) error {
	for {
		rows, err := j.scan(ctx, index, before, *cursor, DefaultMaxBatch)
		if err != nil || len(rows) == 0 {
			return err
		}
		var tasks []*Task
		for _, row := range rows {
			if t := task(row); t != nil {
				tasks = append(tasks, t)
			}
		}
		if err := j.engine.submit(ctx, tasks); err != nil {
			return err
		}
		*cursor = j.Table.CursorAt(index, rows[len(rows)-1])
	}
}

// resume takes back, once, the leases of the process that ran the service before this one. This process
// has none yet: it leases nothing before its first claim.
func (j *Jobs[R]) resume(ctx context.Context) error {
	if j.resumed || !j.engine.Alone {
		return nil
	}
	leased := j.Table.Position("leased")
	err := j.visit(ctx, j.Table.byDue, j.engine.Now().Add(maxRetryAfter), new(store.Cursor), func(row store.Row) *Task {
		if row[leased].Int == 0 {
			return nil
		}
		return j.onRow("resume a call", row[0].Text, func(b *Batch, row *R, schedule *call.Schedule) {
			if schedule.Leased {
				schedule.Revoke(earliest(schedule.DueAt.Add(-j.leaseTime()), b.Now))
				j.Table.Put(b.Rows, row)
			}
		})
	})
	j.resumed = err == nil
	return err
}

func earliest(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// giveBackWithdrawn returns the leases of calls that left the queue unmade. After an error they run out instead.
func (j *Jobs[R]) giveBackWithdrawn(ctx context.Context) error {
	var tasks []*Task
	for _, job := range j.takeWithdrawn() {
		tasks = append(tasks, j.giveBack(job))
	}
	return j.engine.submit(ctx, tasks)
}

// stallWatch is how far the search for stalled calls has got. Calls join both indexes at the present
// and are looked at StallAfter later, so none is passed over and each is visited once.
type stallWatch struct {
	lookedAt         time.Time
	unknown, overdue store.Cursor
}

// reportStalls finds the stalled calls that no outcome will report in time: those in a long backoff,
// and those that wait their turn at a provider that is down.
func (j *Jobs[R]) reportStalls(ctx context.Context) error {
	now, watch := j.engine.Now(), &j.stalls
	if j.Stall == nil || now.Sub(watch.lookedAt) < min(pollEvery, j.Limits.StallAfter) {
		return nil
	}
	watch.lookedAt = now
	health, before := j.Health(), now.Add(time.Microsecond-j.Limits.StallAfter)
	stall := func(row store.Row) *Task {
		return j.onRow("report a stall", row[0].Text, func(b *Batch, row *R, schedule *call.Schedule) {
			stalled := schedule.Stalled(b.Now, j.Limits.StallAfter) || schedule.Due(before)
			if stalled && j.Stall(b, row, cmp.Or(schedule.LastError, health.Cause)) {
				j.Table.Put(b.Rows, row)
			}
		})
	}
	if err := j.visit(ctx, j.Table.byUnknownAge, before, &watch.unknown, stall); err != nil {
		return err
	}
	if !health.FailingFor(j.Limits.StallAfter, now) {
		watch.overdue = nil
		return nil
	}
	return j.visit(ctx, j.Table.byDue, before, &watch.overdue, stall)
}
