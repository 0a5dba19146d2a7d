package sqlite

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"ordersaga/internal/store"
	"ordersaga/internal/store/sqlstore"
)

func ask(ctx context.Context, session sqlstore.Session, sql string) ([]store.Row, error) {
	return session.Query(ctx, sqlstore.Select{SQL: sql, Columns: []store.Column{{Kind: store.KindInt}}})
}

func TestEveryConnectionAsksForAFullSync(t *testing.T) {
	c := &connection{path: filepath.Join(t.TempDir(), "a.db"), cacheKiB: writerCacheKiB}
	if err := c.open(); err != nil {
		t.Fatal(err)
	}
	defer c.close()
	for _, pragma := range []string{"fullfsync", "checkpoint_fullfsync"} {
		if rows, err := ask(t.Context(), &session{connection: c}, "PRAGMA "+pragma); err != nil || rows[0][0].Int != 1 {
			t.Errorf("%s is %v: %v", pragma, rows, err)
		}
	}
}

func TestAQueryThatHasBegunEndsWithItsRequest(t *testing.T) {
	d := &dialect{readers: newPool(filepath.Join(t.TempDir(), "a.db"), 1, readerCacheKiB)}
	defer d.readers.close()
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	begun, err := d.Begin(ctx, sqlstore.Snapshot)
	if err != nil {
		t.Fatal(err)
	}
	err = begun.(*session).conn.CreateFunction("hang_up", 0, 0, func(sqlite3.Context, ...sqlite3.Value) { hangUp() })
	if err != nil {
		t.Fatal(err)
	}
	_, err = ask(ctx, begun,
		"WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000) SELECT count(hang_up()) FROM n")
	if ended := begun.End(ctx, false); !errors.Is(err, sqlite3.INTERRUPT) || ended != nil {
		t.Errorf("the query gave %v, and ending its transaction %v", err, ended)
	}
}
