package e2e

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/test/rig"
)

func TestADifferenceStaysUntilItIsMendedWhereItIsShown(t *testing.T) {
	t.Parallel()
	s := rig.New(t, rig.Embedded, message.Choreography).WithAllCapabilities().With("--timezone=Asia/Tokyo")
	d := desk{Shop: s, Staff: s.Hire(), b: s.Browse().Resize(rig.Phone)}
	s.Start()
	s.Stock("A", 10)
	sell := func(reference string) string { return s.Ends(d.order("bob", reference, ""), "FULFILLED").OrderID }
	refunded, overcharged, unsold := sell("WEB-1"), sell("WEB-2"), sell("WEB-3")
	s.Settled()
	s.Provider.Plant(call.MovementRefund, refunded, 100)
	s.Provider.ChangeAmount(overcharged, 300)
	s.Tamper("sales", "DELETE FROM sales WHERE order_id = '"+unsold+"'")

	b := d.b
	b.SignIn(d.Sam)
	b.Open("/console/reconciliation?since=2021-03-04")
	b.Press("Compare now")
	b.Shows("2 differences", "covered 4 Mar 2021, 00:00:00 JST to", "WEB-1", "do not refund it again", "WEB-3", "The order is fulfilled")
	b.Lacks("UTC", "FULFILLED", unsold[:18])
	b.Fits("differences")
	s.Equal("the date field", b.Value(`document.querySelector("[type=date]").value`), "2021-03-04")

	b.Press("Retry")
	b.Press("Retry the order")
	b.Open("/console/reconciliation")
	b.Press("Check the books now")
	b.Await(`document.querySelectorAll("#books tbody tr").length`, "0")
	b.Shows("Not balanced", "2 differences")
	revenue, err := s.Revenue(s.Context(), nil)
	s.Must(err)
	s.Equal("the sales after the retry", []any{revenue[0].Orders, revenue[0].Revenue}, "[3 7.50]")

	refund := url.Values{"amount": {"1"}}
	s.Equal("a second refund", s.Post(d.Sam, "/console/orders/"+refunded+"/refund", refund), "Nothing was changed. "+
		"The provider has given 1.00 USD back to the customer, which is not recorded yet. Record that first, so that it is not paid twice.")
	b.Open("/console/orders/" + refunded)
	b.Fits("order-with-a-difference")
	b.Press("Record it")
	b.Press("Record 1.00 USD")
	b.Shows("You recorded the provider's 1.00 USD", "1 difference")
	s.Money(refunded, "2.50 captured, 1.00 refunded, 0.00 disputed")
	s.Equal("what the provider has kept", s.Provider.Net(refunded), "150")

	b.Press("Accept")
	b.Fill("note", "settled with bob")
	b.Submit()
	b.Shows("Balanced", "No differences", "Accepted by sam", "settled with bob")
	b.Fits("accepted")
	s.CLI(0, "reconcile", "--provider", "--since="+time.Now().Format(time.RFC3339Nano))
	s.CLI(0, "customers", "erase", "bob")
	s.Until("the note outlives the customer's erasure", func() any {
		return strings.Contains(s.As(d.Vic, "GET", "/reconciliation/accepted", "").Body, "bob")
	}, "false")
}

func TestCompareNowIsNotOfferedForASimulatedProvider(t *testing.T) {
	s := alone(t).Simulated()
	s.Start()
	s.Equal("the button", strings.Contains(s.HTTP("GET", "/console/reconciliation", "").Body, "Compare now"), "false")
	s.Equal("the form", s.Post("", "/console/reconciliation", url.Values{"provider": {"1"}}),
		"Nothing was changed. Payments are simulated, so there are no records to compare with.")
}
