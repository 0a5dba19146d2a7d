package console

import (
	"math"
	"strconv"
	"time"

	"ordersaga/internal/service/sales"
)

type salesPage struct {
	Period     period
	Currencies []currencySales
}

type currencySales struct {
	sales.Revenue
	Chart chart
}

// bars is how a period is split for a chart.
type bars struct {
	interval sales.Interval
	layout   string
	// step is no longer than the shortest bar, however the clocks change.
	step time.Duration
}

const day = 24 * time.Hour

func (p period) bars() bars {
	switch length := p.to.Sub(p.from); {
	case length < 3*day:
		return bars{sales.Hour, "2 Jan, 15:04", 15 * time.Minute}
	case length < 100*day:
		return bars{sales.Day, "2 Jan", day / 2}
	}
	return bars{sales.Month, "Jan 2006", day}
}

func (c *console) scope(p period) sales.Scope {
	return sales.Scope{From: p.from, To: p.to, Zone: c.Zone}
}

func (c *console) sales(r *request) (view, error) {
	period, periodErr := c.periodIn(r, "30 days")
	p := salesPage{Period: period}
	parts, err := c.Sales.Revenue(r.Context(), c.scope(period), period.bars().interval)
	for _, total := range sales.AddUp(parts) {
		p.Currencies = append(p.Currencies, currencySales{total, period.chart(total.Currency, parts)})
	}
	return c.withPeriodFault(r, show("sales", "sales", "Sales", p), periodErr), err
}

func (p period) chart(currency string, parts []sales.Revenue) chart {
	b, revenue := p.bars(), map[int64]string{}
	for _, part := range parts {
		if part.Currency == currency {
			revenue[part.Start.Unix()] = part.Revenue.String()
		}
	}
	var points []point
	var last time.Time
	for at := p.from; at.Before(p.to); at = at.Add(b.step) {
		start := b.interval.Start(at)
		if start.Equal(last) {
			continue
		}
		height, _ := strconv.ParseFloat(revenue[start.Unix()], 64) // Only the bar's height is inexact.
		last, points = start, append(points, point{height, start.Format(b.layout) + ": " + revenue[start.Unix()] + " " + currency})
	}
	c := newChart("Revenue by "+string(b.interval), points, func(top float64) string {
		return english.Sprintf("%.0f %s", math.Ceil(top), currency)
	})
	c.From, c.To = p.from.Format(b.layout), last.Format(b.layout)
	return c
}

type bestSellersPage struct {
	Period   period
	ByUnits  bool
	Products []sales.ProductSales
	Names    map[string]string
	// Unlisted counts the products that sold, and rank below the first page of their currency.
	Unlisted int
}

func (c *console) bestSellers(r *request) (v view, err error) {
	period, periodErr := c.periodIn(r, "Today")
	p := bestSellersPage{Period: period, ByUnits: r.values.Get("by") == "units"}
	if p.ByUnits {
		p.Period.Keep = "&by=units"
	}
	sold, err := c.Sales.TopProducts(r.Context(), c.scope(period), !p.ByUnits, math.MaxInt)
	if err != nil {
		return v, err
	}
	var skus []string
	ranks := map[string]int{}
	for _, product := range sold {
		if ranks[product.Currency]++; ranks[product.Currency] <= pageRows {
			p.Products, skus = append(p.Products, product), append(skus, product.SKU)
		}
	}
	p.Unlisted = len(sold) - len(p.Products)
	p.Names, err = c.productNames(r, skus)
	return c.withPeriodFault(r, show("best-sellers", "best-sellers", "Best sellers", p), periodErr), err
}
