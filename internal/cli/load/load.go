// Package load drives a running server, and measures how fast it completes sagas.
package load

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"ordersaga/internal/api"
	"ordersaga/internal/api/client"
	"ordersaga/internal/process/retry"
	"ordersaga/internal/service/orders"
)

// Config describes a run.
type Config struct {
	// Orders and Duration each end the run, unless they are zero.
	Orders   int
	Duration time.Duration
	// Rate is orders a second. Zero sends as fast as the server accepts.
	Rate float64
	// Connections bounds the requests in flight.
	Connections int
	// Await has each connection wait for its order to end before it sends the next.
	Await bool
	Mixes []Mix
	// DrainWait bounds the wait for the orders to end after the last is sent.
	DrainWait time.Duration
	// Accepted, if not nil, is called for each accepted order.
	Accepted func()
}

// sample is the timing of one accepted order.
type sample struct {
	// due is when the order should have been sent. Latency counts from then, so that a stall which
	// holds up sending is not hidden (coordinated omission).
	due          time.Time
	toAcceptance time.Duration
}

type run struct {
	Config
	server  *client.Client
	traffic traffic
	began   time.Time

	mu      sync.Mutex
	next    int
	samples map[string]sample // By order id.
	retries int
}

// Run stocks products of its own, places the orders, waits for them to end, and reports.
func Run(ctx context.Context, server *client.Client, config Config) (*Report, error) {
	r := &run{Config: config, server: server, samples: map[string]sample{}}
	r.traffic = traffic{name: "load-" + strings.ToLower(rand.Text()[:6]), mixes: config.Mixes}
	for sku, units := range r.traffic.stock() {
		if _, err := server.SetProduct(ctx, sku, api.StockLevel{Name: "Load test", Available: &units}); err != nil {
			return nil, fmt.Errorf("stocking products: %w", err)
		}
	}
	before, err := server.Stats(ctx)
	if err != nil {
		return nil, err
	}
	r.began = time.Now()
	senders, sending := errgroup.WithContext(ctx)
	for range config.Connections {
		senders.Go(func() error { return r.send(sending) })
	}
	if err := senders.Wait(); err != nil {
		return nil, err
	}
	intake := time.Since(r.began)
	if err := server.AwaitOpen(ctx, before.Open, config.DrainWait); err != nil {
		return nil, err
	}
	var afterCheckout time.Duration
	if r.traffic.has(Lives) {
		if afterCheckout, err = r.finishLives(ctx, before.Open); err != nil {
			return nil, err
		}
	}
	return r.report(ctx, intake, afterCheckout)
}

// nextOrder returns the number of the next order and when it is due, or false at the end of the run.
func (r *run) nextOrder() (n int, due time.Time, more bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	n, due = r.next, time.Now()
	if r.Rate > 0 {
		due = r.began.Add(time.Duration(float64(n) / r.Rate * float64(time.Second)))
	}
	r.next++
	withinCount := r.Orders == 0 || n < r.Orders
	withinDuration := r.Duration == 0 || due.Sub(r.began) < r.Duration
	return n, due, withinCount && withinDuration
}

func (r *run) send(ctx context.Context) error {
	for n, due, more := r.nextOrder(); more; n, due, more = r.nextOrder() {
		if early := time.Until(due); early > 0 {
			retry.Sleep(ctx, early)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		id, err := r.place(ctx, n, due)
		if err == nil && r.Await {
			_, err = r.server.Order(ctx, id, api.MaxWait)
		}
		if err != nil {
			return fmt.Errorf("order %d: %w", n+1, err)
		}
	}
	return nil
}

func (r *run) place(ctx context.Context, n int, due time.Time) (string, error) {
	key, draft := r.traffic.key(n), r.traffic.order(n)
	var placement orders.Placement
	retries, err := client.Persist(ctx, func() (err error) {
		placement, err = r.server.Place(ctx, key, draft)
		return err
	})
	if err == nil {
		r.record(placement.OrderID, sample{due: due, toAcceptance: time.Since(due)}, retries)
	}
	return placement.OrderID, err
}

func (r *run) record(id string, timing sample, retries int) {
	r.mu.Lock()
	r.samples[id] = timing
	r.retries += retries
	r.mu.Unlock()
	if r.Accepted != nil {
		r.Accepted()
	}
}
