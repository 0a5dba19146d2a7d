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
		key := store.Key([]string{"a", "B", "a b", "é"}[i%4], fmt.Sprint(i))
		thing := Thing{Key: key, Owner: []string{"ann", "Bob", "cy"}[i%3], Count: int64(i % 7)}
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
		{byOwner, []store.Condition{ann, store.TimeIs("at", store.Below, to)}, func(t Thing) bool {
			return t.Owner == "ann" && !t.At.IsZero() && t.At.Before(to)
		}},
		{byTime, nil, func(t Thing) bool { return !t.At.IsZero() }},
		{byTime, append(store.Period("at", from, to), ann), func(t Thing) bool {
			return t.Owner == "ann" && !t.At.Before(from) && t.At.Before(to)
		}},
	} {
		var want []string
		slices.SortFunc(all, func(a, b Thing) int { return cmp.Or(orders[c.index](a, b), strings.Compare(a.Key, b.Key)) })
		for _, thing := range all {
			if c.meets(thing) {
				want = append(want, thing.Key)
			}
		}
		for _, descending := range []bool{false, true} {
			s.finds(store.Query{Index: c.index, Where: c.where, Descending: descending}, want...)
			slices.Reverse(want)
		}
	}
}

// finds pages through a query, and checks its keys, and before each page the count of those that are left.
func (s subject) finds(query store.Query, want ...string) {
	s.Helper()
	var got []string
	query.Limit = 4
	for more := true; more; more = query.After != nil {
		s.counts(store.Latest(s.store), query, len(want)-len(got))
		keys, next, err := things.PageKeys(s.Context(), store.Latest(s.store), query)
		s.must(err)
		got = append(got, keys...)
		query.After, err = store.ParseCursor(next.String())
		s.must(err)
	}
	if !slices.Equal(got, want) {
		s.Errorf("%+v:\n got %q\nwant %q", query, got, want)
	}
}

func (s subject) counts(reader store.Reader, query store.Query, want int) {
	s.Helper()
	if got, err := things.Count(s.Context(), reader, query); err != nil || got != want {
		s.Errorf("%+v: counted %d, not %d: %v", query, got, want, err)
	}
}

func (s subject) countsDamagedRows() {
	rows := s.rows(Thing{Key: "a"}, Thing{Key: "b"})
	rows[0][things.Position("tags")].Text = "not JSON"
	s.must(s.write(store.Change{Table: things.Spec, Inserts: rows}))
	s.counts(store.Latest(s.store), store.Query{}, 2)
}
