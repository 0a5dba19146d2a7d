//go:build linux

package speed

import (
	"context"
	"fmt"
	"io"
	"iter"
	"syscall"
	"testing"
	"time"

	"ordersaga/internal/api"
	"ordersaga/internal/api/client"
	"ordersaga/internal/app"
	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/cashier"
	"ordersaga/internal/domain/deployment"
	"ordersaga/internal/domain/money"
	operations "ordersaga/internal/domain/payment"
	"ordersaga/internal/ops/reconcile"
	"ordersaga/internal/service/payment"
	"ordersaga/internal/store"
)

var journalEpoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// nthCharge is one of a charge a second.
func nthCharge(n int) *cashier.Transaction {
	return &cashier.Transaction{
		OrderID: fmt.Sprintf("019b5a3e-7c41-7d02-8f6a-%012d", n), Number: "1-charge", Time: journalEpoch.Add(time.Duration(n) * time.Second),
		OrderReference: fmt.Sprint("WEB-", n), Kind: call.MovementCharge, Amount: operations.Amount{Minor: 600 + int64(n%9000), Tax: 100},
		Currency: money.Currency{Code: "USD", Digits: 2}, Provider: deployment.Simulated, ProviderReference: fmt.Sprintf("ch_%024d", n),
	}
}

// BenchmarkJournal stores b.N charges. It then exports the last tenth and all of them through HTTP, and compares each
// period with a statement that is made up as it is read. Run it alone, with -benchtime 1000000x.
func BenchmarkJournal(b *testing.B) {
	if b.N == 1 {
		return // The framework's trial run.
	}
	defer app.TuneRuntime()()
	shop := start(b, "sqlite", app.Overrides{})
	storeCharges(b, shop.Services.Engine(payment.Schema.Service).Store)
	server, err := client.New(shop.URL(), "")
	must(b, err)
	defer server.Close()
	provider := reconcile.Provider{Payments: shop.Services.Payment, Now: time.Now}
	provider.Statements = map[string]reconcile.Statement{}
	provider.Statements["default"] = func(_ context.Context, from time.Time) iter.Seq2[call.Movement, error] {
		return func(yield func(call.Movement, error) bool) {
			for n := max(0, int(from.Sub(journalEpoch).Seconds())); n < b.N; n++ {
				if !yield(nthCharge(n).Movement(), nil) {
					return
				}
			}
		}
	}
	for name, rows := range map[string]int{"tenth": b.N / 10, "all": b.N} {
		from, began := nthCharge(b.N-rows).Time, time.Now()
		query := api.JournalQuery{Days: api.Days{Period: api.Period{From: from.Format(time.RFC3339)}}}
		must(b, api.JournalExport.WriteCSV(b.Context(), server, query, io.Discard))
		b.ReportMetric(time.Since(began).Seconds(), "s-export-"+name)
		report, began := books.NewReport(), time.Now()
		_, err := provider.Compare(b.Context(), from, nthCharge(b.N).Time, report)
		if must(b, err); !report.Balanced || report.Provider.Transactions != rows || report.Provider.Movements != rows {
			b.Fatalf("%+v of %d rows: %v", report.Provider, rows, report.Violations)
		}
		b.ReportMetric(time.Since(began).Seconds(), "s-compare-"+name)
	}
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(usage.Maxrss)/1024, "MB-at-most")
}

func storeCharges(b *testing.B, payments store.Store) {
	const batch = 1000
	for first := 0; first < b.N; first += batch {
		change := store.Change{Table: payment.Transactions.Spec}
		for n := first; n < min(first+batch, b.N); n++ {
			row, err := payment.Transactions.Encode(nthCharge(n))
			must(b, err)
			change.Inserts = append(change.Inserts, row)
		}
		must(b, payments.Update(b.Context(), func(tx store.Tx) error { return tx.Write(b.Context(), []store.Change{change}) }))
	}
}
