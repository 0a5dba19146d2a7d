package storetest

import (
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"ordersaga/internal/store"
)

func (s subject) holdsWriters() {
	row, err := store.Outbox.Encode(&store.OutboxRow{CreatedAt: time.Now(), Messages: 1, Payload: "waiting"})
	s.must(err)
	s.must(s.write(store.Change{Table: store.Outbox.Spec, Inserts: []store.Row{row}}))
	release, err := s.store.Hold(s.Context())
	s.must(err)
	var others errgroup.Group
	var published atomic.Bool
	others.Go(func() error { return s.insert(Thing{Key: "late"}) })
	others.Go(func() error {
		return s.store.Relay(s.Context(), 1, func([]store.Row) error { published.Store(true); return nil })
	})
	time.Sleep(50 * time.Millisecond) // This gives a broken hold the time to show. A sound one passes however long it is.
	s.holds(store.Latest(s.store))
	if published.Load() {
		s.Error("the relay published during the hold")
	}
	s.must(release())
	s.must(others.Wait())
	s.holds(store.Latest(s.store), Thing{Key: "late"})
	if !published.Load() {
		s.Error("the relay did not publish after the hold")
	}
}

func (s subject) fixedSnapshots() {
	s.must(s.insert(Thing{Key: "a"}))
	snapshot, err := s.store.Snapshot(s.Context())
	s.must(err)
	defer snapshot.Close()
	s.must(s.insert(Thing{Key: "b"}))
	s.holds(store.Reporting(s.store), Thing{Key: "a"}, Thing{Key: "b"})
	s.holds(snapshot, Thing{Key: "a"})
	snapshot.Close()
	next, err := s.store.Snapshot(s.Context())
	s.must(err)
	defer next.Close()
	s.holds(next, Thing{Key: "a"}, Thing{Key: "b"})
}
