//go:build unix

package speed

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"ordersaga/internal/api/client"
	"ordersaga/internal/app"
	"ordersaga/test/rig"
)

// BenchmarkWaiting leaves b.N orders pending at a step for a minute, and reports what that costs the process,
// which also holds the step's endpoint. Run it with -benchtime 100000x.
func BenchmarkWaiting(b *testing.B) {
	if b.N == 1 {
		return // The framework's trial run.
	}
	defer app.TuneRuntime()()
	var calls atomic.Int64
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		_, _ = io.WriteString(w, `{"status":"pending"}`)
	}))
	defer endpoint.Close()
	shop := start(b, "sqlite", app.Overrides{}, "--step=approval="+endpoint.URL, "--steps=approval,payment", "--max-open-orders=5000")
	server, err := client.New(shop.URL(), "")
	must(b, err)
	defer server.Close()
	var buyers errgroup.Group
	buyers.SetLimit(256)
	for n := range b.N {
		buyers.Go(func() error {
			for {
				if _, err := server.Place(b.Context(), "", rig.Basket(fmt.Sprint(n), "A")); client.Status(err) != http.StatusServiceUnavailable {
					return err
				}
				time.Sleep(100 * time.Millisecond)
			}
		})
	}
	must(b, buyers.Wait())
	for waiting := int64(0); waiting < int64(b.N); time.Sleep(time.Second) {
		stats, err := server.Stats(b.Context())
		must(b, err)
		waiting = stats.Waiting
	}
	usedBefore, callsBefore := processorTime(b), calls.Load()
	time.Sleep(time.Minute)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*(processorTime(b)-usedBefore).Minutes(), "%-of-a-core")
	b.ReportMetric(float64(calls.Load()-callsBefore)/60, "polls/s")
}

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
