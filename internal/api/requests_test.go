package api_test

import (
	"fmt"
	"strings"
	"testing"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/order"
	"ordersaga/test/rig/inprocess"
)

const oneOfA = `{"lines":[{"line":1,"quantity":1}]}`

func TestABadRequestAfterCheckoutNamesTheRemainderAndChangesNothing(t *testing.T) {
	s := newServer(t)
	id, cancelled := s.Buy(inprocess.TaxedBasket), s.Buy(inprocess.BasketOf("bob", "unknown"))
	s.Report(id, aftersale.Request{Kind: aftersale.Return, Lines: []aftersale.Units{{Line: 1, Quantity: 1}}})
	before := s.send("GET /orders/"+id, "").body
	for n, c := range []struct{ id, route, body, want, remainder string }{
		{id, "returns", `{"lines":[{"line":3,"quantity":1}]}`, "422 body.lines[0].line", "2"},
		{id, "returns", `{"lines":[{"line":1,"quantity":2},{"line":1,"quantity":1}]}`, "409", "2"},
		{id, "returns", `{"lines":[{"line":1,"quantity":0}]}`, "422 body.lines[0].quantity", ""},
		{id, "returns", `{"lines":[]}`, "422 body.lines", ""},
		{id, "refunds", `{"amount":29.78}`, "409", "29.77"},
		{id, "refunds", `{"amount":0.001}`, "422 body.amount", "29.77"},
		{id, "refunds", `{"amount":-1}`, "422 body.amount", "29.77"},
		{id, "refunds", `{"amount":1e400}`, "400 body", ""},
		{id, "refunds", `{"for":"shipping","amount":4.81}`, "409", "4.80"},
		{id, "shipments", `{}`, "409", "0"},
		{id, "shortages", oneOfA, "409", "0"},
		{id, "transactions", `{"kind":"refund","amount":39.21,"reference":"d"}`, "409", "29.77"},
		{id, "transactions", `{"kind":"chargeback-reversed","amount":1,"reference":"d"}`, "409", "0.00"},
		{cancelled, "refunds", `{"amount":1}`, "409", "CANCELLED"},
		{"unknown", "refunds", `{"amount":1}`, "404", ""},
	} {
		got := s.send("POST /orders/"+c.id+"/"+c.route, c.body, keyHeader, fmt.Sprint(n))
		s.Equal(c.route+" "+c.body, got.verdict(), c.want)
		if detail := decode[api.Problem](got).Detail; !strings.Contains(detail, " "+c.remainder) {
			t.Errorf("%s %s: %q does not name %s", c.route, c.body, detail, c.remainder)
		}
	}
	s.Equal("without a key", s.send("POST /orders/"+id+"/refunds", `{"amount":1}`).verdict(), "400")
	s.Equal("net", s.Settled().Net, "map[USD:29.77]")
	s.Equal("the order", s.send("GET /orders/"+id, "").body, before)
}

func TestAKeyRepeatsItsAnswerToARequestAfterCheckout(t *testing.T) {
	s := newServer(t)
	id := s.Buy(inprocess.Basket)
	refunds := "POST /orders/" + id + "/refunds"
	first, again := s.send(refunds, `{"amount":5}`, keyHeader, "k"), s.send(refunds, `{"amount":5.00}`, keyHeader, "k")
	s.Equal("the answers", []any{first.status, again.status, again.body == first.body}, "[202 202 true]")
	s.Equal("which is marked as a repeat", []string{first.header.Get(api.ReplayedHeader), again.header.Get(api.ReplayedHeader)}, "[ true]")
	s.expect([]exchange{{refunds, `{"amount":6}`, "422"}, {"POST /orders/" + id + "/returns", oneOfA, "422"}}, keyHeader, "k")
	s.Equal("net", s.Settled().Net, "map[USD:15.00]")
	s.Equal("the refund's id in the order", decode[api.Order](s.send("GET /orders/"+id, "")).Refunds[0].ID, decode[api.Admitted](first).ID)
}

func TestADryRunShowsTheAmountAndLeavesTheOrderAndTheKeyAlone(t *testing.T) {
	s := newServer(t)
	id := s.Buy(inprocess.TaxedBasket)
	post, before := "POST /orders/"+id, s.send("GET /orders/"+id, "").body
	for _, c := range [][3]string{{"/cancel", "", "39.20"}, {"/returns", oneOfA, "9.43"}, {"/refunds", `{"for":"shipping"}`, "4.80"}} {
		preview := s.send(post+c[0]+"?dryRun=true", c[1])
		s.Equal("a dry run of "+c[0], []any{preview.status, decode[order.Preview](preview).Amount}, "[200 "+c[2]+"]")
	}
	refused := s.send(post+"/refunds?dryRun=true", `{"amount":40}`, keyHeader, "k")
	s.Equal("too much", refused.verdict(), "409")
	s.Equal("the refusal of the real request", s.send(post+"/refunds", `{"amount":40}`, keyHeader, "other").body, refused.body)
	s.Run()
	s.Equal("the order", s.send("GET /orders/"+id, "").body, before)

	s.Equal("the key of the dry run", s.send(post+"/returns?dryRun=false", oneOfA, keyHeader, "k").verdict(), "202")
	s.Run()
	s.Equal("the journal", s.Journal(id), "[charge 39.20 refund -9.43]")
}

func TestARequestThatSeemsToAskForADryRunNeverTakesEffect(t *testing.T) {
	s := newServer(t)
	id := s.Buy(inprocess.Basket)
	refunds := "POST /orders/" + id + "/refunds"
	s.expect([]exchange{
		{refunds + "?dryrun=true", `{"amount":1}`, "422 query.dryrun"},
		{refunds + "?dry_run=true", `{"amount":1}`, "422 query.dry_run"},
		{refunds + "?dryRun", `{"amount":1}`, "422 query.dryRun"},
		{refunds + "?dryRun=yes", `{"amount":1}`, "422 query.dryRun"},
		{refunds + "?a=b;dryRun=true", `{"amount":1}`, "422 query.dryRun"},
		{refunds + "?dryRun=false&dryRun=true", `{"amount":1}`, "422 query.dryRun"},
		{"POST /orders?dryRun=true", inprocess.Basket, "422 query.dryRun"},
		{"PUT /products/A?dryRun=true", `{"onHand":1}`, "422 query.dryRun"},
	}, keyHeader, "k")
	s.Equal("net, and the stock", []any{s.Settled().Net, s.Available("A")}, "[map[USD:20.00] 98]")
}
