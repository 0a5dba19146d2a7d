package engine

import (
	"cmp"
	"context"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/store"
)

func (j *Jobs[R]) housekeep(ctx context.Context) error {
	if err := j.resume(ctx); err != nil {
		return err
	}
	return j.reportStalls(ctx)
}

// visit scans the rows of a query that follow the cursor, commits a task for each row, and advances the cursor. The task function returns
// nil for a row that needs nothing.
func (j *Jobs[R]) visit(ctx context.Context, query store.Query, cursor *store.Cursor, task func(store.Row) *Task) error {
	for e := j.caller.engine; ; {
		query.After, query.Limit = *cursor, DefaultMaxBatch
		rows, err := e.Reader().Scan(ctx, j.Table.Spec, query)
		if err != nil || len(rows) == 0 {
			return err
		}
		var tasks []*Task
		for _, row := range rows {
			if t := task(row); t != nil {
				tasks = append(tasks, t)
			}
		}
		if err := e.submit(ctx, tasks); err != nil {
			return err
		}
		*cursor = j.Table.CursorAt(query.Index, rows[len(rows)-1])
	}
}

// resume runs once, and only if no other process runs the service. It revokes the leases that the previous process left, so that their
// calls are due at once. Every lease it finds is such a leftover, because this process leases nothing before its first claim. Leases in the
// lane of polls are left to expire.
func (j *Jobs[R]) resume(ctx context.Context) error {
	e := j.caller.engine
	if j.resumed || !e.Alone {
		return nil
	}
	leased := j.Table.Position("leased")
	err := j.visit(ctx, j.Table.dueBefore(Lane{Name: j.Lane}, e.Now().Add(maxRetryAfter)), new(store.Cursor), func(row store.Row) *Task {
		if row[leased].Int == 0 {
			return nil
		}
		return j.onRow("resume a call", row[0].Text, func(b *Batch, row *R, schedule *call.Schedule) {
			if schedule.Leased {
				schedule.Revoke(earliest(schedule.DueAt.Add(-j.caller.leaseTime()), b.Now))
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

// stallWatch holds the cursors of the search for stalled calls, in the indexes on unknown_since and due_at. A call enters each index at the
// current time or later, and the cursors stay StallAfter behind the current time. So each call is visited once, and none is missed.
type stallWatch struct {
	lookedAt         time.Time
	unknown, overdue store.Cursor
}

// reportStalls calls Stall for stalled calls that are not about to be tried, and so have no outcome that would reveal the stall. These are
// calls in a long backoff, and overdue calls to a provider that is down. A poll that only waits for its turn is not stalled.
func (j *Jobs[R]) reportStalls(ctx context.Context) error {
	now, watch, stallAfter := j.caller.engine.Now(), &j.stalls, j.caller.limits.StallAfter
	if j.Stall == nil || now.Sub(watch.lookedAt) < min(pollEvery, stallAfter) {
		return nil
	}
	watch.lookedAt = now
	health, before := j.caller.Health(), now.Add(time.Microsecond-stallAfter)
	stall := func(row store.Row) *Task {
		if !j.owns(row) {
			return nil
		}
		return j.onRow("report a stall", row[0].Text, func(b *Batch, row *R, schedule *call.Schedule) {
			stalled := schedule.Stalled(b.Now, stallAfter) || schedule.Due(before)
			if stalled {
				j.Stall(b, row, cmp.Or(schedule.LastError, health.Cause))
			}
		})
	}
	unknown := store.Query{Index: j.Table.byUnknownAge, Omit: "purchase", Where: store.Period("unknown_since", time.Time{}, before)}
	if err := j.visit(ctx, unknown, &watch.unknown, stall); err != nil {
		return err
	}
	if !health.FailingFor(stallAfter, now) {
		watch.overdue = nil
		return nil
	}
	return j.visit(ctx, j.Table.dueBefore(Lane{Name: j.Lane}, before), &watch.overdue, stall)
}

// owns reports whether a row is in the ordinary lane or the lane of polls of j. In a table without lanes, j owns every row.
func (j *Jobs[R]) owns(row store.Row) bool {
	if j.Lane == "" {
		return true
	}
	lane := row[j.Table.Position("lane")].Text
	return lane == j.Lane || lane == Lane{Name: j.Lane, Polls: true}.String()
}
