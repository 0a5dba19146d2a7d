package api_test

import (
	"net/http/httptest"
	"testing"

	"ordersaga/internal/api"
	"ordersaga/internal/api/client"
)

func TestAProductIsCreatedOnceAndAnAdjustmentCountsOnceUnderItsKey(t *testing.T) {
	s := newServer(t)
	s.expect([]exchange{
		{"GET /products/PEN", "", "404"},
		{"PUT /products/PEN", `{"name":"Pen","available":9}`, "201"},
		{"PUT /products/PEN", `{"available":5}`, "200"},
		{"POST /products/PEN/adjustments", `{"delta":2}`, "200"},
		{"POST /products/PEN/adjustments", `{"delta":2}`, "200"},
		{"POST /products/PEN/adjustments", `{"delta":3}`, "422"},
	}, keyHeader, "k")
	s.Equal("taking away too many", s.send("POST /products/PEN/adjustments", `{"delta":-8}`, keyHeader, "other").verdict(), "409")
	product := decode[api.Product](s.send("GET /products/PEN", ""))
	s.Equal("the product", []any{product.Name, product.Available}, "[Pen 7]")
}

func TestASKUThatLooksLikeAPathCanBeAddressed(t *testing.T) {
	s := newServer(t)
	listener := httptest.NewServer(s.api) // The client's escaping of the path is part of the test.
	defer listener.Close()
	caller, err := client.New(listener.URL, "")
	s.Must(err)
	for n, sku := range []string{"/", ".", "..", "-"} {
		_, err := caller.SetProduct(s.Context(), sku, api.StockLevel{Available: new(int64(n))})
		s.Must(err)
		_, err = caller.Adjust(s.Context(), sku, "k", api.Adjustment{Delta: 10})
		s.Must(err)
		want := api.Product{SKU: sku, Available: int64(n + 10), OnHand: int64(n + 10), Tracked: true}
		if got := decode[api.Product](s.send("GET /products/-?sku="+sku, "")); got != want {
			t.Errorf("by its query: got %+v, want %+v", got, want)
		}
	}
}
