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
		seconds := rapid.SliceOfN(rapid.Int64Range(1000, 1130), 1, 40).Draw(t, "seconds")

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
				for _, flagged := range rule.See(spans, fraud.Sighting{OrderID: id, AtMicros: at.UnixMicro()}) {
					got[flagged.OrderID]++
				}
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("flagged %v, want %v", got, want)
		}
	})
}
