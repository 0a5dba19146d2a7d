package faults

import (
	"bufio"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/provider/stripe/stripetest"
	"ordersaga/test/rig"
)

const (
	aLine   = `{"sku":"A","quantity":1,"unitPrice":2.50}`
	anOrder = `{"customerId":"bob","items":[` + aLine + `]}`
)

var asForm = []string{"Content-Type", "application/x-www-form-urlencoded"}

// forRequests starts one embedded shop, for a test that no store or flow bears on.
func forRequests(t *testing.T) *rig.Shop {
	t.Parallel()
	s := rig.New(t, rig.Embedded, message.Choreography)
	open(s)
	return s
}

// numbered joins so many copies of a format, each with its number.
func numbered(format, separator string, count int) string {
	parts := make([]string, count)
	for n := range parts {
		parts[n] = fmt.Sprintf(format, n)
	}
	return strings.Join(parts, separator)
}

// verdict gives an answer's status and the detail of its problem.
func verdict(answer rig.Answer) string {
	var problem api.Problem
	_ = json.Unmarshal([]byte(answer.Body), &problem) // Any other body has no detail.
	return strings.TrimSpace(fmt.Sprint(answer.Status, " ", problem.Detail))
}

func refusedWithin(s *rig.Shop, maxBytes, status int, route, body string, headers ...string) {
	s.Helper()
	method, path, _ := strings.Cut(route, " ")
	if answer := s.HTTP(method, path, body, headers...); answer.Status != status || len(answer.Body) > maxBytes {
		s.Fatalf("%.80s with %.40s: %d and %d bytes, not %d and at most %d", route, body, answer.Status, len(answer.Body), status, maxBytes)
	}
}

func TestABodyOfManyUnknownFieldsGetsASmall422OnEveryRoute(t *testing.T) {
	s := forRequests(t)
	var described struct {
		Paths map[string]map[string]struct{ RequestBody json.RawMessage }
	}
	s.Must(json.Unmarshal([]byte(s.HTTP("GET", "/openapi.json", "").Body), &described))
	var routes []string
	for path, operations := range described.Paths {
		for method, operation := range operations {
			if operation.RequestBody != nil {
				routes = append(routes, strings.ToUpper(method)+" "+strings.NewReplacer("{id}", "x", "{sku}", "A").Replace(path))
			}
		}
	}
	s.Equal("the routes with a body were found", len(routes) > 10, "true")
	for _, fields := range []int{900, 1500, 30_000, 45_000} {
		for _, route := range routes {
			refusedWithin(s, 16<<10, 422, route, "{"+numbered(`"f%d":0`, ",", fields)+"}", "Idempotency-Key", "k")
		}
		for _, form := range []string{
			"orders/x/cancel", "selection/retry", "dead-letters/x/correct", "products/A/adjust", "stock/add", "reconciliation", "sign-in",
		} {
			refusedWithin(s, 16<<10, 422, "POST /console/"+form, numbered("f%d=%%00", "&", fields), asForm...)
		}
	}
}

func TestNoAnswerToABadRequestPassesAMegabyte(t *testing.T) {
	s := forRequests(t).With("--api-token=shop-token", "--admin-token="+rig.AdminToken)
	const megabyte = 1_000_000
	swelling := strings.Repeat("<", 500_000) // JSON and HTML both spell this character in four bytes or more.
	for _, c := range []struct {
		status      int
		route, body string
	}{
		{422, "POST /orders", `{"items":[` + numbered(`{"%d`+swelling[:230]+`":0}`, ",", 2000) + `]}`},
		{422, "POST /orders", `{"items":[` + numbered(`{"sku":%d,"quantity":"","unitPrice":"","x":0}`, ",", 2000) + `]}`},
		{422, "POST /orders/retry", `{"orderIds":[` + numbered("%d", ",", 70_000) + `]}`},
		{422, "POST /orders/x/resolve", `{"outcome":"` + swelling + `"}`},
		{422, "POST /orders/x/cancel", `{"` + swelling + `":0}`},
		{400, "PUT /products/A", swelling},
		{422, "POST /console/stock/add", swelling + "=%00"},
		{414, "GET /console/orders?q=" + strings.Repeat("'", 60_000), ""},
	} {
		refusedWithin(s, megabyte, c.status, c.route, c.body, asForm...)
	}
	s.Main.Stop()
	s.Start()
	refusedWithin(s, megabyte, 401, "POST /console/sign-in", "token=guess&next=/console/a"+swelling, asForm...)
}

