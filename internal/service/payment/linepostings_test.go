package payment_test

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"testing"
	"time"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/settlement"
	"ordersaga/test/rig/inprocess"
)

// listedBalance is a provider that has just these lines.
type listedBalance []settlement.Line

func (b listedBalance) Lines(_ context.Context, from time.Time) iter.Seq2[settlement.Line, error] {
	return func(yield func(settlement.Line, error) bool) {
		for _, line := range b {
			if !line.Time.Before(from) && !yield(line, nil) {
				return
			}
		}
	}
}

func TestWhatAProviderChangesIsPostedWhenItIsLearntAndLeavesEarlierDaysAlone(t *testing.T) {
	s := inprocess.New(t)
	id := s.Buy(inprocess.BasketWith(`"reference":"WEB-1"`))
	sold, dollars := s.Now(), money.Money{Minor: 2000, Currency: money.Currency{Code: "USD", Digits: 2}}
	charge := func(name string, fee int64, at time.Time) settlement.Line {
		return settlement.Line{ID: name, Kind: call.MovementCharge, Time: at, OrderID: id, Amount: dollars, Settled: dollars, Fee: fee}
	}
	var all []string
	for _, step := range []struct {
		what    string
		balance listedBalance
		want    string
	}{
		{"a new line", listedBalance{charge("a", 30, sold)}, "day 0 http/a WEB-1 0.30 USD"},
		{"the same line", listedBalance{charge("a", 30, sold)}, ""},
		{"a higher fee", listedBalance{charge("a", 45, sold)}, "day 3 http/a#2 WEB-1 0.15 USD"},
		{"another date", listedBalance{charge("a", 45, sold.Add(day))}, ""},
		{"a withdrawn line", nil, "day 5 http/a#3 WEB-1 -0.45 USD"},
		{"its return", listedBalance{charge("a", 45, sold)}, "day 6 http/a#4 WEB-1 0.45 USD"},
		{"a backdated line", listedBalance{charge("a", 45, sold), charge("b", 10, sold.Add(2*day))}, "day 7 http/b WEB-1 0.10 USD"},
		{"two listings", listedBalance{charge("a", 45, sold), charge("b", 99, sold.Add(2*day)), charge("b", 10, sold.Add(2*day))}, ""},
		{
			"a line from before the first reading", listedBalance{charge("a", 45, sold), charge("b", 10, sold.Add(2*day)), charge("c", 5, sold.Add(-30*day))},
			"day -30 http/c WEB-1 0.05 USD",
		},
	} {
		s.Jump(day)
		period := &books.Comparison{From: sold, To: s.Now()}
		if len(step.balance) > 0 && step.balance[len(step.balance)-1].Time.Before(sold) {
			period.From = step.balance[len(step.balance)-1].Time
		}
		s.Must(s.Payment.ComparePayouts(s.Context(), "default", step.balance, period, s.Now()))
		page, err := s.Payment.LinePostings(s.Context(), time.Time{}, time.Time{}, nil, 100)
		s.Must(err)
		var got []string
		for _, e := range page.Items {
			got = append(got, fmt.Sprintf("day %d %s %s %s", e.Time.Sub(sold).Round(day)/day, e.Name, e.OrderReference, e.Postings[0].Amount))
			s.Equal("the accounts", []string{e.Postings[0].Account, e.Postings[1].Account}, "[expenses:provider-fees assets:provider:http]")
		}
		if step.want != "" {
			all = append(all, step.want)
		}
		slices.Sort(all)
		slices.Sort(got)
		s.Equal("after "+step.what, got, fmt.Sprint(all))
	}
}
