package console

import (
	"context"
	"errors"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"ordersaga/internal/service/sales"
)

const topProducts = 10

// period is a number of bars, the last of which holds the present.
type period struct {
	Name, Label string
	interval    sales.Interval
	bars        int
	layout      string
}

var periods = []period{
	{"day", "24 hours", sales.Hour, 24, "2 Jan, 15:04"},
	{"month", "30 days", sales.Day, 30, "2 Jan"},
	{"year", "12 months", sales.Month, 12, "Jan 2006"},
}

// start returns where a bar begins.
func (p period) start(now time.Time, bar int) time.Time {
	back, current := bar+1-p.bars, p.interval.Start(now)
	switch p.interval {
	case sales.Hour:
		return current.Add(time.Duration(back) * time.Hour)
	case sales.Day:
		return current.AddDate(0, 0, back)
	default:
		return current.AddDate(0, back, 0)
	}
}

type salesPage struct {
	Periods    []period
	Period     period
	Currencies []currencySales
}

type currencySales struct {
	sales.Revenue
	Chart chart
	Top   []sales.ProductSales
}

func (c *console) sales(ctx context.Context, r *http.Request) (view, error) {
	now := c.Now().UTC()
	p := salesPage{Periods: periods, Period: periods[max(0, slices.IndexFunc(periods, func(p period) bool { return p.Name == r.FormValue("period") }))]}
	scope := sales.Scope{From: p.Period.start(now, 0)}
	totals, totalsErr := c.Sales.Revenue(ctx, scope, "")
	parts, partsErr := c.Sales.Revenue(ctx, scope, p.Period.interval)
	top, topErr := c.Sales.TopProducts(ctx, scope, true, topProducts)
	for _, total := range totals {
		p.Currencies = append(p.Currencies, currencySales{
			Revenue: total, Chart: p.Period.chart(now, total.Currency, parts),
			Top: slices.DeleteFunc(slices.Clone(top), func(product sales.ProductSales) bool { return product.Currency != total.Currency }),
		})
	}
	return show("sales", "sales", "Sales", p), errors.Join(totalsErr, partsErr, topErr)
}

func (p period) chart(now time.Time, currency string, parts []sales.Revenue) chart {
	points := make([]point, p.bars)
	for bar := range points {
		start := p.start(now, bar)
		if i := slices.IndexFunc(parts, func(part sales.Revenue) bool { return part.Currency == currency && part.Start.Equal(start) }); i >= 0 {
			height, _ := strconv.ParseFloat(parts[i].Revenue.String(), 64) // Only the bar's height is inexact.
			points[bar] = point{height, start.Format(p.layout) + ": " + parts[i].Revenue.String() + " " + currency}
		}
	}
	c := newChart("Revenue by "+string(p.interval), points, func(top float64) string { return english.Sprintf("%.0f %s", math.Ceil(top), currency) })
	c.From, c.To = p.start(now, 0).Format(p.layout), p.start(now, p.bars-1).Format(p.layout)+" (UTC)"
	return c
}
