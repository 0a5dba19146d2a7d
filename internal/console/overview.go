package console

import (
	"context"
	"net/http"
	"sync"
	"time"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/orders"
)

const (
	latestOrders = 8
	// headlineBeats is how many of the last beats the two headline figures cover.
	headlineBeats  = 5
	backlogTimeout = 1500 * time.Millisecond
)

type overviewPage struct {
	Rate, Completion     string
	RateChart, TimeChart chart
	Stats                orders.Stats
	Statuses             []share
	OldestID             string
	OldestSince          time.Time
	Backlogs             []backlog
	Verdict              *books.Report
	Latest               []*order.Order
}

type share struct {
	Status       order.Status
	Count, Total int64
}

type backlog struct {
	Service string
	Outbox  int
	Lag     int64
	Unknown bool
}

func (c *console) overview(ctx context.Context, _ *http.Request) (v view, err error) {
	p := overviewPage{Verdict: c.server.Reconciler.Last(), Backlogs: c.backlogs(ctx)}
	p.drawPulse(c.pulse.recent())
	if p.Stats, err = c.Orders.Stats(ctx); err != nil {
		return v, err
	}
	total := p.Stats.Open + p.Stats.Orders[order.Fulfilled] + p.Stats.Orders[order.Cancelled]
	for _, status := range order.Statuses {
		p.Statuses = append(p.Statuses, share{Status: status, Count: p.Stats.Orders[status], Total: max(total, 1)})
	}
	if p.OldestID, p.OldestSince, err = c.Orders.OldestOpen(ctx); err != nil {
		return v, err
	}
	latest, err := c.Orders.List(ctx, orders.Filter{}, nil, latestOrders)
	p.Latest = latest.Items
	return show("overview", "overview", "Overview", p).live(), err
}

func perSecond(rate float64) string {
	if rate >= 100 {
		return english.Sprintf("%.0f/s", rate)
	}
	return english.Sprintf("%.1f/s", rate)
}

func (p *overviewPage) drawPulse(beats [beatsKept]beat) {
	rates, times, rate := make([]point, len(beats)), make([]point, len(beats)), 0.0
	p.Completion = "–"
	for i, b := range beats {
		rates[i], times[i] = point{b.perSecond, perSecond(b.perSecond)}, point{float64(b.median), span(b.median)}
		if i >= len(beats)-headlineBeats {
			rate += b.perSecond / headlineBeats
		}
		if b.median > 0 {
			p.Completion = span(b.median)
		}
	}
	p.Rate = perSecond(rate)
	p.RateChart = newChart("Orders finished a second", rates, perSecond)
	p.TimeChart = newChart("Median time to fulfilment", times, func(nanos float64) string { return span(time.Duration(nanos)) })
	for _, c := range []*chart{&p.RateChart, &p.TimeChart} {
		c.From, c.To = span(beatsKept*beatEvery)+" ago", "now"
	}
}

func (c *console) backlogs(ctx context.Context) []backlog {
	ctx, cancel := context.WithTimeout(ctx, backlogTimeout)
	defer cancel()
	backlogs := make([]backlog, len(c.Engines))
	var group sync.WaitGroup
	for i, e := range c.Engines {
		group.Go(func() { backlogs[i] = backlogOf(ctx, e) })
	}
	group.Wait()
	return backlogs
}

func backlogOf(ctx context.Context, e *engine.Engine) backlog {
	outbox, outboxErr := e.Backlog(ctx)
	lag, lagErr := e.Lag(ctx)
	return backlog{Service: e.Name(), Outbox: outbox.Messages, Lag: lag, Unknown: outboxErr != nil || lagErr != nil}
}
