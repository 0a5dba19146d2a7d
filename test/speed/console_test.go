package speed

import (
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"ordersaga/internal/api/client"
	"ordersaga/internal/app"
	"ordersaga/internal/bus"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/cashier"
	stock "ordersaga/internal/domain/inventory"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/inventory"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/service/payment"
	"ordersaga/internal/store"
	"ordersaga/test/rig"
)

var (
	consoleOrders = flag.Int("console-orders", 1_000_000, "orders in the shop of BenchmarkConsole, which has a product for every ten")
	consoleStore  = flag.String("console-store", "sqlite", "the store of BenchmarkConsole: sqlite or postgres")
)

// BenchmarkConsole times each page and search through HTTP, in a shop whose orders are spread over a year. Run it with -benchtime 5x.
func BenchmarkConsole(b *testing.B) {
	defer app.TuneRuntime()()
	shop := start(b, *consoleStore, app.Overrides{})
	genuine, old := fillShop(b, shop, *consoleOrders)
	since := func(days int) string { return "?from=" + time.Now().AddDate(0, 0, 1-days).Format(time.DateOnly) }
	for _, page := range [][3]string{
		{"overview", "/", "Sales today"},
		{"orders", "/console/orders", "WEB-"},
		{"orders by status", "/console/orders?status=CANCELLED", "No order matches"},
		{"order", "/console/orders/" + genuine.ID, "Payment approved"},
		{"refund form", "/console/orders/" + genuine.ID + "/refund?seen=0&amount=1&review=1", "Goes back"},
		{"search by reference", "/console/orders?q=" + strings.ToLower(old.Reference), old.ID},
		{"search by e-mail", "/console/orders?q=" + strings.ToUpper(old.Email), old.ID},
		{"search by customer", "/console/orders?q=" + old.CustomerID, old.ID},
		{"search by id", "/console/orders?q=" + old.ID[:18], old.ID},
		{"search for part", "/console/orders?q=example.com", "WEB-"},
		{"search for nothing", "/console/orders?q=nobody", "No order matches"},
		{"attention", "/console/attention", "WEB-"},
		{"dispatch", "/console/dispatch", "WEB-"},
		{"approvals", "/console/approvals", "No order waits"},
		{"dead letters", "/console/dead-letters", "No dead letters"},
		{"stock", "/console/stock", "SKU-"},
		{"stock sold out", "/console/stock?show=out", "Sold out<"},
		{"stock search", "/console/stock?q=" + fmt.Sprint("MUG+", *consoleOrders/10-1), "SKU-"},
		{"product", "/console/products/A", "Stock movements"},
		{"sales of 30 days", "/console/sales", "Revenue by day"},
		{"sales of a year", "/console/sales" + since(365), "Revenue by month"},
		{"best sellers of a day", "/console/sales/products" + since(2) + "&to=" + since(2)[len("?from="):], "Blue mug"},
		{"journal of a day", "/console/journal" + since(2) + "&to=" + since(2)[len("?from="):], "Of which tax"},
		{"journal of a year", "/console/journal" + since(365), "WEB-"},
		{"reconciliation", "/console/reconciliation", "Not checked yet"},
		{"API by e-mail", "/orders?email=" + strings.ToUpper(old.Email), old.ID},
		// These read all that their filter or period covers.
		{"best sellers of 30 days", "/console/sales/products" + since(30), "Blue mug"},
		{"best sellers of a year", "/console/sales/products" + since(365), "Blue mug"},
		{"search everywhere", "/console/orders?everywhere&q=nobody", "No order matches"},
		{"orders with a product", "/console/orders?sku=" + old.Items[0].SKU, old.ID},
	} {
		b.Run(page[0], func(b *testing.B) { timePage(b, shop.URL()+page[1], page[2]) })
	}
}

