package orders

import (
	"errors"
	"testing"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/engine"
)

// overDiscounted costs 10 yen after its discount, but states 15 yen of tax.
func overDiscounted() purchase.Purchase {
	return purchase.Purchase{Total: money.Decimal{Units: 10}, Draft: purchase.Draft{
		CustomerID: "bob", Currency: "JPY", TaxIncluded: true,
		Items:   []purchase.Line{{SKU: "A", Quantity: 1, UnitPrice: money.Decimal{Units: 90}, Tax: "15"}},
		Charges: []purchase.Charge{{Kind: purchase.Discount, Amount: money.Decimal{Units: 80}}},
	}}
}

func TestAnOrderWithMoreTaxThanPriceIsRefusedUnlessItWasAcceptedBefore(t *testing.T) {
	s := newRestoredShop(t)
	s.readRecords()
	_, err := s.Place(t.Context(), "new", overDiscounted())
	if faults, _ := errors.AsType[validate.Faults](err); len(faults) != 1 || faults[0].Field != "charges" {
		t.Errorf("a new order got %v", err)
	}
	if _, err := s.Place(t.Context(), "lost", overDiscounted()); err != nil {
		t.Errorf("an order that was charged on the lost day got %v", err)
	}

	// This stores the order as a release without the rule did.
	s.must(s.engine.Do(t.Context(), "store", &engine.Task{
		Need: func(b *engine.Batch) { s.need(b, "first") },
		Decide: func(b *engine.Batch) {
			o, effect := order.Place("first", overDiscounted(), message.Choreography, saga.ReserveFirst(), b.Now)
			s.save(b, o, countClass{}, effect)
			idempotencyKeys.Put(b.Rows, &keyRow{Key: "old", OrderID: o.ID})
		},
	}))
	if placement, err := s.Place(t.Context(), "old", overDiscounted()); err != nil || placement != (Placement{OrderID: "first", Replayed: true}) {
		t.Errorf("a repeat got %+v, %v", placement, err)
	}
}
