package sales

import (
	"cmp"
	"context"
	"time"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/sales"
	"ordersaga/internal/store"
)

// group identifies one line of a report: an interval, a currency and, in a report of products, a SKU.
type group struct {
	start         time.Time
	currency, sku string
}

type sum struct {
	group
	sales.Figure
}

// withCurrencyScale gives an amount as many decimal places as the revenue has. An amount stored as NULL then shows as 0.00, and not as 0.
func (s sum) withCurrencyScale(amount money.Sum) money.Sum {
	return s.Revenue.Minus(s.Revenue).Plus(amount)
}

// sum adds up the sales in the scope by interval, currency and SKU. It leaves out groups with no count and no revenue.
func (s *Service) sum(ctx context.Context, rollup *store.Table[rollupRow], scope Scope, interval Interval) (sums []sum, _ error) {
	t := tally{rollup: rollup, scope: scope, interval: interval, figures: map[group]sales.Figure{}}
	err := s.engine.Store.Report(ctx, func(reader store.Reader) error { return t.addScope(ctx, reader) })
	for key, figure := range t.figures {
		if figure.Count > 0 || !figure.Revenue.IsZero() {
			sums = append(sums, sum{key, figure})
		}
	}
	return sums, err
}

// tally accumulates the figures of one report.
type tally struct {
	rollup   *store.Table[rollupRow]
	scope    Scope
	interval Interval
	figures  map[group]sales.Figure
}

func (t *tally) start(at time.Time) time.Time {
	return t.interval.Start(at.In(cmp.Or(t.scope.Zone, time.UTC)))
}

func (t *tally) add(at time.Time, total sales.Total) {
	if t.scope.Currency == "" || t.scope.Currency == total.Currency {
		key := group{t.start(at), total.Currency, total.SKU}
		t.figures[key] = t.figures[key].Plus(total.Figure)
	}
}

// addScope adds the sales in the scope. It reads whole hours from the rollup, and single sales for any partial hour at either end.
func (t *tally) addScope(ctx context.Context, reader store.Reader) error {
	from, to := t.scope.From, t.scope.To
	first, last := from.Add(time.Hour-time.Nanosecond).Truncate(time.Hour), to.Truncate(time.Hour)
	if !to.IsZero() && first.After(last) {
		return t.addSales(ctx, reader, from, to)
	}
	if err := t.addHours(ctx, reader, hours(first, last, !to.IsZero())); err != nil {
		return err
	}
	if err := t.addSales(ctx, reader, from, first); err != nil {
		return err
	}
	return t.addSales(ctx, reader, last, to)
}

// addHours adds rows of the rollup. An interval may end in the middle of an hour, as a day does in India (UTC+5:30). For such an hour it
// reads the single sales instead.
func (t *tally) addHours(ctx context.Context, reader store.Reader, where []store.Condition) error {
	var lastSplit time.Time
	for row, err := range t.rollup.All(ctx, reader, store.Query{Where: where}) {
		if err != nil {
			return err
		}
		end := row.Hour.Add(time.Hour)
		if whole := t.start(row.Hour).Equal(t.start(end.Add(-time.Nanosecond))); whole {
			t.add(row.Hour, row.Total)
		} else if !row.Hour.Equal(lastSplit) { // The hour has several rows, but its sales must be added only once.
			if err := t.addSales(ctx, reader, row.Hour, end); err != nil {
				return err
			}
			lastSplit = row.Hour
		}
	}
	return nil
}

// hours returns the conditions that select a rollup's rows for the hours in [from, to). If ends is false, there is no upper bound.
func hours(from, to time.Time, ends bool) []store.Condition {
	conditions := []store.Condition{store.TextIs("key", store.AtLeast, hourKey(from))}
	if ends {
		conditions = append(conditions, store.TextIs("key", store.Below, hourKey(to)))
	}
	return conditions
}

func (t *tally) addSales(ctx context.Context, reader store.Reader, from, to time.Time) error {
	if !from.Before(to) {
		return nil
	}
	for sale, err := range Sales.All(ctx, reader, store.Query{Index: salesByTime, Where: store.Period("time", from, to)}) {
		if err != nil {
			return err
		}
		for _, total := range sale.Totals(+1) {
			if rollupOf(total) == t.rollup {
				t.add(sale.Time, total)
			}
		}
	}
	return nil
}
