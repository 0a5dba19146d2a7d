package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	stock "ordersaga/internal/domain/inventory"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/service/inventory"
	"ordersaga/internal/store"
)

// Product is a product as callers see it.
type Product struct {
	SKU       string `json:"sku"`
	Name      string `json:"name"`
	Available int64  `json:"available" doc:"Units that new orders may take. It is never negative."`
	Reserved  int64  `json:"reserved" doc:"Units that orders have taken and not given back, fulfilled orders included."`
	Committed int64  `json:"committed" doc:"Units promised to orders and not yet dispatched."`
	OnHand    int64  `json:"onHand" doc:"Units in the warehouse: available + committed - short. It is negative if more units were dispatched than the last count found."`
	Short     int64  `json:"short" doc:"Units that orders were promised beyond those on hand. available is 0 until they are made up, and units that come in make them up first."`
	Tracked   bool   `json:"tracked" doc:"If false, the product never runs out, and orders leave its count alone."`
}

func showProduct(p *stock.Product) Product {
	return Product{
		SKU: p.SKU, Name: p.Name, Available: p.Available, Reserved: p.Reserved,
		Committed: p.Promised(), OnHand: p.OnHand(), Short: p.Short, Tracked: !p.Untracked,
	}
}

// Movement is one line in the explanation of a product's count.
type Movement struct {
	Time    time.Time  `json:"time" doc:"For a movement of the kind sales, the time of the latest sale."`
	Kind    stock.Kind `json:"kind" enum:"opening,count,import,adjustment,sales,cancellation,return,write-off" doc:"count is a PUT, and import a row of a file. sales is the units dispatched on one day in UTC, between two other movements. cancellation is units that came back from an order that had counted as dispatched. return is a restocked return. write-off is a shortage, or a return that is not restocked. opening is the stock that a product already had when its movements began to be recorded."`
	Delta   int64      `json:"delta" doc:"The change of onHand. A product's deltas add up to it."`
	OnHand  int64      `json:"onHand" doc:"The count after this movement."`
	Units   int64      `json:"units,omitempty" doc:"The units of a return or a write-off, even if the count had allowed for them."`
	Tracked bool       `json:"tracked"`
	Reason  string     `json:"reason"`
	Actor   string     `json:"actor" doc:"The person or token; admin on a server without tokens; order; or upgrade."`
	OrderID string     `json:"orderId,omitempty"`

	CountedAt *time.Time `json:"countedAt,omitempty" doc:"When a count was taken, if it said so."`
	Counted   *int64     `json:"counted,omitempty" doc:"The units on hand at countedAt. onHand adds what has moved since."`
}

func showMovement(m *stock.Movement) Movement {
	shown := Movement{
		Time: m.Time, Kind: m.Kind, Delta: m.Delta, OnHand: m.OnHand, Units: m.Units, Tracked: !m.Untracked,
		Reason: m.Reason, Actor: m.Actor, OrderID: m.OrderID,
	}
	if !m.CountedAt.IsZero() {
		shown.CountedAt, shown.Counted = &m.CountedAt, &m.Counted
	}
	return shown
}

// StockLevel is the body of PUT /products/{sku}.
type StockLevel struct {
	Name      string `json:"name,omitempty" doc:"If absent, the product keeps its name."`
	Available *int64 `json:"available,omitempty" minimum:"0" doc:"The absolute number of units that new orders may take, on top of those committed. 0 leaves short as it is. Together with onHand it is a 422."`
	OnHand    *int64 `json:"onHand,omitempty" minimum:"0" doc:"In place of available: the warehouse's count, committed units included. A count below committed shows the lack as short, and cancels no order."`
	Tracked   *bool  `json:"tracked,omitempty" doc:"False makes a product that never runs out. True needs available or onHand."`
	Reason    string `json:"reason,omitempty" doc:"Kept with the movement."`
	Imported  bool   `json:"imported,omitempty" doc:"Records the movement as an import, and not as a count."`

	CountedAt      *time.Time `json:"countedAt,omitempty" doc:"When the number was true. What has moved since then is applied on top of it, and an available also loses what orders have taken since. It is a 409 if it would undo a later count, and a 422 if it is more than a minute ahead of the server's clock."`
	ExcludesBooked bool       `json:"excludesBooked,omitempty" doc:"Says that onHand leaves out booked parcels, so it may raise the stock."`
}

