package sales

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// summariseEvery is the pause between two runs of Summarise. Until its next run, a day that a late return has changed costs a report as
// much as today does.
const summariseEvery = time.Minute

// maxSummaryBytes is room for about 400,000 products, and keeps a row well within what a backup can hold. A period with more has no
// summary, and reports read its days or hours.
const maxSummaryBytes = 16 << 20

// Summarise brings the summaries of the days and months that have ended up to date. Any number of instances may call it.
func (s *Service) Summarise(ctx context.Context) error {
	ended, err := readPeriods(ctx, store.Reporting(s.engine.Store), time.Time{}, s.engine.Now())
	// Going backwards takes a month after its days, so that its summary is made from theirs.
	for _, p := range slices.Backward(slices.DeleteFunc(ended, (*period).upToDate)) {
		if err != nil {
			break
		}
		if err = s.summarise(ctx, p); errors.Is(err, store.ErrBadData) || errors.Is(err, engine.ErrOverloaded) {
			s.engine.Log.Warn("the sales of a period were not summarised", "period", p.Key, "error", err)
			err = nil // Neither a damaged row nor a full queue is an outage.
		}
	}
	return err
}

// summarise stores a period's summaries with p.Changes, which was read before the totals are. If a sale changes the period in between or
// later, the summaries are therefore out of date from the start.
func (s *Service) summarise(ctx context.Context, p *period) error {
	lines := map[*summaryKind]string{}
	err := s.engine.Store.Report(ctx, func(snapshot store.Reader) (err error) {
		for _, kind := range summaryKinds {
			if lines[kind], err = kind.linesFromParts(ctx, snapshot, p); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.engine.Do(ctx, "summarise the sales of a period", &engine.Task{
		Need: func(b *engine.Batch) {
			periods.Need(b.Rows, p.Key)
			for _, kind := range summaryKinds {
				kind.table.Need(b.Rows, p.Key)
			}
		},
		Decide: func(b *engine.Batch) {
			stored := periodIn(b, p.Key)
			stored.Summarised = p.Changes
			periods.Put(b.Rows, stored)
			for _, kind := range summaryKinds {
				if len(lines[kind]) <= maxSummaryBytes {
					kind.table.Put(b.Rows, &summary{Key: p.Key, Lines: lines[kind]})
				} else {
					kind.table.Delete(b.Rows, p.Key)
				}
			}
		},
	})
}

// linesFromParts works out a period's summary from its days or hours, without reading the period's own summary.
func (k *summaryKind) linesFromParts(ctx context.Context, snapshot store.Reader, p *period) (string, error) {
	from, to := p.bounds()
	parts, err := readPeriods(ctx, snapshot, from, to)
	if err != nil {
		return "", err
	}
	t := &tally{reader: snapshot, rollup: k.rollup, summaries: k, interval: k.interval}
	err = t.addHours(ctx, slices.DeleteFunc(parts, func(part *period) bool { return part.Key == p.Key }), from, to)
	return k.spell(t.sums), err
}

// WrongSummaries returns a violation for each summary that reports would use, and that is not the sum of its days or hours.
func WrongSummaries(ctx context.Context, snapshot store.Reader) (violations []books.Violation, _ error) {
	all, err := readPeriods(ctx, snapshot, time.Time{}, time.Time{})
	if err != nil {
		return nil, err
	}
	for _, p := range all {
		if !p.upToDate() {
			continue
		}
		for _, kind := range summaryKinds {
			stored, findErr := kind.table.Find(ctx, snapshot, p.Key)
			lines, err := kind.linesFromParts(ctx, snapshot, p)
			if err = cmp.Or(findErr, err); err != nil {
				return nil, err
			}
			if from, _ := p.bounds(); len(stored) > 0 && stored[0].Lines != lines {
				violations = append(violations, books.Violation{Time: from, Rule: "wrong-sales-total",
					Detail: fmt.Sprintf("the summary of %s in %s is not the sum of that period's totals", kind.subject, p.Key)})
			}
		}
	}
	return violations, nil
}
