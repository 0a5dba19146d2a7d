package inventory_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/inventory"
	"ordersaga/internal/domain/purchase"
)

// store is the rows of one product, A.
type store struct {
	inventory.Shelf
	product *inventory.Product
	orders  []*inventory.Reservation
	moves   []*inventory.AppliedEntry
}

func newStore(onHand int64) *store {
	s := new(store)
	s.Now, s.Find = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC), func(string) *inventory.Product { return s.product }
	s.count(onHand)
	return s
}

func (s *store) set(setting inventory.Setting) {
	setting.SKU, setting.ExcludesBooked = "A", true
	s.product, _ = s.Set(setting, inventory.Past{}, inventory.ByAdmin) // A count of the present that excludes bookings is never refused.
}

func (s *store) count(onHand int64) { s.set(inventory.Setting{OnHand: &onHand}) }

// order returns nil if the lines are refused.
func (s *store) order(quantities ...int64) *inventory.Reservation {
	r := &inventory.Reservation{Progress: new(inventory.Progress)}
	for _, quantity := range quantities {
		r.Items = append(r.Items, purchase.Line{SKU: "A", Quantity: quantity})
	}
	if s.Reserve(r.Items, r.Progress).Status != call.Done {
		return nil
	}
	s.orders = append(s.orders, r)
	return r
}

func (s *store) release(r *inventory.Reservation) {
	s.Release(*r)
	r.Released = true
}

func (s *store) move(t rapid.TB, r *inventory.Reservation, e *aftersale.Entry) {
	if err := s.Move(*r, e, ""); err != nil {
		t.Fatalf("%+v: %v", e, err)
	}
	s.moves = append(s.moves, &inventory.AppliedEntry{Entry: e})
}

func entry(kind aftersale.Kind, line int, quantity int64, restock bool) *aftersale.Entry {
	return &aftersale.Entry{Kind: kind, Lines: []aftersale.Units{{Line: line, SKU: "A", Quantity: quantity, Restock: restock}}}
}

func (s *store) levels() string {
	p := s.product
	return fmt.Sprintf("%d on hand, %d committed, %d available, %d short", p.OnHand(), p.Promised(), p.Available, p.Short)
}

func (s *store) expect(t rapid.TB, want string) {
	t.Helper()
	if got := s.levels(); got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	if violations := s.stocktake(); len(violations) > 0 {
		t.Fatalf("%v", violations)
	}
}

func (s *store) stocktake() []books.Violation {
	var stocktake books.Stocktake
	for _, r := range s.orders {
		stocktake.Reservation(*r)
	}
	for _, m := range s.moves {
		stocktake.Move(m)
	}
	for _, m := range s.Movements {
		stocktake.Movement(m)
	}
	stocktake.Product(s.product)
	return stocktake.Violations()
}

func TestACountBelowWhatIsPromisedIsShortUntilItIsMadeUp(t *testing.T) {
	s := newStore(5)
	first, second := s.order(3), s.order(2)
	s.count(5)
	s.expect(t, "5 on hand, 5 committed, 0 available, 0 short")
	s.count(2)
	s.expect(t, "2 on hand, 5 committed, 0 available, 3 short")
	s.set(inventory.Setting{Available: new(int64(0))})
	s.expect(t, "2 on hand, 5 committed, 0 available, 3 short")
	s.move(t, first, entry(aftersale.Shortage, 1, 1, false)) // The count has left this unit out already.
	s.expect(t, "2 on hand, 4 committed, 0 available, 2 short")
	s.Adjust(s.product, 1, inventory.ByAdmin, "found")
	s.expect(t, "3 on hand, 4 committed, 0 available, 1 short")
	s.release(second)
	s.expect(t, "3 on hand, 2 committed, 1 available, 0 short")
}

func TestAnUntrackedProductNeverRunsOutAndRemembersItsPromises(t *testing.T) {
	s := newStore(1)
	s.set(inventory.Setting{Tracked: new(false)})
	s.DispatchAll(*s.order(50))
	s.order(7)
	s.expect(t, "1 on hand, 0 committed, 1 available, 0 short")
	s.set(inventory.Setting{Tracked: new(true), OnHand: new(int64(10))})
	s.expect(t, "10 on hand, 7 committed, 3 available, 0 short")
}

func TestAReservationOfTheFirstReleaseIsDispatchedUnlessItsOrderIsOpen(t *testing.T) {
	s := newStore(0)
	s.product, s.Movements = &inventory.Product{SKU: "A", Available: 1, Reserved: 9, Supplied: 10}, nil
	for _, quantity := range []int64{2, 3, 4} {
		items := []purchase.Line{{SKU: "A", Quantity: quantity}}
		s.orders = append(s.orders, &inventory.Reservation{Items: items, Progress: new(inventory.Progress)})
	}
	open, overtaken, old := s.orders[0], s.orders[1], s.orders[2]
	s.expect(t, "1 on hand, 0 committed, 1 available, 0 short")
	s.Commit(*open)
	s.Commit(*open)
	s.DispatchAll(*overtaken)
	s.Commit(*overtaken)
	s.expect(t, "3 on hand, 2 committed, 1 available, 0 short")
	s.move(t, old, entry(aftersale.Return, 1, 1, true))
	s.release(old)
	s.expect(t, "7 on hand, 2 committed, 5 available, 0 short")
}

