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

const anOrder = `{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}]}`

// forRequests starts one embedded shop, for a test that no store or flow bears on.
func forRequests(t *testing.T) *rig.Shop {
	t.Parallel()
	s := rig.New(t, rig.Embedded, message.Choreography)
	open(s)
	return s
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
