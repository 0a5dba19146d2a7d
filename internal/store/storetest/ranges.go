package storetest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/store"
)

func (s subject) ranges() {
	epoch := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	var all []Thing
	for i := range 60 {
		// Only an order of bytes puts capitals first, and a tab before a space.
		thing := Thing{Key: store.Key([]string{"a", "B", "a b", "é"}[i%4], fmt.Sprint(i)), Owner: []string{"ann", "Bob", "cy"}[i%3], Count: int64(i % 7)}
		if i%5 != 0 {
			thing.At = epoch.Add(time.Duration(i%11) * time.Microsecond)
		}
		all = append(all, thing)
	}
	s.must(s.insert(all...))

	from, to, ann := epoch.Add(2*time.Microsecond), epoch.Add(9*time.Microsecond), store.TextIs("owner", store.Equal, "ann")
	orders := map[*store.Index]func(a, b Thing) int{
		nil:     func(Thing, Thing) int { return 0 },
		byOwner: func(a, b Thing) int { return cmp.Or(strings.Compare(a.Owner, b.Owner), cmp.Compare(a.Count, b.Count)) },
		byTime:  func(a, b Thing) int { return a.At.Compare(b.At) },
	}
	for _, c := range []struct {
		index *store.Index
		where []store.Condition
		meets func(Thing) bool
	}{
		{nil, nil, func(Thing) bool { return true }},
		{nil, things.Under("a"), func(t Thing) bool { return store.KeyHead(t.Key) == "a" }},
		{byOwner, nil, func(Thing) bool { return true }},
		{byOwner, []store.Condition{ann}, func(t Thing) bool { return t.Owner == "ann" }},
		{byOwner, []store.Condition{ann, store.TimeIs("at", store.Below, to)}, func(t Thing) bool { return t.Owner == "ann" && !t.At.IsZero() && t.At.Before(to) }},
		{byTime, nil, func(t Thing) bool { return !t.At.IsZero() }},
		{byTime, append(store.Period("at", from, to), ann), func(t Thing) bool { return t.Owner == "ann" && !t.At.Before(from) && t.At.Before(to) }},
	} {
		var want []string
		for _, thing := range slices.SortedFunc(slices.Values(all), func(a, b Thing) int { return cmp.Or(orders[c.index](a, b), strings.Compare(a.Key, b.Key)) }) {
			if c.meets(thing) {
				want = append(want, thing.Key)
			}
		}
		for _, descending := range []bool{false, true} {
			if got := s.keys(store.Query{Index: c.index, Where: c.where, Descending: descending, Limit: 4}); !slices.Equal(got, want) {
				s.Errorf("%v where %v, descending %v:\n got %q\nwant %q", c.index, c.where, descending, got, want)
			}
			slices.Reverse(want)
		}
	}
}

func (s subject) keys(query store.Query) (keys []string) {
	for more := true; more; more = query.After != nil {
		page, err := things.Page(s.Context(), store.Latest(s.store), query)
		s.must(err)
		for _, thing := range page.Items {
			keys = append(keys, thing.Key)
		}
		query.After, err = store.ParseCursor(page.Next.String())
		s.must(err)
	}
	return keys
}
