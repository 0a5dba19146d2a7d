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

// Scope picks the sales of a report. From is inclusive and To is not; a zero value is no bound.
type Scope struct {
	From, To time.Time
	Currency string
}

// Interval splits a report's period, in UTC. The empty one leaves it whole.
type Interval string

// The intervals.
const (
	Hour  Interval = "hour"
	Day   Interval = "day"
	Month Interval = "month"
)

// Start returns where the interval that holds an instant begins.
func (i Interval) Start(at time.Time) time.Time {
	switch at = at.UTC(); i {
	case Hour:
		return at.Truncate(time.Hour)
	case Day:
		return time.Date(at.Year(), at.Month(), at.Day(), 0, 0, 0, 0, time.UTC)
	case Month:
		return time.Date(at.Year(), at.Month(), 1, 0, 0, 0, 0, time.UTC)
	}
	return time.Time{}
}

// Revenue is the sales of one currency in one interval.
type Revenue struct {
	Start        time.Time `json:"start,omitzero" doc:"The start of the interval, if one was asked for."`
	Currency     string    `json:"currency"`
	Orders       int64     `json:"orders"`
	Revenue      money.Sum `json:"revenue"`
	AverageOrder money.Sum `json:"averageOrder" doc:"Rounded half up to the currency's minor unit."`
}

// Revenue reports by interval, then by currency.
func (s *Service) Revenue(ctx context.Context, scope Scope, interval Interval) ([]Revenue, error) {
	sums, err := s.sum(ctx, hourlyOrders, scope, interval)
	slices.SortFunc(sums, func(a, b entry) int { return cmp.Or(a.Time.Compare(b.Time), strings.Compare(a.Currency, b.Currency)) })
	report := make([]Revenue, len(sums))
	for i, sum := range sums {
		report[i] = Revenue{Start: sum.Time, Currency: sum.Currency, Orders: sum.Count, Revenue: sum.Revenue, AverageOrder: sum.Revenue.Mean(sum.Count)}
	}
	return report, err
}

// ProductSales is the sales of one product in one currency.
type ProductSales struct {
	SKU      string    `json:"sku"`
	Currency string    `json:"currency"`
	Units    int64     `json:"units"`
	Revenue  money.Sum `json:"revenue"`
}

// TopProducts reports up to limit products for each currency, by units or else by revenue.
func (s *Service) TopProducts(ctx context.Context, scope Scope, byRevenue bool, limit int) ([]ProductSales, error) {
	sums, err := s.sum(ctx, hourlyProducts, scope, "")
	slices.SortFunc(sums, func(a, b entry) int {
		first, second := cmp.Compare(b.Count, a.Count), b.Revenue.Compare(a.Revenue)
		if byRevenue {
			first, second = second, first
		}
		return cmp.Or(strings.Compare(a.Currency, b.Currency), first, second, strings.Compare(a.SKU, b.SKU))
	})
	report, listed := []ProductSales{}, map[string]int{}
	for _, sum := range sums {
		if listed[sum.Currency]++; listed[sum.Currency] <= limit {
			report = append(report, ProductSales{SKU: sum.SKU, Currency: sum.Currency, Units: sum.Count, Revenue: sum.Revenue})
		}
	}
	return report, err
}

// sum adds up the scope by interval, currency and SKU, and leaves out what nets to nothing.
func (s *Service) sum(ctx context.Context, rollup *store.Table[entry], scope Scope, interval Interval) ([]entry, error) {
	type group struct {
		start         time.Time
		currency, sku string
	}
	figures := map[group]sales.Figure{}
	err := s.engine.Store.Report(ctx, func(reader store.Reader) error {
		return walk(ctx, reader, rollup, scope, func(part *entry) {
			if scope.Currency == "" || scope.Currency == part.Currency {
				key := group{interval.Start(part.Time), part.Currency, part.SKU}
				figures[key] = figures[key].Plus(part.Figure)
			}
		})
	})
	var sums []entry
	for key, figure := range figures {
		if figure.Count > 0 {
			sums = append(sums, entry{Time: key.start, Currency: key.currency, SKU: key.sku, Figure: figure})
		}
	}
	return sums, err
}

// walk visits whole hours in the rollup, and the sales themselves for what is left at either end.
func walk(ctx context.Context, reader store.Reader, rollup *store.Table[entry], scope Scope, visit func(*entry)) error {
	first, last := scope.From.Add(time.Hour-time.Nanosecond).Truncate(time.Hour), scope.To.Truncate(time.Hour)
	if !scope.To.IsZero() && first.After(last) {
		return walkSales(ctx, reader, rollup, scope.From, scope.To, visit)
	}
	for hour, err := range rollup.All(ctx, reader, store.Query{Where: hours(first, last, !scope.To.IsZero())}) {
		if err != nil {
			return err
		}
		visit(hour)
	}
	if err := walkSales(ctx, reader, rollup, scope.From, first, visit); err != nil {
		return err
	}
	return walkSales(ctx, reader, rollup, last, scope.To, visit)
}

// hours picks a rollup's rows from one hour on, and before another if the range has an end.
func hours(from, to time.Time, ends bool) []store.Condition {
	conditions := []store.Condition{store.TextIs("key", store.AtLeast, hourKey(from))}
	if ends {
		conditions = append(conditions, store.TextIs("key", store.Below, hourKey(to)))
	}
	return conditions
}

func walkSales(ctx context.Context, reader store.Reader, rollup *store.Table[entry], from, to time.Time, visit func(*entry)) error {
	if !from.Before(to) {
		return nil
	}
	for sale, err := range Sales.All(ctx, reader, store.Query{Index: salesByTime, Where: store.Period("time", from, to)}) {
		if err != nil {
			return err
		}
		if !sale.Cancelled {
			for _, part := range entries(rollup, sale, +1) {
				visit(&part)
			}
		}
	}
	return nil
}