// stall sends all but the last byte of a request of the largest size, and reports the status of any answer.
func stall(s *rig.Shop, answered chan<- int) net.Conn {
	connection, err := net.Dial("tcp", strings.TrimPrefix(s.Main.URL, "http://"))
	s.Must(err)
	s.Cleanup(func() { connection.Close() })
	const head = "POST /orders HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
	go fmt.Fprintf(connection, head+"%*s", api.MaxBodyBytes, api.MaxBodyBytes-1, "")
	go func() {
		if response, err := http.ReadResponse(bufio.NewReader(connection), nil); err == nil {
			response.Body.Close()
			answered <- response.StatusCode
		}
	}()
	return connection
}

func TestStalledUploadsAreBoundedByBytesAndSmallOrdersGetThrough(t *testing.T) {
	s := forRequests(t)
	const uploads, mostHeld = 100, 64 // That many are 32 MiB.
	answered := make(chan int, uploads)
	var stalled []net.Conn
	for range uploads {
		stalled = append(stalled, stall(s, answered))
	}
	for range uploads - mostHeld {
		s.Equal("an upload for which there is no room", <-answered, "503")
	}
	s.Ends(s.Buy(oneA(1)), "FULFILLED")
	unsized, err := http.Post(s.Main.URL+"/orders", "application/json", io.MultiReader(strings.NewReader(anOrder)))
	s.Must(err)
	unsized.Body.Close()
	s.Equal("a small order that declares no length", unsized.StatusCode, "202")

	for _, connection := range stalled {
		connection.Close()
	}
	for range uploads {
		s.Equal("a large order afterwards", s.HTTP("POST", "/orders", fmt.Sprintf("%*s", api.MaxBodyBytes, anOrder)).Status, "202")
	}
	tooLong, err := http.Post(s.Main.URL+"/orders", "", io.MultiReader(strings.NewReader(fmt.Sprintf("%*s", api.MaxBodyBytes+1, anOrder))))
	s.Must(err)
	tooLong.Body.Close()
	s.Equal("a byte too many, with no length declared", tooLong.StatusCode, "413")
}

func TestDeepNestingARepeatedFieldAndAMisspeltFilterAreRefusedByName(t *testing.T) {
	s := forRequests(t)
	with := func(address string) string {
		return `{"customerId":"bob","items":[` + aLine + `],"shippingAddress":` + address + `}`
	}
	nested := func(depth int) string { return strings.Repeat(`{"":`, depth) + "0" + strings.Repeat("}", depth) }
	const tooDeep = " is nested deeper than the limit of 32 levels"
	for _, c := range [][4]string{
		{"POST", "/orders", with(`{"a":` + strings.Repeat("[", 8000) + strings.Repeat("]", 8000) + `}`),
			"422 body.shippingAddress" + tooDeep},
		{"POST", "/orders", with(nested(32)), "422 body.shippingAddress" + tooDeep},
		{"POST", "/orders", with(nested(31)), "202"},
		{"POST", "/orders/x/cancel", `{"note":` + nested(8000) + `}`, "422 body.note" + tooDeep},
		{"POST", "/orders", `{"customerId":"bob","items":[` + aLine + `,{"sku":"A","quantity":1,"unitPrice":9,"unitPrice":1}]}`,
			"422 body.items[1].unitPrice is given twice"},
		{"POST", "/orders", with(`{"to":[{},"x",{"zip":1,"z\u0069p":2}]}`), "422 body.shippingAddress.to[2].zip is given twice"},
		{"POST", "/orders", with(`{"zip":1,"ZIP":{"zip":1}}`), "202"},
		{"PUT", "/products/A", `{"available":1,"available":2}`, "422 body.available is given twice"},
		{"PUT", "/products/A", `{"available":1,"Available":2}`, "422 body.Available is given twice"},
		{"GET", "/sales/revenue?from=2026-01-01&from=2020-01-01", "", "422 query.from is given twice"},
		{"GET", "/sales/revenue?form=a;b", "", "422 query.form is not a known parameter"},
	} {
		s.Equal(c[0]+" "+c[1], verdict(s.HTTP(c[0], c[1], c[2])), c[3])
	}
	for _, path := range []string{
		"/sales/revenue", "/sales/top-products", "/orders", "/products", "/audit-events", "/dead-letters", "/stats", "/reconciliation",
	} {
		s.Equal(path, verdict(s.HTTP("GET", path+"?form=2026-01-01", "")), "422 query.form is not a known parameter")
	}
	page := s.HTTP("POST", "/console/stock/add", "sku=A&count=1&count=2", asForm...)
	s.Equal("a form with a field twice", []any{page.Status, strings.Contains(page.Body, "Count is given twice")}, "[422 true]")
}

