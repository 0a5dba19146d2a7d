package storetest

import (
	"errors"
	"testing"

	"golang.org/x/sync/errgroup"

	"ordersaga/internal/store"
)

// RunDurable checks what holds for a store that outlives its process.
func RunDurable(t *testing.T, newDatabase func(*testing.T) Opener) {
	t.Run("a migration keeps the rows, and the older release then refuses them", func(t *testing.T) {
		opener := newDatabase(t)
		fields := thingFields()
		before := store.NewTable("things", fields[:3]...)
		after := store.NewTable("things", append(fields[:3:3], fields[3].AddedBy(2), fields[4].AddedBy(2))...)
		added := after.Index("at")
		added.Migration = 2
		release := func(table *store.Table[Thing]) store.Schema {
			return store.Schema{Service: Schema.Service, Tables: []*store.Spec{table.Spec, store.Outbox.Spec}}
		}

		s := open(t, opener, release(before))
		row, err := before.Encode(&Thing{Key: "a", Owner: "ann"})
		s.must(errors.Join(err, s.write(store.Change{Table: before.Spec, Inserts: []store.Row{row}}), s.store.Close()))

		cautious := release(after)
		cautious.NoUpgrade = true
		if _, err := opener(cautious); !errors.Is(err, store.ErrOlderSchema) {
			t.Errorf("a release that must not upgrade got %v", err)
		}
		s.must(open(t, opener, release(before)).store.Close())

		s = open(t, opener, release(after))
		kept, err := after.Find(t.Context(), store.Latest(s.store), "a")
		timed, indexErr := after.Count(t.Context(), store.Latest(s.store), store.Query{Index: added})
		s.must(errors.Join(err, indexErr, s.store.Close()))
		if len(kept) != 1 || kept[0].Owner != "ann" || kept[0].Count != 0 || timed != 0 {
			t.Errorf("kept %+v, with %d in the new index", kept, timed)
		}
		if _, err := opener(release(before)); !errors.Is(err, store.ErrNewerSchema) {
			t.Errorf("the older release got %v", err)
		}
	})
}

// NewerSchema is Schema as a later release has it, with a field added inside a JSON column and no table changed.
func NewerSchema() store.Schema {
	fields := thingFields()
	fields[len(fields)-1] = fields[len(fields)-1].ReshapedBy(2)
	reshaped := store.NewTable(things.Name, fields...)
	reshaped.Indexes = things.Indexes
	return store.Schema{Service: Schema.Service, Tables: []*store.Spec{reshaped.Spec, store.Outbox.Spec}}
}

// RunShared checks what holds for a database that several processes open at once.
func RunShared(t *testing.T, newDatabase func(*testing.T) Opener) {
	t.Run("instances start together, lose no update and relay one at a time", func(t *testing.T) {
		opener, instances := newDatabase(t), make([]subject, 3)
		var starts errgroup.Group
		for i := range instances {
			starts.Go(func() error {
				opened, err := opener(Schema)
				if err == nil {
					instances[i] = subject{T: t, store: opened}
					t.Cleanup(func() { instances[i].must(opened.Close()) })
				}
				return err
			})
		}
		if err := starts.Wait(); err != nil {
			t.Fatal(err)
		}
		race(instances)
		relayTogether(instances)
	})
	t.Run("a running instance stops writing once a newer release has migrated", func(t *testing.T) {
		opener := newDatabase(t)
		older := open(t, opener, Schema)
		older.post("left for the newer release")
		newer := open(t, opener, NewerSchema())

		_, relayErr := Relay(older.store, 9, nil)
		for name, err := range map[string]error{
			"a write": older.insert(Thing{Key: "a"}), "a locking write": older.store.Update(t.Context(), older.increment),
			"a relay": relayErr, "a trim": older.store.Trim(t.Context(), 1),
		} {
			if !errors.Is(err, store.ErrNewerSchema) {
				t.Errorf("%s gave %v", name, err)
			}
		}
		newer.must(newer.insert(Thing{Key: "b"}))
		older.holds(store.Latest(older.store), Thing{Key: "b"})
		if left, err := Relay(newer.store, 9, nil); err != nil || len(left) != 1 {
			t.Errorf("the outbox had %q: %v", left, err)
		}
	})
}
