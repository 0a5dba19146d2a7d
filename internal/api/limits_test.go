package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"ordersaga/internal/api"
	"ordersaga/test/rig/inprocess"
)

var asForm = []string{"Content-Type", "application/x-www-form-urlencoded"}

func TestABadRequestNamesEachFieldAtFaultAndStoresNothing(t *testing.T) {
	s := newServer(t)
	products := s.send("GET /products", "").body
	s.expect([]exchange{
		{"POST /orders", `{"currency":"XXY","colour":1,"items":[{"sku":"","quantity":0,"unitPrice":-1},{"sku":"A","quantity":1.5,"unitPrice":"2"}]}`,
			"422 body.colour body.currency body.customerId body.items[0].quantity body.items[0].sku body.items[0].unitPrice " +
				"body.items[1].quantity body.items[1].unitPrice"},
		{"POST /orders", `{"customerId":"` + strings.Repeat("x", 256) + `","items":[{"sku":"A","quantity":1000001,"unitPrice":0.001}]}`,
			"422 body.customerId body.items[0].quantity body.items[0].unitPrice"},
		{"POST /orders", `{"customerId":"b","items":[{}` + strings.Repeat(",{}", 2000) + `]}`, "422 body.items"},
		{"POST /orders", `{"customerId":`, "400"},
		{"POST /orders", inprocess.Basket + strings.Repeat(" ", api.MaxBodyBytes), "413"},
		{"PUT /products/C", `{"available":-1,"name":7}`, "422 body.available body.name"},
		{"POST /products/A/adjustments", `{"delta":1}`, "422 header.Idempotency-Key"},
		{"GET /orders?limit=1001&status=LOST", "", "422 query.limit query.status"},
		{"GET /orders?cursor=x", "", "400"},
		{"GET /orders?q=%00", "", "400"},
		{"GET /orders/none?wait=2h", "", "422 query.wait"},
		{"GET /audit-events?level=loud&from=yesterday", "", "422 query.from query.level"},
		{"GET /transactions?from=2026-02-01&to=2026-01-01", "", "422 query.to"},
		{"GET /orders/none", "", "404"},
		{"POST /orders/none/cancel", "", "404"},
		{"GET /nowhere", "", "404"},
		{"DELETE /orders", "", "405"},
	})
	s.Equal("the orders", s.send("GET /orders", "").body, "{\"items\":[]}\n")
	s.Equal("the products", s.send("GET /products", "").body, products)
}

func TestAMisspeltOrRepeatedFilterIsRefusedByName(t *testing.T) {
	exchanges := []exchange{
		{"GET /orders?customer=bob", "", "422 query.customer"},
		{"GET /audit-events?order=1", "", "422 query.order"},
		{"GET /sales/revenue?from=2026-01-01&from=2020-01-01", "", "422 query.from"},
		{"GET /sales/revenue?form=a;b", "", "422 query.form"},
	}
	for _, path := range []string{
		"/sales/revenue", "/sales/top-products", "/orders", "/products", "/audit-events", "/dead-letters", "/stats", "/reconciliation",
	} {
		exchanges = append(exchanges, exchange{"GET " + path + "?form=2026-01-01", "", "422 query.form"})
	}
	newServer(t).expect(exchanges)
}

func TestDeepNestingAndARepeatedFieldAreRefusedByName(t *testing.T) {
	s := newServer(t).withConsole()
	with := func(address string) string { return inprocess.BasketWith(`"shippingAddress":` + address) }
	nested := func(depth int) string { return strings.Repeat(`{"":`, depth) + "0" + strings.Repeat("}", depth) }
	s.expect([]exchange{
		{"POST /orders", with(`{"a":` + strings.Repeat("[", 8000) + strings.Repeat("]", 8000) + `}`), "422 body.shippingAddress"},
		{"POST /orders", with(nested(32)), "422 body.shippingAddress"},
		{"POST /orders", with(nested(31)), "202"},
		{"POST /orders/x/cancel", `{"note":` + nested(8000) + `}`, "422 body.note"},
		{"POST /orders", `{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":1},{"sku":"A","quantity":1,"unitPrice":9,"unitPrice":1}]}`,
			"422 body.items[1].unitPrice"},
		{"POST /orders", with(`{"to":[{},"x",{"zip":1,"z\u0069p":2}]}`), "422 body.shippingAddress.to[2].zip"},
		{"POST /orders", with(`{"zip":1,"ZIP":{"zip":1}}`), "202"},
		{"PUT /products/A", `{"available":1,"available":2}`, "422 body.available"},
		{"PUT /products/A", `{"available":1,"Available":2}`, "422 body.Available"},
	})
	// The validator would refuse this note too, since it is no text. Only the check of the body's shape names the limit.
	deep := decode[api.Problem](s.send("POST /orders/x/cancel", `{"note":`+nested(33)+`}`))
	s.Equal("the answer names the limit", strings.Contains(deep.Detail, "32"), "true")
	twice := s.send("POST /console/stock/add", "sku=C&count=1&count=2", asForm...)
	s.Equal("a form with a field twice", []any{twice.status, strings.Contains(twice.body, "twice")}, "[422 true]")
}

