package orders

import (
	"context"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/store"
)

// AwaitingDispatch returns a page of the orders that the warehouse has yet to ship in full, oldest first.
func (s *Service) AwaitingDispatch(ctx context.Context, after store.Cursor, limit int) (store.Page[order.Order], error) {
	spans := []span{spanOf(store.Query{}, byDispatch, string(aftersale.None)), spanOf(store.Query{}, byDispatch, string(aftersale.Partial))}
	return s.merge(ctx, spans, nil, after, limit)
}

// CountAwaitingDispatch counts them.
func (s *Service) CountAwaitingDispatch(ctx context.Context) (int, error) {
	return s.countDispatch(ctx, aftersale.None, aftersale.Partial)
}

// CountBlocked counts the orders whose dispatch is blocked.
func (s *Service) CountBlocked(ctx context.Context) (int, error) {
	return s.countDispatch(ctx, aftersale.Blocked)
}

func (s *Service) countDispatch(ctx context.Context, states ...aftersale.Dispatch) (total int, _ error) {
	for _, state := range states {
		inState := store.TextIs("awaited_dispatch", store.Equal, state)
		count, err := Orders.Count(ctx, s.engine.Reader(), store.Query{Index: byDispatch, Where: []store.Condition{inState}})
		if err != nil {
			return 0, err
		}
		total += count
	}
	return total, nil
}

// AwaitingAnswer returns a page of the orders that wait at a pending step, by step and then oldest first. Stats counts them.
func (s *Service) AwaitingAnswer(ctx context.Context, after store.Cursor, limit int) (store.Page[order.Order], error) {
	waits := store.Period("waiting_since", time.Unix(1, 0), time.Time{})
	return s.page(ctx, store.Query{Index: byStep, Where: waits, After: after, Limit: limit}, nil)
}
