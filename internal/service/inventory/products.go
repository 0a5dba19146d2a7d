package inventory

import (
	"context"
	"errors"
	"fmt"

	"ordersaga/internal/domain/inventory"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// Why a request about a product is refused.
var (
	ErrNoProduct  = errors.New("no product has this SKU")
	ErrKeyReused  = errors.New("this Idempotency-Key was used for another adjustment of this product")
	ErrOutOfRange = fmt.Errorf("the units available must stay from 0 to %d", inventory.MaxUnits)
)

// Set creates a product, or sets the units available of one. An empty name keeps the old one.
func (s *Service) Set(ctx context.Context, sku, name string, available int64) (product inventory.Product, created bool, err error) {
	if faults := inventory.CheckProduct(sku, name, available); len(faults) > 0 {
		return product, false, faults
	}
	type answer struct {
		product inventory.Product
		created bool
	}
	result, err := engine.Ask(ctx, s.engine, "set a product",
		func(b *engine.Batch) { Products.Need(b.Rows, sku) },
		func(b *engine.Batch) (answer, error) {
			stored := Products.Get(b.Rows, sku)
			created := stored == nil
			if created {
				stored = &inventory.Product{SKU: sku}
			}
			if !stored.Adjust(available - stored.Available) {
				return answer{}, ErrOutOfRange
			}
			if name != "" {
				stored.Name = name
			}
			Products.Put(b.Rows, stored)
			return answer{product: *stored, created: created}, nil
		})
	return result.product, result.created, err
}

// Adjust applies an adjustment once for its key, and returns the product as it is now.
func (s *Service) Adjust(ctx context.Context, idempotencyKey string, adjustment Adjustment) (inventory.Product, error) {
	if problem := validate.Text(adjustment.Reason, inventory.MaxLabelBytes); problem != "" {
		return inventory.Product{}, validate.Faults{{Field: "reason", Problem: problem}}
	}
	key := store.Key(idempotencyKey, adjustment.SKU)
	return engine.Ask(ctx, s.engine, "adjust a product",
		func(b *engine.Batch) {
			adjustments.Need(b.Rows, key)
			Products.Need(b.Rows, adjustment.SKU)
		},
		func(b *engine.Batch) (inventory.Product, error) {
			product, earlier := Products.Get(b.Rows, adjustment.SKU), adjustments.Get(b.Rows, key)
			switch {
			case product == nil:
				return inventory.Product{}, ErrNoProduct
			case earlier != nil && earlier.Adjustment != adjustment:
				return inventory.Product{}, ErrKeyReused
			case earlier != nil:
			case !product.Adjust(adjustment.Delta):
				return inventory.Product{}, fmt.Errorf("%w, and there are %d now", ErrOutOfRange, product.Available)
			default:
				Products.Put(b.Rows, product)
				adjustments.Put(b.Rows, &adjustmentRow{Key: key, Adjustment: adjustment, Time: b.Now})
			}
			return *product, nil
		})
}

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

// List returns a page of products by SKU, from the given one on.
func (s *Service) List(ctx context.Context, from string, after store.Cursor, limit int) (store.Page[inventory.Product], error) {
	query := store.Query{Where: []store.Condition{store.TextIs("sku", store.AtLeast, from)}, After: after, Limit: limit}
	return Products.Page(ctx, s.engine.Reader(), query)
}
