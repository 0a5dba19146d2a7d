package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"ordersaga/internal/api/client"
	"ordersaga/internal/cli/load"
	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/message"
)

const (
	defaultLoadOrders = 10_000
	maxConnections    = 2048
)

func validConnections(count int) bool { return count >= 1 && count <= maxConnections }

type loadCommand struct {
	Remote
	Orders      int           `placeholder:"N" help:"Stop after this many orders (10,000 if there is no --duration)."`
	Duration    time.Duration `placeholder:"DURATION" help:"Stop after this long."`
	Rate        float64       `placeholder:"N" help:"Orders a second, sent on schedule however the server copes. Without it, flat out."`
	Connections int           `default:"256" aliases:"concurrency" help:"Requests in flight, at most."`
	Await       bool          `help:"Each connection waits for its order to end before it sends the next."`

	Mix []load.Mix `default:"plain" enum:"plain,hot,declines,scarce,fraud,lives" help:"A list of plain, hot, declines, scarce, fraud or lives."`

	Wait          time.Duration `default:"2m" help:"How long the orders may take to end after the last is sent."`
	RealProviders bool          `help:"Run even if the server has a real payment provider, carrier or webhook."`
}

func (loadCommand) Help() string {
	return `It uses products and customers of its own, which stay in the server's data.
It ends by reconciling, and exits with that code.

Mixes: "plain" spreads orders over 100 SKUs, and "hot" puts them all on one.
"declines" gives every tenth a total of a million, for a server with a lower --payment-limit.
"scarce" gives every tenth a product that has 100 units. "fraud" makes 10 in every 200 a burst.
"lives" adds tax, dispatches each order and returns a unit of every tenth, for a server with --dispatch reported.

Examples:

  ordersaga load --orders 50000
  ordersaga load --rate 500 --duration 30s --mix scarce,fraud
  ordersaga load --orders 500 --connections 1 --await`
}

type loadResult struct {
	*load.Report
	Reconciliation *books.Report `json:"reconciliation"`
}

func (c *loadCommand) Run(ctx context.Context, streams Streams) error {
	anyNegative := c.Orders < 0 || c.Duration < 0 || c.Rate < 0
	if anyNegative || !validConnections(c.Connections) {
		return fmt.Errorf("--orders, --duration and --rate must not be negative, and --connections must be from 1 to %d", maxConnections)
	}
	if c.Orders == 0 && c.Duration == 0 {
		c.Orders = defaultLoadOrders
	}
	return c.connect(func(server *client.Client) error {
		if err := c.checkServer(ctx, server); err != nil {
			return err
		}
		progress := newProgress(streams.Err, "placing orders", cmp.Or(c.Orders, -1))
		report, err := load.Run(ctx, server, load.Config{
			Orders: c.Orders, Duration: c.Duration, Rate: c.Rate, Connections: c.Connections, Await: c.Await, Mixes: c.Mix,
			DrainWait: c.Wait, Accepted: progress.step,
		})
		progress.end()
		if err != nil {
			return err
		}
		if slices.Contains(c.Mix, load.Declines) && report.Cancelled[message.PaymentDeclined] == 0 {
			fmt.Fprintln(streams.Err, "Nothing was declined: start the server with --payment-limit 1000.")
		}
		fmt.Fprintln(streams.Err, "Reconciling...")
		reconciliation, err := server.ReconcileSettled(ctx, time.Second)
		if err != nil {
			return err
		}
		return cmp.Or(show(streams.Out, c.JSON, loadResult{report, reconciliation}, func(t *table) {
			drawLoad(t, report)
			drawReport(t, reconciliation)
		}), verdict(reconciliation))
	})
}

func (c *loadCommand) checkServer(ctx context.Context, server *client.Client) error {
	setup, err := server.Setup(ctx)
	switch {
	case err != nil:
		return err
	case !slices.Contains(setup.Services, "ops"):
		return errors.New("--url must name a process that runs ops, which serves every route")
	case setup.RealProviders && !c.RealProviders:
		return errors.New("the server has a real payment provider, carrier or webhook, which would get every order; " +
			"add --real-providers if you intend that")
	}
	return nil
}

func drawLoad(t *table, report *load.Report) {
	t.field("Accepted", fmt.Sprintf("%d orders, %.0f/s (%d requests sent again)",
		report.Accepted, report.AcceptedPerSecond, report.Retries))
	t.field("Completed", fmt.Sprintf("%d sagas in %.2f s, %.0f/s", report.Completed, report.Seconds, report.CompletedPerSecond))
	t.field("To acceptance", fmt.Sprintf("p50 %.1f ms, p99 %.1f ms", report.ToAcceptance.P50, report.ToAcceptance.P99))
	t.field("To completion", fmt.Sprintf("p50 %.1f ms, p99 %.1f ms", report.ToCompletion.P50, report.ToCompletion.P99))
	outcomes := fmt.Sprint(report.Fulfilled, " fulfilled")
	for _, reason := range slices.Sorted(maps.Keys(report.Cancelled)) {
		outcomes += fmt.Sprint(", ", report.Cancelled[reason], " ", reason)
	}
	t.field("Outcomes", outcomes)
	if report.Flagged > 0 {
		t.field("Flagged", fmt.Sprint(report.Flagged, " need a person; see \"orders list --attention\""))
	}
	t.row("", "")
}
