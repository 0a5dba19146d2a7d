package audit

import (
	"context"
	"time"

	"ordersaga/internal/store"
)

// Filter picks events. Its zero value picks all.
type Filter struct {
	OrderID string
	Service string
	AtLeast Level
	// From is inclusive and To is not.
	From, To time.Time
}

func (f Filter) conditions() []store.Condition {
	conditions := store.Period("time", f.From, f.To)
	if f.Service != "" {
		conditions = append(conditions, store.TextIs("service", store.Equal, f.Service))
	}
	if f.AtLeast > Info {
		conditions = append(conditions, store.Condition{
			Column: "level", Operator: store.AtLeast, Value: store.Value{Int: int64(f.AtLeast)},
		})
	}
	return conditions
}

// List returns a page of events, oldest first.
func (s *Service) List(ctx context.Context, filter Filter, after store.Cursor, limit int) (store.Page[Event], error) {
	query := store.Query{Index: byTime, Where: filter.conditions(), After: after, Limit: limit}
	if filter.OrderID != "" {
		return Events.PageUnder(ctx, s.engine.Reader(), filter.OrderID, query)
	}
	// No index has the level or the service, so a rare one means a walk through the whole trail.
	return Events.Page(ctx, store.Reporting(s.engine.Store), query)
}
