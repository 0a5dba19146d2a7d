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

// Set creates a product, or changes one.
func (s *Service) Set(ctx context.Context, setting inventory.Setting) (product inventory.Product, created bool, err error) {
	if faults := setting.Check(); len(faults) > 0 {
		return product, false, faults
	}
	type answer struct {
		product inventory.Product
		created bool
	}
	result, err := engine.Ask(ctx, s.engine, "set a product",
		func(b *engine.Batch) { Products.Need(b.Rows, setting.SKU) },
		func(b *engine.Batch) (answer, error) {
			shelf := shelfOf(b)
			created := shelf.Find(setting.SKU) == nil
			stored := shelf.Set(setting, inventory.ByAdmin)
			Products.Put(b.Rows, stored)
			putMovements(b, shelf)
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
			switch shelf := shelfOf(b); {
			case product == nil:
				return inventory.Product{}, ErrNoProduct
			case earlier != nil && earlier.Adjustment != adjustment:
				return inventory.Product{}, ErrKeyReused
			case earlier != nil:
			case !shelf.Adjust(product, adjustment.Delta, inventory.ByAdmin, adjustment.Reason):
				return inventory.Product{}, fmt.Errorf("%w, and there are %d now", ErrOutOfRange, product.Available)
			default:
				Products.Put(b.Rows, product)
				putMovements(b, shelf)
				adjustments.Put(b.Rows, &adjustmentRow{Key: key, Adjustment: adjustment, Time: b.Now})
			}
			return *product, nil
		})
}
