package orders

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/engine"
)

// ErrKeyReused refuses an idempotency key that belongs to a different order.
var ErrKeyReused = errors.New("this Idempotency-Key was used for another order")

// Placement is an accepted order.
type Placement struct {
	OrderID string
	// Replayed says that an earlier request with the same key placed it.
	Replayed bool
}

// Place accepts a checked purchase, and returns once it is durable. The key may be empty.
func (s *Service) Place(ctx context.Context, key string, bought purchase.Purchase) (Placement, error) {
	if err := s.admit(ctx); err != nil {
		return Placement{}, err
	}
	earlier := func(b *engine.Batch) *keyRow {
		if key == "" || !idempotencyKeys.Need(b.Rows, key) {
			return nil
		}
		return idempotencyKeys.Get(b.Rows, key)
	}
	return engine.Ask(ctx, s.Engine, "place an order",
		func(b *engine.Batch) {
			tallies.Need(b.Rows, s.config.Slot)
			if first := earlier(b); first != nil {
				Orders.Need(b.Rows, first.OrderID)
			}
		},
		func(b *engine.Batch) (Placement, error) {
			if first := earlier(b); first != nil {
				if !Orders.Get(b.Rows, first.OrderID).Equal(&bought.Draft) {
					return Placement{}, ErrKeyReused
				}
				return Placement{OrderID: first.OrderID, Replayed: true}, nil
			}
			id := s.config.NewID()
			if key != "" {
				idempotencyKeys.Put(b.Rows, &keyRow{Key: key, OrderID: id})
			}
			s.place(b, id, &bought)
			return Placement{OrderID: id}, nil
		})
}

func (s *Service) place(b *engine.Batch, id string, bought *purchase.Purchase) {
	o, effect := order.Place(id, *bought, s.config.Flow, s.config.Plan, b.Now)
	s.save(b, o, "", effect)
}

// recountEvery is how stale the number of open orders may be when intake looks at it.
const recountEvery = 50 * time.Millisecond

// admission remembers how many orders were open a moment ago.
type admission struct {
	counting  sync.Mutex
	countedAt time.Time
	open      atomic.Int64
}

// admit keeps intake from running ever further ahead of the sagas.
func (s *Service) admit(ctx context.Context) error {
	a := &s.admission
	if s.config.MaxOpen == 0 {
		return nil
	}
	if a.counting.TryLock() {
		if now := s.Now(); now.Sub(a.countedAt) >= recountEvery {
			if stats, err := s.Stats(ctx); err == nil { // If the database is down, the commit will say so.
				a.open.Store(stats.Open)
			}
			a.countedAt = now
		}
		a.counting.Unlock()
	}
	if open := a.open.Load(); open >= s.config.MaxOpen {
		return fmt.Errorf("%w: %d orders are open", engine.ErrOverloaded, open)
	}
	return nil
}
