package backup_test

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"ordersaga/internal/engine"
	"ordersaga/internal/ops/backup"
	"ordersaga/internal/store"
	"ordersaga/internal/store/sqlite"
)

var notes = store.NewTable("notes", store.Text("key", store.Itself[string]))

// slow opens its snapshots late, so that a write which is not held has time to slip in.
type slow struct{ store.Store }

func (s slow) Snapshot(ctx context.Context) (store.Snapshot, error) {
	time.Sleep(50 * time.Millisecond)
	return s.Store.Snapshot(ctx)
}

func newSource(t *testing.T, services ...string) *backup.Source {
	source := new(backup.Source)
	for _, service := range services {
		schema := engine.NewSchema(service, notes.Spec)
		opened, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "db"), schema)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = opened.Close() }) // Its folder is about to go.
		config := engine.Config{Schema: schema, Store: opened, Now: engine.Clock, Log: slog.New(slog.DiscardHandler)}
		source.Engines = append(source.Engines, engine.New(config))
	}
	return source
}

func TestNoBackupHasAnEffectWithoutItsCause(t *testing.T) {
	source := newSource(t, "cause", "effect")
	source.Engines[1].Store = slow{source.Engines[1].Store}
	writing, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	defer writer.Wait()
	defer stop()
	writer.Go(func() {
		for n := 0; writing.Err() == nil; n++ {
			note := &engine.Task{Decide: func(b *engine.Batch) { notes.Put(b.Rows, new(strconv.Itoa(n))) }}
			for _, e := range source.Engines {
				if err := e.Do(t.Context(), "write a note", note); err != nil {
					t.Error(err)
				}
			}
		}
	})
	for causes := 0; causes == 0; {
		moment, err := source.Take(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		moment.Close()
		causes = moment.Manifest.Services[0].Tables[0].Rows
		if effects := moment.Manifest.Services[1].Tables[0].Rows; effects != causes && effects != causes-1 {
			t.Fatalf("the backup has %d causes and %d effects", causes, effects)
		}
	}
}

func TestOneBackupIsTakenAtATime(t *testing.T) {
	source := newSource(t, "shop")
	for range 2 {
		moment, err := source.Take(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if _, err := source.Take(t.Context()); !errors.Is(err, backup.ErrBusy) {
			t.Errorf("a second backup gave %v", err)
		}
		moment.Close()
	}
}
