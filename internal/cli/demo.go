package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"ordersaga/internal/api/client"
	"ordersaga/internal/cli/demo"
	"ordersaga/internal/domain/message"
)

// demoSettleWait bounds the wait for the last orders. A healthy demo needs a small part of it.
const demoSettleWait = time.Minute

type demoCommand struct {
	Orders int `placeholder:"N" help:"Stop after this many orders, print the reconciliation and exit with its code."`

	Flow message.Flow `default:"orchestration" enum:"choreography,orchestration" env:"ORDERSAGA_FLOW" help:"orchestration, or choreography, which leaves out the declared steps."`

	Capture string `default:"immediate" enum:"immediate,on-dispatch" env:"ORDERSAGA_CAPTURE" help:"immediate, or on-dispatch, which shows holds."`

	Listen string `env:"ORDERSAGA_LISTEN" placeholder:"HOST:PORT" help:"A loopback address (127.0.0.1:6080, or a free port if taken)."`
	JSON   bool   `help:"Print only the reconciliation, as JSON."`
}

func (demoCommand) Help() string {
	return `Examples:

  ordersaga demo
  ordersaga demo --orders 50 --flow choreography`
}

func (c *demoCommand) Run(ctx context.Context, streams Streams) (err error) {
	if c.Orders < 0 {
		return errors.New("--orders must not be negative")
	}
	shop, err := demo.Open(ctx, c.Listen, c.Flow, c.Capture, newLog(streams.Err, "text", slog.LevelWarn))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, shop.Close()) }()
	fmt.Fprintf(streams.Err, "The console and the API are at %s (%s, throwaway data). Ctrl-C stops.\n\n", shop.URL(), c.Flow)

	return Remote{URL: shop.URL()}.connect(func(server *client.Client) error {
		err := demo.Trade(ctx, server, c.Flow, c.Orders, func(ending demo.Ending) {
			if !c.JSON {
				fmt.Fprintln(streams.Out, describeEnding(ending))
			}
		})
		if err != nil && ctx.Err() == nil {
			return err
		}
		ctx := context.WithoutCancel(ctx)
		report, err := server.ReconcileSettled(ctx, demoSettleWait)
		if err == nil && report.Balanced {
			report, err = server.ReconcileWithProvider(ctx, "")
		}
		if err != nil {
			return err
		}
		return cmp.Or(show(streams.Out, c.JSON, report, func(t *table) { t.row(); drawReport(t, report) }), verdict(report))
	})
}

func describeEnding(ending demo.Ending) string {
	o := ending.Order
	line := fmt.Sprintf("%s  %-12s %12s  %-9s  %-16s  %s", o.OrderID, o.CustomerID, o.Amount(), o.Status, o.Reason, ending.Story)
	return plain(strings.TrimRight(line, " "))
}
