//go:build duckdb

package duckdb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/gofrs/flock"
	"golang.org/x/sync/semaphore"

	"ordersaga/internal/store"
	"ordersaga/internal/store/sqlstore"
)

const (
	// settings suit eight databases in a process: by default each would take every core and most of
	// the memory. With one thread, a statement runs on its caller's.
	settings = "?threads=1&memory_limit=512MiB&autoinstall_known_extensions=false&autoload_known_extensions=false"
	// readers bounds the snapshots open at once.
	readers = 4
)

// Open opens or creates the database at path, and migrates it.
func Open(ctx context.Context, path string, schema store.Schema) (*sqlstore.Store, error) {
	d, err := connect(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	return sqlstore.Open(ctx, d, schema)
}

func connect(ctx context.Context, path string) (*dialect, error) {
	path, err := filepath.Abs(path) // DuckDB mistakes the start of some relative paths for an extension's name.
	if err != nil {
		return nil, err
	}
	// DuckDB's own lock does not keep one process from opening a file twice.
	owner := flock.New(path + "-lock")
	if locked, err := owner.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, errors.New("it is in use, and a DuckDB file cannot be shared")
	}
	// The file is attached and not named here, where a ? # or % in its path would be read as a URL's.
	literal := strings.ReplaceAll(path, "'", "''")
	connector, err := duckdb.NewConnector(settings, func(conn driver.ExecerContext) error {
		_, err := conn.ExecContext(context.Background(), "ATTACH IF NOT EXISTS '"+literal+"' AS service (TYPE duckdb); USE service", nil)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, owner.Unlock())
	}
	d := &dialect{
		db: sql.OpenDB(connector), owner: owner,
		writer: semaphore.NewWeighted(1), relay: semaphore.NewWeighted(1), readers: semaphore.NewWeighted(readers),
		export: semaphore.NewWeighted(1),
	}
	d.db.SetMaxIdleConns(readers + 2)
	if _, err := d.db.ExecContext(ctx, "SET temp_directory = '"+literal+".tmp'"); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

type dialect struct {
	db    *sql.DB
	owner *flock.Flock
	// These bound the open sessions of each mode. There is one writer at a time, since DuckDB has no row locks:
	// the later of two writers of a row would fail.
	writer, relay, readers, export *semaphore.Weighted
}

func (d *dialect) Syntax() sqlstore.Syntax { return Syntax }

func (d *dialect) Readers() int { return readers }

// Begin need not check the schema's version, since no other process can open the file to migrate it.
func (d *dialect) Begin(ctx context.Context, mode sqlstore.Mode) (sqlstore.Session, error) {
	slots, opening := d.writer, "BEGIN"
	switch mode {
	case sqlstore.Snapshot:
		slots = d.readers
	case sqlstore.Export:
		slots = d.export
	case sqlstore.Relay:
		slots, opening = d.relay, "" // A transaction left open while publishing would hold up checkpoints.
	case sqlstore.Migrate:
		opening = "BEGIN; CREATE SEQUENCE IF NOT EXISTS serial"
	case sqlstore.Write:
	}
	if err := slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	conn, err := d.db.Conn(ctx)
	if err != nil {
		slots.Release(1)
		return nil, err
	}
	s := &session{dialect: d, conn: conn, slots: slots, inTransaction: opening != ""}
	if s.inTransaction {
		if err := s.Exec(ctx, opening); err != nil {
			return nil, errors.Join(err, s.End(ctx, false))
		}
	}
	return s, nil
}

// Close waits for the open sessions, so that the file is free when its lock is.
func (d *dialect) Close() error {
	ctx := context.Background()
	err := errors.Join(d.export.Acquire(ctx, 1), d.readers.Acquire(ctx, readers), d.relay.Acquire(ctx, 1), d.writer.Acquire(ctx, 1))
	defer d.export.Release(1)
	defer d.readers.Release(readers)
	defer d.relay.Release(1)
	defer d.writer.Release(1)
	return errors.Join(err, d.db.Close(), d.owner.Unlock())
}
