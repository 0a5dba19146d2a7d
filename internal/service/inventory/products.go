package inventory

import (
	"cmp"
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

// Objection sees a product under its lock, or nil if there is none, and refuses a change with the error that it returns.
type Objection func(*inventory.Product) error

func object(objections []Objection, product *inventory.Product) error {
	for _, objection := range objections {
		if err := objection(product); err != nil {
			return err
		}
	}
	return nil
}

func changer(ctx context.Context) string { return cmp.Or(engine.Actor(ctx), inventory.ByAdmin) }

// Set creates a product, or changes one.
func (s *Service) Set(ctx context.Context, setting inventory.Setting, unless ...Objection) (_ inventory.Product, created bool, _ error) {
	if faults := setting.Check(); len(faults) > 0 {
		return inventory.Product{}, false, faults
	}
	past, err := s.past(ctx, setting)
	if err != nil {
		return inventory.Product{}, false, err
	}
	type answer struct {
		product inventory.Product
		created bool
	}
	result, err := engine.Ask(ctx, s.engine, "set a product",
		func(b *engine.Batch) { Products.Need(b.Rows, setting.SKU) },
		func(b *engine.Batch) (answer, error) {
			shelf := shelfOf(b)
			if err := object(unless, shelf.Find(setting.SKU)); err != nil {
				return answer{}, err
			}
			created := shelf.Find(setting.SKU) == nil
			stored, err := shelf.Set(setting, past, changer(ctx))
			if err != nil {
				return answer{}, err
			}
			Products.Put(b.Rows, stored)
			putMovements(b, shelf)
			return answer{product: *stored, created: created}, nil
		})
	return result.product, result.created, err
}

// Edit applies the details that a person has changed from those that were shown, and returns the product as it is afterwards.
func (s *Service) Edit(ctx context.Context, sku string, shown, wanted inventory.Details) (inventory.Product, error) {
	if problem := validate.Prose(wanted.Name, inventory.MaxLabelLength); problem != "" {
		return inventory.Product{}, validate.Faults{{Field: "name", Problem: problem}}
	}
	return engine.Ask(ctx, s.engine, "edit a product",
		func(b *engine.Batch) { Products.Need(b.Rows, sku) },
		func(b *engine.Batch) (inventory.Product, error) {
			product, shelf := Products.Get(b.Rows, sku), shelfOf(b)
			if product == nil {
				return inventory.Product{}, ErrNoProduct
			}
			if err := shelf.Edit(product, shown, wanted, changer(ctx)); err != nil {
				return inventory.Product{}, err
			}
			Products.Put(b.Rows, product)
			putMovements(b, shelf)
			return *product, nil
		})
}

// Adjust applies an adjustment once for its key, and returns the product as it is now.
func (s *Service) Adjust(
	ctx context.Context, idempotencyKey string, adjustment Adjustment, unless ...Objection,
) (inventory.Product, error) {
	if problem := validate.Prose(adjustment.Reason, inventory.MaxLabelLength); problem != "" {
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
			if err := object(unless, product); err != nil {
				return inventory.Product{}, err
			}
			switch shelf := shelfOf(b); {
			case product == nil:
				return inventory.Product{}, ErrNoProduct
			case earlier != nil && earlier.Adjustment != adjustment:
				return inventory.Product{}, ErrKeyReused
			case earlier != nil && earlier.Refused:
				return inventory.Product{}, fmt.Errorf("%w; that was so when this Idempotency-Key was first sent", ErrOutOfRange)
			case earlier != nil:
			case !shelf.Adjust(product, adjustment.Delta, changer(ctx), adjustment.Reason):
				if len(unless) == 0 { // A delayed copy must be refused too. A console form has its objection for that.
					adjustments.Put(b.Rows, &adjustmentRow{Key: key, Adjustment: adjustment, Time: b.Now, Refused: true})
				}
				return inventory.Product{}, fmt.Errorf("%w, and there are %d now", ErrOutOfRange, product.Available)
			default:
				Products.Put(b.Rows, product)
				putMovements(b, shelf)
				adjustments.Put(b.Rows, &adjustmentRow{Key: key, Adjustment: adjustment, Time: b.Now})
			}
			return *product, nil
		})
}
