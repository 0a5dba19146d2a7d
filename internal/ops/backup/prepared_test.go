package backup_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/ops/archive"
	"ordersaga/internal/ops/backup"
	"ordersaga/internal/service"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/service/sales"
	"ordersaga/internal/store"
	"ordersaga/internal/store/sqlite"
	"ordersaga/test/rig/inprocess"
)

// preparedTables has, for each service that prepares searches or reports in the background, the tables that hold the result.
var preparedTables = map[string][]string{
	"orders":  {"search_segments", "search_shards", "search_marks"},
	"payment": {"journal_by_day"},
	"sales":   {"sales_periods", "product_summaries", "revenue_summaries"},
}

// prepare runs the background jobs, late enough that the month of the orders so far has ended.
func prepare(s *inprocess.Shop) {
	s.Jump(40 * 24 * time.Hour)
	s.Must(s.Orders.Sign(s.Context()))
	s.Must(s.Sales.Summarise(s.Context()))
	s.Must(s.Payment.AddUpDays(s.Context()))
}

// countPrepared returns the number of rows in each of preparedTables.
func countPrepared(s *inprocess.Shop) map[string]int {
	counts := map[string]int{}
	for name, tables := range preparedTables {
		for _, table := range s.Engine(name).Schema.Tables {
			if slices.Contains(tables, table.Name) {
				count, err := s.Engine(name).Reader().Count(s.Context(), table, store.Query{})
				s.Must(err)
				counts[table.Name] = count
			}
		}
	}
	return counts
}

// restoreIntoSQLite backs up the services of preparedTables, and restarts the shop on databases that are restored from that backup.
func restoreIntoSQLite(s *inprocess.Shop) {
	source := new(backup.Source)
	var targets []backup.Target
	for name := range preparedTables {
		e := s.Engine(name)
		opened, err := sqlite.Open(s.Context(), filepath.Join(s.TempDir(), "db"), e.Schema)
		s.Must(err)
		s.Cleanup(func() { s.Must(opened.Close()) })
		source.Engines, targets = append(source.Engines, e), append(targets, backup.Target{Schema: e.Schema, Store: opened})
	}
	moment, err := source.Take(s.Context())
	s.Must(err)
	defer moment.Close()
	var file bytes.Buffer
	s.Must(moment.Write(s.Context(), &file))
	reader, err := archive.NewReader(&file)
	s.Must(err)
	s.Must(backup.Restore(s.Context(), reader, targets, func(int) {}))
	for i, e := range source.Engines {
		e.Store = targets[i].Store
	}
	s.Restart()
}

// answers has what two searches, the best sellers, the revenue by day in India and the journal's totals say.
func answers(s *inprocess.Shop) (lines []string) {
	for _, filter := range []orders.Filter{{Text: "ANN"}, {SKU: "B"}} {
		page, err := s.Orders.List(s.Context(), filter, nil, 10)
		s.Must(err)
		var customers []string
		for _, o := range page.Items {
			customers = append(customers, o.CustomerID)
		}
		lines = append(lines, fmt.Sprint(customers))
	}
	top, err := s.Sales.TopProducts(s.Context(), sales.Scope{}, false, 10)
	s.Must(err)
	for _, product := range top {
		lines = append(lines, fmt.Sprint(product.Units, " of ", product.SKU))
	}
	days, err := s.Sales.Revenue(s.Context(), sales.Scope{Zone: time.FixedZone("India", 330*60)}, sales.Day)
	s.Must(err)
	for _, day := range days {
		lines = append(lines, fmt.Sprint(day.Revenue, " on ", day.Start.Format(time.DateOnly)))
	}
	totals, err := s.Payment.Totals(s.Context(), time.Unix(1, 0), s.Engine("payment").Now())
	s.Must(err)
	return append(lines, fmt.Sprint(totals[0].Net(), " in ", totals[0].Rows, " rows"))
}

func TestARestoredShopHasItsSignaturesSummariesAndDailyTotalsAndGivesTheSameAnswers(t *testing.T) {
	s := inprocess.New(t, func(settings *service.Settings) { settings.Orders.SegmentOrders = 2 })
	buy := func(customer, sku, more string) string {
		return s.Buy(fmt.Sprintf(`{"customerId":%q,"items":[{"sku":%q,"quantity":2,"unitPrice":10}]%s}`, customer, sku, more))
	}
	giveBack := func(id string) {
		s.Report(id, aftersale.Request{Kind: aftersale.Return, Lines: []aftersale.Units{{Line: 1, Quantity: 1}}})
	}
	first := buy("ann", "A", "")
	buy("bob", "B", "")
	s.Jump(24 * time.Hour)
	third := buy("joanna", "A", "")
	buy("carl", "A", "")
	prepare(s)
	// The backup has one signature and one day's summary that are up to date, and one of each that is not.
	giveBack(first)
	buy("hannah", "B", `,"history":{"placedAt":"2030-01-01T20:00:00Z"}`)

	const before = "[[joanna ann hannah] [bob hannah] 5 of A 4 of B 50.00 on 2030-01-02 40.00 on 2030-01-03 70.00 in 5 rows]"
	const rows = "map[journal_by_day:2 product_summaries:3 revenue_summaries:3 sales_periods:4 search_marks:1 search_segments:2 search_shards:2]"
	s.Equal("the answers before the backup", answers(s), before)
	s.Equal("the prepared rows before the backup", countPrepared(s), rows)
	restoreIntoSQLite(s)
	s.Equal("the answers after the restore", answers(s), before)
	s.Equal("the prepared rows after the restore", countPrepared(s), rows)

	giveBack(third)
	buy("danny", "B", `,"history":{"placedAt":"2030-01-02T20:00:00Z"}`)
	const after = "[[joanna danny ann hannah] [danny bob hannah] 6 of B 4 of A 50.00 on 2030-01-02 50.00 on 2030-01-03 60.00 in 6 rows]"
	s.Equal("the answers after further changes", answers(s), after)
	prepare(s)
	s.Equal("the answers once the background jobs have run", answers(s), after)
}
