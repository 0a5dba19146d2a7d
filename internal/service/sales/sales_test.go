package sales_test

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"strconv"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/sales"
	"ordersaga/internal/store/memory"
	"ordersaga/internal/wire/iso4217"
)

// shop is the sales service on its own.
type shop struct {
	rapid.TB
	*sales.Service
	engine *engine.Engine
}

func open(t rapid.TB) shop {
	e := engine.New(engine.Config{Schema: sales.Schema, Store: memory.New(sales.Schema), Now: engine.Clock, Log: slog.New(slog.DiscardHandler)})
	return shop{t, sales.New(e), e}
}

func (s shop) must(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

// receive delivers the events as one batch.
func (s shop) receive(events ...message.Message) {
	records := make([]bus.Record, len(events))
	for i := range events {
		records[i].Message = &events[i]
	}
	s.must(s.engine.Receive(context.Background(), records))
}

func (s shop) recount() []books.Violation {
	var recount books.Recount
	for sale, err := range sales.OldestFirst(context.Background(), s.engine.Reader()) {
		s.must(err)
		recount.Sale(sale)
	}
	for total, err := range sales.Totals(context.Background(), s.engine.Reader(), time.Time{}, time.Time{}) {
		s.must(err)
		recount.Total(total)
	}
	return recount.Violations()
}

// sold is a fulfilled order with the events that it has published.
type sold struct {
	id      string
	bought  *purchase.Purchase
	account *aftersale.Account
	events  []message.Message
}

func sell(t rapid.TB, id string, at time.Time, draft purchase.Draft) *sold {
	draft.CustomerID, draft.Currency = "bob", "GBP"
	bought, faults := draft.Check(iso4217.Find)
	if bought.PlacedAt = at; len(faults) > 0 {
		t.Fatal(faults)
	}
	o := &sold{id: id, bought: &bought, account: aftersale.Open(&bought, paymentsOf(&bought, true), true)}
	o.publish(message.OrderFulfilled, "", nil)
	return o
}

// paymentsOf is empty for an order whose plan has no payment.
func paymentsOf(bought *purchase.Purchase, paid bool) payment.Ledger {
	if !paid {
		return nil
	}
	return payment.Ledger{{Kind: payment.Charge, Outcomes: []payment.Outcome{{Status: payment.Succeeded, Moved: payment.Amount{Minor: bought.Total.Units}}}}}
}

func (o *sold) publish(kind message.Type, part string, entry *aftersale.Entry) {
	o.events = append(o.events, message.Message{Fact: message.Fact{Type: kind}, OrderID: o.id, Part: part, Entry: entry, Seq: 1, Purchase: o.bought})
}

// ask does nothing if the account refuses the request.
func (o *sold) ask(request aftersale.Request) {
	if plan, err := o.account.Plan("", request, time.Time{}); err == nil {
		entry := plan.Entry
		o.account.Enter("", entry)
		kinds := map[aftersale.Kind]message.Type{
			aftersale.Return: message.OrderReturned, aftersale.Refund: message.RefundRequested, aftersale.Shortage: message.ShortageReported,
		}
		o.publish(kinds[entry.Kind], strconv.Itoa(len(o.events)), entry)
	}
}

func pence(units int64) money.Decimal { return money.Decimal{Units: units, Scale: 2} }

func TestSalesKeepGoodsShippingAndTaxApartAndAreNetOfWhatWentBack(t *testing.T) {
	s, o := open(t), sell(t, "o", time.Date(2026, 1, 1, 9, 30, 0, 0, time.UTC), purchase.Draft{Items: []purchase.Line{
		{SKU: "MUG", Quantity: 3, UnitPrice: pence(1000), Discount: "3", Tax: "5.40"}, {SKU: "TOWEL", Quantity: 1, UnitPrice: pence(700)},
	}, Charges: []purchase.Charge{{Kind: purchase.Shipping, Amount: pence(400), Tax: "0.80"}, {Kind: purchase.Discount, Amount: pence(500)}}})
	expect := func(want string) {
		t.Helper()
		s.receive(o.events...)
		revenue, err := s.Revenue(t.Context(), sales.Scope{}, "")
		s.must(err)
		got := ""
		for _, r := range revenue {
			got = fmt.Sprint(r.Revenue, " = ", r.Goods, r.Shipping, r.Fees, r.Tax, " after ", r.Refunded, " ")
		}
		top, err := s.TopProducts(t.Context(), sales.Scope{}, true, 10)
		if got += fmt.Sprint(top); err != nil || got != want {
			t.Errorf("got  %s (%v)\nwant %s", got, err, want)
		}
	}
	expect("39.20 = 29.00 4.00 0.00 6.20 after 0.00 [{MUG GBP 3 28.29 0.00} {TOWEL GBP 1 6.11 0.00}]")
	o.ask(aftersale.Request{Kind: aftersale.Return, Lines: []aftersale.Units{{Line: 1, Quantity: 1}}})
	o.ask(aftersale.Request{Kind: aftersale.Refund, Amount: money.Given(pence(480)), For: purchase.Shipping})
	o.ask(aftersale.Request{Kind: aftersale.Return, Lines: []aftersale.Units{{Line: 2, Quantity: 1}}, KeepMoney: true})
	expect("24.97 = 21.37 0.00 0.00 3.60 after 14.23 [{MUG GBP 2 18.86 9.43} {TOWEL GBP 0 6.11 0.00}]")
	o.publish(message.OrderCancelled, "", nil)
	expect("[]")
}

// clockChanges has a zone with an instant near which its clocks change, or are not whole hours from UTC.
var clockChanges = [][2]string{
	{"UTC", "2026-01-31T23:00:00Z"}, {"Asia/Kolkata", "2026-01-31T18:30:00Z"}, {"Asia/Kathmandu", "2026-01-31T18:15:00Z"},
	{"Europe/London", "2026-03-29T01:00:00Z"}, {"Europe/London", "2026-10-25T01:00:00Z"}, {"America/St_Johns", "2026-11-01T04:30:00Z"},
	{"Australia/Lord_Howe", "2026-04-04T15:00:00Z"}, {"Australia/Lord_Howe", "2026-10-03T15:30:00Z"},
	{"America/Havana", "2026-03-08T05:00:00Z"}, {"America/Havana", "2026-11-01T05:00:00Z"}, {"Asia/Amman", "2021-10-28T22:00:00Z"},
	{"Africa/Monrovia", "1971-02-01T00:44:30Z"}, // Its hours then began in the middle of a quarter of an hour of UTC.
}

func localChange(t rapid.TB, change [2]string) time.Time {
	zone, err := time.LoadLocation(change[0])
	at, _ := time.Parse(time.RFC3339, change[1])
	if err != nil {
		t.Fatal(err)
	}
	return at.In(zone)
}

// labels tell intervals apart by what the clock shows. An hour that is repeated has another offset.
var labels = map[sales.Interval]string{sales.Hour: "2006-01-02 15 -0700", sales.Day: time.DateOnly, sales.Month: "2006-01"}

func TestAnIntervalStartsAtTheFirstInstantThatTheClocksPutInIt(t *testing.T) {
	for _, change := range clockChanges {
		for quarter := -120; quarter < 120; quarter++ {
			at := localChange(t, change).Add(time.Duration(quarter) * 15 * time.Minute)
			for interval, label := range labels {
				start := interval.Start(at)
				if start.After(at) || start.Format(label) != at.Format(label) || start.Add(-1).Format(label) == at.Format(label) {
					t.Fatalf("the %s of %s in %s starts at %s", interval, at, change[0], start)
				}
			}
		}
	}
}

func anySold(t *rapid.T, id string, at time.Time) *sold {
	amount := func(least, most int64) money.Decimal { return pence(rapid.Int64Range(least, most).Draw(t, "amount")) }
	draft := purchase.Draft{TaxIncluded: rapid.Bool().Draw(t, "included")}
	for range rapid.IntRange(1, 3).Draw(t, "lines") {
		draft.Items = append(draft.Items, purchase.Line{
			SKU: rapid.SampledFrom([]string{"A", "B"}).Draw(t, "sku"), Quantity: rapid.Int64Range(1, 3).Draw(t, "quantity"),
			UnitPrice: amount(500, 2000), Discount: money.Given(amount(0, 100)), Tax: money.Given(amount(0, 100)),
		})
	}
	for range rapid.IntRange(0, 3).Draw(t, "charges") {
		kind := rapid.SampledFrom([]purchase.ChargeKind{purchase.Shipping, purchase.Fee, purchase.Discount}).Draw(t, "kind")
		draft.Charges = append(draft.Charges, purchase.Charge{Kind: kind, Amount: amount(0, 99)})
	}
	o := sell(t, id, at, draft)
	o.account = aftersale.Open(o.bought, paymentsOf(o.bought, rapid.Bool().Draw(t, "paid")), rapid.Bool().Draw(t, "dispatched"))
	for range rapid.IntRange(0, 4).Draw(t, "requests") {
		o.ask(aftersale.Request{
			Kind:   rapid.SampledFrom([]aftersale.Kind{aftersale.Return, aftersale.Shortage, aftersale.Refund}).Draw(t, "request"),
			Lines:  []aftersale.Units{{Line: rapid.IntRange(1, len(draft.Items)).Draw(t, "line"), Quantity: 1}},
			Amount: money.Given(amount(1, 900)), KeepMoney: rapid.Bool().Draw(t, "keep"),
		})
	}
	return o
}

func TestReportsAgreeWithTheOrdersAccountsInAnyZoneWhateverComesTwiceOrLate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		change := localChange(t, rapid.SampledFrom(clockChanges).Draw(t, "zone"))
		near := func() time.Time {
			return change.Add(time.Duration(rapid.IntRange(-160, 160).Draw(t, "time")) * 10 * time.Minute)
		}
		scope := sales.Scope{Zone: change.Location()}
		if rapid.Bool().Draw(t, "bounded") {
			scope.From, scope.To = near(), near()
		}
		interval := rapid.SampledFrom([]sales.Interval{sales.Hour, sales.Day, sales.Month}).Draw(t, "interval")

		var events []message.Message
		want := map[string]int64{}
		for n := range rapid.IntRange(1, 8).Draw(t, "orders") {
			at := near()
			o, inScope := anySold(t, strconv.Itoa(n), at.UTC()), scope.To.IsZero() || (!at.Before(scope.From) && at.Before(scope.To))
			if rapid.IntRange(0, 3).Draw(t, "fate") == 3 {
				o.publish(message.OrderCancelled, "", nil)
			} else if label, left := at.Format(labels[interval]), o.account.Worth().Total(); inScope {
				want[label+" orders"]++
				want[label+" revenue"] += left
				want[label+" parts"] += left
				want[label+" refunded"] += o.bought.Total.Units - left
				for _, line := range o.account.Lines {
					want[line.SKU] += line.Ordered - line.Short - line.Returned
				}
			}
			events = append(events, o.events...)
		}
		events = rapid.Permutation(append(events, rapid.SliceOf(rapid.SampledFrom(events)).Draw(t, "repeats")...)).Draw(t, "order")
		s := open(t)
		for len(events) > 0 {
			batch := rapid.IntRange(1, len(events)).Draw(t, "batch")
			s.receive(events[:batch]...)
			if events = events[batch:]; rapid.Bool().Draw(t, "summarise") {
				s.must(s.Summarise(context.Background()))
			}
		}

		got := s.reported(scope, interval)
		maps.DeleteFunc(want, isZero)
		if violations := s.recount(); !maps.Equal(got, want) || len(violations) > 0 {
			t.Fatalf("got  %v\nwant %v\n%v", got, want, violations)
		}
	})
}

func isZero(_ string, figure int64) bool { return figure == 0 }

// reported has both reports' figures that are not zero, with money in pence.
func (s shop) reported(scope sales.Scope, interval sales.Interval) map[string]int64 {
	inPence := func(sum money.Sum) int64 { return money.Optional(sum.String()).Decimal().Units }
	figures := map[string]int64{}
	revenue, err := s.Revenue(context.Background(), scope, interval)
	s.must(err)
	for _, r := range revenue {
		label := r.Start.Format(labels[interval])
		figures[label+" orders"], figures[label+" revenue"], figures[label+" refunded"] = r.Orders, inPence(r.Revenue), inPence(r.Refunded)
		figures[label+" parts"] = inPence(r.Goods) + inPence(r.Shipping) + inPence(r.Fees) + inPence(r.Tax)
	}
	top, err := s.TopProducts(context.Background(), scope, false, 10)
	s.must(err)
	for _, product := range top {
		figures[product.SKU] = product.Units
	}
	maps.DeleteFunc(figures, isZero)
	return figures
}
