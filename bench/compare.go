package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"time"

	"ordersaga/bench/dbossaga"
	"ordersaga/bench/scratch"
)

// run is one row of the table, with its figures from each round.
type run struct {
	name    string
	measure func(context.Context) (figures, error)
	rounds  []figures
}

func (r *run) sorted(pick func(figures) float64) []float64 {
	values := make([]float64, len(r.rounds))
	for i, f := range r.rounds {
		values[i] = pick(f)
	}
	slices.Sort(values)
	return values
}

func (r *run) median(pick func(figures) float64) float64 { return r.sorted(pick)[len(r.rounds)/2] }

func rate(f figures) float64    { return f.PerSecond }
func p50(f figures) float64     { return f.Completion.P50 }
func p99(f figures) float64     { return f.Completion.P99 }
func seconds(f figures) float64 { return f.Seconds }

// compare interleaves the runs, each once a round, so that a spell in which the machine is slow affects them all.
func (b bench) compare(ctx context.Context, rounds int) error {
	fullSpeed := fmt.Sprint("--orders=", b.orders)
	slowCalls := []string{"--simulated-latency=50ms"}
	var (
		dbos16       = &run{name: "DBOS, 16 in flight", measure: b.dbos(4000, 16)}
		dbos32       = &run{name: "DBOS, 32 in flight", measure: b.dbos(4000, 32)}
		embedded     = &run{name: "Embedded", measure: b.product(nil, fullSpeed)}
		orchestrated = &run{name: "Embedded, orchestration", measure: b.product([]string{"--flow=orchestration"}, fullSpeed)}
		hot          = &run{name: "Embedded, one hot SKU", measure: b.product(nil, fullSpeed, "--mix=hot")}
		servers      = &run{name: "Kafka and PostgreSQL", measure: b.onServers(fullSpeed)}
		dbosSerial   = &run{name: "DBOS, one at a time", measure: b.dbos(500, 1)}
		serial       = &run{name: "Embedded, one at a time", measure: b.product(nil, "--orders=500", "--connections=1", "--await")}
		burst        = &run{name: "Embedded, 500 orders, 50 ms calls", measure: b.product(slowCalls, "--orders=500")}
		half         = &run{name: "Embedded, at half its peak", measure: func(ctx context.Context) (figures, error) {
			return b.product(nil, fmt.Sprint("--rate=", embedded.median(rate)/2), "--duration=10s")(ctx)
		}}
	)
	runs := []*run{dbos16, dbos32, embedded, orchestrated, hot, servers, dbosSerial, serial, half, burst}
	// A Kafka broker is slow until the JVM's JIT compiler has warmed up.
	if _, err := servers.measure(ctx); err != nil {
		return fmt.Errorf("warming up Kafka: %w", err)
	}
	for round := range rounds {
		for _, r := range runs {
			f, err := r.measure(ctx)
			if err != nil {
				return fmt.Errorf("%s: %w", r.name, err)
			}
			r.rounds = append(r.rounds, f)
			fmt.Fprintf(os.Stderr, "round %d: %s: %.0f/s\n", round+1, r.name, f.PerSecond)
		}
	}

	fmt.Println("| Run | Sagas/s | Range | p50, ms | p99, ms |\n|---|--:|--:|--:|--:|")
	for _, r := range runs {
		rates := r.sorted(rate)
		fmt.Printf("| %s | %.0f | %.0f to %.0f | %.1f | %.1f |\n",
			r.name, r.median(rate), rates[0], rates[rounds-1], r.median(p50), r.median(p99))
	}
	baseline := max(dbos16.median(rate), dbos32.median(rate))
	fmt.Println("\n| | Measured | Target |\n|---|--:|--:|")
	fmt.Printf("| Embedded, times DBOS | %.1f | 10 or more |\n", embedded.median(rate)/baseline)
	fmt.Printf("| Kafka and PostgreSQL, times DBOS | %.1f | 5 or more |\n", servers.median(rate)/baseline)
	fmt.Printf("| Orchestration, of choreography | %.2f | 0.7 or more |\n", orchestrated.median(rate)/embedded.median(rate))
	fmt.Printf("| One hot SKU, of 100 SKUs | %.2f | 0.8 or more |\n", hot.median(rate)/embedded.median(rate))
	fmt.Printf("| p50 one at a time, of DBOS's | %.2f | 1 or less |\n", serial.median(p50)/dbosSerial.median(p50))
	fmt.Printf("| p99 at half the peak, ms | %.0f | under 250 |\n", half.median(p99))
	fmt.Printf("| 500 orders with 50 ms calls, s | %.2f | under 2 |\n", burst.median(seconds))
	return nil
}

func (b bench) dbos(sagas, inFlight int) func(context.Context) (figures, error) {
	return func(ctx context.Context) (f figures, err error) {
		result, err := dbossaga.Run(ctx, dbossaga.Config{PostgresURL: b.postgres, Sagas: sagas, InFlight: inFlight})
		f.PerSecond, f.Completion.P50, f.Completion.P99 = result.PerSecond, milliseconds(result.P50), milliseconds(result.P99)
		return f, err
	}
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// product measures a new server. It gets the same warm-up as DBOS.
func (b bench) product(serveFlags []string, loadFlags ...string) func(context.Context) (figures, error) {
	return func(ctx context.Context) (f figures, err error) {
		err = inFolder(func(folder string) error {
			return b.serve(ctx, folder, serveFlags, func(s *server) (err error) {
				if _, err = s.load(ctx, fmt.Sprint("--orders=", dbossaga.WarmUpSagas)); err == nil {
					f, err = s.load(ctx, loadFlags...)
				}
				return err
			})
		})
		return f, err
	}
}

func (b bench) onServers(loadFlags ...string) func(context.Context) (figures, error) {
	return func(ctx context.Context) (f figures, err error) {
		err = scratch.With(ctx, b.postgres, func(database string) (err error) {
			serveFlags := []string{"--store", database, "--brokers", b.brokers, "--topic-prefix", rand.Text() + "."}
			f, err = b.product(serveFlags, loadFlags...)(ctx)
			return err
		})
		return f, err
	}
}
