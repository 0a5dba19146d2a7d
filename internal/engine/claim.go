package engine

import (
	"context"
	"maps"
	"slices"
	"time"
)

// damagedPause is how long Claim skips a row that cannot be decoded. Without the pause, the row would stay at the head of the queue and
// take the place of a healthy call in every claim.
const damagedPause = time.Minute

// dueCall identifies a row that waits for a call, and says when the call is due.
type dueCall struct {
	row  rowRef
	at   time.Time
	poll bool
}

// Claim leases the calls that are due, oldest first. It returns the time at which Claim should run again.
func (c *Caller) Claim(ctx context.Context) (next time.Time, err error) {
	if err := c.housekeep(ctx); err != nil {
		return time.Time{}, err
	}
	now := c.engine.Now()
	room, _ := c.room()
	if room == 0 {
		return c.whenRoom(), nil
	}
	due, next, err := c.findDue(ctx, room+1, now) // The extra call shows whether more are due than there is room for.
	if err != nil {
		return time.Time{}, err
	}
	all := len(due) <= room
	c.setBacklog(!all, len(due) == 0)
	rows := c.choose(due[:min(room, len(due))], all)
	if !all {
		next = now
	}
	tasks := make([]*Task, len(rows))
	for i, row := range rows {
		tasks[i] = c.claimTask(row, all)
	}
	if err := c.engine.submit(ctx, tasks); err != nil {
		return time.Time{}, err
	}
	for i, task := range tasks {
		if task.err != nil {
			c.damaged[rows[i]] = now.Add(damagedPause)
		}
	}
	return next, nil
}

// housekeep runs before each claim. It gives back the leases of calls that were withdrawn from the queue before they began, and then has
// each source do its own housekeeping. If giving back fails, those leases simply expire.
func (c *Caller) housekeep(ctx context.Context) error {
	var tasks []*Task
	for _, job := range c.takeWithdrawn() {
		tasks = append(tasks, job.row.source.giveBack(job))
	}
	if err := c.engine.submit(ctx, tasks); err != nil {
		return err
	}
	for _, source := range c.sources {
		if err := source.housekeep(ctx); err != nil {
			return err
		}
	}
	return nil
}

// findDue returns the calls of all sources that are due now, oldest first, and when to look again: when the next call comes due, or after
// pollEvery at the latest.
func (c *Caller) findDue(ctx context.Context, limit int, now time.Time) (due []dueCall, next time.Time, err error) {
	maps.DeleteFunc(c.damaged, func(_ rowRef, until time.Time) bool { return until.Before(now) })
	next = now.Add(pollEvery)
	for _, source := range c.sources {
		for _, polls := range [...]bool{false, true} {
			wanted := limit
			if polls {
				wanted = min(limit, c.pollsAvailable())
			}
			if wanted == 0 {
				continue
			}
			found, err := source.due(ctx, polls, next, wanted+len(c.damaged))
			if err != nil {
				return nil, time.Time{}, err
			}
			due = append(due, found...)
		}
	}
	due = slices.DeleteFunc(due, func(d dueCall) bool { return !c.damaged[d.row].IsZero() })
	slices.SortStableFunc(due, func(a, b dueCall) int { return a.at.Compare(b.at) })
	if first := slices.IndexFunc(due, func(d dueCall) bool { return d.at.After(now) }); first >= 0 {
		return due[:first], due[first].at, nil
	}
	return due, next, nil
}

func (c *Caller) claimTask(row rowRef, all bool) *Task {
	return &Task{
		name: "claim a call",
		Need: func(b *Batch) { row.source.need(b, row.key) },
		Decide: func(b *Batch) {
			calls := b.callsOf(c)
			calls.addClaimed(row)
			calls.noneWait = all
		},
	}
}

// dueCalls collects, during one batch, the rows whose calls to one provider are due.
type dueCalls struct {
	// claimed rows were already waiting in the table. The calls of fresh rows became due in this batch.
	claimed, fresh []rowRef
	// noneWait is set if the claim found no due calls in the table besides those in claimed.
	noneWait bool
}

func (d *dueCalls) addClaimed(row rowRef) { d.claimed = append(d.claimed, row) }
func (d *dueCalls) addFresh(row rowRef)   { d.fresh = append(d.fresh, row) }

func (b *Batch) callsOf(c *Caller) *dueCalls {
	if b.calls == nil {
		b.calls = map[*Caller]*dueCalls{}
	}
	if b.calls[c] == nil {
		b.calls[c] = new(dueCalls)
	}
	return b.calls[c]
}

// lease runs after all tasks of a batch. In the same commit, it leases as many of the batch's due calls as the workers have room for. A
// call that became due in this batch is leased only if no older call is waiting in the table.
func (c *Caller) lease(b *Batch) {
	calls := b.calls[c]
	if calls == nil {
		return
	}
	room, backlog := c.room()
	l := leaseResult{caughtUp: !backlog || calls.noneWait}
	for i, row := range slices.Concat(calls.claimed, calls.fresh) {
		switch schedule, hasWaited := row.source.schedule(b, row.key), i < len(calls.claimed); {
		// Skip the row: a later task of the batch has settled its call, or the row is listed twice and is already leased.
		case schedule == nil || !schedule.Due(b.Now):
		case len(l.leased) < room && (hasWaited || l.caughtUp):
			l.leased = append(l.leased, row.source.lease(b, row.key))
		case schedule.UnknownSince.IsZero():
			l.left, l.untried = true, append(l.untried, row)
		default:
			l.left = true
		}
	}
	b.AfterCommit(func() { c.enqueue(l) })
}
