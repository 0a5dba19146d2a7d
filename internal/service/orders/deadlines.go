package orders

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ordersaga/internal/domain/order"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// The pause between sweeps is a tenth of the timeout, within these bounds.
const (
	shortestSweep = 50 * time.Millisecond
	longestSweep  = 5 * time.Second
)

// Sweep applies the deadline to the orders that are past it. It finds them by the index of statuses,
// so an order that finishes in time costs nothing.
func (s *Service) Sweep(ctx context.Context) error {
	expire := Action{name: "apply a deadline", apply: func(o *order.Order, now time.Time) order.Effect {
		return o.Expire(s.config.Timeout, now)
	}}
	cutoff := s.Now().Add(time.Microsecond - s.config.Timeout)
	for more := true; more; {
		var ids []string
		var err error
		if ids, more, err = s.overdue(ctx, cutoff); err != nil || len(ids) == 0 {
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
