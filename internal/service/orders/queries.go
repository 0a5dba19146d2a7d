package orders

import (
	"context"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/store"
)

// Order returns one order.
func (s *Service) Order(ctx context.Context, id string) (*order.Order, error) {
	var found []*order.Order
	err := s.Store.View(ctx, func(reader store.Reader) (err error) {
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
	if f.Attention {
		query.Index = byFlag
	}
	return query
}

// List returns a page of orders, the latest placed or flagged first. A page of large orders ends before its limit.
func (s *Service) List(ctx context.Context, filter Filter, after store.Cursor, limit int) (store.Page[order.Order], error) {
	query := filter.query()
	query.After, query.Limit = after, limit
	var page store.Page[order.Order]
	err := s.Store.Report(ctx, func(reader store.Reader) (err error) {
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
	// Orders has the two final statuses always, and the others when they have any.
	Orders map[order.Status]int64 `json:"orders"`
}

// Stats reads a few rows, however many orders there are.
func (s *Service) Stats(ctx context.Context) (Stats, error) {
	var total tally
	for share, err := range tallies.All(ctx, s.Reader(), store.Query{}) {
		if err != nil {
			return Stats{}, err
		}
		for i, count := range share.Counts {
			total.Counts[i] += count
		}
	}
	stats := Stats{Orders: map[order.Status]int64{}}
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
	return Orders.Count(ctx, s.Reader(), store.Query{Index: byFlag, Omit: "items"})
}

// OldestOpen returns the id of the open order that was placed first, and when; or "".
func (s *Service) OldestOpen(ctx context.Context) (id string, placedAt time.Time, err error) {
	for _, status := range order.Statuses {
		if status.Final() {
			continue
		}
		query := Filter{Status: status}.query()
		query.Descending, query.Limit, query.Omit = false, 1, "items"
		page, err := Orders.Page(ctx, s.Reader(), query)
		if err != nil {
			return "", time.Time{}, err
		}
		if len(page.Items) > 0 && (id == "" || page.Items[0].PlacedAt.Before(placedAt)) {
			id, placedAt = page.Items[0].ID, page.Items[0].PlacedAt
		}
	}
	return id, placedAt, nil
}
