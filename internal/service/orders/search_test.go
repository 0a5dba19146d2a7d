package orders_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/service"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/store"
	"ordersaga/test/rig/inprocess"
)

func segmentsOf(count int) inprocess.Option {
	return func(s *service.Settings) { s.Orders.SegmentOrders = count }
}

// sign waits until the orders so far are old enough to be signed, and signs them.
func sign(s *inprocess.Shop) {
	s.Jump(time.Minute)
	s.Must(s.Orders.Sign(s.Context()))
}

func rowsOf(s *inprocess.Shop, table string) int {
	spec := orders.Schema.Tables[slices.IndexFunc(orders.Schema.Tables, func(t *store.Spec) bool { return t.Name == table })]
	count, err := s.Engine("orders").Reader().Count(s.Context(), spec, store.Query{})
	s.Must(err)
	return count
}

func listed(s *inprocess.Shop, filter orders.Filter, limit int) (all []*order.Order) {
	for after, more := store.Cursor(nil), true; more; more = after != nil {
		page, err := s.Orders.List(s.Context(), filter, after, limit)
		s.Must(err)
		all, after = append(all, page.Items...), page.Next
	}
	return all
}

func idsOf(list []*order.Order) (ids []string) {
	for _, o := range list {
		ids = append(ids, o.ID)
	}
	return ids
}

// picks is the meaning of a filter, worked out from one order without any index.
func picks(f orders.Filter, o *order.Order) bool {
	hasText := func(field string) bool { return strings.Contains(strings.ToLower(field), strings.ToLower(f.Text)) }
	hasSKU := func(line purchase.Line) bool { return f.SKU == "" || line.SKU == f.SKU }
	return slices.ContainsFunc([]string{o.ID, o.Reference, o.CustomerID, o.Email}, hasText) && slices.ContainsFunc(o.Account().Items, hasSKU) &&
		(f.Status == "" || f.Status == o.Status) && (f.Dispatch == "" || f.Dispatch == o.Dispatch()) &&
		!o.PlacedAt.Before(f.From) && (f.To.IsZero() || o.PlacedAt.Before(f.To))
}

func TestASearchFindsWhatAScanFindsHoweverFarSigningHasGot(outer *testing.T) {
	word := rapid.StringOfN(rapid.SampledFrom([]rune("abAÉé1%K\u212a")), 1, 6, -1)
	sku := rapid.SampledFrom([]string{"A", "B", `C"é`, "unknown"})
	day := rapid.Map(rapid.IntRange(1, 6), func(day int) time.Time { return time.Date(2020, 3, day, 0, 0, 0, 0, time.UTC) })
	rapid.Check(outer, func(t *rapid.T) {
		s := inprocess.New(outer, segmentsOf(rapid.IntRange(1, 4).Draw(t, "segment")))
		s.Stock(`C"é`, 100)
		anyOrder := func(t *rapid.T) *order.Order {
			all := listed(s, orders.Filter{}, 1000)
			if len(all) == 0 {
				t.Skip("there is no order yet")
			}
			return all[rapid.IntRange(0, len(all)-1).Draw(t, "order")]
		}
		buy := func(t *rapid.T, more string) {
			s.Buy(fmt.Sprintf(`{"customerId":%q,"reference":%q,"email":"x%d@example.org","items":[{"sku":%q,"quantity":1,"unitPrice":1}]%s}`,
				word.Draw(t, "customer"), word.Draw(t, "reference"), rapid.IntRange(0, 20).Draw(t, "email"), sku.Draw(t, "sku"), more))
		}
		t.Repeat(map[string]func(*rapid.T){
			"buy":    func(t *rapid.T) { buy(t, "") },
			"import": func(t *rapid.T) { buy(t, `,"history":{"placedAt":"`+day.Draw(t, "day").Format(time.RFC3339)+`"}`) },
			"sign":   func(*rapid.T) { sign(s) },
			// The order may refuse an addition or an erasure, and the search must be right either way.
			"add":   func(t *rapid.T) { _ = ask(s, anyOrder(t).ID, add(sku.Draw(t, "sku"), 1, "")); s.Run() },
			"erase": func(t *rapid.T) { _, _ = s.Orders.EraseCustomer(s.Context(), anyOrder(t).CustomerID); s.Run() },
			"search": func(t *rapid.T) {
				all := listed(s, orders.Filter{}, 1000)
				filters := []orders.Filter{
					{Text: word.Draw(t, "text")}, {SKU: sku.Draw(t, "sku")}, {Text: purchase.ErasedCustomer}, {Dispatch: aftersale.None},
					{Dispatch: aftersale.Complete},
					{Text: "@EXAMPLE", From: day.Draw(t, "from"), To: day.Draw(t, "to")}, {Text: "a", SKU: "B", Status: order.Fulfilled},
				}
				if len(all) > 0 {
					o := anyOrder(t)
					filters = append(filters, orders.Filter{Text: strings.ToUpper(o.Reference)}, orders.Filter{Text: o.ID[3:]})
				}
				for _, filter := range filters {
					want := slices.DeleteFunc(slices.Clone(all), func(o *order.Order) bool { return !picks(filter, o) })
					if got := listed(s, filter, rapid.IntRange(1, 9).Draw(t, "limit")); !slices.Equal(idsOf(got), idsOf(want)) {
						t.Fatalf("%+v finds %v, and a scan %v", filter, idsOf(got), idsOf(want))
					}
				}
			},
		})
	})
}

