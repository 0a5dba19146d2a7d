package orders_test

import (
	"fmt"
	"testing"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/store"
	"ordersaga/test/rig/inprocess"
)

// buyAs places an order that the lists of these tests show by its reference.
func buyAs(s *inprocess.Shop, reference, customer, email, sku string) string {
	s.Helper()
	if email != "" {
		email = fmt.Sprintf(`"email":%q,`, email)
	}
	return s.Buy(fmt.Sprintf(`{"reference":%q,%s%s`, reference, email, inprocess.BasketOf(customer, sku)[1:]))
}

// lists checks the references of a whole list, when it is read in pages of each of several sizes.
func lists(s *inprocess.Shop, what string, read func(after store.Cursor, limit int) (store.Page[order.Order], error), want string) {
	s.Helper()
	for _, limit := range []int{1, 2, 100} {
		var references []string
		var after store.Cursor
		for more := true; more && len(references) < 100; more = after != nil {
			page, err := read(after, limit)
			if s.Must(err); len(page.Items) > limit {
				s.Errorf("%s: a page of at most %d has %d orders", what, limit, len(page.Items))
			}
			for _, o := range page.Items {
				references = append(references, o.Reference)
			}
			after = page.Next
		}
		s.Equal(fmt.Sprintf("%s, in pages of %d", what, limit), references, want)
	}
}

func TestEachFilterPagesThroughItsOrdersNewestFirst(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch)
	s.Report(buyAs(s, "r1", "Zoë", "Zoe@Example.org", "A"), shipment)
	buyAs(s, "r2", "bob", "zoe@example.org", "B")
	between := s.Now()
	buyAs(s, "r3", "bob", "", "unknown")
	s.Provider.Always(call.Refund, inprocess.Refuse)
	s.Report(buyAs(s, "r4", "Bob", "Zoe@Example.org", "A"), refund("1"))

	for _, c := range []struct {
		filter orders.Filter
		want   string
	}{
		{orders.Filter{}, "[r4 r3 r2 r1]"},
		{orders.Filter{Status: order.Cancelled}, "[r3]"},
		{orders.Filter{CustomerID: "bob"}, "[r3 r2]"},
		{orders.Filter{CustomerID: "bob", Status: order.Fulfilled}, "[r2]"},
		{orders.Filter{Reference: "r2"}, "[r2]"},
		{orders.Filter{Attention: true}, "[r4]"},
		{orders.Filter{Attention: true, Email: "other@example.org"}, "[]"},
		{orders.Filter{From: between}, "[r4 r3]"},
		{orders.Filter{To: between}, "[r2 r1]"},
		{orders.Filter{Email: "ZOE@example.ORG"}, "[r4 r2 r1]"},
		{orders.Filter{Text: "ZOË"}, "[r1]"},
		{orders.Filter{Text: "%"}, "[]"},
		{orders.Filter{SKU: "A"}, "[r4 r1]"},
		{orders.Filter{Dispatch: aftersale.Complete}, "[r1]"},
		{orders.Filter{Dispatch: aftersale.None, Status: order.Fulfilled}, "[r4 r2]"},
	} {
		lists(s, fmt.Sprintf("%+v", c.filter), func(after store.Cursor, limit int) (store.Page[order.Order], error) {
			return s.Orders.List(s.Context(), c.filter, after, limit)
		}, c.want)
	}
}

func TestASearchByNameListsAnOrderOnceThoughSeveralOfItsFieldsMatch(t *testing.T) {
	s := inprocess.New(t)
	buyAs(s, "pip", "Pip", "", "A")
	buyAs(s, "r2", "pippa", "", "A")
	buyAs(s, "r3", "PIP", "", "A")
	buyAs(s, "PiP", "bob", "", "A")
	lists(s, "the search", func(after store.Cursor, limit int) (store.Page[order.Order], error) {
		return s.Orders.Named(s.Context(), "pip", "", after, limit)
	}, "[PiP r3 pip]")
}

func TestTheWarehousesListHasWhatIsLeftToShipOldestFirst(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch)
	buyAs(s, "first", "bob", "", "A")
	s.Report(s.Buy(inprocess.BasketWith(`"reference":"partial"`)), ofFirstLine(aftersale.Shipment, 1))
	s.Report(buyAs(s, "shipped", "bob", "", "A"), shipment)
	s.Act(buyAs(s, "blocked", "bob", "", "A"), orders.Block(""))
	s.Act(buyAs(s, "cancelled", "bob", "", "A"), orders.Cancel(""))
	buyAs(s, "last", "bob", "", "A")
	lists(s, "awaiting dispatch", func(after store.Cursor, limit int) (store.Page[order.Order], error) {
		return s.Orders.AwaitingDispatch(s.Context(), after, limit)
	}, "[first partial last]")
	awaiting, err := s.Orders.CountAwaitingDispatch(s.Context())
	s.Must(err)
	blocked, err := s.Orders.CountBlocked(s.Context())
	s.Must(err)
	s.Equal("awaiting and blocked", []int{awaiting, blocked}, "[3 1]")
}
