package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
)

// run is one row of the table, with its figures from each round.
type run struct {
	name string
	// measure is nil if the run cannot be made.
	measure measure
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

// median is NaN for a run that was left out.
func (r *run) median(pick func(figures) float64) float64 {
	if len(r.rounds) == 0 {
		return math.NaN()
	}
	return r.sorted(pick)[len(r.rounds)/2]
}

func rate(f figures) float64    { return f.PerSecond }
func p50(f figures) float64     { return f.Completion.P50 }
func p99(f figures) float64     { return f.Completion.P99 }
func seconds(f figures) float64 { return f.Seconds }

func bytesPerOrder(f figures) float64 { return f.BytesPerOrder }

// compare interleaves the runs, each once a round, so that a spell in which the machine is slow affects them all.
func (b bench) compare(ctx context.Context, rounds int) error {
	var runs []*run
	add := func(name string, m measure) *run {
		r := &run{name: name, measure: m}
		if m != nil && b.only.MatchString(name) {
			runs = append(runs, r)
		}
		return r
	}
	fullSpeed, alone := fmt.Sprint("--orders=", b.orders), []string{"--orders=500", "--connections=1", "--await"}
	now, earlier, restate := build{b, b.binary}, build{b, b.earlier}, b.findRestate()
	var (
		dbos16       = add("DBOS, 16 in flight", b.dbos(4000, 16))
		dbos32       = add("DBOS, 32 in flight", b.dbos(4000, 32))
		restate2     = add("Restate, 2 partitions", onRestate(restate, 2, b.orders/5))
		restate4     = add("Restate, 4 partitions", onRestate(restate, 4, b.orders/5))
		embedded     = add("Embedded", now.embedded(nil, fullSpeed))
		wasEmbedded  = add("Embedded, the earlier build", earlier.embedded(nil, fullSpeed))
		orchestrated = add("Embedded, orchestration", now.embedded([]string{"--flow=orchestration"}, fullSpeed))
		hot          = add("Embedded, one hot SKU", now.embedded(nil, fullSpeed, "--mix=hot"))
		_            = add("Embedded, whole lives", now.embedded([]string{"--dispatch=reported"}, fullSpeed, "--mix=lives"))
		overHTTP     = add("HTTP providers", now.withHTTPProviders(fullSpeed))
		wasOverHTTP  = add("HTTP providers, the earlier build", earlier.withHTTPProviders(fullSpeed))
		servers      = add("Kafka and PostgreSQL", now.onServers(1, fullSpeed))
		wasServers   = add("Kafka and PostgreSQL, the earlier build", earlier.onServers(1, fullSpeed))
		twoInstances = add("Kafka and PostgreSQL, two instances", now.onServers(2, fullSpeed))
		_            = add("DBOS, one at a time", b.dbos(500, 1))
		serial       = add("Embedded, one at a time", now.embedded(nil, alone...))
		wasSerial    = add("Embedded, one at a time, the earlier build", earlier.embedded(nil, alone...))
		burst        = add("Embedded, 500 orders, 50 ms calls", now.embedded([]string{"--simulated-latency=50ms"}, "--orders=500"))
		half         = add("Embedded, at half its peak", func(ctx context.Context) (figures, error) {
			return now.embedded(nil, fmt.Sprint("--rate=", embedded.median(rate)/2), "--duration=10s")(ctx)
		})
	)
	if slices.Contains(runs, servers) { // A Kafka broker is slow until the JVM's JIT compiler has warmed up.
		if _, err := servers.measure(ctx); err != nil {
			return fmt.Errorf("warming up Kafka: %w", err)
		}
	}
	if err := measureAll(ctx, runs, rounds); err != nil {
		return err
	}
	dbos, peer := max(dbos16.median(rate), dbos32.median(rate)), max(restate2.median(rate), restate4.median(rate))
	fmt.Println("\n| | Measured | Target |\n|---|--:|--:|")
	for _, line := range []struct {
		name   string
		value  float64
		target string
	}{
		{"Embedded, times DBOS", embedded.median(rate) / dbos, "15 or more"},
		{"Embedded, times Restate", embedded.median(rate) / peer, "6.5 or more"},
		{"HTTP providers, times Restate", overHTTP.median(rate) / peer, "3.5 or more"},
		{"Kafka and PostgreSQL, times DBOS", servers.median(rate) / dbos, "5.5 or more"},
		{"Embedded, times the earlier build", embedded.median(rate) / wasEmbedded.median(rate), "1.5 or more"},
		{"HTTP providers, times the earlier build", overHTTP.median(rate) / wasOverHTTP.median(rate), "1.5 or more"},
		{"Kafka and PostgreSQL, times the earlier build", servers.median(rate) / wasServers.median(rate), "1.5 or more"},
		{"KB an order", embedded.median(bytesPerOrder) / 1000, "2.7 or less"},
		{"KB an order, the earlier build", wasEmbedded.median(bytesPerOrder) / 1000, ""},
		{"Two instances, of one", twoInstances.median(rate) / servers.median(rate), "1 or more"},
		{"Orchestration, of choreography", orchestrated.median(rate) / embedded.median(rate), "0.7 or more"},
		{"One hot SKU, of 100 SKUs", hot.median(rate) / embedded.median(rate), "0.8 or more"},
		{"p50 one at a time, of the earlier build's", serial.median(p50) / wasSerial.median(p50), "1 or less"},
		{"p99 at half the peak, ms", half.median(p99), "under 70"},
		{"500 orders with 50 ms calls, s", burst.median(seconds), "under 2"},
	} {
		if !math.IsNaN(line.value) {
			fmt.Printf("| %s | %.3g | %s |\n", line.name, line.value, line.target)
		}
	}
	return nil
}

func measureAll(ctx context.Context, runs []*run, rounds int) error {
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
	return nil
}
