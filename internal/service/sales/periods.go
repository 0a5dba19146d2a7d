package sales

import (
	"context"
	"slices"
	"time"

	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// This file keeps track of which summaries are up to date.
//
// A sale does not change a summary. Its commit only counts a change of its day, which puts the summaries of that day and month out of
// date. A report passes over such a summary, and reads the days or hours beneath it.

// period is a day or a month of UTC.
type period struct {
	// Key is as 2026-03-14 or 2026-03, so that a month sorts just before its days.
	Key string
	// Changes counts the changes of a day's totals. That of a month is not stored: readPeriods adds it up from the days.
	Changes int64
	// Summarised is what Changes was when the period's summaries were made.
	Summarised int64
}

const monthLayout = "2006-01"

func dayKey(at time.Time) string { return at.UTC().Format(time.DateOnly) }

func (p *period) upToDate() bool { return p.Summarised == p.Changes }

func (p *period) isMonth() bool { return len(p.Key) == len(monthLayout) }

func (p *period) bounds() (from, to time.Time) {
	if p.isMonth() {
		from, _ = time.Parse(monthLayout, p.Key) // Only this package writes keys.
		return from, from.AddDate(0, 1, 0)
	}
	from, _ = time.Parse(time.DateOnly, p.Key)
	return from, from.AddDate(0, 0, 1)
}

var periods = store.NewTable("sales_periods",
	store.Text("key", func(p *period) *string { return &p.Key }),
	store.Int("changes", func(p *period) *int64 { return &p.Changes }),
	store.Int("summarised", func(p *period) *int64 { return &p.Summarised }),
).AddedBy(3)

// countChange puts the summaries of a day and of its month out of date. The day's row must have been needed.
func countChange(b *engine.Batch, day string) {
	p := periodIn(b, day)
	p.Changes++
	periods.Put(b.Rows, p)
}

func periodIn(b *engine.Batch, key string) *period {
	if p := periods.Get(b.Rows, key); p != nil {
		return p
	}
	return &period{Key: key}
}

// readPeriods returns the days and months that have sales, and that lie wholly in [from, to). A zero time is no bound. Each month comes
// just before its days.
func readPeriods(ctx context.Context, snapshot store.Reader, from, to time.Time) (found []*period, _ error) {
	where := []store.Condition{store.TextIs("key", store.AtLeast, from.UTC().Format(monthLayout))}
	if !to.IsZero() {
		where = append(where, store.TextIs("key", store.Below, dayKey(to)))
	}
	month := new(period)
	err := periods.Visit(ctx, snapshot, store.Query{Where: where}, func(p *period) {
		if key := p.Key[:min(len(p.Key), len(monthLayout))]; key != month.Key {
			month = &period{Key: key}
			found = append(found, month)
		}
		if p.isMonth() {
			month.Summarised = p.Summarised
		} else {
			month.Changes, found = month.Changes+p.Changes, append(found, p)
		}
	})
	return slices.DeleteFunc(found, func(p *period) bool {
		start, end := p.bounds()
		return start.Before(from) || (!to.IsZero() && end.After(to))
	}), err
}
