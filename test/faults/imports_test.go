package faults

import (
	"strings"
	"testing"

	"ordersaga/internal/api"
	"ordersaga/internal/service/orders"
)

func TestAnImportChargesOnlyOpenOrdersAndSendsNothingThatStripeWouldDecline(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		const header, paid = "order_id,sku,quantity,unit_price,Status,payment_method\n", "old,A,1,2.50,Paid,"
		stopped := importFile(s.Shop, header+paid+"\nnew,A,1,2.50,Unpaid,\n", "orders")
		s.Equal("a file without methods", []any{stopped.Code, strings.Contains(stopped.Err, "--column payment_method=")}, "[2 true]")

		imported := importFile(s.Shop, header+paid+"pm_card\nnew,A,1,2.50,Unpaid,pm_card\n", "orders")
		s.Equal("a file with methods", imported.Out, "1 accepted, 0 duplicate, 0 refused, 1 skipped\n")
		placed, err := s.Orders(s.Context(), orders.Filter{}, api.Paging{Limit: 10})
		if s.Must(err); len(placed.Items) != 1 || placed.Items[0].Reference != "new" {
			s.Fatalf("the orders are %+v", placed.Items)
		}
		s.ledger(s.Ends(placed.Items[0].OrderID, "FULFILLED").OrderID, "[succeeded 250 usd]")
	})
}
