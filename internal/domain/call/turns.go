package call

import (
	"slices"
	"time"
)

// maxRemembered bounds each list of Turns. A call that is forgotten only waits for its place in the queue.
const maxRemembered = 4000

// Turns shares out the few calls that a patchy provider gets. Taking only the oldest would keep an outage
// from ending where those always fail, or where every call fails at first and would succeed if repeated.
// So the oldest call, the newest untried one and a repeat take turns.
type Turns struct {
	untried []string
	repeats []repeat
	next    int
}

type repeat struct {
	row   string
	tries int
	dueAt time.Time
}

// Untried notes rows whose calls wait for their first try.
func (t *Turns) Untried(rows ...string) { t.untried = newest(append(t.untried, rows...)) }

// Failed notes a row whose call is to be repeated.
func (t *Turns) Failed(row string, schedule Schedule) {
	t.repeats = newest(append(t.repeats, repeat{row: row, tries: schedule.Attempts, dueAt: schedule.DueAt}))
}

func newest[T any](list []T) []T { return list[max(0, len(list)-maxRemembered):] }

// Share returns as many rows as it is given of the oldest. A row whose call has been made since it was noted wastes its turn.
func (t *Turns) Share(oldest []string, now time.Time) []string {
	rows := make([]string, len(oldest))
	for i := range rows {
		switch t.next = (t.next + 1) % 3; t.next {
		case 1:
			rows[i] = t.takeRepeat(now)
		case 2:
			if last := len(t.untried) - 1; last >= 0 {
				rows[i], t.untried = t.untried[last], t.untried[:last]
			}
		}
		if rows[i] == "" {
			rows[i], oldest = oldest[0], oldest[1:]
		}
	}
	return rows
}

// takeRepeat returns the due call that has had the most tries, or "".
func (t *Turns) takeRepeat(now time.Time) string {
	best := -1
	for i, r := range t.repeats {
		if !r.dueAt.After(now) && (best < 0 || r.tries > t.repeats[best].tries) {
			best = i
		}
	}
	if best < 0 {
		return ""
	}
	row := t.repeats[best].row
	t.repeats = slices.Delete(t.repeats, best, best+1)
	return row
}
