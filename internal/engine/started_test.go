package engine_test

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"golang.org/x/sync/errgroup"

	"ordersaga/internal/app"
	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/iso4217"
	"ordersaga/internal/reconcile"
	"ordersaga/internal/service"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/testenv"
)

// flaky fails each key's first call.
type flaky struct{ calls sync.Map }

func (f *flaky) Call(_ context.Context, request call.Request) call.Outcome {
	if _, seen := f.calls.LoadOrStore(request.Key, true); !seen && request.Operation == call.Charge {
		return call.Outcome{Status: call.Unknown}
	}
	return call.Outcome{Status: call.Done}
}

// This is the test that gives the race detector every goroutine of a started engine: the loop, feeds or
// relay, claims, workers, sweeps and a stop in the middle of it all.
func TestStartedEnginesFinishEveryOrderAcrossAStop(t *testing.T) {
	for _, onKafka := range []bool{false, true} {
		t.Run(fmt.Sprint("kafka=", onKafka), func(t *testing.T) {
			t.Parallel()
			flags := []string{"--listen=127.0.0.1:0", "--data=" + t.TempDir(), "--fraud-max-orders=0", "--stall-after=50ms", "--worker-pool-size=8"}
			if onKafka {
				cluster, err := kfake.NewCluster(kfake.NumBrokers(1))
				must(t, err)
				t.Cleanup(cluster.Close)
				flags = append(flags, "--brokers="+cluster.ListenAddrs()[0], "--partitions=2")
			}
			config, err := app.ParseFlags(flags...)
			must(t, err)
			config.Overrides.Payment = new(flaky)
			const buyers, each = 8, 10
			var report *books.Report
			for run := range 2 {
				running, err := app.Start(t.Context(), config, slog.New(slog.DiscardHandler))
				must(t, err)
				if run == 0 {
					_, _, err = running.Services.Inventory.Set(t.Context(), "A", "", 2*buyers*each)
					must(t, err)
				}
				must(t, trade(t.Context(), running.Services, buyers, each))
				if run == 1 {
					testenv.Eventually(t, func() (err error) {
						if report, err = reconcile.New(running.Services).Run(t.Context()); err == nil && !report.Settled() {
							err = fmt.Errorf("%d orders are open", report.Open)
						}
						return err
					})
				}
				must(t, running.Stop())
			}
			if !report.Balanced || report.Orders[order.Fulfilled] != buyers*each || report.Orders[order.Cancelled] != buyers*each {
				t.Errorf("%+v", report)
			}
		})
	}
}

// trade has buyers place orders side by side, and cancel every other one.
func trade(ctx context.Context, services *service.Set, buyers, each int) error {
	draft := purchase.Draft{CustomerID: "bob", Items: []purchase.Line{{SKU: "A", Quantity: 1, UnitPrice: money.Decimal{Units: 1}}}}
	bought, _ := draft.Check(iso4217.WithDefault("USD"))
	var group errgroup.Group
	for range buyers {
		group.Go(func() error {
			for n := range each {
				placement, err := services.Orders.Place(ctx, "", bought)
				if err == nil && n%2 == 0 {
					_, err = services.Orders.ActOn(ctx, orders.Cancel(""), placement.OrderID)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
