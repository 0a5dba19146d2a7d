// Package sqlite is the default store's dialect: a file per service, in pure Go.
package sqlite

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"ordersaga/internal/store"
	"ordersaga/internal/store/sqlstore"
)

const (
	// readers bounds the snapshots open at once. Each has its own connection and page cache.
	readers = 4
	// lockPoll is how often a lock that another process holds is tried again.
	lockPoll = 5 * time.Millisecond
)

// Open opens or creates the database at path, and migrates it.
func Open(ctx context.Context, path string, schema store.Schema) (*sqlstore.Store, error) {
	d := &dialect{
		writer: newPool(path, 1, writerCacheKiB), relay: newPool(path, 1, readerCacheKiB), export: newPool(path, 1, readerCacheKiB),
		readers: newPool(path, readers, readerCacheKiB), relayLock: flock.New(path + "-turn"), version: schema.Version(),
	}
	return sqlstore.Open(ctx, d, schema)
}

type dialect struct {
	writer, relay, readers, export *pool
	// relayLock is a file lock that lets one relay or migration run at a time, among the processes that share the database.
	// Only the holder of the relay's connection may use it. Its file name must stay the same in every release.
	relayLock *flock.Flock
	// version is that of the schema that this release knows.
	version int
}

// Syntax is SQLite's SQL.
var Syntax = sqlstore.Syntax{
	Types: map[store.Kind]string{
		store.KindText: "TEXT", store.KindInt: "INTEGER", store.KindTime: "INTEGER",
		store.KindSerial: "INTEGER PRIMARY KEY AUTOINCREMENT",
	},
	Write: writeStatement,
	TableOptions: func(table string, columns []store.Column) string {
		if table == store.Outbox.Name || slices.ContainsFunc(columns, func(c store.Column) bool { return c.Bulky }) {
			return ""
		}
		// The rows are then stored in the primary key's B-tree. That saves a second tree, but wide rows would make this one deep.
		return "WITHOUT ROWID"
	},
	IndexHint: "INDEXED BY %s", LikeInAnyCase: "LIKE", SortsTies: true,
}

func (d *dialect) Syntax() sqlstore.Syntax { return Syntax }

func (d *dialect) Readers() int { return readers }

func (d *dialect) Begin(ctx context.Context, mode sqlstore.Mode) (sqlstore.Session, error) {
	s := &session{dialect: d, mode: mode}
	var err error
	switch mode {
	case sqlstore.Snapshot:
		err = s.begin(ctx, d.readers, "BEGIN")
	case sqlstore.Export:
		err = s.begin(ctx, d.export, "BEGIN")
	case sqlstore.Write:
		err = s.begin(ctx, d.writer, "BEGIN IMMEDIATE")
	case sqlstore.Migrate:
		err = s.begin(ctx, d.relay, "BEGIN IMMEDIATE")
	case sqlstore.Relay:
		err = s.begin(ctx, d.relay, "")
	}
	return s, err
}

func (d *dialect) Close() error {
	return errors.Join(d.export.close(), d.readers.close(), d.relay.close(), d.writer.close())
}

type session struct {
	*connection
	dialect *dialect
	mode    sqlstore.Mode
	pool    *pool
}

func (s *session) begin(ctx context.Context, from *pool, sql string) error {
	c, err := from.acquire(ctx)
	if err != nil {
		return err
	}
	s.connection, s.pool = c, from
	if from == s.dialect.relay {
		_, err = s.dialect.relayLock.TryLockContext(ctx, lockPoll)
	}
	if err == nil {
		err = c.open() // This comes after the lock, since two processes cannot both switch a new file to WAL.
	}
	if err == nil && sql != "" {
		err = c.run(sql)
	}
	if err == nil && (s.mode == sqlstore.Write || s.mode == sqlstore.Relay) {
		// A migration needs both the write lock and relayLock, so none can run until this session ends.
		_, err = sqlstore.CheckVersion(ctx, s, s.dialect.version)
	}
	if err != nil {
		return errors.Join(err, s.End(ctx, false))
	}
	if s.mode == sqlstore.Snapshot || s.mode == sqlstore.Export {
		c.conn.SetInterrupt(ctx)
	}
	return nil
}

func (s *session) End(_ context.Context, commit bool) (err error) {
	defer s.pool.release(s.connection)
	if s.conn != nil {
		s.conn.SetInterrupt(context.Background()) // An interrupted connection could not even roll back.
	}
	if commit && s.inTransaction() {
		err = s.run("COMMIT")
	}
	if s.inTransaction() {
		err = errors.Join(err, s.run("ROLLBACK"))
	}
	if s.pool == s.dialect.relay {
		err = errors.Join(err, s.dialect.relayLock.Unlock())
	}
	return err
}

// DeleteFromOutbox uses the writer's connection, because a write through any other would empty the writer's page cache.
// It does not wait for the disk: the next durable commit covers it.
func (s *session) DeleteFromOutbox(ctx context.Context, ids []int64) (err error) {
	c, err := s.dialect.writer.acquire(ctx)
	if err != nil {
		return err
	}
	defer s.dialect.writer.release(c)
	if err := c.open(); err != nil {
		return err
	}
	if err := c.Exec(ctx, "PRAGMA synchronous=NORMAL"); err != nil {
		return err
	}
	defer func() {
		if restore := c.Exec(ctx, "PRAGMA synchronous=FULL"); restore != nil {
			err = errors.Join(err, restore, c.close()) // A connection that is not durable must not be used again.
		}
	}()
	// With one writer, ids commit in order, so the rows that were read are all those up to the last.
	_, err = c.Query(ctx, sqlstore.Select{
		SQL: "DELETE FROM outbox WHERE id <= $1", Args: []sqlstore.Arg{{Kind: store.KindInt, Value: store.Value{Int: ids[len(ids)-1]}}},
	})
	return err
}
