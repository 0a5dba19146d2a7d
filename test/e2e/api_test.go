package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
)

const anOrder = `{"customerId":"bob","items":[{"sku":"A","quantity":2,"unitPrice":2.50}]}`

func TestABadRequestNamesEachFieldAtFaultAndStoresNothing(t *testing.T) {
	s := alone(t)
	s.Start()
	for _, c := range [][4]string{
		{"POST", "/orders", `{"currency":"XXY","colour":1,"items":[{"sku":"","quantity":0,"unitPrice":-1},{"sku":"A","quantity":1.5,"unitPrice":"2"}]}`,
			"422 [body.colour body.currency body.customerId body.items[0].quantity body.items[0].sku body.items[0].unitPrice body.items[1].quantity body.items[1].unitPrice]"},
		{"POST", "/orders", `{"customerId":"` + strings.Repeat("x", 256) + `","items":[{"sku":"A","quantity":1000001,"unitPrice":0.001}]}`,
			"422 [body.customerId body.items[0].quantity body.items[0].unitPrice]"},
		{"POST", "/orders", `{"customerId":"b","items":[{}` + strings.Repeat(",{}", 2000) + `]}`, "422 [body.items]"},
		{"POST", "/orders", `{"customerId":`, "400 []"},
		{"POST", "/orders", anOrder + strings.Repeat(" ", 512<<10), "413 []"},
		{"PUT", "/products/A", `{"available":-1,"name":7}`, "422 [body.available body.name]"},
		{"POST", "/products/A/adjustments", `{"delta":1}`, "422 [header.Idempotency-Key]"},
		{"GET", "/orders?limit=1001&status=LOST", "", "422 [query.limit query.status]"},
		{"GET", "/orders?cursor=x", "", "400 []"},
		{"GET", "/orders/none?wait=2h", "", "422 [query.wait]"},
		{"GET", "/audit-events?level=loud&from=yesterday", "", "422 [query.from query.level]"},
		{"GET", "/orders/none", "", "404 []"},
		{"POST", "/orders/none/cancel", "", "404 []"},
		{"GET", "/nowhere", "", "404 []"},
		{"DELETE", "/orders", "", "405 []"},
	} {
		answer := s.HTTP(c[0], c[1], c[2])
		var problem api.Problem
		s.Must(json.Unmarshal([]byte(answer.Body), &problem))
		var fields []string
		for _, fault := range problem.Errors {
			fields = append(fields, fault.Location)
		}
		slices.Sort(fields)
		s.Equal(c[0]+" "+c[1], fmt.Sprint(answer.Header.Get("Content-Type"), " ", answer.Status, " ", fields), "application/problem+json "+c[3])
	}
	s.Equal("what is stored", s.HTTP("GET", "/orders", "").Body+s.HTTP("GET", "/products", "").Body, "{\"items\":[]}\n{\"items\":[]}\n")
}

func TestAMisspeltFilterIsRefused(t *testing.T) {
	s := alone(t)
	s.Start()
	for _, path := range []string{"/orders?customer=bob", "/audit-events?order=1"} {
		s.Equal(path, s.HTTP("GET", path, "").Status, "422")
	}
}

func TestAFirstOrderWithPlainCurl(t *testing.T) {
	s := alone(t)
	s.Start()
	form := []string{"Content-Type", "application/x-www-form-urlencoded"}
	s.Equal("stocking twice", []int{s.HTTP("PUT", "/products/A", `{"name":"Pen","available":9}`, form...).Status, s.HTTP("PUT", "/products/A", `{"available":5}`).Status}, "[201 200]")
	first := s.HTTP("POST", "/orders", anOrder, append(form, "Idempotency-Key", "k")...)
	again := s.HTTP("POST", "/orders", `{ "items": [{"unitPrice":2.5, "sku":"A", "quantity":2}], "customerId":"bob" }`, "Idempotency-Key", `"k"`)
	s.Equal("the same order, spelled otherwise", fmt.Sprint(again.Status, again.Body), fmt.Sprint(202, first.Body))
	shown := s.HTTP("GET", first.Header.Get("Location")+"?wait=1m", "").Body
	for _, part := range []string{`"status":"FULFILLED"`, `"total":5.00`, `"currency":"USD"`} {
		s.Equal(part+" in "+shown, strings.Contains(shown, part), "true")
	}
	s.Until("the product", func() any { return s.HTTP("GET", "/products/A", "").Body },
		`{"sku":"A","name":"Pen","available":3,"reserved":2,"committed":0,"onHand":3,"short":0,"tracked":true}`+"\n")
	s.Until("payment's facts", func() any { return strings.Count(s.HTTP("GET", "/audit-events?service=payment", "").Body, `"type"`) }, "1")
	s.Equal("warnings", s.HTTP("GET", "/audit-events?level=warn", "").Body, "{\"items\":[]}\n")
	s.Equal("the description", strings.Contains(s.HTTP("GET", "/openapi.json", "").Body, `"/orders/{id}/cancel"`), "true")
}

func TestEachTokenOpensOnlyItsOwnRoutes(t *testing.T) {
	s := alone(t).With("--api-token=shop-token", "--admin-token="+rig.AdminToken)
	s.Start()
	for route, want := range map[string]string{
		"GET /health": "[200 200 200]", "GET /ready": "[200 200 200]", "GET /openapi.json": "[200 200 200]",
		"POST /orders": "[401 400 400]", "GET /orders/x": "[401 404 404]", "POST /orders/x/cancel": "[401 404 404]", "GET /products": "[401 200 200]",
		"GET /orders": "[401 403 200]", "PUT /products/A": "[401 403 400]", "POST /orders/x/retry": "[401 403 404]", "GET /stats": "[401 403 200]",
		"GET /audit-events": "[401 403 200]", "GET /reconciliation": "[401 403 200]", "GET /dead-letters": "[401 403 200]", "GET /metrics": "[401 403 200]",
	} {
		method, path, _ := strings.Cut(route, " ")
		var statuses []int
		for _, token := range []string{"guess", "shop-token", rig.AdminToken} {
			statuses = append(statuses, s.HTTP(method, path, "", "Authorization", "Bearer "+token).Status)
		}
		s.Equal(route, statuses, want)
	}
	s.Equal("a secret in the log", strings.Contains(s.Main.Log(), "-token") || strings.Contains(s.Main.Log(), providertest.Secret), "false")
}

func TestAPageOnAnotherSiteCanDoNothing(t *testing.T) {
	s := alone(t)
	s.Start()
	for _, header := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Origin", "https://shop.example"}, {"Host", "shop.example"}} {
		s.Equal(header[0], s.HTTP("POST", "/orders", anOrder, header...).Status, "403")
	}
}

func TestIntakeIsRefusedWhileTooManyOrdersAreOpen(t *testing.T) {
	s := alone(t).With("--max-open-orders=3")
	s.Start()
	s.Stock("A", 1_000_000)
	gate := s.Provider.Hold(call.Charge, providertest.BeforeActing)
	first := s.HTTP("POST", "/orders", anOrder, "Idempotency-Key", "first")
	s.Until("an order", func() any {
		answer := s.HTTP("POST", "/orders", anOrder)
		return fmt.Sprint(answer.Status, " ", answer.Header.Get("Retry-After"))
	}, "503 1")
	gate.Open()
	s.Settled()
	s.Until("the first order again", func() any { return s.HTTP("POST", "/orders", anOrder, "Idempotency-Key", "first").Body }, first.Body)
}
