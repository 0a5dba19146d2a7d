package speed

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"ordersaga/internal/app"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/invoicing"
	"ordersaga/internal/service/orders"
)

var (
	consoleOrders   = flag.Int("console-orders", 1_000_000, "orders in the shop of BenchmarkConsole")
	consoleProducts = flag.Int("console-products", 5000, "products in the shop of BenchmarkConsole")
	consoleStore    = flag.String("console-store", "sqlite", "the store of BenchmarkConsole: sqlite or postgres")
	consoleData     = flag.String("console-data", "", "a folder in which BenchmarkConsole keeps its SQLite shop for later runs of the same day")
	consolePages    = flag.String("console-pages", "", "a regular expression for the names of the pages that BenchmarkConsole times")
)

// page is a console page or an API list, with a text that its answer must contain.
type page struct{ name, path, want string }

var overview = page{"overview", "/", "Sales today"}

// BenchmarkConsole times every console page and API list through HTTP, and compares each with the overview. An iteration is a round that
// fetches each page once, so run it with -benchtime 3x or more. A page's ratio is the median of its ratios within the rounds.
func BenchmarkConsole(b *testing.B) {
	defer app.TuneRuntime()()
	shop := start(b, *consoleStore, app.Overrides{}, "--timezone=America/New_York", "--data="+cmp.Or(*consoleData, b.TempDir()))
	if oldestOrder(b, shop) == nil {
		largeShop{buy(b, start(b, "memory", app.Overrides{})), *consoleOrders, *consoleProducts}.fill(b, shop)
	}
	// A running shop does these in the background.
	must(b, shop.Services.Orders.Sign(b.Context()))
	must(b, shop.Services.Sales.Summarise(b.Context()))
	must(b, shop.Services.Payment.AddUpDays(b.Context()))
	old, chosen := oldestOrder(b, shop), regexp.MustCompile(*consolePages)
	documents, err := shop.Services.Invoicing.List(b.Context(), invoicing.Filter{OrderID: old.ID}, nil, 1)
	must(b, err)
	recent := buy(b, shop)
	// The audit service may lag behind checkout, and the page of an order shows what it has recorded.
	must(b, engine.Barrier(b.Context(), shop.Services.Engines, shop.Services.Engines))
	pages := slices.Concat(consolePagesOf(recent, old, documents.Items[0].Number), apiListsOf(old))
	pages = slices.Insert(slices.DeleteFunc(pages, func(p page) bool { return !chosen.MatchString(p.name) }), 0, overview)

	times, ratios := map[page][]float64{}, map[page][]float64{}
	for b.Loop() {
		// The overview is the divisor of every ratio, so a round takes the median of several fetches of it.
		var overviews []float64
		for range 9 {
			overviews = append(overviews, overview.fetch(b, shop))
		}
		for _, p := range pages {
			took := median(overviews)
			if p != overview {
				took = p.fetch(b, shop)
			}
			times[p], ratios[p] = append(times[p], took), append(ratios[p], took/median(overviews))
		}
	}

	slices.SortStableFunc(pages, func(p, q page) int { return cmp.Compare(median(ratios[q]), median(ratios[p])) })
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0) // The benchmark's own log is cut after ten lines.
	for _, p := range pages {
		_, err := fmt.Fprintf(table, "%s\t%8.1f ms\t%7.1f times the overview\n", p.name, median(times[p]), median(ratios[p]))
		must(b, err)
	}
	must(b, table.Flush())
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[overview]), "overview-ms")
	b.ReportMetric(median(ratios[pages[0]]), "slowest/overview")
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// oldestOrder returns nil for a shop that has not been filled.
func oldestOrder(b *testing.B, shop *app.App) *order.Order {
	found, err := shop.Services.Orders.List(b.Context(), orders.Filter{Reference: oldestReference}, nil, 1)
	must(b, err)
	return append(found.Items, nil)[0]
}

// fetch returns how many milliseconds the page takes.
func (p page) fetch(b *testing.B, shop *app.App) float64 {
	began := time.Now()
	response, err := http.Get(shop.URL() + p.path)
	must(b, err)
	body, err := io.ReadAll(response.Body)
	took := time.Since(began)
	must(b, errors.Join(err, response.Body.Close()))
	if response.StatusCode != http.StatusOK || !strings.Contains(string(body), p.want) {
		b.Errorf("%s answers %d, without %q: %.200s", p.path, response.StatusCode, p.want, body)
	}
	return took.Seconds() * 1000
}

// days returns the query for a period that begins and ends so many days ago.
func days(from, to int) string {
	date := func(ago int) string { return time.Now().AddDate(0, 0, -ago).Format(time.DateOnly) }
	return "?from=" + date(from) + "&to=" + date(to)
}

// midYear is a year that begins and ends in the middle of a month, wherever in its month today is.
func midYear() string {
	sinceMidMonth := (time.Now().Day() + 15) % 30
	return days(sinceMidMonth+364, sinceMidMonth)
}

