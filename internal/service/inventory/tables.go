package inventory

import (
	"time"

	"ordersaga/internal/domain/inventory"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/step"
	"ordersaga/internal/store"
)

// Reservations has a row for each order that reached the step, or was kept from it.
var Reservations = step.NewTable("reservations")

// Products has a row for each SKU.
var Products = store.NewTable("products",
	store.Text("sku", func(p *inventory.Product) *string { return &p.SKU }),
	store.Text("name", func(p *inventory.Product) *string { return &p.Name }),
	store.Int("available", func(p *inventory.Product) *int64 { return &p.Available }).NonNegative(),
	store.Int("reserved", func(p *inventory.Product) *int64 { return &p.Reserved }).NonNegative(),
	store.Int("supplied", func(p *inventory.Product) *int64 { return &p.Supplied }),
)

// Adjustment is a change to the units available, such as a delivery.
type Adjustment struct {
	SKU    string
	Delta  int64
	Reason string
}

type adjustmentRow struct {
	Key string
	Adjustment
	Time time.Time
}

var adjustments = store.NewTable("adjustments",
	store.Text("key", func(a *adjustmentRow) *string { return &a.Key }),
	store.Text("sku", func(a *adjustmentRow) *string { return &a.SKU }),
	store.Int("delta", func(a *adjustmentRow) *int64 { return &a.Delta }),
	store.Text("reason", func(a *adjustmentRow) *string { return &a.Reason }),
	store.Time("time", func(a *adjustmentRow) *time.Time { return &a.Time }),
)

// Schema is the service's database.
var Schema = engine.NewSchema("inventory", Reservations.Spec, adjustments.Spec, Products.Spec)
