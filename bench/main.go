// Command bench measures ordersaga, DBOS and Restate in turn, and prints the table. `make bench` runs it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"syscall"
)

// bench is what every measurement needs.
type bench struct {
	binary, brokers, postgres string
	// earlier and restate are empty if those runs are left out.
	earlier, restate string
	orders           int
	// only picks runs by a part of their names.
	only *regexp.Regexp
}

func main() {
	b := bench{brokers: os.Getenv("ORDERSAGA_TEST_BROKERS"), postgres: os.Getenv("ORDERSAGA_TEST_POSTGRES")}
	flag.StringVar(&b.binary, "binary", "ordersaga", "the product's binary")
	flag.IntVar(&b.orders, "orders", 100_000, "orders of each run that goes flat out")
	flag.StringVar(&b.earlier, "earlier", "", "an earlier build's binary, to measure beside it")
	flag.StringVar(&b.restate, "restate", "restate-server", "Restate's server, from its npm package")
	b.only = regexp.MustCompile("")
	flag.Func("only", "make only the runs whose names match this regular expression", func(text string) (err error) {
		b.only, err = regexp.Compile(text)
		return err
	})
	rounds := flag.Int("rounds", 3, "how often each run of the comparison is made")
	total := flag.Int("endurance", 0, "in place of the comparison, put this many orders into one process")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	enduranceTooShort := *total != 0 && *total <= 2*b.orders
	var err error
	switch {
	case b.brokers == "" || b.postgres == "":
		err = errors.New("export what `scripts/stack up` prints, or run `make bench`")
	case *rounds < 1 || b.orders < 1 || enduranceTooShort:
		err = errors.New("-rounds and -orders must be positive, and -endurance more than twice -orders")
	case *total > 0:
		err = b.endure(ctx, *total)
	default:
		err = b.compare(ctx, *rounds)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}