// numbered joins so many copies of a format, each with its number.
func numbered(format, separator string, count int) string {
	parts := make([]string, count)
	for n := range parts {
		parts[n] = fmt.Sprintf(format, n)
	}
	return strings.Join(parts, separator)
}

func (s server) refusesWithin(maxBytes, status int, route, body string, headers ...string) {
	s.Helper()
	if got := s.send(route, body, headers...); got.status != status || len(got.body) > maxBytes {
		s.Errorf("%.80s with %.40s: %d and %d bytes, not %d and at most %d", route, body, got.status, len(got.body), status, maxBytes)
	}
}

func TestABodyOfManyUnknownFieldsGetsASmall422OnEveryRoute(t *testing.T) {
	s := newServer(t).withConsole()
	described := decode[struct {
		Paths map[string]map[string]struct{ RequestBody json.RawMessage }
	}](s.send("GET /openapi.json", ""))
	var routes []string
	for path, operations := range described.Paths {
		for method, operation := range operations {
			if operation.RequestBody != nil {
				routes = append(routes, strings.ToUpper(method)+" "+strings.NewReplacer("{id}", "x", "{sku}", "A").Replace(path))
			}
		}
	}
	s.Equal("the routes with a body were found", len(routes) > 10, "true")
	for _, fields := range []int{900, 1500, 45_000} {
		object, form := "{"+numbered(`"f%d":0`, ",", fields)+"}", numbered("f%d=%%00", "&", fields)
		for _, route := range routes {
			s.refusesWithin(16<<10, http.StatusUnprocessableEntity, route, object, keyHeader, "k")
		}
		for _, path := range []string{
			"orders/x/cancel", "selection/retry", "dead-letters/x/correct", "products/A/adjust", "stock/add", "reconciliation", "sign-in",
		} {
			s.refusesWithin(16<<10, http.StatusUnprocessableEntity, "POST /console/"+path, form, asForm...)
		}
	}
}

func TestNoAnswerToABadRequestPassesAMegabyte(t *testing.T) {
	s := newServer(t).withConsole()
	const megabyte = 1_000_000
	swelling := strings.Repeat("<", 500_000) // JSON and HTML both spell this character in four bytes or more.
	for _, c := range []struct {
		status      int
		route, body string
	}{
		{422, "POST /orders", `{"items":[` + numbered(`{"%d`+swelling[:230]+`":0}`, ",", 2000) + `]}`},
		{422, "POST /orders", `{"items":[` + numbered(`{"sku":%d,"quantity":"","unitPrice":"","x":0}`, ",", 2000) + `]}`},
		{422, "POST /orders/retry", `{"orderIds":[` + numbered("%d", ",", 70_000) + `]}`},
		{422, "POST /orders/x/resolve", `{"outcome":"` + swelling + `"}`},
		{422, "POST /orders/x/cancel", `{"` + swelling + `":0}`},
		{400, "PUT /products/A", swelling},
		{422, "POST /console/stock/add", swelling + "=%00"},
		{414, "GET /console/orders?q=" + strings.Repeat("'", 60_000), ""},
	} {
		s.refusesWithin(megabyte, c.status, c.route, c.body, asForm...)
	}
	s = newServer(t)
	s.requireTokens()
	s.withConsole().refusesWithin(megabyte, http.StatusUnauthorized, "POST /console/sign-in", "token=guess&next=/console/a"+swelling, asForm...)
}
