package speed

import (
	"log/slog"
	"runtime"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"ordersaga/internal/app"
	stock "ordersaga/internal/domain/inventory"
	"ordersaga/internal/engine"
	"ordersaga/internal/wire/iso4217"
	"ordersaga/test/rig"
)

// BenchmarkErasure erases one customer's orders from every service on SQLite, and then stops the server, which
// rewrites the files. Run it with -benchtime 50000x.
func BenchmarkErasure(b *testing.B) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	defer app.TuneRuntime()()
	config, err := app.ParseFlags("--listen=127.0.0.1:0", "--data="+b.TempDir(), "--fraud-max-orders=0", "--max-open-orders=0")
	must(b, err)
	running, err := app.Start(b.Context(), config, slog.New(slog.DiscardHandler))
	must(b, err)
	ctx, services := b.Context(), running.Services
	_, _, err = services.Inventory.Set(ctx, stock.Setting{SKU: "A", Available: new(int64(b.N))})
	must(b, err)
	bought, faults := rig.Basket("bob", "A").Check(iso4217.WithDefault("USD"))
	must(b, faults.Err())
	var buyers errgroup.Group
	buyers.SetLimit(256)
	for range b.N {
		buyers.Go(func() error {
			_, err := services.Orders.Place(ctx, "", bought)
			return err
		})
	}
	must(b, buyers.Wait())
	for open := true; open; {
		stats, err := services.Orders.Stats(ctx)
		must(b, err)
		must(b, engine.Barrier(ctx, services.Engines, services.Engines))
		open = stats.Open > 0
	}

	began := time.Now()
	erased, err := services.Orders.EraseCustomer(ctx, "bob")
	if must(b, err); erased != b.N {
		b.Fatalf("%d of %d orders were erased", erased, b.N)
	}
	must(b, engine.Barrier(ctx, services.Engines, services.Engines))
	b.ReportMetric(float64(b.N)/time.Since(began).Seconds(), "orders/s")
	began = time.Now()
	must(b, running.Stop())
	b.ReportMetric(time.Since(began).Seconds(), "s-to-stop")
	b.ReportMetric(0, "ns/op")
}