func consolePagesOf(recent, old *order.Order, document string) []page {
	const none = "No order matches"
	localPart, _, _ := strings.Cut(old.Email, "@")
	return []page{
		{"menu", "/console/menu", "Orders"},
		{"orders", "/console/orders", "WEB-"},
		{"orders by status", "/console/orders?status=CANCELLED", none},
		{"orders of a rare SKU", "/console/orders?sku=" + rareSKU, old.ID},
		{"order", "/console/orders/" + recent.ID, "Payment approved"},
		{"refund form", "/console/orders/" + recent.ID + "/refund?seen=0&amount=1&review=1", "Goes back"},
		{"erase form", "/console/orders/" + old.ID + "/erase", old.CustomerID},
		{"search by reference", "/console/orders?q=" + strings.ToLower(old.Reference), old.ID},
		{"search by e-mail", "/console/orders?q=" + strings.ToUpper(old.Email), old.ID},
		{"search by customer", "/console/orders?q=" + old.CustomerID, ""},
		{"search by id", "/console/orders?q=" + old.ID[:18], old.ID},
		{"search for a common part", "/console/orders?q=example.com", "WEB-"},
		{"search for a rare part", "/console/orders?q=" + localPart, old.ID},
		{"search for nothing", "/console/orders?q=nobody", none},
		{"attention", "/console/attention", "POS/"},
		{"dispatch", "/console/dispatch", "WEB-"},
		{"blocked", "/console/blocked", "<h1>"},
		{"approvals", "/console/approvals", "No order waits"},
		{"returns", "/console/returns", "No return is expected"},
		{"awaited", "/console/awaited", "<h1>"},
		{"overdue", "/console/overdue", "<h1>"},
		{"refunds", "/console/refunds", "<h1>"},
		{"dead letters", "/console/dead-letters", "No dead letters"},
		{"stock", "/console/stock", "SKU-"},
		{"stock sold out", "/console/stock?show=out", "Sold out<"},
		{"stock search", "/console/stock?q=" + fmt.Sprint("MUG+", *consoleProducts-1), "SKU-"},
		{"product", "/console/products/A", "Stock movements"},
		{"sales of 30 days", "/console/sales", "Revenue by day"},
		{"sales of a year", "/console/sales" + midYear(), "Revenue by month"},
		{"best sellers of a day", "/console/sales/products" + days(2, 2), "Blue mug"},
		{"best sellers of 30 days", "/console/sales/products" + days(29, 0), "Blue mug"},
		{"best sellers of a year", "/console/sales/products" + midYear(), "Blue mug"},
		{"journal of a day", "/console/journal" + days(2, 2), "Of which tax"},
		{"journal of a year", "/console/journal" + midYear(), "Of which tax"},
		{"close a month", "/console/month", "Close a month"},
		{"close a year", "/console/month" + midYear(), "Close a month"},
		{"document", "/console/documents/" + document, document},
		{"reconciliation", "/console/reconciliation", "<h1>"},
	}
}

func apiListsOf(old *order.Order) []page {
	const none, some = `"items":[]`, `"items":[{`
	// The days of New York begin on an hour of UTC, and those of Kolkata on a half hour.
	newYork, kolkata := midYear()+"&timezone=America/New_York", midYear()+"&timezone=Asia/Kolkata"
	localPart, _, _ := strings.Cut(old.Email, "@")
	var lists []page
	for _, list := range [][2]string{
		{"/orders", some},
		{"/orders" + days(200, 100), some},
		{"/orders?status=FULFILLED", some},
		{"/orders?status=CANCELLED", none},
		{"/orders?customerId=" + old.CustomerID, old.ID},
		{"/orders?reference=" + old.Reference, old.ID},
		{"/orders?email=" + strings.ToUpper(old.Email), old.ID},
		{"/orders?attention=true", some},
		{"/orders?due=true", none},
		{"/orders?overdue=true", none},
		{"/orders?returnExpected=true", none},
		{"/orders?step=approval", none},
		{"/orders?dispatch=NONE", some},
		{"/orders?dispatch=NONE&to=" + time.Now().AddDate(0, 0, -7).Format(time.DateOnly), none},
		{"/orders?dispatch=PARTIAL", none},
		{"/orders?dispatch=COMPLETE", some},
		{"/orders?sku=" + rareSKU, old.ID},
		{"/orders?sku=SKU-0", some},
		{"/orders?sku=" + fmt.Sprint("SKU-", *consoleProducts-1), some},
		{"/orders?q=nobody", none},
		{"/orders?q=nobody&status=FULFILLED", none},
		{"/orders?q=ent", none},
		{"/orders?q=qz", none},
		{"/orders?q=00000", some},
		{"/orders?q=priya.novak", some},
		{"/orders?q=" + localPart, old.ID},
		{"/orders?q=" + old.Reference[len("WEB-"):], some},
		{"/orders?q=" + old.ID[len(old.ID)-8:], old.ID},
		{"/audit-events", some},
		{"/audit-events" + days(200, 100), some},
		{"/audit-events?orderId=" + old.ID, some},
		{"/audit-events?level=WARN", some},
		{"/audit-events?level=ERROR", none},
		{"/audit-events?service=payment", some},
		{"/audit-events?service=fraud", none},
		{"/events", some},
		{"/transactions" + newYork, some},
		{"/transactions?orderId=" + old.ID, some},
		{"/transactions?currency=JPY", none},
		{"/documents" + newYork, some},
		{"/documents?orderId=" + old.ID, some},
		{"/tax-report" + newYork, some},
		{"/tax-report" + kolkata, some},
		{"/postings" + newYork, some},
		{"/payouts" + newYork, none},
		{"/sales/revenue", some},
		{"/sales/revenue" + newYork + "&interval=day", some},
		{"/sales/revenue" + newYork + "&interval=hour", some},
		{"/sales/revenue" + kolkata + "&interval=month", some},
		{"/sales/revenue" + kolkata + "&interval=day", some},
		{"/sales/revenue" + kolkata + "&interval=hour", some},
		{"/sales/top-products", some},
		{"/sales/top-products" + newYork, some},
		{"/sales/top-products" + kolkata + "&by=revenue", some},
		{"/products", some},
		{"/products?q=nothing", none},
		{"/products?maxAvailable=0", some},
		{"/products/A/movements", some},
		{"/dead-letters", none},
		{"/reconciliation/accepted", none},
		{"/stats", "FULFILLED"},
	} {
		lists = append(lists, page{"GET " + list[0], list[0], list[1]})
	}
	return lists
}
