package speed

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"ordersaga/internal/api/client"
	"ordersaga/internal/app"
	"ordersaga/internal/cli/load"
	"ordersaga/internal/ops/archive"
	"ordersaga/test/testenv"
)

// gaps measures the longest time between two accepted orders.
type gaps struct {
	mu      sync.Mutex
	last    time.Time
	longest time.Duration
	orders  int
}

func (g *gaps) accepted() {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	if g.orders++; !g.last.IsZero() {
		g.longest = max(g.longest, now.Sub(g.last))
	}
	g.last = now
}

// during returns the longest gap that began or ended during the work.
func (g *gaps) during(work func()) time.Duration {
	g.mu.Lock()
	g.longest = 0
	g.mu.Unlock()
	work()
	g.mu.Lock()
	defer g.mu.Unlock()
	return max(g.longest, time.Since(g.last))
}

// BenchmarkBackupUnderLoad takes backups while orders come flat out, and reports the longest time in which none was
// accepted: during any backup, and in the second before any. Run it with -benchtime 5x.
func BenchmarkBackupUnderLoad(b *testing.B) {
	for _, platform := range []string{"sqlite", "kafka+postgres"} {
		b.Run(platform, func(b *testing.B) {
			defer app.TuneRuntime()()
			store, onKafka := strings.CutPrefix(platform, "kafka+")
			var flags []string
			if onKafka {
				flags = []string{"--brokers=" + strings.Join(testenv.Brokers(b), ","), "--topic-prefix=" + testenv.Name() + "."}
			}
			server, err := client.New(start(b, store, app.Overrides{}, flags...).URL(), "")
			must(b, err)
			defer server.Close()
			testenv.Eventually(b, func() error { return server.Ready(b.Context()) })
			var g gaps
			var buyers sync.WaitGroup
			buying, stop := context.WithCancel(b.Context())
			buyers.Go(func() {
				if _, err := load.Run(buying, server, load.Config{Connections: 256, Accepted: g.accepted}); buying.Err() == nil {
					b.Error(err)
				}
			})
			time.Sleep(2 * time.Second)
			var usual, paused time.Duration
			for b.Loop() {
				usual = max(usual, g.during(func() { time.Sleep(time.Second) }))
				paused = max(paused, g.during(func() { backUp(b, server) }))
			}
			stop()
			buyers.Wait()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(paused.Milliseconds()), "ms-gap-in-a-backup")
			b.ReportMetric(float64(usual.Milliseconds()), "ms-gap-otherwise")
			b.ReportMetric(float64(g.orders), "orders")
		})
	}
}

func backUp(b *testing.B, server *client.Client) {
	stream, err := server.Backup(b.Context())
	must(b, err)
	defer stream.Close()
	must(b, archive.Verify(stream))
}
