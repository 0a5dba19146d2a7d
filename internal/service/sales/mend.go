package sales

import (
	"context"
	"errors"
	"time"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/sales"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// mendTotalsBefore prepares for an event that an operator's retry has sent again. If the stored sale lacks what the event says, then
// either the event was lost, or the sale's row was, and in that case the hourly totals include the event already. Only the other sales
// of the hour can tell which. So the hour's totals are first made the sum of its stored sales, and the event is then counted once.
func (s *Service) mendTotalsBefore(ctx context.Context, reported *sales.Sale) error {
	stored, err := Sales.Find(ctx, s.engine.Reader(), reported.OrderID)
	if err == nil && (len(stored) == 0 || reported.MergedInto(stored[0]) != nil) {
		err = s.mendHour(ctx, reported.Time.Truncate(time.Hour))
	}
	if errors.Is(err, store.ErrBadData) || errors.Is(err, engine.ErrPoison) {
		return nil // A damaged row must not stop the service's messages. Reconciliation fails on it.
	}
	return err
}

// maxRecounts ends the attempt on an hour whose totals never stand still. Reconciliation then names those that are wrong.
const maxRecounts = 20

// mendHour replaces a total only if no other instance has changed it since the recount, and recounts until none is wrong.
func (s *Service) mendHour(ctx context.Context, hour time.Time) error {
	for range maxRecounts {
		wrong, err := s.recount(ctx, hour)
		if err != nil || len(wrong) == 0 {
			return err
		}
		tasks := make([]*engine.Task, len(wrong))
		for i, total := range wrong {
			rollup, key := rollupOf(total.Total), store.Key(hourKey(hour), total.Currency, "")+total.SKU
			tasks[i] = &engine.Task{
				Need: func(b *engine.Batch) { rollup.Need(b.Rows, key) },
				Decide: func(b *engine.Batch) {
					if row := rollup.Get(b.Rows, key); row == nil || row.Equal(total.Stored) {
						rollup.Put(b.Rows, &entry{Key: key, Total: total.Total})
					}
				},
			}
		}
		if err := s.engine.Do(ctx, "mend the totals of an hour", tasks...); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) recount(ctx context.Context, hour time.Time) ([]books.WrongTotal, error) {
	var recount books.Recount
	end := hour.Add(time.Hour)
	err := s.engine.Store.Report(ctx, func(snapshot store.Reader) error {
		for sale, err := range Sales.All(ctx, snapshot, store.Query{Index: salesByTime, Where: store.Period("time", hour, end)}) {
			if err != nil {
				return err
			}
			recount.Sale(sale)
		}
		for total, err := range Totals(ctx, snapshot, hour, end) {
			if err != nil {
				return err
			}
			recount.Total(total)
		}
		return nil
	})
	return recount.WrongTotals(), err
}
