package orders

import (
	"context"
	"slices"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// Order returns one order.
func (s *Service) Order(ctx context.Context, id string) (*order.Order, error) {
	var found []*order.Order
	err := s.engine.Store.View(ctx, func(reader store.Reader) (err error) {
		if found, err = Orders.Find(ctx, reader, id); err != nil {
			return err
		}
		return joinSagas(ctx, reader, found)
	})
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, ErrNoOrder
	}
	return found[0], nil
}

// Filter picks orders. Its zero value picks all.
type Filter struct {
	Status     order.Status
	CustomerID string
	Reference  string
	Attention  bool
	// AtStep picks the orders that have reached a declared step, which has yet to finish.
	AtStep message.Step
}

// query walks the index that is likely to hold the fewest rows; each case overrides those before it.
func (f Filter) query() store.Query {
	query := store.Query{Index: byTime, Descending: true}
	narrow := func(index *store.Index, value string) {
		if value != "" {
			query.Index, query.Where = index, append(query.Where, store.TextIs(index.Columns[0], store.Equal, value))
		}
	}
	narrow(byStatus, string(f.Status))
	narrow(byCustomer, f.CustomerID)
	narrow(byReference, f.Reference)
	narrow(byStep, string(f.AtStep))
	if f.Attention {
		query.Index = byFlag
	}
	return query
}

// List returns a page of orders, the latest placed or flagged first. A page of large orders ends before its limit.
func (s *Service) List(ctx context.Context, filter Filter, after store.Cursor, limit int) (store.Page[order.Order], error) {
	query := filter.query()
	query.After, query.Limit = after, limit
	return s.page(ctx, query)
}

func (s *Service) page(ctx context.Context, query store.Query) (page store.Page[order.Order], err error) {
	err = s.engine.Store.Report(ctx, func(reader store.Reader) (err error) {
		if page, err = Orders.Page(ctx, reader, query); err != nil {
			return err
		}
		return joinSagas(ctx, reader, page.Items)
	})
	return page, err
}

// joinSagas gives each orchestrated order its saga. The reader must be the snapshot that the orders came from.
func joinSagas(ctx context.Context, reader store.Reader, orders []*order.Order) error {
	var ids []string
	orchestrated := map[string]*order.Order{}
	for _, o := range orders {
		if o.Flow == message.Orchestration {
			ids, orchestrated[o.ID] = append(ids, o.ID), o
		}
	}
	sagas, err := Sagas.Find(ctx, reader, ids...)
	for _, found := range sagas {
		orchestrated[found.OrderID].Saga = found
	}
	return err
}

// Stats counts orders.
type Stats struct {
	Open int64 `json:"open"`
	// Waiting counts those of the open orders that wait at a pending step.
	Waiting int64 `json:"waiting,omitempty"`
	// Orders has the two final statuses always, and the others when they have any.
	Orders map[order.Status]int64 `json:"orders"`
}

// Stats reads a few rows, however many orders there are.
func (s *Service) Stats(ctx context.Context) (Stats, error) {
	var total tally
	for share, err := range tallies.All(ctx, s.engine.Reader(), store.Query{}) {
		if err != nil {
			return Stats{}, err
		}
		total.Waiting += share.Waiting
		for i, count := range share.Counts {
			total.Counts[i] += count
		}
	}
	stats := Stats{Waiting: total.Waiting, Orders: map[order.Status]int64{}}
	for i, status := range order.Statuses {
		if count := total.Counts[i]; status.Final() {
			stats.Orders[status] = count
		} else if count != 0 {
			stats.Orders[status] = count
			stats.Open += count
		}
	}
	return stats, nil
}

// CountFlagged counts the orders that need attention.
func (s *Service) CountFlagged(ctx context.Context) (int, error) {
	return Orders.Count(ctx, s.engine.Reader(), store.Query{Index: byFlag, Omit: "items"})
}

// OldestOpen returns the id of the open order that was placed first, and when; or "". It leaves out those that wait at a step.
func (s *Service) OldestOpen(ctx context.Context) (id string, placedAt time.Time, err error) {
	page, err := Orders.Page(ctx, s.engine.Reader(), store.Query{Index: byActivity, Limit: 1, Omit: "items"})
	if len(page.Items) == 0 {
		return "", time.Time{}, err
	}
	return page.Items[0].ID, page.Items[0].PlacedAt, nil
}

// FindOpenNeeding returns an open order whose plan has one of the steps, and that step; or "".
func (s *Service) FindOpenNeeding(ctx context.Context, steps []message.Step) (id string, step message.Step, err error) {
	for _, status := range order.OpenStatuses() {
		query := Filter{Status: status}.query()
		query.Limit, query.Omit = engine.DefaultMaxBatch, "items"
		for more := true; more; more = query.After != nil {
			page, err := s.page(ctx, query)
			if err != nil {
				return "", "", err
			}
			for _, o := range page.Items {
				if i := slices.IndexFunc(steps, func(step message.Step) bool { return slices.Contains(o.Steps(), step) }); i >= 0 {
					return o.ID, steps[i], nil
				}
			}
			query.After = page.Next
		}
	}
	return "", "", nil
}