func TestAMoveThatDoesNotFitChangesNothing(t *testing.T) {
	s := newStore(5)
	r := s.order(3)
	s.move(t, r, entry(aftersale.Shipment, 1, 2, false))
	one := aftersale.Units{Line: 1, SKU: "A", Quantity: 1}
	for _, e := range []*aftersale.Entry{
		nil, entry(aftersale.Refund, 1, 1, false), entry(aftersale.Shipment, 0, 1, false), entry(aftersale.Shipment, 2, 1, false),
		entry(aftersale.Shortage, 1, 2, false), entry(aftersale.Return, 1, 4, true), entry(aftersale.Return, 1, -1, true),
		{Kind: aftersale.Shipment, Lines: []aftersale.Units{one, one}},
		{Kind: aftersale.Shipment, Lines: []aftersale.Units{{Line: 1, SKU: "B", Quantity: 1}}},
	} {
		if s.Move(*r, e, "") == nil {
			t.Errorf("%+v was applied", e)
		}
		s.expect(t, "3 on hand, 1 committed, 2 available, 0 short")
	}
}

// life is all that one order will tell inventory after its reservation.
type life struct {
	quantities        []int64
	entries           []*aftersale.Entry
	booked, cancelled bool
	// away is the units that end up outside the warehouse or written off, and waiting those that stay promised.
	away, waiting int64
}

// drawLife gives each unit a fate of its own, so that the expected figures share no sum with the rules.
func drawLife(t *rapid.T) (l life) {
	l.quantities = rapid.SliceOfN(rapid.Int64Range(1, 4), 1, 2).Draw(t, "quantities")
	l.booked, l.cancelled = rapid.Bool().Draw(t, "booked"), rapid.Bool().Draw(t, "cancelled")
	fates := []string{"unreported", "restocked", "discarded", "shipped", "short"}
	if l.booked {
		fates = fates[:3]
	}
	for i, quantity := range l.quantities {
		for range quantity {
			fate := rapid.SampledFrom(fates).Draw(t, "fate")
			returned := fate == "restocked" || fate == "discarded"
			if fate == "shipped" || returned && !l.booked {
				l.report(t, entry(aftersale.Shipment, i+1, 1, false))
			}
			if returned {
				l.report(t, entry(aftersale.Return, i+1, 1, fate == "restocked"))
			}
			if fate == "short" {
				l.report(t, entry(aftersale.Shortage, i+1, 1, false))
			}
			switch {
			case fate == "restocked", fate == "unreported" && l.cancelled:
			case fate == "unreported" && !l.booked:
				l.waiting++
			default:
				l.away++
			}
		}
	}
	return l
}

// report adds a unit to an earlier entry of its kind, or as an entry of its own.
func (l *life) report(t *rapid.T, e *aftersale.Entry) {
	i := slices.IndexFunc(l.entries, func(earlier *aftersale.Entry) bool { return earlier.Kind == e.Kind })
	if i < 0 || rapid.Bool().Draw(t, "apart") {
		l.entries = append(l.entries, e)
		return
	}
	unit, lines := e.Lines[0], l.entries[i].Lines
	if last := &lines[len(lines)-1]; last.Line == unit.Line && last.Restock == unit.Restock {
		last.Quantity++
	} else {
		l.entries[i].Lines = append(l.entries[i].Lines, unit)
	}
}

// arrivals returns the order's messages in any order. The service's rows keep a move or a release from coming twice.
func (l *life) arrivals(t *rapid.T, s *store, r *inventory.Reservation) []func() {
	messages := []func(){func() { s.Commit(*r) }}
	for _, e := range l.entries {
		messages = append(messages, func() { s.move(t, r, e) })
	}
	if l.booked {
		messages = append(messages, func() { s.DispatchAll(*r) }, func() { s.DispatchAll(*r) })
	}
	if l.cancelled {
		messages = append(messages, func() { s.release(r) })
	}
	return rapid.Permutation(messages).Draw(t, "arrivals")
}

func TestEachUnitEndsInOnePlaceInAnyOrderOfArrival(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, l := newStore(10), drawLife(t)
		for _, arrive := range l.arrivals(t, s, s.order(l.quantities...)) {
			arrive()
		}
		s.expect(t, fmt.Sprintf("%d on hand, %d committed, %d available, 0 short", 10-l.away, l.waiting, 10-l.away-l.waiting))
	})
}

func TestUnitsThatACountMissedAreWrittenOffOnceInAnyOrderOfArrival(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, l := newStore(10), drawLife(t)
		r, missing := s.order(l.quantities...), int64(0)
		for _, e := range l.entries {
			for _, units := range e.Lines {
				if e.Kind == aftersale.Shortage {
					missing += units.Quantity
				}
			}
		}
		found := s.product.Committed - missing
		s.count(found)
		for _, arrive := range l.arrivals(t, s, r) {
			arrive()
		}
		left := found - (l.away - missing)
		s.expect(t, fmt.Sprintf("%d on hand, %d committed, %d available, 0 short", left, l.waiting, left-l.waiting))
	})
}

