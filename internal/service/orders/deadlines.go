package orders

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"ordersaga/internal/domain/order"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// SweepPause suits the pause between sweeps to the timeout.
func SweepPause(timeout time.Duration) time.Duration {
	const shortest, longest = 50 * time.Millisecond, 5 * time.Second
	return min(max(timeout/10, shortest), longest)
}

// beat notes that the service is at work, and returns the last moment since which it has been for a
// whole timeout. Unless an order is open, or while none can make its way, that is the zero time.
func (s *Service) beat(ctx context.Context) (cutoff time.Time, err error) {
	stats, err := s.Stats(ctx)
	if err != nil || stats.Open == 0 || s.config.Working(ctx) != nil {
		return time.Time{}, err
	}
	return engine.Ask(ctx, s.Engine, "note the uptime",
		func(b *engine.Batch) { uptime.Need(b.Rows, s.Name()) },
		func(b *engine.Batch) (time.Time, error) {
			row := cmp.Or(uptime.Get(b.Rows, s.Name()), &uptimeRow{Key: s.Name()})
			row.Beat(b.Now, 2*s.config.SweepEvery)
			uptime.Put(b.Rows, row)
			return row.Cutoff(s.config.Timeout), nil
		})
}

// Sweep applies the deadline to the orders that are past it. It finds them by the index of statuses,
// so an order that finishes in time costs nothing.
func (s *Service) Sweep(ctx context.Context) error {
	cutoff, err := s.beat(ctx)
	if err != nil || cutoff.IsZero() {
		return err
	}
	expire := Action{name: "apply a deadline", apply: func(o *order.Order, now time.Time) order.Effect {
		return o.Expire(s.config.Timeout, cutoff, now)
	}}
	for more := true; more; {
		var ids []string
		var err error
		if ids, more, err = s.overdue(ctx, cutoff.Add(time.Microsecond)); err != nil || len(ids) == 0 {
			return err
		}
		// The news that would finish these orders may only be waiting its turn.
		if err := s.config.Barrier(ctx); err != nil {
			return fmt.Errorf("catching up before a deadline: %w", err)
		}
		if _, err := s.Act(ctx, expire, ids...); errors.Is(err, engine.ErrPoison) {
			return nil // A damaged row is no outage. The engine has logged it, and committed the others.
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) overdue(ctx context.Context, cutoff time.Time) (ids []string, more bool, err error) {
	err = s.Store.View(ctx, func(reader store.Reader) error {
		for _, status := range order.Statuses {
			if status.Final() {
				continue
			}
			rows, err := reader.Scan(ctx, Orders.Spec, store.Query{Index: byStatus, Limit: engine.DefaultMaxBatch, Omit: "items", Where: []store.Condition{
				store.TextIs("status", store.Equal, status),
				store.TimeIs("placed_at", store.Below, cutoff),
				store.TimeIs("timed_from", store.Below, cutoff),
			}})
			if err != nil {
				return err
			}
			more = more || len(rows) == engine.DefaultMaxBatch
			for _, row := range rows {
				ids = append(ids, row[0].Text)
			}
		}
		return nil
	})
	return ids, more, err
}
