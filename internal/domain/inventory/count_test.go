package inventory_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/inventory"
)

// totalsAt reads the whole history, where the service would look up one page.
func (s *store) totalsAt(t rapid.TB, moment time.Time) inventory.Totals {
	var history inventory.History
	for _, page := range s.Pages {
		history += page.Lines
	}
	totals, found, err := (history + s.product.History).At(moment)
	if err != nil {
		t.Fatalf("%v", err)
	}
	if !found {
		return s.product.Totals()
	}
	return totals
}

// save applies a setting with the past that it needs, and checks that a refusal changes nothing.
func (s *store) save(t rapid.TB, setting inventory.Setting) error {
	taken, before, movements := setting.TakenAt(s.Now), *s.product, len(s.Movements)
	past := inventory.Past{AtCount: s.totalsAt(t, taken), BeforeBookings: s.totalsAt(t, taken.Add(-inventory.BookedParcelsStay))}
	setting.SKU = "A"
	_, err := s.Set(setting, past, inventory.ByAdmin)
	if err != nil && (*s.product != before || len(s.Movements) != movements) {
		t.Fatalf("%v, but %+v became %+v", err, before, *s.product)
	}
	return err
}

func (s *store) wait(d time.Duration) { s.Now = s.Now.Add(d) }

// warehouse follows the units that are really on the shelf, with sums of its own.
type warehouse struct {
	*store
	onShelf int64
}

// trade makes one thing happen a little or much later. It takes single units, so that every report fits its order.
func (w *warehouse) trade(t *rapid.T) {
	w.wait(rapid.SampledFrom([]time.Duration{time.Microsecond, time.Minute, 9 * time.Hour}).Draw(t, "pause"))
	event := rapid.SampledFrom([]string{
		"deliver", "promise", "book", "ship", "run short", "restock", "discard", "cancel", "cancel a booking",
	}).Draw(t, "event")
	if event == "deliver" {
		w.Adjust(w.product, 3, inventory.ByAdmin, "")
		w.onShelf += 3
		return
	}
	r := w.order(1)
	w.wait(rapid.SampledFrom([]time.Duration{0, time.Second}).Draw(t, "handling"))
	switch event {
	case "book":
		w.DispatchAll(*r)
		w.onShelf--
	case "ship":
		w.move(t, r, entry(aftersale.Shipment, 1, 1, false))
		w.onShelf--
	case "run short":
		w.move(t, r, entry(aftersale.Shortage, 1, 1, false))
		w.onShelf--
	case "restock", "discard":
		w.DispatchAll(*r)
		if w.move(t, r, entry(aftersale.Return, 1, 1, event == "restock")); event == "discard" {
			w.onShelf--
		}
	case "cancel":
		w.release(r)
	case "cancel a booking":
		w.DispatchAll(*r)
		w.release(r)
	}
}

func TestACountThatIsSavedLateLeavesWhatIsReallyOnTheShelf(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := &warehouse{store: newStore(100), onShelf: rapid.Int64Range(90, 110).Draw(t, "really there")}
		for range rapid.IntRange(0, 20).Draw(t, "events before") {
			w.trade(t)
		}
		count := inventory.Setting{OnHand: new(w.onShelf), CountedAt: w.Now, ExcludesBooked: true}
		if rapid.Bool().Draw(t, "as available") {
			count.OnHand, count.Available = nil, new(w.onShelf-w.product.Committed)
		}
		// The count is sent several times, as after a lost reply, and the shop goes on trading in between.
		for range rapid.IntRange(1, 3).Draw(t, "times sent") {
			for range rapid.IntRange(0, 10).Draw(t, "events after") {
				w.trade(t)
			}
			if err := w.save(t, count); err != nil || w.product.OnHand() != w.onShelf {
				t.Fatalf("%d units are on the shelf, but the product has %s (%v)", w.onShelf, w.levels(), err)
			}
		}
		if violations := w.stocktake(); len(violations) > 0 {
			t.Fatalf("%v", violations)
		}
	})
}

func TestACountIsRefusedExactlyIfItMayPutBackRecentBookings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, pauses := newStore(100), rapid.SampledFrom([]time.Duration{time.Microsecond, 6 * time.Hour, 24 * time.Hour})
		var bookings []time.Time
		for range rapid.IntRange(0, 20).Draw(t, "orders") {
			s.wait(pauses.Draw(t, "pause"))
			if r := s.order(1); rapid.Bool().Draw(t, "booked") {
				s.DispatchAll(*r)
				bookings = append(bookings, s.Now)
			} else {
				s.move(t, r, entry(aftersale.Shipment, 1, 1, false))
			}
		}
		s.wait(pauses.Draw(t, "pause"))
		recent := int64(len(slices.DeleteFunc(bookings, func(at time.Time) bool { return s.Now.Sub(at) >= 24*time.Hour })))
		rise := rapid.Int64Range(-2, 2).Draw(t, "rise")
		count := inventory.Setting{OnHand: new(s.product.OnHand() + rise), ExcludesBooked: rapid.Bool().Draw(t, "excludes booked")}
		if rapid.Bool().Draw(t, "saved late") {
			count.CountedAt = s.Now
			s.wait(pauses.Draw(t, "delay"))
			s.DispatchAll(*s.order(5)) // A booking after the count is taken off it, so it makes no count ambiguous.
		}
		var want error
		if rise > 0 && recent > 0 && !count.ExcludesBooked {
			want = inventory.AmbiguousCountError{Booked: recent, Rise: rise}
		}
		if err := s.save(t, count); !errors.Is(err, want) {
			t.Fatalf("got %v, want %v", err, want)
		}
	})
}

func TestACountNeverUndoesOneThatWasTakenLater(t *testing.T) {
	s := newStore(10)
	s.wait(time.Hour)
	early := s.Now
	s.wait(time.Hour)
	s.count(3)
	if err := s.save(t, inventory.Setting{OnHand: new(int64(10)), CountedAt: early}); !errors.Is(err, inventory.ErrOutdatedCount) {
		t.Error(err)
	}
	if err := s.save(t, inventory.Setting{OnHand: new(int64(3)), CountedAt: early}); err != nil {
		t.Errorf("an earlier count that agrees with the later one: %v", err)
	}
	s.expect(t, "3 on hand, 0 committed, 3 available, 0 short")
}

func TestAShortageThatALateCountHadFoundIsTakenOutOnce(t *testing.T) {
	s := newStore(3)
	r, taken := s.order(3), s.Now
	s.wait(time.Minute)
	s.move(t, r, entry(aftersale.Shortage, 1, 2, false))
	if err := s.save(t, inventory.Setting{OnHand: new(int64(1)), CountedAt: taken}); err != nil {
		t.Fatal(err)
	}
	s.expect(t, "1 on hand, 1 committed, 0 available, 0 short")
}

func TestACountThatStartsTrackingAllowsForWhatLeftUntracked(t *testing.T) {
	s := newStore(0)
	s.set(inventory.Setting{Tracked: new(false)})
	taken := s.Now
	s.wait(time.Minute)
	s.DispatchAll(*s.order(4))
	if err := s.save(t, inventory.Setting{Tracked: new(true), OnHand: new(int64(10)), CountedAt: taken}); err != nil {
		t.Fatal(err)
	}
	s.expect(t, "6 on hand, 0 committed, 6 available, 0 short")
}
