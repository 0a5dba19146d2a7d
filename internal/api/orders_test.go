package api_test

import (
	"net/url"
	"strings"
	"testing"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/service"
	"ordersaga/test/rig/inprocess"
)

func TestAnOrderIsAcceptedAndThenShownAtItsLocation(t *testing.T) {
	s := newServer(t)
	placed := s.send("POST /orders", inprocess.Basket, "Content-Type", "application/x-www-form-urlencoded") // As curl -d sends it.
	location := placed.header.Get("Location")
	s.Equal("the answer", []any{placed.status, location}, "[202 /orders/"+decode[api.Placed](placed).OrderID+"]")
	s.Equal("at once", decode[api.Order](s.send("GET "+location+"?wait=0s", "")).Status, "PENDING_STOCK")
	s.Run()
	shown := s.send("GET "+location+"?wait=1m", "")
	s.Equal("at the end", decode[api.Order](shown).Status, "FULFILLED")
	s.Equal("the total has its currency's digits", strings.Contains(shown.body, `"total":20.00`), "true")
}

func TestAKeyRepeatsItsAnswerToTheSameOrderInOtherWords(t *testing.T) {
	s := newServer(t)
	first := s.send("POST /orders", inprocess.BasketWith(`"metadata":{"a":1,"b":2}`), keyHeader, "k")
	again := s.send("POST /orders", `{"items":[{"unitPrice":10.00,"sku":"A","quantity":2}], "metadata":{ "b":2, "a":1 }, "customerId":"bob"}`,
		keyHeader, `"k"`)
	s.Equal("the repeat", []any{again.status, again.body == first.body}, "[202 true]")
	s.Equal("which is marked as a repeat", []string{first.header.Get(api.ReplayedHeader), again.header.Get(api.ReplayedHeader)}, "[ true]")
	s.Equal("another order", s.send("POST /orders", inprocess.Basket, keyHeader, "k").verdict(), "422")
	for _, key := range []string{`""`, "a\tb", strings.Repeat("k", 256)} {
		s.Equal("the key "+key, s.send("POST /orders", inprocess.Basket, keyHeader, key).verdict(), "422 header.Idempotency-Key")
	}
	s.Equal("orders", s.Settled().Orders, "map[CANCELLED:0 FULFILLED:1]")
}

func TestAnUnknownPlanIsRefusedAndLeavesItsKeyFree(t *testing.T) {
	s := newServer(t, inprocess.Plan("digital", "payment", "licence"))
	misspelt := s.send("POST /orders", inprocess.BasketWith(`"plan":"Digital"`), keyHeader, "k")
	s.Equal("a misspelt plan, and whether the answer has the right one", []any{misspelt.verdict(), strings.Contains(misspelt.body, "digital")},
		"[422 body.plan true]")
	s.expect([]exchange{
		{"POST /orders", inprocess.BasketWith(`"metadata":[1]`), "422 body.metadata"},
		{"POST /orders", inprocess.BasketWith(`"plan":"digital"`), "202"},
		{"POST /orders", inprocess.Basket, "422"},
	}, keyHeader, "k")
	s.Settled()
}

func TestADiscountThatLeavesMoreTaxThanPriceIsRefusedAndLeavesItsKeyFree(t *testing.T) {
	s := newServer(t)
	const lamp = `{"customerId":"bob","taxIncluded":true,"items":[{"sku":"A","quantity":1,"unitPrice":30,"tax":5}],`
	s.expect([]exchange{
		{"POST /orders", lamp + `"charges":[{"kind":"discount","amount":28}]}`, "422 body.charges"},
		{"POST /orders", lamp + `"charges":[{"kind":"discount","amount":28,"tax":4.67}]}`, "202"},
	}, keyHeader, "lamp")
	s.Equal("net", s.Settled().Net, "map[USD:2.00]")
}

func TestTooManyOpenOrdersAreA503ThatSaysWhenToComeBack(t *testing.T) {
	s := newServer(t, func(settings *service.Settings) { settings.Orders.MaxOpen = 1 })
	s.Equal("the first order", s.send("POST /orders", inprocess.Basket).verdict(), "202")
	s.Jump(inprocess.Tick) // The service counts its open orders anew only after a moment.
	refused := s.send("POST /orders", inprocess.Basket)
	s.Equal("the second", []string{refused.verdict(), refused.header.Get("Retry-After")}, "[503 1]")
}

func TestAListIsFollowedByItsCursorToTheLastPage(t *testing.T) {
	s := newServer(t)
	for _, customer := range []string{"bob", "bob", "eve", "bob"} {
		s.Buy(inprocess.BasketOf(customer, "A"))
	}
	var pages [][]string
	for cursor, more := "", true; more && len(pages) < 5; more = cursor != "" {
		page := decode[api.List[api.Order]](s.send("GET /orders?customerId=bob&limit=2&cursor="+url.QueryEscape(cursor), ""))
		var ids []string
		for _, o := range page.Items {
			ids = append(ids, o.OrderID)
		}
		pages, cursor = append(pages, ids), page.Next
	}
	s.Equal("the pages", pages, "[[order-0004 order-0002] [order-0001]]")
	s.Equal("an empty list", s.send("GET /orders?customerId=nobody", "").body, "{\"items\":[]}\n")
}

func TestAnActionInBulkAnswersForEachOrder(t *testing.T) {
	s := newServer(t)
	sound, owed := s.Buy(inprocess.Basket), s.Buy(inprocess.Basket)
	s.Provider.Always(call.Refund, inprocess.Refuse)
	s.Equal("the cancellation", s.send("POST /orders/"+owed+"/cancel", "").verdict(), "202")
	s.Run()
	var refused []bool
	for _, acted := range decode[api.List[api.Acted]](s.send("POST /orders/retry", `{"orderIds":["`+owed+`","unknown","`+sound+`"]}`)).Items {
		refused = append(refused, acted.Refused != "")
	}
	s.Run()
	s.Equal("which are refused, and the refunds asked for", []any{refused, len(s.Provider.Requests(call.Refund))}, "[[true true false] 1]")
	s.expect([]exchange{
		{"POST /orders/retry", `{"orderIds":[]}`, "422 body.orderIds"},
		{"POST /orders/retry", `{"orderIds":["x"` + strings.Repeat(`,"x"`, api.MaxBulk) + `]}`, "422 body.orderIds"},
		{"POST /orders/resolve", `{"orderIds":["x"],"outcome":"refunded","reference":"re_1"}`, "422 body.reference"},
	})
}

func TestAStepsCallbackIsAcceptedOnlyWhileTheOrderWaitsForIt(t *testing.T) {
	s := newServer(t, inprocess.Plan("", "credit", "payment", "licence"))
	s.Provider.Always(call.Do, inprocess.Pend)
	steps := "POST /orders/" + s.Buy(inprocess.Basket) + "/steps/"
	s.expect([]exchange{
		{steps + "credit", `{"status":"fine"}`, "422 body.status"},
		{steps + "payment", `{"status":"ok"}`, "404"},
		{steps + "licence", `{"status":"ok"}`, "409"},
		{steps + "credit", `{"status":"ok"}`, "202"},
		{steps + "credit", `{"status":"ok"}`, "202"},
		{steps + "credit", `{"status":"refused"}`, "409"},
	})
}
