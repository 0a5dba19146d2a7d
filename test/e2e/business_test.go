package e2e

import (
	"fmt"
	"net/url"
	"testing"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/provider/providertest"
	"ordersaga/internal/service/orders"
	"ordersaga/test/rig"
)

// Nothing in this test may depend on the store or the flow.
func TestEveryBusinessOutcomeOnEveryStoreInBothFlows(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		s.With("--fraud-max-orders=3", "--fraud-window=1h").Start()
		s.Stock("A", 100)
		s.Stock("B", 1)
		refusals := map[string]call.Operation{"broke": call.Charge, "remote": call.Book, "late": call.Cancel}
		s.Provider.Script(func(c providertest.Call) providertest.Behaviour {
			if refusals[c.CustomerID] == c.Operation {
				return providertest.Refuse
			}
			return providertest.Accept
		})
		for _, c := range []struct {
			customer      string
			skus          []string
			regrets       bool
			ending, trail string
		}{
			{"happy", []string{"A", "A", "B"}, false, "FULFILLED", "StockReserved PaymentApproved ShipmentBooked OrderFulfilled"},
			{"unlucky", []string{"A", "B"}, false, "CANCELLED OUT_OF_STOCK", "StockRejected OrderCancelled"},
			{"lost", []string{"A", "a"}, false, "CANCELLED UNKNOWN_PRODUCT", "StockRejected OrderCancelled"},
			{"broke", []string{"A"}, false, "CANCELLED PAYMENT_DECLINED", "StockReserved PaymentFailed StockReleased OrderCancelled"},
			{"remote", []string{"A"}, false, "CANCELLED SHIPPING_REFUSED", "StockReserved PaymentApproved ShipmentRefused PaymentRefunded StockReleased OrderCancelled"},
			{"fickle", []string{"A"}, true, "CANCELLED REQUESTED",
				"StockReserved PaymentApproved ShipmentBooked OrderFulfilled CancellationRequested ShipmentCancelled PaymentRefunded StockReleased OrderCancelled"},
			{"late", []string{"A"}, true, "FULFILLED REQUESTED", "StockReserved PaymentApproved ShipmentBooked OrderFulfilled CancellationRequested ShipmentCancelRefused"},
		} {
			id := s.Buy(rig.Basket(c.customer, c.skus...))
			if c.regrets {
				s.Regret(s.Ends(id, "FULFILLED").OrderID)
			}
			s.Ends(id, c.ending)
			s.Until(c.customer+"'s trail", func() any { return s.Trail(id) }, "[OrderPlaced "+c.trail+"]")
		}

		burst := []string{s.Ends(s.Buy(rig.Basket("mallory", "A")), "FULFILLED").OrderID, s.Ends(s.Buy(rig.Basket("mallory", "A")), "FULFILLED").OrderID}
		burst = append(burst, s.Buy(rig.Basket("mallory", "A")))
		for _, id := range burst {
			s.Ends(id, "CANCELLED FRAUD")
		}
		s.AwaitEvent(burst[0], message.FraudDetected)

		report := s.Settled()
		paid := report.Payments
		s.Equal("the books", fmt.Sprint(report.Orders, paid.Paid, paid.Declined, paid.Refunded+paid.CancelledBeforeCharge, report.Net), "map[CANCELLED:8 FULFILLED:2] 2 1 5 map[USD:10.00]")
		s.Equal("stock", []int64{s.Available("A"), s.Available("B")}, "[97 0]")
		checkQueries(s)
	}, stores...)
}

func checkQueries(s *rig.Shop) {
	stats, err := s.Stats(s.Context())
	s.Equal("the stats", fmt.Sprint(stats, err), "{0 0 map[CANCELLED:8 FULFILLED:2]} <nil>")
	for filter, want := range map[orders.Filter]string{
		{Status: order.Fulfilled}: "[late happy]", {Attention: true}: "[late]", {Reference: "none"}: "[]",
		{CustomerID: "mallory", Status: order.Cancelled}: "[mallory mallory mallory]",
	} {
		var customers []string
		for paging, more := (api.Paging{Limit: 1}), true; more; more = paging.Cursor != "" {
			page, err := s.Orders(s.Context(), filter, paging)
			s.Must(err)
			for _, o := range page.Items {
				customers = append(customers, o.CustomerID)
			}
			paging.Cursor = page.Next
		}
		s.Equal(fmt.Sprintf("%+v", filter), customers, want)
	}
	for _, period := range []url.Values{nil, {"from": {"2000-01-01T00:00:01Z"}, "to": {"2999-01-01"}}} {
		s.Until("revenue", func() any {
			revenue, err := s.Revenue(s.Context(), period)
			s.Must(err)
			return fmt.Sprintf("%d %s %s", revenue[0].Orders, revenue[0].Revenue, revenue[0].AverageOrder)
		}, "2 10.00 5.00")
		top, err := s.TopProducts(s.Context(), period)
		s.Equal("top products", fmt.Sprint(top, err), "[{A USD 3 7.50 0.00} {B USD 1 2.50 0.00}] <nil>")
	}
	none, err := s.Revenue(s.Context(), url.Values{"to": {"2001-01-01"}})
	s.Equal("revenue before the shop opened", fmt.Sprint(none, err), "[] <nil>")
	days, err := s.Revenue(s.Context(), url.Values{"interval": {"day"}, "timezone": {"Asia/Kolkata"}})
	s.Must(err)
	s.Equal("the start of a day in India", days[0].Start.Format("15:04 -07:00"), "00:00 +05:30")
	sameDay, err := s.Revenue(s.Context(), url.Values{"to": {days[0].Start.Format("2006-01-02")}, "timezone": {"Asia/Kolkata"}})
	s.Equal("revenue before that date", fmt.Sprint(sameDay, err), "[] <nil>")
	for _, zone := range []string{"Mars/Olympus", "Local", "%2B01:00"} {
		s.Equal("the zone "+zone, s.HTTP("GET", "/sales/revenue?timezone="+zone, "").Status, "422")
	}
}
