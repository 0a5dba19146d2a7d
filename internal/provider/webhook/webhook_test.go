package webhook_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/provider/outbound"
	"ordersaga/internal/provider/webhook"
)

func TestNewsAfterCheckoutSaysWhatHappened(t *testing.T) {
	bodies := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
	}))
	defer server.Close()
	recipient, err := webhook.New(outbound.Config{URL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	bought, lines := &purchase.Purchase{Draft: purchase.Draft{CustomerID: "c"}}, []aftersale.Units{{Line: 1, SKU: "A", Quantity: 2}}
	for want, request := range map[string]call.Request{
		`"lines":[{"line":1,"sku":"A","quantity":2}],"carrier":"DPD","trackingNumber":"T","kind":"shipment"`: {
			Operation: call.NotifyShipped, Entry: &aftersale.Entry{Kind: aftersale.Shipment, Lines: lines, Carrier: "DPD", TrackingNumber: "T"},
		},
		`"refund":{"amount":6,"goods":5,"shipping":0,"fees":0,"tax":1},"kind":"refund","providerReference":"re_1"`: {
			Operation: call.NotifyRefunded, Reference: "re_1",
			Entry: &aftersale.Entry{Kind: aftersale.Refund, Refund: aftersale.AmountsOf(purchase.Split{Goods: 5, Tax: 1}, bought)},
		},
		`"kind":"chargeback","amount":4.50,"providerReference":"du_1"`: {
			Operation: call.NotifyDisputed, Entry: &aftersale.Entry{Kind: "chargeback", Amount: "4.50", Reference: "du_1"},
		},
	} {
		request.Key, request.OrderID, request.PartID, request.Purchase = "k", "o", "o_1", bought
		if outcome := recipient.Call(t.Context(), request); outcome.Status != call.Done {
			t.Fatalf("%+v", outcome)
		}
		want = `{"type":"` + string(request.Operation) + `","timestamp":"0001-01-01T00:00:00Z",` +
			`"data":{"orderId":"o","customerId":"c","id":"o_1",` + want + `}}`
		if got := <-bodies; got != want {
			t.Errorf("sent %s\nwant %s", got, want)
		}
	}
}