func TestTheBooksBalanceAfterEveryChangeAndNoOrderTakesMoreThanIsFree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, units := newStore(10), rapid.Int64Range(0, 12)
		var underWay []func()
		t.Repeat(map[string]func(*rapid.T){
			"order": func(t *rapid.T) {
				l, before := drawLife(t), *s.product
				var wanted int64
				for _, quantity := range l.quantities {
					wanted += quantity
				}
				r := s.order(l.quantities...)
				if fits := before.Untracked || wanted <= before.OnHand()-before.Committed; fits != (r != nil) || !fits && *s.product != before {
					t.Fatalf("an order for %d made %+v of %+v", wanted, *s.product, before)
				}
				if r != nil {
					underWay = append(underWay, l.arrivals(t, s, r)...)
				}
			},
			"messages": func(t *rapid.T) {
				for range min(len(underWay), 4) {
					i := rapid.IntRange(0, len(underWay)-1).Draw(t, "message")
					underWay[i]()
					underWay = slices.Delete(underWay, i, i+1)
				}
			},
			"count": func(t *rapid.T) {
				onHand := units.Draw(t, "onHand")
				if s.set(inventory.Setting{OnHand: &onHand, Tracked: new(true)}); s.product.OnHand() != onHand {
					t.Fatalf("a count of %d left %s", onHand, s.levels())
				}
			},
			"available": func(t *rapid.T) {
				available := units.Draw(t, "available")
				if s.set(inventory.Setting{Available: &available}); s.product.Available != available {
					t.Fatalf("setting %d available left %s", available, s.levels())
				}
			},
			"adjust":  func(t *rapid.T) { s.Adjust(s.product, units.Draw(t, "delta")-6, inventory.ByAdmin, "") },
			"untrack": func(*rapid.T) { s.set(inventory.Setting{Tracked: new(false)}) },
			"wait":    func(*rapid.T) { s.Now = s.Now.Add(13 * time.Hour) },
			"": func(t *rapid.T) {
				if violations := s.stocktake(); len(violations) > 0 {
					t.Fatalf("%v", violations)
				}
			},
		})
	})
}

func TestSalesAreSummedByDayAndBetweenOtherMovements(t *testing.T) {
	s := newStore(20)
	s.DispatchAll(*s.order(1))
	s.DispatchAll(*s.order(2))
	s.Now = s.Now.Add(12 * time.Hour)
	r := s.order(4)
	s.DispatchAll(*r)
	s.move(t, r, entry(aftersale.Return, 1, 1, true))
	s.move(t, r, entry(aftersale.Return, 1, 1, false))
	s.release(r)
	s.DispatchAll(*s.order(5))
	var got []string
	for _, m := range append(s.Movements, s.product.Pending(s.Now)) {
		got = append(got, fmt.Sprintf("%s %+d=%d", m.Kind, m.Delta, m.OnHand))
	}
	const want = "count +20=20, sales -3=17, sales -4=13, return +1=14, write-off +0=14, cancellation +2=16, sales -5=11"
	if strings.Join(got, ", ") != want {
		t.Error(got)
	}
}

func TestAStocktakeNamesAnErrorInAnyRow(t *testing.T) {
	for _, c := range []struct {
		plant func(*store)
		rule  string
	}{
		{func(s *store) { s.product.Committed++ }, "stock-committed"},
		{func(s *store) { s.product.Short++ }, "stock-short"},
		{func(s *store) { s.product.Sold++ }, "stock-movements"},
		{func(s *store) { s.product.Untracked = true }, "stock-movements"},
		{func(s *store) { s.orders[0].Dispatch = inventory.Done }, "stock-committed"},
		{func(s *store) { s.orders[0].Lines[0].Restocked++ }, "stock-not-conserved"},
		{func(s *store) { s.orders[0].Lines[0].Discarded++ }, "stock-moves"},
		{func(s *store) { s.moves = s.moves[1:] }, "stock-moves"},
		{func(s *store) { s.moves[2].Entry.Lines[0].Restock = false }, "stock-moves"},
		{func(s *store) { s.Movements = s.Movements[1:] }, "stock-movements"},
		{func(s *store) { s.Movements = s.Movements[:3] }, "stock-movements"},
		{func(s *store) { s.Movements[1].Delta++ }, "stock-movements"},
		{func(s *store) { s.Movements[2].Units++ }, "stock-movements"},
	} {
		s := newStore(10)
		r := s.order(5)
		s.move(t, r, entry(aftersale.Shipment, 1, 3, false))
		s.move(t, r, entry(aftersale.Shortage, 1, 1, false))
		s.move(t, r, entry(aftersale.Return, 1, 1, true))
		s.expect(t, "7 on hand, 1 committed, 6 available, 0 short")
		c.plant(s)
		if got := s.stocktake(); !slices.ContainsFunc(got, func(v books.Violation) bool { return v.Rule == c.rule && v.SKU == "A" }) {
			t.Errorf("%s is not among %v", c.rule, got)
		}
	}
}
