package e2e

import (
	"net/http"
	"strings"
	"testing"

	"ordersaga/internal/api"
	"ordersaga/internal/service/orders"
)

// couponExport has two vases of 20.00 and shipping of 8.00, of which a coupon pays 3.00. Both are taxed at 10%.
const couponExport = "Name,Shipping,Taxes,Total,Discount Amount,Lineitem quantity,Lineitem price,Lineitem sku,Subtotal,Tax 1 Name\n" +
	"#1,8.00,4.50,49.50,3.00,2,20.00,VASE,40.00,GST 10%\n"

func TestAnImportedCouponForShippingIsShownAndLeavesTheGoodsTheirWorth(t *testing.T) {
	s := alone(t).WithAllCapabilities()
	s.Start()
	s.Stock("VASE", 2)
	says(t, importText(s, couponExport, "orders"), 0, "1 accepted")
	placed, err := s.Orders(s.Context(), orders.Filter{}, api.Paging{Limit: 1})
	s.Must(err)
	id := s.Ends(placed.Items[0].OrderID, "FULFILLED").OrderID
	says(t, s.CLI(0, "orders", "show", id), 0, "shipping discount")
	s.Equal("the console shows it", strings.Contains(s.HTTP(http.MethodGet, "/console/orders/"+id, "").Body, "Shipping discount"), "true")

	s.Report(id, "returns", `{"lines":[{"line":1,"quantity":1}]}`)
	s.Money(id, "49.50 captured, 22.00 refunded, 0.00 disputed")
	s.Report(id, "refunds", `{"for":"shipping","amount":5.50}`)
	s.Money(id, "49.50 captured, 27.50 refunded, 0.00 disputed")
	s.Settled()
}

func TestAnOrderThatWasImportedWithItsDiscountAndTaxOnTheGoodsIsNotPlacedAgain(t *testing.T) {
	s := alone(t)
	s.Start()
	s.Stock("VASE", 4)
	earlier := s.HTTP(http.MethodPost, "/orders", `{"customerId":"guest-#1","reference":"#1","channel":"import",`+
		`"items":[{"sku":"VASE","quantity":2,"unitPrice":20,"tax":4.5}],`+
		`"charges":[{"kind":"shipping","amount":8},{"kind":"discount","amount":3}]}`, "Idempotency-Key", "import:#1")
	s.Equal("the earlier import", earlier.Status, "202")
	says(t, importText(s, couponExport, "orders"), 1, "0 accepted, 0 duplicate, 1 refused", "it was imported before")
	s.Equal("net", s.Settled().Net, "map[USD:49.50]")
}
