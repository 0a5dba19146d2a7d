package console

import (
	"context"
	"slices"
	"sync"
	"time"

	"ordersaga/internal/domain/order"
	"ordersaga/internal/service/orders"
)

const (
	beatEvery = 2 * time.Second
	beatsKept = 60
	// ordersTimed is how many of the newest fulfilled orders stand for all those of a beat.
	ordersTimed = 100
)

// beat is what happened between two looks at the database.
type beat struct {
	perSecond float64
	// median is 0 if no order was fulfilled.
	median time.Duration
}

// pulse keeps the last minutes for the charts. It reads the database and not this process's
// counters, so it covers every instance.
type pulse struct {
	orders *orders.Service

	// The last look, which only keep touches.
	at       time.Time
	finished int64

	mu    sync.Mutex
	beats [beatsKept]beat
}

func (p *pulse) keep(ctx context.Context) {
	for ticks := time.Tick(beatEvery); ; {
		next := p.look(ctx)
		p.mu.Lock()
		copy(p.beats[:], p.beats[1:])
		p.beats[beatsKept-1] = next
		p.mu.Unlock()
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}

// look shows an outage as a gap.
func (p *pulse) look(ctx context.Context) (b beat) {
	stats, err := p.orders.Stats(ctx)
	if err != nil {
		return b
	}
	since, before := p.at, p.finished
	p.at, p.finished = time.Now(), stats.Orders[order.Fulfilled]+stats.Orders[order.Cancelled]
	if since.IsZero() || p.finished <= before {
		return b
	}
	b.perSecond = float64(p.finished-before) / p.at.Sub(since).Seconds()
	newest, _ := p.orders.List(ctx, orders.Filter{Status: order.Fulfilled}, nil, int(min(p.finished-before, ordersTimed)))
	var times []time.Duration
	for _, o := range newest.Items {
		if end := o.FirstFinishedAt(); end.After(since) {
			times = append(times, end.Sub(o.PlacedAt))
		}
	}
	if slices.Sort(times); len(times) > 0 {
		b.median = times[len(times)/2]
	}
	return b
}

func (p *pulse) recent() [beatsKept]beat {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.beats
}
