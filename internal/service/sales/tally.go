package sales

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/sales"
	"ordersaga/internal/store"
)

// This file adds up a report. For each stretch of time it reads the coarsest rows that fit: the summary of a month or a day, the totals
// of an hour or a quarter of an hour, or single sales.

// group identifies one line of a report: an interval, a currency and, in a report of products, a SKU.
type group struct {
	start         time.Time
	currency, sku string
}

type sum struct {
	group
	sales.Figure
}

func byGroup(a, b *sum) int {
	return cmp.Or(a.start.Compare(b.start), strings.Compare(a.currency, b.currency), strings.Compare(a.sku, b.sku))
}

// withCurrencyScale gives an amount as many decimal places as the revenue has. An amount stored as NULL then shows as 0.00, and not as 0.
func (s *sum) withCurrencyScale(amount money.Sum) money.Sum {
	return s.Revenue.Minus(s.Revenue).Plus(amount)
}

// sum runs a tally on one snapshot. It leaves out groups with no count and no revenue.
func (s *Service) sum(ctx context.Context, t *tally) ([]*sum, error) {
	err := s.engine.Store.Report(ctx, func(snapshot store.Reader) error {
		t.reader = snapshot
		return t.addScope(ctx, s.engine.Now())
	})
	return slices.DeleteFunc(t.sums, func(s *sum) bool { return s.Count <= 0 && s.Revenue.IsZero() }), err
}

// tally adds up the sales in a scope by interval, currency and SKU.
type tally struct {
	reader store.Reader
	// rollup and summaries hold either the totals of products, or those of whole orders.
	rollup    *store.Table[rollupRow]
	summaries *summaryKind
	scope     Scope
	interval  Interval

	// sums are in the order in which their groups were first met. That is nearly the order of time, so they are quick to sort.
	sums   []*sum
	sumOf  map[group]*sum
	latest *sum
	// splitHours and splitQuarters have the times of totals that were left out because an interval ends in their middle, as a day does in
	// India (UTC+5:30).
	splitHours, splitQuarters []span
}

// span is the time from from to just before to.
type span struct{ from, to time.Time }

// joined sorts spans, and makes one of those that repeat or follow each other.
func joined(spans []span) (runs []span) {
	slices.SortFunc(spans, func(a, b span) int { return a.from.Compare(b.from) })
	for _, s := range spans {
		if last := len(runs) - 1; last >= 0 && !s.from.After(runs[last].to) {
			runs[last].to = s.to
		} else {
			runs = append(runs, s)
		}
	}
	return runs
}

func (t *tally) start(at time.Time) time.Time {
	return t.interval.Start(at.In(cmp.Or(t.scope.Zone, time.UTC)))
}

// add adds a total to the interval that has the given start.
func (t *tally) add(start time.Time, total *sales.Total) {
	if t.scope.Currency != "" && t.scope.Currency != total.Currency {
		return
	}
	key := group{start, total.Currency, total.SKU}
	if t.latest == nil || t.latest.group != key { // Most totals of a report of revenue belong to the same group as the one before.
		t.latest = t.sumFor(key)
	}
	t.latest.Figure = t.latest.Plus(total.Figure)
}

// sumFor returns the sum of a group, which it begins if there is none yet.
func (t *tally) sumFor(key group) *sum {
	found := t.sumOf[key]
	if found == nil {
		if t.sumOf == nil {
			t.sumOf = map[group]*sum{}
		}
		found = &sum{group: key}
		t.sumOf[key], t.sums = found, append(t.sums, found)
	}
	return found
}

// addUnlessSplit adds a total that lies within one interval. Of any other total it notes the time, for addSplit.
func (t *tally) addUnlessSplit(total *sales.Total) {
	if t.interval == "" {
		t.add(time.Time{}, total)
		return
	}
	from, to := total.Bounds()
	switch start := t.start(to.Add(-time.Nanosecond)); {
	case !start.After(from):
		t.add(start, total)
	case total.Quarter == 0:
		t.splitHours = append(t.splitHours, span{from, to})
	default:
		t.splitQuarters = append(t.splitQuarters, span{from, to})
	}
}

// addScope adds the sales in the scope. It reads whole hours from the totals, and single sales for any partial hour at either end.
func (t *tally) addScope(ctx context.Context, now time.Time) error {
	from, to := t.scope.From, t.scope.To
	first, last := from.Add(time.Hour-time.Nanosecond).Truncate(time.Hour), to.Truncate(time.Hour)
	if !to.IsZero() && !first.Before(last) {
		return t.addSales(ctx, from, to)
	}
	var candidates []*period
	var err error
	if aDayHasEnded := now.Sub(first) >= 24*time.Hour; aDayHasEnded { // Today's sales have no summary, so their report need not look for one.
		candidates, err = readPeriods(ctx, t.reader, first, last)
	}
	return cmp.Or(err, t.addSales(ctx, from, first), t.addHours(ctx, candidates, first, last), t.addSales(ctx, last, to))
}

// addHours adds the whole hours in [from, to). It uses the summaries of those periods that are up to date, and the rollup for the rest.
// The periods must be as readPeriods returns them.
func (t *tally) addHours(ctx context.Context, candidates []*period, from, to time.Time) error {
	for _, p := range candidates {
		start, end := p.bounds()
		if coveredByItsMonth := start.Before(from); coveredByItsMonth || !p.upToDate() {
			continue
		}
		stored, err := t.summaries.table.Find(ctx, t.reader, p.Key)
		if err == nil && len(stored) > 0 {
			err = cmp.Or(t.addRollup(ctx, t.rollup, from, start), t.summaries.visit(stored[0], t.addUnlessSplit))
			from = end
		}
		if err != nil {
			return err
		}
	}
	return cmp.Or(t.addRollup(ctx, t.rollup, from, to), t.addSplit(ctx))
}

// addRollup adds the rows of a rollup for the whole hours in [from, to). A zero to is no bound.
func (t *tally) addRollup(ctx context.Context, rollup *store.Table[rollupRow], from, to time.Time) error {
	if !to.IsZero() && !from.Before(to) {
		return nil
	}
	return rollup.Visit(ctx, t.reader, store.Query{Where: hours(from, to)}, func(row *rollupRow) { t.addUnlessSplit(&row.Total) })
}

// addSplit reads each time that an interval splits from something finer: an hour from its quarters, and a quarter from its single sales.
func (t *tally) addSplit(ctx context.Context) error {
	for _, split := range joined(t.splitHours) {
		if err := t.addRollup(ctx, quarterlyOrders, split.from, split.to); err != nil {
			return err
		}
	}
	for _, split := range joined(t.splitQuarters) {
		if err := t.addSales(ctx, split.from, split.to); err != nil {
			return err
		}
	}
	return nil
}

// hours returns the conditions that select a rollup's rows for the hours in [from, to). A zero to is no bound.
func hours(from, to time.Time) []store.Condition {
	conditions := []store.Condition{store.TextIs("key", store.AtLeast, hourKey(from))}
	if !to.IsZero() {
		conditions = append(conditions, store.TextIs("key", store.Below, hourKey(to)))
	}
	return conditions
}

func (t *tally) addSales(ctx context.Context, from, to time.Time) error {
	if !from.Before(to) {
		return nil
	}
	return Sales.Visit(ctx, t.reader, store.Query{Index: salesByTime, Where: store.Period("time", from, to)}, func(sale *sales.Sale) {
		for _, total := range sale.Totals(+1) {
			if rollupOf(total) == t.rollup {
				t.add(t.start(sale.Time), &total)
			}
		}
	})
}
