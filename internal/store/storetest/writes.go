package storetest

import (
	"errors"
	"time"

	"ordersaga/internal/store"
)

func ownedBy(owner string) store.Query {
	return store.Query{Index: byOwner, Where: []store.Condition{store.TextIs("owner", store.Equal, owner)}}
}

func (s subject) rewrites() {
	s.must(s.insert(Thing{Key: "a", Owner: "ann", Note: "old", At: time.Unix(1, 0), Tags: []string{"x"}}, Thing{Key: "b", Owner: "ann"}))
	s.must(s.write(store.Change{Table: things.Spec, Rewrites: s.rows(Thing{Key: "a", Owner: "bob", Count: 2}, Thing{Key: "absent"})}))
	s.holds(store.Latest(s.store), Thing{Key: "a", Owner: "bob", Count: 2}, Thing{Key: "b", Owner: "ann"})
	s.finds(ownedBy("ann"), "b")
	s.finds(ownedBy("bob"), "a")
	s.finds(store.Query{Index: byTime})

	err := s.write(store.Change{Table: things.Spec, Rewrites: s.rows(Thing{Key: "a", Count: -1})})
	if !errors.Is(err, store.ErrBadData) {
		s.Errorf("a negative count gave %v", err)
	}
}

func (s subject) deletes() {
	const awkward = `c'"{,}`
	at := time.Unix(1, 0).UTC()
	kept := Thing{Key: "b", Owner: "ann", At: at}
	s.must(s.insert(Thing{Key: "a", Owner: "ann", At: at}, kept, Thing{Key: awkward}))
	s.must(s.write(store.Change{Table: things.Spec, Deletes: []string{"a", "absent", awkward}}))
	s.holds(store.Latest(s.store), kept)
	s.finds(ownedBy("ann"), "b")
	s.finds(store.Query{Index: byTime}, "b")

	s.must(s.insert(Thing{Key: "a", Owner: "bob"}))
	s.holds(store.Latest(s.store), Thing{Key: "a", Owner: "bob"}, kept)
}

func (s subject) workspaceWrites() {
	stored := []string{"deleted", "replaced", "rewritten", "updated"}
	for _, key := range stored {
		s.must(s.insert(Thing{Key: key, Owner: "ann"}))
	}
	s.must(s.store.Update(s.Context(), func(tx store.Tx) error {
		w := store.NewWorkspace(Schema)
		for _, key := range append(stored, "absent", "appended") {
			things.Need(w, key)
		}
		if err := w.LoadNext(s.Context(), tx); err != nil {
			return err
		}
		things.Delete(w, "absent")
		things.Append(w, &Thing{Key: "appended", Owner: "bob"})
		things.Append(w, &Thing{Key: "appended", Owner: "cy"})

		things.Put(w, &Thing{Key: "deleted", Count: 1})
		things.Delete(w, "deleted")
		if things.Get(w, "deleted") != nil {
			s.Error("a deleted row can still be read")
		}

		things.Put(w, &Thing{Key: "never stored"})
		things.Delete(w, "never stored")

		things.Delete(w, "replaced")
		things.Put(w, &Thing{Key: "replaced", Owner: "bob"})

		things.Rewrite(w, &Thing{Key: "rewritten", Owner: "bob"})
		things.Put(w, &Thing{Key: "rewritten", Owner: "bob", Count: 1})

		things.Put(w, &Thing{Key: "updated", Owner: "bob", Count: 1})
		changes, err := w.Changes()
		return errors.Join(err, tx.Write(s.Context(), changes))
	}))
	s.holds(store.Latest(s.store),
		Thing{Key: "appended", Owner: "bob"}, Thing{Key: "replaced", Owner: "bob"},
		Thing{Key: "rewritten", Owner: "bob", Count: 1}, Thing{Key: "updated", Owner: "ann", Count: 1})
}