// countingStore counts the orders that scans return.
type countingStore struct {
	store.Store
	orders *int
}

type countingReader struct {
	store.Reader
	orders *int
}

func (c countingStore) Report(ctx context.Context, work func(store.Reader) error) error {
	return c.Store.Report(ctx, func(reader store.Reader) error { return work(countingReader{reader, c.orders}) })
}

func (c countingReader) Scan(ctx context.Context, table *store.Spec, query store.Query) ([]store.Row, error) {
	rows, err := c.Reader.Scan(ctx, table, query)
	if table == orders.Orders.Spec {
		*c.orders += len(rows)
	}
	return rows, err
}

func TestASearchOfSignedOrdersReadsOnlyTheBlocksThatMayMatch(t *testing.T) {
	s := inprocess.New(t, segmentsOf(100), inprocess.ReportedDispatch)
	s.Stock("A", 1000)
	rare := buyAs(s, "needle", "ann", "", "B")
	for n := range 199 {
		buyAs(s, fmt.Sprint("WEB-", n), fmt.Sprint("customer-", n), "", "A")
	}
	s.Stock("C", 1)
	s.Report(rare, add("C", 1, ""))
	sign(s)
	s.Equal("segments and marks", []int{rowsOf(s, "search_segments"), rowsOf(s, "search_marks")}, "[2 0]")
	read := 0
	s.Engine("orders").Store = countingStore{s.Engine("orders").Store, &read}
	for _, filter := range []orders.Filter{{Text: "EEDL"}, {SKU: "B"}, {SKU: "C"}} {
		read = 0
		if found := idsOf(listed(s, filter, 10)); !slices.Equal(found, []string{rare}) || read > 10 {
			t.Errorf("%+v finds %v by reading %d orders", filter, found, read)
		}
	}
}

func TestAnErasureDeletesTheSignatureThatKnewTheCustomer(t *testing.T) {
	s := inprocess.New(t, segmentsOf(1))
	buyAs(s, "r1", "ann", "ann@example.org", "A")
	buyAs(s, "r2", "bob", "", "A")
	sign(s)
	s.Equal("shards before", rowsOf(s, "search_shards"), "2")
	_, err := s.Orders.EraseCustomer(s.Context(), "ann")
	s.Must(err)
	s.Equal("shards after", rowsOf(s, "search_shards"), "1")
	sign(s)
	s.Equal("shards once signed again", rowsOf(s, "search_shards"), "2")
}

// racingStore has another instance do something between a report and whatever its caller does next.
type racingStore struct {
	store.Store
	afterReport func()
}

func (r racingStore) Report(ctx context.Context, work func(store.Reader) error) error {
	defer r.afterReport()
	return r.Store.Report(ctx, work)
}

func TestAnOrderThatCommitsWhileItsSegmentIsBeingSignedIsFound(t *testing.T) {
	for _, otherSigns := range []bool{false, true} {
		s, reports := inprocess.New(t, segmentsOf(1)), 0
		buyAs(s, "first", "ann", "", "A")
		var late string
		s.Engine("orders").Store = racingStore{s.Engine("orders").Store, func() {
			if reports++; reports == 2 { // The first report looks for stale segments, and the second reads the orders to sign.
				if late = s.Buy(past("")); otherSigns {
					sign(s)
				}
			}
		}}
		for range 2 {
			sign(s)
			s.Equal("the late customer's orders", idsOf(listed(s, orders.Filter{Text: s.Order(late).CustomerID}, 10)), "["+late+"]")
		}
		s.Equal("segments", rowsOf(s, "search_segments"), "2")
	}
}

func TestASignatureThatWasMadeBeforeAnErasureIsNotStoredAfterIt(t *testing.T) {
	s, reports := inprocess.New(t, segmentsOf(1)), 0
	buyAs(s, "r1", "ann", "ann@example.org", "A")
	s.Engine("orders").Store = racingStore{s.Engine("orders").Store, func() {
		if reports++; reports == 2 { // The second report has read the order for its signature.
			_, err := s.Orders.EraseCustomer(s.Context(), "ann")
			s.Must(err)
		}
	}}
	sign(s)
	s.Equal("shards after the erasure", rowsOf(s, "search_shards"), "0")
	sign(s)
	s.Equal("shards once signed again", rowsOf(s, "search_shards"), "1")
}

func TestASearchInCapitalsFindsAGreekNameThatEndsInSigma(t *testing.T) {
	s := inprocess.New(t, segmentsOf(1))
	lower, upper := buyAs(s, "r1", "Νίκος", "", "A"), buyAs(s, "r2", "ΝΊΚΟΣ", "", "A")
	for _, state := range []string{"before signing", "after signing"} {
		for _, text := range []string{"νίκος", "ΝΊΚΟΣ"} {
			s.Equal(text+" "+state, idsOf(listed(s, orders.Filter{Text: text}, 10)), fmt.Sprint([]string{upper, lower}))
		}
		sign(s)
	}
}

func TestAFulfilledOrderWhoseUnitsWereAllShortIsListedAsNotDispatched(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch)
	id := s.Buy(inprocess.Basket)
	s.Report(id, ofFirstLine(aftersale.Shortage, 2))
	s.Equal("the list", idsOf(listed(s, orders.Filter{Dispatch: aftersale.None}, 10)), "["+id+"]")
}
