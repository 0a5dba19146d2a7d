// Package sales is the service that sums fulfilled orders, net of cancellations, returns and refunds.
package sales

import (
	"context"
	"slices"
	"strconv"
	"sync/atomic"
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
	store.JSON("items", func(s *sales.Sale) *[]purchase.Line { return &s.Items }).Fixed().ReshapedBy(3),
	store.Rare("charges", func(s *sales.Sale) *[]purchase.Charge { return &s.Charges }).Fixed().AddedBy(2).ReshapedBy(3),
	store.Flag("tax_included", func(s *sales.Sale) *bool { return &s.TaxIncluded }).Fixed().Optional().AddedBy(2),
	store.Flag("early", func(s *sales.Sale) *bool { return &s.Early }).Optional().AddedBy(2),
	store.Rare("deductions", func(s *sales.Sale) *[]sales.Deduction { return &s.Deductions }).AddedBy(2),
)

var salesByTime = Sales.Index("time").ShortenedBy(2)

// rollupRow is a row of an hourly rollup: the totals of one hour and currency, either for all orders or for one product.
type rollupRow struct {
	Key string
	sales.Total
}

func newRollup(name, counted string, parts ...store.Field[rollupRow]) *store.Table[rollupRow] {
	return store.NewTable(name, append([]store.Field[rollupRow]{
		store.Text("key", func(e *rollupRow) *string { return &e.Key }),
		store.Time("hour", func(e *rollupRow) *time.Time { return &e.Hour }).Fixed(),
		store.Text("currency", func(e *rollupRow) *string { return &e.Currency }).Fixed(),
		store.Text("sku", func(e *rollupRow) *string { return &e.SKU }).Fixed().Optional(),
		store.Int(counted, func(e *rollupRow) *int64 { return &e.Count }),
		store.JSON("revenue", func(e *rollupRow) *money.Sum { return &e.Revenue }),
		optionalSum("refunded", func(e *rollupRow) *money.Sum { return &e.Refunded }),
	}, parts...)...)
}

// optionalSum describes a column for an amount, which is stored as NULL when the amount is zero.
func optionalSum(name string, at func(*rollupRow) *money.Sum) store.Field[rollupRow] {
	return store.Sparse(name, at, money.Sum.IsZero).AddedBy(2)
}

// orderParts are the columns that only a total for whole orders has.
var orderParts = []store.Field[rollupRow]{
	optionalSum("shipping", func(e *rollupRow) *money.Sum { return &e.Shipping }),
	optionalSum("fees", func(e *rollupRow) *money.Sum { return &e.Fees }),
	optionalSum("tax", func(e *rollupRow) *money.Sum { return &e.Tax }),
}

// The rollups hold totals by hour, so that a report reads a few rows for each hour instead of a row for each order. The totals by quarter
// of an hour serve the hours that an interval splits, as each day does in India (UTC+5:30).
var (
	hourlyOrders    = newRollup("orders_by_hour", "orders", orderParts...)
	hourlyProducts  = newRollup("products_by_hour", "units")
	quarterlyOrders = newRollup("orders_by_quarter_hour", "orders",
		append(slices.Clone(orderParts), store.Int("quarter", func(e *rollupRow) *int { return &e.Quarter }).Fixed())...).AddedBy(3)
)

// Schema is the service's database.
var Schema = engine.NewSchema("sales", Sales.Spec, hourlyProducts.Spec, hourlyOrders.Spec,
	quarterlyOrders.Spec, periods.Spec, productSummaries.table.Spec, revenueSummaries.table.Spec)

func hourKey(at time.Time) string { return at.UTC().Format("2006-01-02T15") }

// keyPrefix is how the keys of all totals of one hour and currency begin.
func keyPrefix(at time.Time, currency string) string { return store.Key(hourKey(at), currency, "") }

func keySuffix(total sales.Total) string {
	if total.Quarter > 0 {
		return strconv.Itoa(total.Quarter)
	}
	return total.SKU
}

func keyOf(total sales.Total) string { return keyPrefix(total.Hour, total.Currency) + keySuffix(total) }

func rollupOf(total sales.Total) *store.Table[rollupRow] {
	switch {
	case total.Quarter > 0:
		return quarterlyOrders
	case total.SKU == "":
		return hourlyOrders
	}
	return hourlyProducts
}

// Service is the sales service.
type Service struct {
	engine  *engine.Engine
	retried atomic.Pointer[retriedSale]
}

// New binds the service to its engine.
func New(e *engine.Engine) *Service {
	s := &Service{engine: e}
	e.Listen([]message.Type{
		message.OrderFulfilled, message.OrderCancelled, message.ShortageReported, message.OrderReturned, message.RefundRequested,
		message.RefundRecorded, message.UnitsCancelled, message.LinesAdded, message.ReturnExchanged,
	}, s.handle)
	e.Every(summariseEvery, "the summaries of sales", s.Summarise)
	return s
}

func (s *Service) handle(m *message.Message) *engine.Task {
	if m.Foreign() {
		return nil
	}
	reported := sales.Of(m.OrderID, m.Purchase)
	reported.Cancelled, reported.Early = m.Type == message.OrderCancelled, m.Type == message.RefundRecorded
	if sales.Deducts(m.Entry) {
		reported.Deductions = []sales.Deduction{{Part: m.Part, Entry: *m.Entry}}
	}
	prefix, day := keyPrefix(reported.Time, reported.Currency), dayKey(reported.Time)
	var prepare func(context.Context) error
	if m.Redrive > 0 {
		prepare = func(ctx context.Context) error { return s.repairTotalsBefore(ctx, reported, m.Redrive) }
	}
	return &engine.Task{
		Prepare: prepare,
		Need: func(b *engine.Batch) {
			if !Sales.Need(b.Rows, m.OrderID) {
				return
			}
			// Skip the rollups if this event will not change them. Should an earlier task of the batch store this sale first, that task
			// will have asked for the rollups.
			stored := Sales.Get(b.Rows, m.OrderID)
			if neverCounts := stored == nil && reported.Cancelled; neverCounts || reported.MergedInto(stored) == nil {
				return
			}
			hourlyOrders.Need(b.Rows, prefix)
			quarterlyOrders.Need(b.Rows, prefix+keySuffix(sales.Total{Quarter: sales.QuarterOf(reported.Time)}))
			periods.Need(b.Rows, day)
			for _, line := range reported.MergedInto(stored).Items {
				hourlyProducts.Need(b.Rows, prefix+line.SKU)
			}
			for _, sku := range append(stored.ChangedSKUs(), reported.ChangedSKUs()...) {
				hourlyProducts.Need(b.Rows, prefix+sku)
			}
		},
		Decide: func(b *engine.Batch) {
			stored := Sales.Get(b.Rows, m.OrderID)
			if merged := reported.MergedInto(stored); merged != nil {
				if totals := append(stored.Totals(-1), merged.Totals(+1)...); len(totals) > 0 {
					add(b, prefix, totals)
					countChange(b, day)
				}
				if Sales.Put(b.Rows, merged); stored != nil && stored.Items == nil {
					Sales.Rewrite(b.Rows, merged)
				}
			}
		},
	}
}

func add(b *engine.Batch, prefix string, totals []sales.Total) {
	for _, total := range totals {
		rollup, row := rollupOf(total), &rollupRow{Key: prefix + keySuffix(total), Total: total}
		if earlier := rollup.Get(b.Rows, row.Key); earlier != nil {
			row.Figure = earlier.Plus(total.Figure)
		}
		rollup.Put(b.Rows, row)
	}
}
