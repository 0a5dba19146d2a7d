package call

import (
	"slices"
	"time"
)

// maxRemembered bounds each list in a ProbePicker. A call that is dropped from a list is still made when its turn in the queue comes.
const maxRemembered = 4000

// ProbePicker chooses the few calls that are sent to an unhealthy provider. With only the oldest calls, the outage would never seem to end
// if those calls always fail, or if every call fails once and succeeds when repeated. So it picks in rotation: a call that has failed
// before, the newest untried call, and the oldest call. Row identifies the database row of a call.
type ProbePicker[Row comparable] struct {
	untried []Row
	repeats []repeat[Row]
	picks   int
}

type repeat[Row comparable] struct {
	row      Row
	attempts int
	dueAt    time.Time
}

// Untried notes rows whose calls wait for their first attempt.
func (p *ProbePicker[Row]) Untried(rows ...Row) { p.untried = newest(append(p.untried, rows...)) }

// Failed notes a row whose call is to be repeated.
func (p *ProbePicker[Row]) Failed(row Row, schedule Schedule) {
	p.repeats = newest(append(p.repeats, repeat[Row]{row: row, attempts: schedule.Attempts, dueAt: schedule.DueAt}))
}

func newest[T any](list []T) []T { return list[max(0, len(list)-maxRemembered):] }

// Pick is given the rows of the oldest due calls, and returns the same number of rows to call. A row that it returns may be stale: its
// call may have been made since Untried or Failed noted it.
func (p *ProbePicker[Row]) Pick(oldest []Row, now time.Time) []Row {
	rows := make([]Row, len(oldest))
	for i := range rows {
		found := false
		p.picks++
		switch p.picks % 3 {
		case 1:
			rows[i], found = p.takeRepeat(now)
		case 2:
			rows[i], found = p.takeUntried()
		}
		if !found {
			rows[i], oldest = oldest[0], oldest[1:]
		}
	}
	return rows
}

func (p *ProbePicker[Row]) takeUntried() (row Row, found bool) {
	last := len(p.untried) - 1
	if last < 0 {
		return row, false
	}
	row, p.untried = p.untried[last], p.untried[:last]
	return row, true
}

// takeRepeat returns the due call that has had the most attempts.
func (p *ProbePicker[Row]) takeRepeat(now time.Time) (row Row, found bool) {
	best := -1
	for i, r := range p.repeats {
		if !r.dueAt.After(now) && (best < 0 || r.attempts > p.repeats[best].attempts) {
			best = i
		}
	}
	if best < 0 {
		return row, false
	}
	row = p.repeats[best].row
	p.repeats = slices.Delete(p.repeats, best, best+1)
	return row, true
}
