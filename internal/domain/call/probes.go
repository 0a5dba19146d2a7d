package call

import (
	"slices"
	"time"
)

// maxRemembered bounds each list of a ProbePicker. A call that is forgotten only waits for its place in the queue.
const maxRemembered = 4000

// ProbePicker chooses the few calls that an unhealthy provider gets. Sending only the oldest would keep an outage
// from ending if those always fail, or if every call fails at first and would succeed when repeated.
// So it picks in rotation: a repeat, the newest untried call, the oldest call. Row identifies a call's row.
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

// Pick returns as many rows as it is given of the oldest. It may return one whose call has been made since it was noted.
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
