package api

import (
	"context"
	"net/http"

	stock "ordersaga/internal/domain/inventory"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/service/inventory"
	"ordersaga/internal/store"
)

// Product is a product as callers see it.
type Product struct {
	SKU       string `json:"sku"`
	Name      string `json:"name"`
	Available int64  `json:"available"`
	Reserved  int64  `json:"reserved" doc:"Units that orders have taken and not given back, fulfilled orders included."`
}

func showProduct(p *stock.Product) Product {
	return Product{SKU: p.SKU, Name: p.Name, Available: p.Available, Reserved: p.Reserved}
}

// StockLevel is the body of PUT /products/{sku}.
type StockLevel struct {
	Name      string `json:"name,omitempty" doc:"If absent, the product keeps its name."`
	Available int64  `json:"available" minimum:"0" doc:"The absolute number of units that new orders may take."`
}

// Adjustment is the body of POST /products/{sku}/adjustments.
type Adjustment struct {
	Delta  int64  `json:"delta" doc:"Units to add; negative to take away."`
	Reason string `json:"reason,omitempty"`
}

type skuInput struct {
	SKU string `path:"sku"`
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
	handle(s, route{id: "set-product", method: http.MethodPut, path: "/products/{sku}", tag: "products", summary: "Create a product (201), or set its stock (200)"},
		func(ctx context.Context, in *setProductInput) (*setProductOutput, error) {
			product, created, err := service.Set(ctx, in.SKU, in.Body.Name, in.Body.Available)
			output := &setProductOutput{Status: http.StatusOK, Body: showProduct(&product)}
			if created {
				output.Status = http.StatusCreated
			}
			return output, err
		})
	answer(s, route{id: "get-product", method: http.MethodGet, path: "/products/{sku}", tag: "products", access: Shop, summary: "Read a product"},
		func(ctx context.Context, in *skuInput) (Product, error) {
			product, err := service.Product(ctx, in.SKU)
			return showProduct(&product), err
		})
	listing := report("list-products", "/products", "products", "List products by SKU")
	listing.access = Shop
	answer(s, listing,
		func(ctx context.Context, in *Paging) (List[Product], error) {
			return ListOf(*in, func(after store.Cursor, limit int) (store.Page[stock.Product], error) {
				return service.List(ctx, "", after, limit)
			}, showProduct)
		})
	answer(s, route{id: "adjust-product", method: http.MethodPost, path: "/products/{sku}/adjustments", tag: "products", summary: "Add or remove units"},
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
