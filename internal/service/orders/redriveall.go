package orders

import (
	"context"
	"errors"

	"ordersaga/internal/domain/order"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// RetryActive drives again each order that is waiting for another service, for when messages may have been lost.
// It leaves out those with a refused refund, as any retry of several orders does.
func (s *Service) RetryActive(ctx context.Context, note string) error {
	retry := Retry(note).Unless((*order.Order).WhyNotRetryInBulk)
	query := store.Query{Index: byActivity, Limit: engine.DefaultMaxBatch, Omit: "items"}
	for more := true; more; more = query.After != nil {
		ids, next, err := Orders.PageKeys(ctx, s.engine.Reader(), query)
		if err != nil {
			return err
		}
		// A damaged row must not hold up the other orders. The engine has logged it.
		if _, err := s.Act(ctx, retry, ids...); err != nil && !errors.Is(err, engine.ErrPoison) {
			return err
		}
		query.After = next
	}
	return nil
}
