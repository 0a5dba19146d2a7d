package sales_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
	figures "ordersaga/internal/domain/sales"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/sales"
	"ordersaga/internal/store"
)

func TestBestSellersAreTheSumOfTheSalesHoweverOldTheSummariesAre(t *testing.T) {
	start := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	instant := rapid.Custom(func(t *rapid.T) time.Time {
		day := rapid.SampledFrom([]int{0, 1, 30, 31, 32, 45, 59, 60, 61, 91}).Draw(t, "day")
		return start.AddDate(0, 0, day).Add(time.Duration(rapid.IntRange(-4, 4).Draw(t, "time")) * 20 * time.Minute)
	})
	rapid.Check(t, func(t *rapid.T) {
		s, count := open(t), 0
		var unsent []message.Message
		t.Repeat(map[string]func(*rapid.T){
			"sell": func(t *rapid.T) {
				count++
				o := anySold(t, strconv.Itoa(count), instant.Draw(t, "placed"))
				if rapid.IntRange(0, 3).Draw(t, "fate") == 3 {
					o.publish(message.OrderCancelled, "", nil)
				}
				s.receive(o.events[0])
				unsent = append(unsent, o.events[1:]...)
			},
			"change":    func(*rapid.T) { s.receive(unsent...); unsent = nil },
			"summarise": func(*rapid.T) { s.must(s.Summarise(context.Background())) },
			"": func(t *rapid.T) {
				var scope sales.Scope
				if rapid.Bool().Draw(t, "bounded") {
					scope.From, scope.To = instant.Draw(t, "from"), instant.Draw(t, "to")
				}
				top, err := s.TopProducts(context.Background(), scope, false, 10)
				s.must(err)
				got := map[string]string{}
				for _, p := range top {
					got[p.SKU] = fmt.Sprint(p.Units, p.Revenue)
				}
				wrong, err := sales.WrongSummaries(context.Background(), s.engine.Reader())
				if want := s.scanProducts(scope); !maps.Equal(got, want) || len(wrong) > 0 || err != nil {
					t.Fatalf("got  %v\nwant %v\n%v %v", got, want, wrong, err)
				}
			},
		})
	})
}

// scanProducts adds up each product's units and revenue from the single sales.
func (s shop) scanProducts(scope sales.Scope) map[string]string {
	sums := map[string]figures.Figure{}
	for sale, err := range sales.OldestFirst(context.Background(), s.engine.Reader()) {
		s.must(err)
		for _, total := range sale.Totals(+1) {
			if total.SKU != "" && !sale.Time.Before(scope.From) && (scope.To.IsZero() || sale.Time.Before(scope.To)) {
				sums[total.SKU] = sums[total.SKU].Plus(total.Figure)
			}
		}
	}
	spelt := map[string]string{}
	for sku, sum := range sums {
		if sum.Count > 0 || !sum.Revenue.IsZero() {
			spelt[sku] = fmt.Sprint(sum.Count, sum.Revenue)
		}
	}
	return spelt
}

func TestAReportReadsASummaryAndReconciliationFindsAWrongOne(t *testing.T) {
	const sku = "A \"b\"\nc"
	s, draft := open(t), purchase.Draft{Items: []purchase.Line{{SKU: sku, Quantity: 1, UnitPrice: pence(100)}}}
	s.receive(sell(t, "o", time.Date(2020, 1, 9, 9, 0, 0, 0, time.UTC), draft).events...)
	s.must(s.Summarise(t.Context()))
	expect := func(units, orders int64, violations int) {
		t.Helper()
		top, err := s.TopProducts(t.Context(), sales.Scope{}, false, 10)
		s.must(err)
		revenue, err := s.Revenue(t.Context(), sales.Scope{}, sales.Hour)
		s.must(err)
		wrong, err := sales.WrongSummaries(t.Context(), s.engine.Reader())
		if s.must(err); len(top) != 1 || top[0].SKU != sku || top[0].Units != units || revenue[0].Orders != orders || len(wrong) != violations {
			t.Errorf("got %v and %v with the violations %v", top, revenue, wrong)
		}
	}
	expect(1, 1, 0)
	plant := func(name, lines string) {
		table := sales.Schema.Tables[slices.IndexFunc(sales.Schema.Tables, func(t *store.Spec) bool { return t.Name == name })]
		planted := store.Change{Table: table, Updates: []store.Row{{{Text: "2020-01"}, {Text: lines}}}}
		s.must(s.engine.Store.Update(t.Context(), func(tx store.Tx) error { return tx.Write(t.Context(), []store.Change{planted}) }))
	}
	plant("product_summaries", fmt.Sprintf("GBP 7 1.00 0 %q\n", sku))
	expect(7, 1, 1)
	plant("revenue_summaries", "GBP 5 1.00 0 0 0 0 1578560400\n")
	expect(7, 5, 2)
}

func TestEarlierSalesGetTheTotalsThatNewOnesHave(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, ctx, start := open(t), context.Background(), time.Date(2020, 1, 31, 23, 0, 0, 0, time.UTC)
		for n := range rapid.IntRange(1, 8).Draw(t, "orders") {
			s.receive(anySold(t, strconv.Itoa(n), start.Add(time.Duration(rapid.IntRange(0, 9).Draw(t, "time"))*10*time.Minute)).events...)
		}
		var deletions []store.Change
		for _, table := range sales.Schema.Tables {
			rows, err := s.engine.Reader().Scan(ctx, table, store.Query{Limit: 100})
			s.must(err)
			for _, row := range rows {
				if table.Migration == 3 {
					deletions = append(deletions, store.Change{Table: table, Deletes: []string{row[0].Text}})
				}
			}
		}
		s.must(s.engine.Store.Update(ctx, func(tx store.Tx) error { return tx.Write(ctx, deletions) }))
		s.engine.MaxBatch = rapid.IntRange(1, 4).Draw(t, "page")
		s.must(engine.Convert(ctx, s.engine, "earlier", sales.Sales.Spec, func(ctx context.Context, page *engine.Conversion) error {
			earlier, err := sales.Sales.Decode(page.Rows)
			return cmp.Or(err, sales.AddEarlier(ctx, page, earlier))
		}))
		if violations := s.recount(); len(violations) > 0 {
			t.Fatal(violations)
		}
	})
}
