package recent_test

import (
	"testing"

	"pgregory.net/rapid"

	"ordersaga/internal/recent"
)

func TestItHoldsTheLatestEntriesAndNeverAStaleOne(t *testing.T) {
	const generation, keys = 4, 20
	rapid.Check(t, func(t *rapid.T) {
		m := recent.Map[int, int]{GenerationBytes: generation}
		// Each value is the number of the Put that stored it.
		puts, latest := 0, map[int]int{}
		key := rapid.IntRange(0, keys-1)
		t.Repeat(map[string]func(*rapid.T){
			"put": func(t *rapid.T) {
				k := key.Draw(t, "key")
				puts++
				latest[k] = puts
				m.Put(k, puts, 1)
			},
			"delete": func(t *rapid.T) {
				k := key.Draw(t, "key")
				delete(latest, k)
				m.Delete(k)
			},
			"": func(t *rapid.T) {
				for k := range keys {
					got, age := m.Get(k), puts-latest[k]
					if (got != latest[k] && (got != 0 || age < generation)) || (got != 0 && age > 2*generation+1) {
						t.Fatalf("after %d puts the key %d has %d, and was last given %d", puts, k, got, latest[k])
					}
				}
			},
		})
	})
}
