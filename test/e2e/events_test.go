package e2e

import (
	"database/sql"
	"maps"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	_ "github.com/ncruces/go-sqlite3/driver"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/purchase"
	"ordersaga/test/rig"
)

func TestTheLogHasEachFactOnceAndACursorOutlastsARestart(t *testing.T) {
	s := alone(t)
	s.Start()
	s.Stock("A", 10)
	s.Stock("B", 10)
	id := s.Ends(s.Buy(rig.TaxedBasket("bob")), "FULFILLED").OrderID
	s.Settled()
	first, cursor := s.ReadLog("")
	s.Equal("the first event", []any{first[0].Type, first[0].SKU}, "[StockChanged A]")
	s.Main.Kill()
	s.Start()
	s.Report(id, "returns", `{"lines":[{"line":1,"quantity":1}]}`)
	s.Settled()
	later, _ := s.ReadLog(cursor)
	s.CheckLog(slices.Concat(first, later))
	s.Equal("the restocked product is announced", slices.ContainsFunc(later, func(e api.Event) bool { return e.SKU == "A" }), "true")
	s.Equal("personal data", strings.Contains(s.HTTP("GET", "/events", "").Body, "bob"), "false")
	s.Equal("the printed lines", strings.Count(s.CLI(0, "events", "--json").Out, "\n") == len(first)+len(later), "true")
	s.Equal("a page of one", strings.Count(s.HTTP("GET", "/events?limit=1&after="+cursor, "").Body, later[0].ID), "1")
}

func TestAWaitingReaderIsAnsweredByTheNextEvent(t *testing.T) {
	s := alone(t)
	s.Start()
	none, cursor := s.ReadLog("")
	var stocking sync.WaitGroup
	defer stocking.Wait() // The event can arrive before the answer to the request that caused it.
	stocking.Go(func() { s.Stock("A", 1) })
	page, err := s.Events(s.Context(), cursor, time.Minute)
	s.Must(err)
	s.Equal("the events before and after", []any{len(none), len(page.Items)}, "[0 1]")
}

func TestABadCursorIsRefusedByNameAndOneBehindLostEventsIsGone(t *testing.T) {
	s, other := alone(t), rig.New(t, rig.Embedded, rig.Flows[0])
	s.Start()
	other.Start()
	_, foreign := other.ReadLog("")
	s.Stock("A", 10)
	s.Ends(s.Buy(rig.Basket("bob", "A")), "FULFILLED")
	s.Settled()
	_, kept := s.ReadLog("")
	for cursor, want := range map[string]string{"x": "malformed", kept + "A": "malformed", kept[1:]: "malformed", foreign: "another shop's"} {
		answer := s.HTTP("GET", "/events?after="+cursor, "")
		s.Equal(answer.Body, []any{answer.Status, strings.Contains(answer.Body, want)}, "[400 true]")
	}
	backup := s.Backup()
	s.Stock("A", 20)
	s.Settled()
	_, lost := s.ReadLog(kept)
	s.Main.Stop()
	s.MoveTo(rig.Embedded)
	s.Restore(0, backup)
	s.Start()
	s.Equal("before the log has grown again", s.HTTP("GET", "/events?after="+lost, "").Status, "410")
	s.Stock("A", 30)
	s.Settled()
	s.Equal("once another event has its position", s.HTTP("GET", "/events?after="+lost, "").Status, "410")
	since, _ := s.ReadLog(kept)
	s.Equal("the events since the backup", len(since), "1")
}

func TestTheExampleMirrorEqualsTheAPI(t *testing.T) {
	s := alone(t).Simulated().With("--dispatch=reported")
	s.Start()
	file := filepath.Join(t.TempDir(), "mirror.db")
	mirror := func() {
		s.Settled()
		if out, err := exec.CommandContext(t.Context(), "go", "run", "../../examples/mirror", "-once", "-url", s.Main.URL, "-file", file).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	for _, sku := range []string{"A", "B", "never sold", "a/b ü"} {
		s.Stock(sku, 100)
	}
	ids := s.Rush(30, func(int) purchase.Draft { return rig.TaxedBasket("bob") })
	refused := s.Buy(rig.Basket("leaver", "unknown"))
	mirror()
	s.Regret(ids[0])
	s.Report(ids[1], "shipments", `{}`)
	s.Report(ids[1], "returns", `{"lines":[{"line":1,"quantity":1}]}`)
	s.Report(ids[2], "additions", `{"items":[{"sku":"a/b ü","quantity":1,"unitPrice":7}]}`)
	s.Report(ids[3], "address", `{"shippingAddress":"New Street"}`)
	s.Report(ids[4], "shortages", `{"lines":[{"line":2,"quantity":1}]}`)
	s.CLI(0, "customers", "erase", "leaver")
	mirror()

	want := map[string]string{}
	for _, id := range append(ids, refused) {
		want[id] = s.HTTP("GET", "/orders/"+id, "").Body
	}
	for product, err := range api.All(func(paging api.Paging) (api.List[api.Product], error) {
		return s.Products(s.Context(), "", nil, paging)
	}) {
		s.Must(err)
		want[product.SKU] = s.HTTP("GET", "/products/"+url.PathEscape(product.SKU), "").Body
	}
	db, err := sql.Open("sqlite3", file)
	s.Must(err)
	defer db.Close()
	rows, err := db.QueryContext(t.Context(), "SELECT * FROM orders UNION ALL SELECT * FROM products")
	s.Must(err)
	defer rows.Close()
	got := map[string]string{}
	for rows.Next() {
		var id, body string
		s.Must(rows.Scan(&id, &body))
		got[id] = body
	}
	if s.Must(rows.Err()); !maps.Equal(got, want) || len(got) != 35 {
		t.Errorf("the mirror has\n%v\nand the API\n%v", got, want)
	}
}
