package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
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

func TestO6_AMigrationWaitsForWritersAndThoseBehindItAreRefused(t *testing.T) {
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

func TestO6_TheDatabaseRefusesTheFirstReleaseButNotAnOperator(t *testing.T) {
	url := testenv.Postgres(t)
	openWith(t, url, 0)
	writer, relay := connectAs(t, url, "ordersaga conformance writer"), connectAs(t, url, "ordersaga conformance relay")
	operator := connectAs(t, url, "psql")
	_, err := writer.Exec(t.Context(), fmt.Sprintf(post, "before"))
	must(t, err)
	must(t, migrateToNewer(t.Context(), url))

	for sql, conn := range map[string]*pgx.Conn{
		fmt.Sprintf(post, "after"): writer, "UPDATE conformance.things SET count = 1": writer, "DELETE FROM conformance.outbox": relay,
	} {
		_, err := conn.Exec(t.Context(), sql)
		if !hasState(err, newerSchema) || !strings.Contains(err.Error(), "stop this instance") {
			t.Errorf("%s gave %v", sql, err)
		}
		_, err = operator.Exec(t.Context(), sql)
		must(t, err)
	}
}
