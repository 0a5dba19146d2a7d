package console

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	stock "ordersaga/internal/domain/inventory"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/service/inventory"
	"ordersaga/internal/store"
)

type stockPage struct {
	listing[stock.Product]
	// From is the first SKU to show, and Query part of a SKU or a name.
	From, Query string
	// Key makes a form that is sent twice adjust once.
	Key string
}

func (c *console) stock(ctx context.Context, r *http.Request) (v view, err error) {
	p := stockPage{From: r.FormValue("from"), Query: strings.TrimSpace(r.FormValue("q")), Key: rand.Text()}
	p.listing, err = list(r, func(after store.Cursor, limit int) (store.Page[stock.Product], error) {
		return c.Inventory.List(ctx, inventory.Filter{From: p.From, Text: p.Query}, after, limit)
	})
	return show("stock", "stock", "Stock", p), err
}

// changeStock reads a form's SKU and number, and leads back to a list that shows the product.
func changeStock(r *http.Request, field string, change func(sku string, units int64) error) (string, error) {
	sku := r.PostForm.Get("sku")
	units, err := strconv.ParseInt(strings.TrimSpace(r.PostForm.Get(field)), 10, 64)
	if err != nil {
		return "", validate.Faults{{Field: field, Problem: "must be a whole number"}}
	}
	from := sku
	if r.PostForm.Has("from") {
		from = r.PostForm.Get("from")
	}
	query := url.Values{"from": {validate.Clean(from, validate.MaxTextBytes)}, "done": {"stock"}}
	if text := r.PostForm.Get("q"); text != "" {
		query.Set("q", validate.Clean(text, stock.MaxLabelBytes))
	}
	return "/console/stock?" + query.Encode(), change(sku, units)
}

func (c *console) adjust(ctx context.Context, r *http.Request) (string, error) {
	return changeStock(r, "delta", func(sku string, delta int64) error {
		key := "console:" + validate.Clean(r.PostForm.Get("key"), validate.MaxTextBytes)
		_, err := c.Inventory.Adjust(ctx, key, inventory.Adjustment{SKU: sku, Delta: delta, Reason: r.PostForm.Get("reason")})
		return err
	})
}

func (c *console) setStock(ctx context.Context, r *http.Request) (string, error) {
	return changeStock(r, "available", func(sku string, available int64) error {
		_, _, err := c.Inventory.Set(ctx, stock.Setting{SKU: sku, Name: r.PostForm.Get("name"), Available: &available})
		return err
	})
}
