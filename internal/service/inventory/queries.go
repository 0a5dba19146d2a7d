package inventory

import (
	"cmp"
	"context"
	"math"
	"slices"

	"ordersaga/internal/domain/inventory"
	"ordersaga/internal/store"
)

// Product returns one product.
func (s *Service) Product(ctx context.Context, sku string) (inventory.Product, error) {
	found, err := Products.Find(ctx, s.engine.Reader(), sku)
	if err != nil {
		return inventory.Product{}, err
	}
	if len(found) == 0 {
		return inventory.Product{}, ErrNoProduct
	}
	return *found[0], nil
}

// Filter picks products. The zero value picks all.
type Filter struct {
	// Text is a list of words. Each word must occur in the SKU or in the name, ignoring case and accents.
	Text string
	// MaxAvailable picks the products with at most this many units available. It leaves out untracked products, which never run low.
	MaxAvailable *int64
}

// List returns a page of products by SKU. No index serves a filter, so the database reads products until the page is full.
func (s *Service) List(ctx context.Context, filter Filter, after store.Cursor, limit int) (store.Page[inventory.Product], error) {
	query, reader := filter.query(), store.Reporting(s.engine.Store)
	query.After, query.Limit = after, limit
	if words := searchWords(filter.Text); len(words) > 0 {
		query.Hint, reader = words.hint(), store.Sifting(reader, words.test())
	}
	return Products.Page(ctx, reader, query)
}

func (f Filter) query() (query store.Query) {
	if f.MaxAvailable != nil {
		query.Where = []store.Condition{
			{Column: "available", Operator: store.Below, Value: store.Value{Int: min(*f.MaxAvailable, math.MaxInt64-1) + 1}},
			{Column: "untracked", Operator: store.Equal},
		}
	}
	return query
}

// Count counts the products that the filter picks. It ignores Filter.Text.
func (s *Service) Count(ctx context.Context, filter Filter) (int, error) {
	return Products.Count(ctx, store.Reporting(s.engine.Store), filter.query())
}

// Find returns the products that have the SKUs, in any order.
func (s *Service) Find(ctx context.Context, skus ...string) ([]*inventory.Product, error) {
	return Products.Find(ctx, s.engine.Reader(), skus...)
}

// Spellings returns the stored SKUs that equal sku when case is ignored.
func (s *Service) Spellings(ctx context.Context, sku string) ([]string, error) {
	return Products.Spellings(ctx, s.engine.Reader(), nil, sku)
}

// Movements returns a page of a product's stock movements, newest first.
func (s *Service) Movements(ctx context.Context, sku string, after store.Cursor, limit int) (page store.Page[inventory.Movement], _ error) {
	product, err := s.Product(ctx, sku)
	if err != nil {
		return page, err
	}
	// Stored movements never change. So the movements up to LastMovement match the product as it was read, even without a snapshot.
	newest := product.LastMovement
	switch pending := product.Pending(s.engine.Now()); {
	case len(after) == 1 && after[0].Int > 0:
		newest = min(newest, after[0].Int-1)
	case after != nil:
		return page, store.ErrBadCursor
	case pending != nil:
		page.Items = append(page.Items, pending)
	}
	var keys []string
	for ; newest > 0 && len(page.Items)+len(keys) < limit; newest-- {
		keys = append(keys, movementKey(&inventory.Movement{SKU: sku, Number: newest}))
	}
	if newest > 0 {
		page.Next = store.Cursor{{Int: newest + 1}}
	}
	stored, err := Movements.Find(ctx, store.Reporting(s.engine.Store), keys...)
	slices.SortFunc(stored, func(a, b *inventory.Movement) int { return cmp.Compare(b.Number, a.Number) })
	page.Items = append(page.Items, stored...)
	return page, err
}
