package postgres

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"ordersaga/internal/store"
	"ordersaga/internal/store/storetest"
	"ordersaga/test/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// connectAs connects as another program would.
func connectAs(t *testing.T, url, applicationName string) *pgx.Conn {
	config, err := pgx.ParseConfig(url)
	must(t, err)
	config.RuntimeParams["application_name"] = applicationName
	conn, err := pgx.ConnectConfig(t.Context(), config)
	must(t, err)
	t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}

// awaitBlocked waits until so many of the database's sessions are waiting for a lock.
func awaitBlocked(t *testing.T, url string, want int) {
	t.Helper()
	observer := connectAs(t, url, "observer")
	testenv.Eventually(t, func() error {
		var blocked int
		err := observer.QueryRow(t.Context(),
			"SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'").Scan(&blocked)
		if err == nil && blocked != want {
			return fmt.Errorf("%d sessions are blocked, not %d", blocked, want)
		}
		return err
	})
}

func postTo(ctx context.Context, s store.Store) error {
	return s.Update(ctx, func(tx store.Tx) error {
		return tx.Write(ctx, []store.Change{{Table: store.Outbox.Spec, Inserts: []store.Row{{{}, {Int: 1}, {Int: 1}, {Text: "posted"}}}}})
	})
}

func migrateToNewer(ctx context.Context, url string) error {
	newer, err := Open(ctx, url, storetest.NewerSchema())
	if err != nil {
		return err
	}
	return newer.Close()
}

func TestAMigrationWaitsForWritersAndLaterWritersOfTheOldSchemaAreRefused(t *testing.T) {
	url, ctx := testenv.Postgres(t), t.Context()
	var instances [2]store.Store
	for i := range instances {
		opened, err := open(ctx, url, storetest.Schema, limits{}) // Zero means that no wait has a limit.
		must(t, err)
		defer opened.Close()
		instances[i] = opened
	}
	var migration, late errgroup.Group
	must(t, instances[0].Update(ctx, func(tx store.Tx) error {
		_, err := tx.Lock(ctx, storetest.Schema.Tables[0], []string{"a"})
		migration.Go(func() error { return migrateToNewer(ctx, url) })
		awaitBlocked(t, url, 1)
		late.Go(func() error { return postTo(ctx, instances[1]) })
		awaitBlocked(t, url, 2)
		return err
	}))
	must(t, migration.Wait())
	if err := late.Wait(); !errors.Is(err, store.ErrNewerSchema) {
		t.Errorf("the write that began during the migration gave %v", err)
	}
}