func (l StockLevel) setting(sku string) stock.Setting {
	setting := stock.Setting{
		SKU: sku, Name: l.Name, Available: l.Available, OnHand: l.OnHand, Tracked: l.Tracked,
		Reason: l.Reason, Imported: l.Imported, ExcludesBooked: l.ExcludesBooked,
	}
	if l.CountedAt != nil {
		setting.CountedAt = *l.CountedAt
	}
	return setting
}

// Adjustment is the body of POST /products/{sku}/adjustments.
type Adjustment struct {
	Delta  int64  `json:"delta" doc:"Units to add, or if negative to take away from those available."`
	Reason string `json:"reason,omitempty"`
}

type skuInput struct {
	SKU string `path:"sku"`
}

type listProductsInput struct {
	Paging
	Text         string `query:"q" doc:"Words that the SKU and the name contain, in any order, ignoring case and accents. No index serves this filter or maxAvailable, so a search with few matches reads every product."`
	MaxAvailable int64  `query:"maxAvailable" minimum:"0" doc:"Only tracked products with at most so many units available."`

	bounded bool
}

// Resolve tells maxAvailable=0 from its absence.
func (in *listProductsInput) Resolve(ctx huma.Context) []error {
	in.bounded = ctx.Query("maxAvailable") != ""
	return nil
}

func (in *listProductsInput) filter() (inventory.Filter, error) {
	filter := inventory.Filter{Text: in.Text}
	if in.bounded {
		filter.MaxAvailable = &in.MaxAvailable
	}
	var faults validate.Faults
	faults.Add("query.q", validate.Prose(in.Text, stock.MaxLabelLength))
	return filter, faults.Err()
}

type movementsInput struct {
	SKU string `path:"sku"`
	Paging
}

type setProductInput struct {
	SKU  string `path:"sku"`
	Body StockLevel
}

type setProductOutput struct {
	Status int
	Body   Product
}

type adjustInput struct {
	SKU  string `path:"sku"`
	Key  string `header:"Idempotency-Key" required:"true" doc:"Makes a repeated request harmless. It counts for this SKU only."`
	Body Adjustment
}

func (s *Server) productRoutes() {
	service := s.Services.Inventory
	handle(s, route{id: "set-product", method: http.MethodPut, path: "/products/{sku}", tag: "products",
		summary: "Create a product (201), or set its stock (200). The body needs onHand, available or tracked false, and what it leaves out is kept"},
		func(ctx context.Context, in *setProductInput) (*setProductOutput, error) {
			product, created, err := service.Set(ctx, in.Body.setting(in.SKU))
			output := &setProductOutput{Status: http.StatusOK, Body: showProduct(&product)}
			if created {
				output.Status = http.StatusCreated
			}
			return output, err
		})
	answer(s, route{id: "get-product", method: http.MethodGet, path: "/products/{sku}", tag: "products", summary: "Read a product"},
		func(ctx context.Context, in *skuInput) (Product, error) {
			product, err := service.Product(ctx, in.SKU)
			return showProduct(&product), err
		})
	answer(s, report("list-products", "/products", "products", "List products by SKU"),
		func(ctx context.Context, in *listProductsInput) (List[Product], error) {
			filter, err := in.filter()
			if err != nil {
				return List[Product]{}, err
			}
			return ListOf(in.Paging, func(after store.Cursor, limit int) (store.Page[stock.Product], error) {
				return service.List(ctx, filter, after, limit)
			}, showProduct)
		})
	answer(s, report("list-movements", "/products/{sku}/movements", "products", "List a product's stock movements, newest first"),
		func(ctx context.Context, in *movementsInput) (List[Movement], error) {
			return ListOf(in.Paging, func(after store.Cursor, limit int) (store.Page[stock.Movement], error) {
				return service.Movements(ctx, in.SKU, after, limit)
			}, showMovement)
		})
	answer(s, route{id: "adjust-product", method: http.MethodPost, path: "/products/{sku}/adjustments", tag: "products",
		summary: "Add or remove units"},
		func(ctx context.Context, in *adjustInput) (Product, error) {
			var faults validate.Faults
			key := idempotencyKey(in.Key, &faults)
			if len(faults) > 0 {
				return Product{}, faults
			}
			product, err := service.Adjust(ctx, key, inventory.Adjustment{SKU: in.SKU, Delta: in.Body.Delta, Reason: in.Body.Reason})
			return showProduct(&product), err
		})
}