func TestAWaitUntilActionEndsWhenTheCustomerMustAct(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		id := s.pay(stripetest.NeedsAction)
		// The wait outlasts the client's patience, so only an early answer arrives.
		impatient := http.Client{Timeout: api.MaxWait * 3 / 4}
		response, err := impatient.Get(s.Main.URL + "/orders/" + id + "?wait=1m&until=action")
		s.Must(err)
		defer response.Body.Close()
		var o api.Order
		s.Must(json.NewDecoder(response.Body).Decode(&o))
		s.Equal("the order", []any{o.Status, o.PaymentAction != nil}, "[PENDING_PAYMENT true]")
		s.deliver(s.stripe.FinishPayment(id, true))
		s.Ends(id, "FULFILLED")
	})
}

func TestJSONOutputHoldsNoCharacterThatATerminalObeys(t *testing.T) {
	s := forRequests(t)
	const obeyed, escaped = "\u009b\u202e\u007f", `\u009b\u202e\u007f`
	id := s.Buy(rig.Basket(obeyed, "A"))
	for _, output := range []rig.Output{
		s.CLI(0, "orders", "show", id, "--json"), s.CLI(0, "orders", "list", "--json"),
		rig.Run(t, "order_id,customer_id,sku,quantity,unit_price\n1,"+obeyed+",A,1,1\n", "import", "orders", "-", "--dry-run"),
	} {
		if strings.ContainsAny(output.Out, obeyed) || !strings.Contains(output.Out, escaped) || !json.Valid([]byte(output.Out)) {
			t.Errorf("%+q", output.Out)
		}
	}
}

func TestAnOrderWhoseIDLooksLikeAPathCanBeAddressed(t *testing.T) {
	rig.EachIn(t, rig.Flows[:1], func(s *rig.Shop) {
		open(s)
		b := s.Browse()
		for _, id := range []string{"/", ".", "..", "-", "a/../b"} {
			s.Topics().Write(message.Orders, id, request(id))
			s.Equal("the order by its path", s.Ends(id, "FULFILLED").OrderID, id)
			s.Equal("the order by its query", strings.Contains(s.HTTP("GET", "/orders/-?id="+id, "").Body, `"orderId":"`+id+`"`), "true")
			s.CLI(0, "orders", "show", id)

			link := regexp.MustCompile(`class="name" href="([^"]+)"`).FindStringSubmatch(s.HTTP("GET", "/console/orders?q="+id, "").Body)
			b.Open(html.UnescapeString(link[1]))
			b.Press("Cancel order")
			b.Fill("note", "from the console")
			b.Submit()
			b.Shows("You asked to cancel the order")
			s.Ends(id, "CANCELLED REQUESTED")
			s.Regret(id)
		}
		s.Settled()
	}, rig.Platform{Store: "sqlite", Kafka: true})
}

func TestASKUThatLooksLikeAPathCanBeAddressed(t *testing.T) {
	s := forRequests(t)
	for n, sku := range []string{"/", ".", "..", "-"} {
		s.Stock(sku, int64(n))
		_, err := s.Adjust(s.Context(), sku, "k", api.Adjustment{Delta: 10})
		s.Must(err)
		want := fmt.Sprintf(`{"sku":%q,"name":"","available":%d,"reserved":0,"committed":0,"onHand":%[2]d,"short":0,"tracked":true}`, sku, n+10)
		s.Equal("the product by its query", strings.TrimSpace(s.HTTP("GET", "/products/-?sku="+sku, "").Body), want)
	}
}
