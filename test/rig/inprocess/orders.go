package inprocess

import (
	"crypto/rand"
	"fmt"
	"strings"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/inventory"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/ops/reconcile"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/service/payment"
	"ordersaga/internal/wire"
)

// Basket is an order for two of A, for 20.00 USD.
const Basket = `{"customerId":"bob","items":[{"sku":"A","quantity":2,"unitPrice":10}]}`

// TaxedBasket is three of A, a B, shipping and a discount, for 39.20 USD of which 6.20 is tax. One A is worth 9.43.
const TaxedBasket = `{"customerId":"bob",
	"items":[{"sku":"A","quantity":3,"unitPrice":10,"discount":3,"tax":5.40},{"sku":"B","quantity":1,"unitPrice":7}],
	"charges":[{"kind":"shipping","amount":4,"tax":0.80},{"kind":"discount","amount":5}]}`

// BasketWith is Basket with more fields, such as `"plan":"digital"`.
func BasketWith(fields string) string { return "{" + fields + "," + Basket[1:] }

// BasketOf is an order for one unit of a product, for 10.00 USD.
func BasketOf(customer, sku string) string {
	return fmt.Sprintf(`{"customerId":%q,"items":[{"sku":%q,"quantity":1,"unitPrice":10}]}`, customer, sku)
}

// Parse returns the purchase that an order's JSON describes.
func (s *Shop) Parse(body string) purchase.Purchase {
	s.Helper()
	bought, err := wire.ParsePurchase([]byte(body), Currencies)
	s.Must(err)
	return bought
}

// Stock sets the units available of a product.
func (s *Shop) Stock(sku string, units int64) {
	s.Helper()
	_, _, err := s.Inventory.Set(s.Context(), inventory.Setting{SKU: sku, Available: &units})
	s.Must(err)
}

// Available reads the units available of a product.
func (s *Shop) Available(sku string) int64 {
	s.Helper()
	product, err := s.Inventory.Product(s.Context(), sku)
	s.Must(err)
	return product.Available
}

// Buy places an order without a key, calls Run, and returns the order's id.
func (s *Shop) Buy(body string) string {
	s.Helper()
	placement, err := s.Orders.Place(s.Context(), "", s.Parse(body))
	s.Must(err)
	s.Run()
	return placement.OrderID
}

// Act applies an action that the order must accept, and calls Run.
func (s *Shop) Act(id string, action orders.Action) {
	s.Helper()
	_, err := s.Orders.ActOn(s.Context(), action, id)
	s.Must(err)
	s.Run()
}

// Resolve is Act for a person's word on what was settled outside.
func (s *Shop) Resolve(id string, as order.Resolution) {
	s.Helper()
	s.Act(id, orders.Resolve(order.ResolveRequest{Resolution: as}))
}

// Report makes a request after checkout that the order must accept, under a new key. It calls Run, and returns the request's id.
func (s *Shop) Report(id string, request aftersale.Request) string {
	s.Helper()
	partID, _, err := s.Orders.Admit(s.Context(), id, rand.Text(), request, "")
	s.Must(err)
	s.Run()
	return partID
}

// Order reads an order.
func (s *Shop) Order(id string) *order.Order {
	s.Helper()
	o, err := s.Orders.Order(s.Context(), id)
	s.Must(err)
	return o
}

// Status spells an order's status, its reason if it has one, and whether it needs a person, such as "CANCELLING REQUESTED flagged".
func (s *Shop) Status(id string) string {
	s.Helper()
	o := s.Order(id)
	status := strings.TrimSpace(fmt.Sprint(o.Status, " ", o.Reason))
	if o.Attention != "" {
		status += " flagged"
	}
	return status
}

// Journal spells an order's rows in the money journal, such as "[charge 20.00 refund -5.00]".
func (s *Shop) Journal(id string) (rows []string) {
	s.Helper()
	page, err := s.Payment.List(s.Context(), payment.Filter{OrderID: id}, nil, 100)
	s.Must(err)
	for _, t := range page.Items {
		rows = append(rows, fmt.Sprint(t.Kind, " ", t.Money().Decimal()))
	}
	return rows
}

// Settled calls Run and reconciles the books. They must balance, with no open order and no dead letter.
func (s *Shop) Settled() *books.Report {
	s.Helper()
	s.Run()
	report, err := reconcile.New(s.Set).Run(s.Context())
	if s.Must(err); !report.Balanced || !report.Settled() || report.DeadLetters > 0 {
		s.Fatalf("the books: %+v", report)
	}
	return report
}
