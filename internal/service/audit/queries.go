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
		conditions = append(conditions, store.Condition{Column: "level", Operator: store.AtLeast, Value: store.Value{Int: int64(f.AtLeast)}})
	}
	return conditions
}

// List returns a page of events, oldest first.
func (s *Service) List(ctx context.Context, filter Filter, after store.Cursor, limit int) (store.Page[Event], error) {
	if filter.OrderID == "" {
		// No index has the level or the service, so a rare one means a walk through the whole trail.
		query := store.Query{Index: byTime, Where: filter.conditions(), After: after, Limit: limit}
		return Events.Page(ctx, store.Reporting(s.engine.Store), query)
	}
	// One order has few events, so sorting them here saves every event an index.
	var events []*Event
	for event, err := range Events.All(ctx, s.engine.Reader(), store.Query{Where: append(filter.conditions(), Events.Under(filter.OrderID)...)}) {
		if err != nil {
			return store.Page[Event]{}, err
		}
		events = append(events, event)
	}
	return Events.PageOf(events, byTime, after, limit)
}
