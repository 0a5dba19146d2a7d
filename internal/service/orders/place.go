package orders

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/validate"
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
	if key != "" {
		if err := s.awaitComparison(ctx); err != nil {
			return Placement{}, err
		}
	}
	earlier := func(b *engine.Batch) *keyRow {
		if key == "" || !idempotencyKeys.Need(b.Rows, key) {
			return nil
		}
		return idempotencyKeys.Get(b.Rows, key)
	}
	return engine.Ask(ctx, s.engine, "place an order",
		func(b *engine.Batch) {
			tallies.Need(b.Rows, s.config.Slot)
			if first := earlier(b); first != nil {
				Orders.Need(b.Rows, first.OrderID)
			} else if key != "" && !s.engine.BackupAt.IsZero() {
				s.needLostOrder(b, order.IDForKey(s.engine.Secret, key, b.Now))
			}
		},
		func(b *engine.Batch) (Placement, error) {
			if first := earlier(b); first != nil {
				if !Orders.Get(b.Rows, first.OrderID).Matches(&bought) {
					return Placement{}, ErrKeyReused
				}
				return Placement{OrderID: first.OrderID, Replayed: true}, nil
			}
			if key != "" {
				return s.placeUnderKey(b, key, bought, placer(ctx))
			}
			id := s.config.NewID()
			return Placement{OrderID: id}, s.place(b, id, bought, nil, placer(ctx))
		})
}

// placeUnderKey gives an order that a restore has lost its first id and time again, if the provider's records have shown the id.
func (s *Service) placeUnderKey(b *engine.Batch, key string, bought purchase.Purchase, by string) (Placement, error) {
	id := order.IDForKey(s.engine.Secret, key, b.Now)
	lost := s.findLostOrder(b, id)
	if bought.StableKeys = true; lost != nil {
		id, bought.PlacedAt = lost.OrderID, order.TimeOfID(lost.OrderID)
		chargedOtherwise := func(m order.LostMovement) bool { return m.Kind == call.MovementCharge && m.Minor != bought.Total.Units }
		if s.config.Capture == purchase.Immediately && slices.ContainsFunc(lost.Movements, chargedOtherwise) {
			return Placement{}, ErrKeyReused
		}
	}
	if err := s.place(b, id, bought, lost, by); err != nil {
		return Placement{}, err
	}
	idempotencyKeys.Put(b.Rows, &keyRow{Key: key, OrderID: id})
	if lost == nil && s.comparisonIsPending() {
		earlyOrders.Append(b.Rows, &earlyOrder{id})
	}
	return Placement{OrderID: id}, nil
}

// placer names a person who places an order. A token's name is left out, which spares the usual order its bytes.
func placer(ctx context.Context) string {
	if name := engine.Actor(ctx); name != engine.APIToken && name != engine.AdminToken {
		return name
	}
	return ""
}

// place changes nothing if the purchase names no plan that the service has, or if its discounts leave more tax than price.
// Both rules are applied here, after a repeated order has been recognised, so that a repeat still gets its first answer.
// Lost is nil unless the order is sent again after a restore.
func (s *Service) place(b *engine.Batch, id string, bought purchase.Purchase, lost *LostChanges, by string) error {
	plan, known := s.config.Plans[bought.Plan]
	if !known {
		return validate.Faults{{Field: "plan", Problem: s.explainPlans()}}
	}
	acceptedBefore := lost != nil && lost.OrderID == id
	if faults := bought.CheckTaxes(); len(faults) > 0 && !acceptedBefore {
		return faults
	}
	bought.DispatchMode, bought.CaptureMode = s.config.Dispatch, s.config.Capture
	o, effect := order.Place(id, bought, s.config.Flow, plan, b.Now)
	o.Facts[0].Actor, effect.Messages[0].Actor = by, by
	if acceptedBefore {
		effect.Messages = append(effect.Messages, o.NoteLostMovements(lost.Movements, b.Now).Messages...)
		lostOrders.Delete(b.Rows, call.Fingerprint(id))
	}
	s.save(b, o, class{}, effect)
	return nil
}

func (s *Service) explainPlans() string {
	named := slices.Sorted(maps.Keys(s.config.Plans))[1:] // The default plan's empty name sorts first.
	if len(named) == 0 {
		return "must be left out, since the server was started without --plan"
	}
	return "must be left out, or be one of " + strings.Join(named, ", ")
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
		if now := s.engine.Now(); now.Sub(a.countedAt) >= recountEvery {
			if stats, err := s.Stats(ctx); err == nil { // If the database is down, the commit will say so.
				a.open.Store(stats.Open - stats.Waiting)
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
