package e2e

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
)

// has fails the test unless a text contains each of the parts.
func has(s *rig.Shop, text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func tryOut(s *rig.Shop, id, route, body string) (preview order.Preview) {
	s.Helper()
	answer := s.HTTP("POST", "/orders/"+id+"/"+route+"?dryRun=true", body)
	if answer.Status != 200 || json.Unmarshal([]byte(answer.Body), &preview) != nil {
		s.Fatalf("a dry run of %s %s: %d %s", route, body, answer.Status, answer.Body)
	}
	return preview
}

func TestADryRunShowsWhatIsThenPaidAndChangesNothing(t *testing.T) {
	s := alone(t).WithAllCapabilities().With("--dispatch=reported", "--capture=on-dispatch")
	s.Start()
	s.Stock("A", 10)
	s.Stock("B", 10)
	id := s.Ends(s.Buy(rig.TaxedBasket("bob")), "FULFILLED").OrderID
	const oneA = `{"lines":[{"line":1,"quantity":1}]`

	before := s.HTTP("GET", "/orders/"+id, "").Body
	p := tryOut(s, id, "cancel", "")
	s.Equal("a cancellation", fmt.Sprint(p.Amount, " ", p.Released, " ", p.Balance.Worth), "0.00 39.20 0.00")
	p = tryOut(s, id, "shortages", oneA+"}")
	s.Equal("a shortage", fmt.Sprint(p.Amount, " ", p.Waived, " ", p.Balance.Worth), "0.00 9.43 29.77")
	s.Equal("a shipment", tryOut(s, id, "shipments", "").Capture, "39.20")
	has(s, s.CLI(0, "orders", "cancel", id, "--dry-run").Out, "nothing was changed", "Would release a hold of", "39.20")
	s.Equal("the order is as it was", s.HTTP("GET", "/orders/"+id, "").Body == before, "true")

	// The refusal of a dry run is that of the real request, and is not kept under the key.
	refused := s.HTTP("POST", "/orders/"+id+"/returns?dryRun=true", oneA+`,"fee":2}`, "Idempotency-Key", "k")
	s.Equal("the refusal", refused.Body, s.Ask(id, "returns", oneA+`,"fee":2}`).Body)
	s.CLI(0, "orders", "ship", id, "--tracking", "15")
	s.Money(id, "39.20 captured, 0.00 refunded, 0.00 disputed")
	p = tryOut(s, id, "returns", oneA+`,"fee":2}`)
	s.Equal("a return", fmt.Sprint(p.Amount, " ", p.Fee, " ", p.Refund.Amount, " ", p.Lines[0].SKU, " ", p.Balance.Due), "7.43 2.00 7.43 A -7.43")
	s.Equal("the real return", s.HTTP("POST", "/orders/"+id+"/returns", oneA+`,"fee":2}`, "Idempotency-Key", "k").Status, "202")
	s.Money(id, "39.20 captured, 7.43 refunded, 0.00 disputed")

	has(s, s.CLI(0, "orders", "refund", id, "--for=shipping", "--dry-run").Out, "4.80 USD, of which 0.80 is tax")
	s.CLI(0, "orders", "refund", id, "--for=shipping")
	s.CLI(0, "orders", "refund", id, "--line=2")
	s.Money(id, "39.20 captured, 18.34 refunded, 0.00 disputed")
	has(s, s.CLI(0, "orders", "show", id).Out, "20.86 worth, 39.20 paid, 18.34 refunded, 0.00 due", "PAYMENT", "PAID")
	has(s, s.CLI(2, "orders", "refund", id, "--line=1", "--amount=").Err, "--amount: must be a number")

	before = s.HTTP("GET", "/orders/"+id, "").Body
	for _, c := range [][3]string{
		{"/refunds?dryRun=true", `{"for":"shipping"}`, "409 0.00 USD can still be refunded for shipping"},
		{"/cancel?dryRun=true", ``, "409 have been shipped"},
		{"/refunds", `{"for":"fee","line":1}`, "422 body.line"},
		{"/refunds", `{"line":0,"amount":1}`, "422 body.line"},
		{"/refunds", `{"line":1,"amount":null}`, "422 body.amount"},
		{"/refunds", `{}`, "422 body.amount"},
		{"/refunds", `{"amount":1,"fee":1}`, "422 body.fee"},
		{"/returns", oneA + `,"fee":1,"refund":false}`, "422 body.fee"},
		{"/refunds?dryrun=true", `{"amount":1}`, "422 query.dryrun"},
		{"/refunds?dryRun", `{"amount":1}`, "422 query.dryRun"},
		{"/refunds?dryRun=yes", `{"amount":1}`, "422 query.dryRun"},
		{"/refunds?dryRun=false&dryRun=true", `{"amount":1}`, "422 given twice"},
		{"/notes?dryRun=true", `{"note":"x"}`, "422 query.dryRun"},
	} {
		answer := s.HTTP("POST", "/orders/"+id+c[0], c[1], "Idempotency-Key", c[0]+c[1])
		status, text, _ := strings.Cut(c[2], " ")
		s.Equal(c[0]+" "+c[1], answer.Status, status)
		has(s, answer.Body, text)
	}
	has(s, s.HTTP("PUT", "/products/A?dryRun=true", `{"onHand":1}`).Body, "query.dryRun")
	has(s, s.HTTP("POST", "/orders/resolve", `{"orderIds":["`+id+`"],"outcome":"refunded","reference":"re_1"}`).Body, "body.reference")
	s.Equal("the order is as it was", s.HTTP("GET", "/orders/"+id, "").Body == before, "true")

	s.Provider.Always(call.Refund, providertest.Refuse)
	s.CLI(0, "orders", "refund", id, "--amount=3")
	s.Flagged(id, "is owed 3.00")
	s.CLI(0, "orders", "resolve", id, "--as=refunded", "--reference=re_by_hand")
	s.Equal("the reference", s.Money(id, "39.20 captured, 21.34 refunded, 0.00 disputed").Refunds[3].Reference, "re_by_hand")
	s.LedgerAside()
}

func TestCancellingSaysThatARefusedRefundStaysApart(t *testing.T) {
	s := alone(t).WithAllCapabilities().With("--dispatch=reported")
	s.Start()
	s.Stock("A", 10)
	s.Stock("B", 10)
	id := s.Ends(s.Buy(rig.TaxedBasket("bob")), "FULFILLED").OrderID
	s.Provider.Always(call.Refund, providertest.Refuse)
	s.Report(id, "refunds", `{"amount":5}`)
	s.Flagged(id, "is owed 5.00")
	s.Provider.Always(call.Refund, providertest.Accept)
	p := tryOut(s, id, "cancel", "")
	s.Equal("the dry run", fmt.Sprint(p.Amount, " ", p.Apart), "34.20 5.00")
	for _, form := range []string{"/console/orders/" + id + "/cancel?seen=1", "/console/selection/cancel?id=::" + id} {
		has(s, s.HTTP("GET", form, "").Body, "34.20 USD will be refunded", "The refused refund of 5.00 USD is not included")
	}
	has(s, s.Post("", "/console/selection/cancel", url.Values{"id": {"::" + id}, "promised": {"3920_0_0"}}), "The amount has changed")
	s.Regret(id)
	s.Money(id, "39.20 captured, 34.20 refunded, 0.00 disputed")
	s.Equal("a second cancellation", tryOut(s, id, "cancel", "").Amount, "0.00")
	s.LedgerAside()
}
