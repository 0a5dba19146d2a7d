package e2e

import (
	"fmt"
	"strings"
	"testing"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
)

const anOrder = `{"customerId":"bob","items":[{"sku":"A","quantity":2,"unitPrice":2.50}]}`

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
