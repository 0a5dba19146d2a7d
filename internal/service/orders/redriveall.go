package orders

import (
	"context"
	"errors"

	"ordersaga/internal/domain/order"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// RetryActive retries every order that is in progress, for use when messages may have been lost. Like every bulk retry, it skips orders
// that have a refused refund.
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
