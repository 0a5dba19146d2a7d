package engine

import (
	"context"
	"maps"
	"slices"
	"time"
)

// damagedPause is how long claims pass over a row that cannot be read. It would otherwise stay at the
// head of the queue, and use up the room of the others.
const damagedPause = time.Minute

// dueCall is a row's place in the queue of calls.
type dueCall struct {
	row  rowRef
	at   time.Time
	poll bool
}

// Claim leases the calls that are due, oldest first, and returns when it should be called again.
func (c *Caller) Claim(ctx context.Context) (next time.Time, err error) {
	if err := c.tidy(ctx); err != nil {
		return time.Time{}, err
	}
	now := c.engine.Now()
	room, _ := c.room()
	if room == 0 {
		return c.whenRoom(), nil
	}
	due, next, err := c.findDue(ctx, room+1, now) // One more than there is room for shows whether any are left.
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

// tidy also returns the leases of calls that left the queue unmade. After an error they run out instead.
func (c *Caller) tidy(ctx context.Context) error {
	var tasks []*Task
	for _, job := range c.takeWithdrawn() {
		tasks = append(tasks, job.row.source.giveBack(job))
	}
	if err := c.engine.submit(ctx, tasks); err != nil {
		return err
	}
	for _, source := range c.sources {
		if err := source.tidy(ctx); err != nil {
			return err
		}
	}
	return nil
}

// findDue returns the oldest due calls of all sources, and when the first of the others comes due.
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

// dueCalls is the rows of one batch whose calls to one provider are due.
type dueCalls struct {
	// claimed have waited in the table, and fresh have come due in this batch.
	claimed, fresh []rowRef
	// noneWait says that no other call waits in the table.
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

// lease runs when a batch is decided. It leases as many of the batch's due calls as workers can start,
// in the same commit. A call that has only now come due goes ahead of none that wait in the table.
func (c *Caller) lease(b *Batch) {
	calls := b.calls[c]
	if calls == nil {
		return
	}
	room, backlog := c.room()
	l := leasing{caughtUp: !backlog || calls.noneWait}
	for i, row := range slices.Concat(calls.claimed, calls.fresh) {
		switch schedule, hasWaited := row.source.schedule(b, row.key), i < len(calls.claimed); {
		case schedule == nil || !schedule.Due(b.Now): // A later task of the batch has settled it, or it stands here twice.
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
