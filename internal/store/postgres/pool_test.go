package postgres

import (
	"context"
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"ordersaga/internal/store"
	"ordersaga/internal/store/storetest"
	"ordersaga/test/testenv"
)

func TestNineServicesCanBeHeldForABackupBehindTheDefaultPoolWhileEachHasAWriteWaiting(t *testing.T) {
	database := testenv.Postgres(t)
	url := testenv.PgBouncer(t, database)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // It only ends a deadlock.
	defer cancel()
	stores := make([]store.Store, 9)
	for i := range stores {
		schema := storetest.Schema
		schema.Service = fmt.Sprint("service", i)
		opened, err := open(ctx, url, schema, limits{}) // No write gives up its wait.
		must(t, err)
		defer opened.Close()
		stores[i] = opened
	}
	var writes errgroup.Group
	var releases []func() error
	for _, s := range stores {
		release, err := s.Hold(ctx)
		must(t, err)
		releases = append(releases, release)
		writes.Go(func() error { return postTo(ctx, s) })
	}
	for _, s := range stores {
		snapshot, err := s.Snapshot(ctx)
		must(t, err)
		defer snapshot.Close()
	}
	for _, release := range releases {
		must(t, release())
	}
	must(t, writes.Wait())
	// The connections have gone from one service to another, and each write must still be in its own service's schema.
	for i := range stores {
		var rows int
		must(t, connectAs(t, database, "observer").QueryRow(ctx, fmt.Sprintf("SELECT count(*) FROM service%d.outbox", i)).Scan(&rows))
		if rows != 1 {
			t.Errorf("service%d has %d rows", i, rows)
		}
	}
}
