package main

import (
	"context"
	"fmt"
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

// sample has a value for each round, in ascending order. It is empty for a run that was left out.
type sample []float64

func (s sample) median() float64 { return (s[(len(s)-1)/2] + s[len(s)/2]) / 2 }

func (r *run) each(pick func(figures) float64) (values sample) {
	for _, f := range r.rounds {
		values = append(values, pick(f))
	}
	slices.Sort(values)
	return values
}

// over divides by the best of some other runs within each round, since the machine's speed drifts from one to the next.
func (r *run) over(pick func(figures) float64, others ...*run) (ratios sample) {
	for round, f := range r.rounds {
		best := 0.0
		for _, other := range others {
			if round < len(other.rounds) {
				best = max(best, pick(other.rounds[round]))
			}
		}
		if best > 0 {
			ratios = append(ratios, pick(f)/best)
		}
	}
	slices.Sort(ratios)
	return ratios
}

func rate(f figures) float64    { return f.PerSecond }
func p50(f figures) float64     { return f.Completion.P50 }
func p99(f figures) float64     { return f.Completion.P99 }
func seconds(f figures) float64 { return f.Seconds }

func kilobytesPerOrder(f figures) float64 { return f.BytesPerOrder / 1000 }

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
			peak, err := now.embedded(nil, fullSpeed)(ctx) // The machine's speed of a minute ago would not do.
			if err != nil {
				return peak, err
			}
			return now.embedded(nil, fmt.Sprint("--rate=", peak.PerSecond/2), "--duration=10s")(ctx)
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
	fmt.Println("\n| | Median | Range |\n|---|--:|--:|")
	for _, line := range []struct {
		name   string
		values sample
	}{
		{"Embedded, times DBOS", embedded.over(rate, dbos16, dbos32)},
		{"Embedded, times Restate", embedded.over(rate, restate2, restate4)},
		{"HTTP providers, times Restate", overHTTP.over(rate, restate2, restate4)},
		{"Kafka and PostgreSQL, times DBOS", servers.over(rate, dbos16, dbos32)},
		{"Embedded, times the earlier build", embedded.over(rate, wasEmbedded)},
		{"HTTP providers, times the earlier build", overHTTP.over(rate, wasOverHTTP)},
		{"Kafka and PostgreSQL, times the earlier build", servers.over(rate, wasServers)},
		{"KB an order", embedded.each(kilobytesPerOrder)},
		{"KB an order, the earlier build", wasEmbedded.each(kilobytesPerOrder)},
		{"Two instances, of one", twoInstances.over(rate, servers)},
		{"Orchestration, of choreography", orchestrated.over(rate, embedded)},
		{"One hot SKU, of 100 SKUs", hot.over(rate, embedded)},
		{"p50 one at a time, of the earlier build's", serial.over(p50, wasSerial)},
		{"p99 at half the peak, ms", half.each(p99)},
		{"500 orders with 50 ms calls, s", burst.each(seconds)},
	} {
		if s := line.values; len(s) > 0 {
			fmt.Printf("| %s | %.3g | %.3g to %.3g |\n", line.name, s.median(), s[0], s[len(s)-1])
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
		rates := r.each(rate)
		fmt.Printf("| %s | %.0f | %.0f to %.0f | %.1f | %.1f |\n",
			r.name, rates.median(), rates[0], rates[rounds-1], r.each(p50).median(), r.each(p99).median())
	}
	return nil
}
