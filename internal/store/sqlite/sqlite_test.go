package sqlite_test

import (
	"crypto/rand"
	"errors"
	"io"
	"path/filepath"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"ordersaga/internal/store"
	"ordersaga/internal/store/sqlite"
	"ordersaga/internal/store/storetest"
)

func newDatabase(t *testing.T) storetest.Opener {
	path := filepath.Join(t.TempDir(), "it's 100% #1.db")
	return func(schema store.Schema) (store.Store, error) { return sqlite.Open(t.Context(), path, schema) }
}

func TestConformance(t *testing.T) {
	storetest.Run(t, newDatabase)
	storetest.RunDurable(t, newDatabase)
	storetest.RunShared(t, newDatabase)
}

type pair struct{ Key, Left, Right string }

func TestTheWriterNeverServesARowThatWasRolledBackOrChangedElsewhere(t *testing.T) {
	pairs := store.NewTable("pairs",
		store.Text("key", func(p *pair) *string { return &p.Key }),
		store.Text("left", func(p *pair) *string { return &p.Left }),
		store.Text("right", func(p *pair) *string { return &p.Right }))
	schema, open := store.Schema{Service: "s", Tables: []*store.Spec{pairs.Spec, store.Outbox.Spec}}, newDatabase(t)
	var stores [2]store.Store
	for i := range stores {
		opened, err := open(schema)
		if stores[i] = opened; err != nil {
			t.Fatal(err)
		}
		defer opened.Close()
	}
	rapid.Check(t, func(r *rapid.T) {
		key, stored := rand.Text(), (*pair)(nil)
		for range 12 {
			values := rapid.SampledFrom([]string{"a", "b"})
			next, rollBack := &pair{key, values.Draw(r, "left"), values.Draw(r, "right")}, rapid.Bool().Draw(r, "roll back")
			if rapid.IntRange(0, 5).Draw(r, "delete") == 0 {
				next = nil
			}
			err := stores[rapid.IntRange(0, 1).Draw(r, "process")].Update(t.Context(), func(tx store.Tx) error {
				w := store.NewWorkspace(schema)
				pairs.Need(w, key)
				if err := w.LoadNext(t.Context(), tx); err != nil || !reflect.DeepEqual(pairs.Get(w, key), stored) {
					r.Fatalf("loaded %v, and %v is stored (%v)", pairs.Get(w, key), stored, err)
				}
				if next == nil {
					pairs.Delete(w, key)
				} else {
					pairs.Put(w, next)
				}
				changes, err := w.Changes()
				if err = errors.Join(err, tx.Write(t.Context(), changes)); err == nil && rollBack {
					return io.EOF
				}
				return err
			})
			if err == nil {
				stored = next
			} else if !errors.Is(err, io.EOF) {
				r.Fatal(err)
			}
		}
	})
}
