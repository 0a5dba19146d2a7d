package fraud_test

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ordersaga/internal/domain/fraud"
)

func TestTheVerdictIsThatOfBruteForceInAnyOrderOfArrival(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rule := fraud.Rule{MaxOrders: rapid.IntRange(1, 5).Draw(t, "orders"), Window: 10 * time.Second}
		seconds := rapid.SliceOfN(rapid.Int64Range(1000, 1000+rapid.Int64Range(0, 130).Draw(t, "spread")), 1, 60).Draw(t, "seconds")

		want := map[string]int{}
		for _, start := range seconds {
			var inside []int
			for i, at := range seconds {
				if at >= start && at <= start+10 {
					inside = append(inside, i)
				}
			}
			for _, i := range inside {
				if len(inside) >= rule.MaxOrders {
					want[fmt.Sprint(i)] = 1
				}
			}
		}

		stored, got := map[time.Time]*fraud.Span{}, map[string]int{}
		for turn := range 2 * len(seconds) {
			i := turn % len(seconds)
			id, at := fmt.Sprint(i), time.Unix(seconds[i], 0)
			var spans []*fraud.Span
			for _, start := range rule.Spans(at) {
				if stored[start] == nil {
					stored[start] = &fraud.Span{Start: start}
				}
				spans = append(spans, stored[start])
			}
			if len(spans) > 2 {
				t.Fatalf("a verdict read %d spans", len(spans))
			}
			if fraud.Find(spans, id, at) == nil {
				for _, flagged := range rule.Add(spans, fraud.Sighting{OrderID: id, AtMicros: at.UnixMicro()}) {
					got[flagged.OrderID] = 1
				}
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("flagged %v, want %v", got, want)
		}
	})
}

func TestACustomersFraudRecordStaysSmallThroughAnEndlessBurst(t *testing.T) {
	rule, span := fraud.Rule{MaxOrders: 5, Window: 10 * time.Second}, &fraud.Span{}
	flagged := 0
	for n := range 20_000 {
		flagged += len(rule.Add([]*fraud.Span{span}, fraud.Sighting{OrderID: fmt.Sprint(n), AtMicros: int64(n) * 400}))
	}
	if flagged != 20_000 || len(span.Sightings) > 2*rule.MaxOrders {
		t.Errorf("%d were flagged, and %d are kept", flagged, len(span.Sightings))
	}
}

func TestAFraudRuleAppliesFromItsAdoptionUntilTheNextRule(t *testing.T) {
	loose, tight := fraud.Rule{MaxOrders: 9, Window: time.Second}, fraud.Rule{MaxOrders: 2, Window: time.Hour}
	at := func(seconds int64) time.Time { return time.Unix(seconds, 0) }
	history := fraud.History{}.Adopt(loose, at(10)).Adopt(loose, at(20)).Adopt(tight, at(30))
	for placed, want := range map[int64]fraud.Period{
		9: {}, 10: {Rule: loose, Since: at(10)}, 29: {Rule: loose, Since: at(10)}, 30: {Rule: tight, Since: at(30)},
	} {
		if got := history.At(at(placed)); got != want {
			t.Errorf("an order of second %d is judged by %+v", placed, got)
		}
	}
}