func timePage(b *testing.B, address, want string) {
	var slowest time.Duration
	for b.Loop() {
		began := time.Now()
		response, err := http.Get(address)
		must(b, err)
		body, err := io.ReadAll(response.Body)
		must(b, errors.Join(err, response.Body.Close()))
		if slowest = max(slowest, time.Since(began)); response.StatusCode != http.StatusOK || !strings.Contains(string(body), want) {
			b.Fatalf("%s answers %d, without %q", address, response.StatusCode, want)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "mean-ms")
	b.ReportMetric(slowest.Seconds()*1000, "slowest-ms")
}

// fillShop completes one order, and writes copies of it straight into the tables that pages list, search or add up. The tables
// that a page reads only by an order's key get no copies. It returns the real order and the oldest copy.
func fillShop(b *testing.B, shop *app.App, count int) (genuine, oldest *order.Order) {
	set, products := shop.Services, count/10
	server, err := client.New(shop.URL(), "")
	must(b, err)
	defer server.Close()
	_, _, err = set.Inventory.Set(b.Context(), stock.Setting{SKU: "A", Available: new(int64(10))})
	must(b, err)
	placed, err := server.Place(b.Context(), "", rig.Basket("bob", "A", "A"))
	must(b, err)
	genuine, err = set.Orders.Await(b.Context(), placed.OrderID, b.Context().Done())
	must(b, err)

	insert(b, set.Engine("inventory"), inventory.Products, products, func(n int) *stock.Product {
		return &stock.Product{SKU: fmt.Sprint("SKU-", n), Name: fmt.Sprint("Blue mug ", n), Available: int64(n % 5000), Supplied: int64(n % 5000)}
	})
	copyOf := func(n int) *order.Order { return copyOrder(genuine, n, count) }
	insert(b, set.Engine("orders"), orders.Orders, count, copyOf)
	insert(b, set.Engine("payment"), payment.Transactions, count, func(n int) *cashier.Transaction {
		o := copyOf(n)
		t := &cashier.Transaction{OrderID: o.ID, Number: "1", Time: o.PlacedAt, OrderReference: o.Reference, Kind: call.MovementCharge}
		t.Minor, t.Currency, t.Provider = o.Total.Units, o.Amount().Currency, "simulated"
		return t
	})
	for from := 0; from < count; from += engine.DefaultMaxBatch {
		var records []bus.Record
		for n := from; n < min(count, from+engine.DefaultMaxBatch); n++ {
			o := copyOf(n)
			subject := saga.Subject{OrderID: o.ID, Flow: o.Flow, Purchase: &o.Purchase}
			m := subject.Message(message.Fact{Type: message.OrderFulfilled, Time: o.PlacedAt}, 2)
			records = append(records, bus.Record{Topic: message.OrderEvents, Message: &m})
		}
		must(b, set.Engine("sales").Receive(b.Context(), records))
	}
	return genuine, copyOf(0)
}

// copyOrder gives a customer four orders on average, flags one order in a thousand, and leaves the last two days' to dispatch.
func copyOrder(genuine *order.Order, n, count int) *order.Order {
	const year = 365 * 24 * time.Hour
	o, random := genuine.Clone(), rand.New(rand.NewPCG(uint64(n), 0))
	o.PlacedAt = genuine.PlacedAt.Add(-year + year/time.Duration(count)*time.Duration(n)).Truncate(time.Microsecond)
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:], uint64(o.PlacedAt.UnixMilli())<<16|0x7000)
	binary.BigEndian.PutUint64(id[8:], random.Uint64())
	customer := random.IntN(count / 4)
	o.ID, o.Reference = id.String(), fmt.Sprint("WEB-", 1000+n)
	o.CustomerID, o.Email = fmt.Sprint("customer-", customer), fmt.Sprintf("Buyer.%d@example.com", customer)
	o.ShippingAddress = []byte(`{"name":"Bob Brown","street":"12 Mill Lane","city":"Leeds","postCode":"LS1 4AB"}`)
	o.Items = slices.Clone(o.Items)
	for i := range o.Items {
		o.Items[i].SKU = fmt.Sprint("SKU-", random.IntN(count/10))
	}
	if n%1000 == 999 {
		o.Attention, o.FlaggedAt = "The refund was refused.", o.PlacedAt
	}
	if genuine.PlacedAt.Sub(o.PlacedAt) < 48*time.Hour {
		o.DispatchMode = purchase.OnReport
	}
	return &o
}

func insert[R any](b *testing.B, e *engine.Engine, table *store.Table[R], count int, row func(n int) *R) {
	const atOnce = 10_000
	for from := 0; from < count; from += atOnce {
		change := store.Change{Table: table.Spec}
		for n := from; n < min(count, from+atOnce); n++ {
			encoded, err := table.Encode(row(n))
			must(b, err)
			change.Inserts = append(change.Inserts, encoded)
		}
		must(b, e.Store.Update(b.Context(), func(tx store.Tx) error { return tx.Write(b.Context(), []store.Change{change}) }))
	}
}
