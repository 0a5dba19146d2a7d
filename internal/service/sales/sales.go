// Package sales is the service that sums fulfilled orders, net of cancellations.
package sales

import (
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/sales"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// Sales has a row for each order that was fulfilled or cancelled.
var Sales = store.NewTable("sales",
	store.Text("order_id", func(s *sales.Sale) *string { return &s.OrderID }),
	store.Time("time", func(s *sales.Sale) *time.Time { return &s.Time }).Fixed(),
	store.Text("currency", func(s *sales.Sale) *string { return &s.Currency }).Fixed(),
	store.Flag("cancelled", func(s *sales.Sale) *bool { return &s.Cancelled }),
	store.List("items", func(s *sales.Sale) *[]purchase.Line { return &s.Items }).Fixed(),
)

var salesByTime = Sales.Index("time")

// entry is a figure for one currency and time: of one product, or with no SKU, of whole orders.
type entry struct {
	Key      string
	Time     time.Time
	Currency string
	SKU      string
	sales.Figure
}

func newRollup(name, counted string) *store.Table[entry] {
	return store.NewTable(name,
		store.Text("key", func(e *entry) *string { return &e.Key }),
		store.Time("hour", func(e *entry) *time.Time { return &e.Time }).Fixed(),
		store.Text("currency", func(e *entry) *string { return &e.Currency }).Fixed(),
		store.Text("sku", func(e *entry) *string { return &e.SKU }).Fixed().Optional(),
		store.Int(counted, func(e *entry) *int64 { return &e.Count }),
		store.JSON("revenue", func(e *entry) *money.Sum { return &e.Revenue }),
	)
}

// The rollups let a report read a row an hour, and not one an order.
var (
	hourlyOrders   = newRollup("orders_by_hour", "orders")
	hourlyProducts = newRollup("products_by_hour", "units")
)

// Schema is the service's database.
var Schema = engine.NewSchema("sales", Sales.Spec, hourlyProducts.Spec, hourlyOrders.Spec)

func hourKey(at time.Time) string { return at.UTC().Format("2006-01-02T15") }

// entries splits a sale into what it adds to a rollup.
func entries(rollup *store.Table[entry], sale *sales.Sale, sign int64) []entry {
	if rollup == hourlyOrders {
		return []entry{{Time: sale.Time, Currency: sale.Currency, Figure: sale.Figure(sign)}}
	}
	parts := make([]entry, len(sale.Items))
	for i, line := range sale.Items {
		parts[i] = entry{Time: sale.Time, Currency: sale.Currency, SKU: line.SKU, Figure: sales.OfLine(line, sign)}
	}
	return parts
}

// Service is the sales service.
type Service struct{ engine *engine.Engine }

// New binds the service to its engine.
func New(e *engine.Engine) *Service {
	e.Listen([]message.Type{message.OrderFulfilled, message.OrderCancelled}, handle)
	return &Service{engine: e}
}

func handle(m *message.Message) *engine.Task {
	if m.Foreign() {
		return nil
	}
	sale := &sales.Sale{OrderID: m.OrderID, Time: m.PlacedAt, Currency: m.Currency, Items: m.Items, Cancelled: m.Type == message.OrderCancelled}
	prefix := store.Key(hourKey(sale.Time), sale.Currency, "")
	return &engine.Task{
		Need: func(b *engine.Batch) {
			// A sale that this same batch counts has had its rollups loaded for that.
			if !Sales.Need(b.Rows, sale.OrderID) {
				return
			}
			if sign, _ := sale.ChangeFrom(Sales.Get(b.Rows, sale.OrderID)); sign != 0 {
				hourlyOrders.Need(b.Rows, prefix)
				for _, line := range sale.Items {
					hourlyProducts.Need(b.Rows, prefix+line.SKU)
				}
			}
		},
		Decide: func(b *engine.Batch) {
			sign, changed := sale.ChangeFrom(Sales.Get(b.Rows, sale.OrderID))
			if changed {
				Sales.Put(b.Rows, sale)
			}
			if sign != 0 {
				add(b, hourlyOrders, prefix, sale, sign)
				add(b, hourlyProducts, prefix, sale, sign)
			}
		},
	}
}

func add(b *engine.Batch, rollup *store.Table[entry], prefix string, sale *sales.Sale, sign int64) {
	for _, part := range entries(rollup, sale, sign) {
		part.Key, part.Time = prefix+part.SKU, part.Time.Truncate(time.Hour)
		if sum := rollup.Get(b.Rows, part.Key); sum != nil {
			part.Figure = part.Plus(sum.Figure)
		}
		rollup.Put(b.Rows, &part)
	}
}
