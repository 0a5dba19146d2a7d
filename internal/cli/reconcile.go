package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/client"
	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/order"
)

type reconcileCommand struct {
	Remote
	Wait     time.Duration `placeholder:"DURATION" help:"First wait up to this long for open orders to finish."`
	Provider bool          `help:"Also hold the money journal against the payment provider's own records."`
	Since    string        `placeholder:"TIME" help:"With --provider: compare from this time or date, such as 2026-01-01."`
}

func (reconcileCommand) Help() string {
	return `Exits with 0 if the books balance and nothing is open, 1 on a violation, 3 if they balance
but orders are open or dead letters wait, and 2 if they could not be checked.

Examples:

  ordersaga reconcile --wait 30s
  ordersaga reconcile --provider --since 2026-01-01`
}

func (c *reconcileCommand) Run(ctx context.Context, streams Streams) error {
	if c.Since != "" && !c.Provider {
		return errors.New("--since needs --provider: the services' own books are always checked whole")
	}
	return c.connect(func(server *client.Client) error {
		report, err := c.reconcile(ctx, server)
		if err != nil {
			return err
		}
		return cmp.Or(show(streams.Out, c.JSON, report, func(t *table) { drawReport(t, report) }), verdict(report))
	})
}

func (c *reconcileCommand) reconcile(ctx context.Context, server *client.Client) (*books.Report, error) {
	if !c.Provider {
		return server.ReconcileSettled(ctx, c.Wait)
	}
	if err := server.AwaitOpen(ctx, 0, c.Wait); err != nil {
		return nil, err
	}
	return server.ReconcileWithProvider(ctx, c.Since)
}

// verdict is the exit code that a report calls for.
func verdict(report *books.Report) error {
	switch {
	case !report.Balanced:
		return exitFound
	case !report.Settled():
		return exitUnsettled
	}
	return nil
}

func drawReport(t *table, report *books.Report) {
	summary := "balanced"
	switch {
	case !report.Balanced:
		summary = fmt.Sprintf("NOT BALANCED: %d violations", len(report.Violations)+report.Unlisted)
	case !report.Settled():
		summary = "balanced so far, but not settled"
	}
	t.field("Reconciliation", summary)
	var counts, net []string
	for _, status := range order.Statuses {
		if count := report.Orders[status]; count > 0 || status.Final() {
			counts = append(counts, fmt.Sprint(count, " ", status))
		}
	}
	t.field("Orders", strings.Join(counts, ", "))
	p := report.Payments
	t.field("Payments", fmt.Sprintf("%d paid, %d declined, %d refunded, %d cancelled before the charge",
		p.Paid, p.Declined, p.Refunded, p.CancelledBeforeCharge))
	if p.Held > 0 {
		t.field("Held", fmt.Sprintf("%d payments, which are not captured", p.Held))
	}
	for _, currency := range slices.Sorted(maps.Keys(report.Net)) {
		net = append(net, report.Net[currency].String()+" "+currency)
	}
	t.field("Net", strings.Join(net, ", "))
	if compared := report.Provider; compared != nil {
		t.field("Provider", fmt.Sprintf("%d rows of the journal against %d of its records", compared.Transactions, compared.Movements))
	}
	t.field("Open", number(report.Open))
	if report.Waiting > 0 {
		t.field("Waiting at a step", number(report.Waiting))
	}
	t.field("Dead letters", number(report.DeadLetters))
	if !report.Balanced {
		t.row()
		t.row("ORDER OR SKU", "RULE", "DETAIL")
		for _, violation := range report.Violations {
			t.row(violation.OrderID+violation.SKU, violation.Rule, violation.Detail)
		}
	}
}
