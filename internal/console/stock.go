package console

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"ordersaga/internal/domain/books"
	stock "ordersaga/internal/domain/inventory"
	"ordersaga/internal/service/inventory"
	"ordersaga/internal/store"
)

// lowStock is the most units available that count as low, unless the page is given another number.
const lowStock = 10

type stockPage struct {
	listing[stock.Product]
	Query string
	// Show is "", "low" or "out".
	Show  string
	Low   int64
	Count int
	// Address is that of this page of the list, to which a count leads back.
	Address string
}

func (c *console) stock(r *request) (v view, err error) {
	p := stockPage{Query: typed(r.values, "q"), Show: r.values.Get("show"), Low: lowStock, Address: r.URL.RequestURI()}
	if low, err := strconv.ParseInt(r.values.Get("low"), 10, 64); err == nil {
		p.Low = max(low, 0)
	}
	filter := inventory.Filter{Text: p.Query, MaxAvailable: map[string]*int64{"low": &p.Low, "out": new(int64)}[p.Show]}
	if p.Query == "" {
		if p.Count, err = c.Inventory.Count(r.Context(), filter); err != nil {
			return v, err
		}
	}
	p.listing, err = list(r, func(after store.Cursor, limit int) (store.Page[stock.Product], error) {
		return c.Inventory.List(r.Context(), filter, after, limit)
	})
	return p.or(show("stock", "stock", "Stock", p).live()), err
}

type productPage struct {
	listing[stock.Movement]
	Product    *stock.Product
	Violations []books.Violation
}

func (c *console) product(r *request) (view, error) {
	sku := r.PathValue("sku")
	violations := c.violations(r, func(v books.Violation) bool { return v.SKU == sku })
	product, err := c.Inventory.Product(r.Context(), sku)
	if errors.Is(err, inventory.ErrNoProduct) {
		return missing("stock", "product", sku, violations), nil
	} else if err != nil {
		return view{}, err
	}
	p := productPage{Product: &product, Violations: violations}
	p.listing, err = list(r, func(after store.Cursor, limit int) (store.Page[stock.Movement], error) {
		return c.Inventory.Movements(r.Context(), sku, after, limit)
	})
	return show("product", "stock", cmp.Or(product.Name, sku), p).live(), err
}

// withQuery adds parameters to an address that may have some already.
func withQuery(address string, query url.Values) string {
	if strings.Contains(address, "?") {
		return address + "&" + query.Encode()
	}
	return address + "?" + query.Encode()
}

func (c *console) productNames(r *request, skus []string) (map[string]string, error) {
	products, err := c.Inventory.Find(r.Context(), skus...)
	names := map[string]string{}
	for _, p := range products {
		names[p.SKU] = p.Name
	}
	return names, err
}
