package inventory

import (
	"cmp"
	"context"
	"slices"
	"strings"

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
	// From is the SKU to begin at.
	From string
	// Text is part of a SKU or a name, in any case.
	Text string
	// MaxAvailable also leaves out untracked products, which never run low.
	MaxAvailable *int64
}

func (f Filter) matches(p *inventory.Product) bool {
	if f.MaxAvailable != nil && (p.Untracked || p.Available > *f.MaxAvailable) {
		return false
	}
	text := strings.ToLower(f.Text)
	return strings.Contains(strings.ToLower(p.SKU), text) || strings.Contains(strings.ToLower(p.Name), text)
}

// List returns a page of products by SKU. No index serves a search, so it reads products until the page is full.
func (s *Service) List(ctx context.Context, filter Filter, after store.Cursor, limit int) (page store.Page[inventory.Product], _ error) {
	query := store.Query{Where: []store.Condition{store.TextIs("sku", store.AtLeast, filter.From)}, After: after}
	for product, err := range Products.All(ctx, store.Reporting(s.engine.Store), query) {
		switch {
		case err != nil:
			return store.Page[inventory.Product]{}, err
		case !filter.matches(product):
		case len(page.Items) == limit:
			page.Next = store.Cursor{{Text: page.Items[limit-1].SKU}}
			return page, nil
		default:
			page.Items = append(page.Items, product)
		}
	}
	return page, nil
}

// Movements returns a page of the movements that add up to a product's count, newest first.
func (s *Service) Movements(ctx context.Context, sku string, after store.Cursor, limit int) (page store.Page[inventory.Movement], _ error) {
	product, err := s.Product(ctx, sku)
	if err != nil {
		return page, err
	}
	// Stored movements never change, so those up to the product's last agree with it without a shared snapshot.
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
