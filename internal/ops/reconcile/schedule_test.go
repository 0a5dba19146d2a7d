package reconcile

import (
	"context"
	"iter"
	"log/slog"
	"testing"
	"time"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/payment"
	"ordersaga/internal/service/step"
	"ordersaga/internal/store/memory"
)

func TestTheDefaultScheduleComparesOnceTheProcessHasSettledAndOnlyWithAProviderThatKeepsRecords(t *testing.T) {
	for _, keepsRecords := range []bool{true, false} {
		now, log := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), slog.New(slog.DiscardHandler)
		clock := func() time.Time { return now }
		e := engine.New(engine.Config{Schema: payment.Schema, Store: memory.New(payment.Schema), Now: clock, Log: log})
		payments := payment.New(e, map[string]payment.Provider{"default": {Provider: step.Provider{Kind: "http"}}}, engine.CallLimits{Workers: 1})
		stray := call.Movement{Kind: call.MovementCharge, OrderID: "o", Reference: "ch_1", Time: now.Add(-time.Hour)}
		stray.Amount = money.Money{Minor: 100, Currency: money.Currency{Code: "USD", Digits: 2}}
		statement := func(context.Context, time.Time) iter.Seq2[call.Movement, error] {
			return func(yield func(call.Movement, error) bool) {
				yield(stray, map[bool]error{false: call.ErrNoStatement}[keepsRecords])
			}
		}
		schedule := DefaultSchedule(Provider{Payments: payments, Statements: map[string]Statement{"default": statement}, Now: clock}, log)
		for _, settled := range []bool{false, true} {
			if err := schedule.RunIfDue(t.Context()); err != nil {
				t.Fatal(err)
			}
			findings, err := payments.OpenFindings(t.Context(), "o")
			verdict, _ := payments.Verdict(t.Context())
			if compared := settled && keepsRecords; err != nil || (len(findings) == 1) != compared || (verdict != nil) != compared {
				t.Errorf("settled %t, with records %t: the findings are %v and the verdict is %+v (%v)", settled, keepsRecords, findings, verdict, err)
			}
			now = now.Add(10 * time.Minute)
		}
	}
}

func TestTheRefundOfAStrayChargeFromBeforeThePeriodIsNoDifference(t *testing.T) {
	now, log := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), slog.New(slog.DiscardHandler)
	clock := func() time.Time { return now }
	e := engine.New(engine.Config{Schema: payment.Schema, Store: memory.New(payment.Schema), Now: clock, Log: log})
	payments := payment.New(e, map[string]payment.Provider{"default": {Provider: step.Provider{Kind: "http"}}}, engine.CallLimits{Workers: 1})
	dollar, lastHour := money.Money{Minor: 100, Currency: money.Currency{Code: "USD", Digits: 2}}, now.Add(-time.Hour)
	statement := func(_ context.Context, from time.Time) iter.Seq2[call.Movement, error] {
		return func(yield func(call.Movement, error) bool) {
			for _, m := range []call.Movement{
				{Kind: call.MovementCharge, OrderID: "mended", Reference: "ch_1", Amount: dollar, Time: now.AddDate(-1, 0, 0)},
				{Kind: call.MovementRefund, OrderID: "mended", Reference: "re_1", Amount: dollar, Time: lastHour},
				{Kind: call.MovementRefund, OrderID: "never charged", Reference: "re_2", Amount: dollar, Time: lastHour},
			} {
				if !m.Time.Before(from) && !yield(m, nil) {
					return
				}
			}
		}
	}
	provider := Provider{Payments: payments, Statements: map[string]Statement{"default": statement}, Now: clock}
	found, err := provider.Compare(t.Context(), lastHour, now, books.NewReport())
	if err != nil || len(found) != 1 || found[0].OrderID != "never charged" {
		t.Errorf("the differences are %+v (%v)", found, err)
	}
}
