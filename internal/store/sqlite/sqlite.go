// Package sqlite is the default store's dialect: a file per service, in pure Go.
package sqlite

import (
	"context"
	"errors"
	"fmt"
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
		writer: newPool(path, 1, writerCacheKiB), relay: newPool(path, 1, readerCacheKiB),
		readers: newPool(path, readers, readerCacheKiB), turn: flock.New(path + "-turn"), version: schema.Version(),
	}
	return sqlstore.Open(ctx, d, schema)
}

type dialect struct {
	writer, relay, readers *pool
	// turn keeps apart the relays and migrations of processes that share the file.
	// Whoever holds the relay's connection may use it.
	turn *flock.Flock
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
		return "WITHOUT ROWID" // Rows live in the key's tree. That saves a second one, but wide rows make it deep.
	},
	IndexHint: "INDEXED BY %s",
}

func (d *dialect) Syntax() sqlstore.Syntax { return Syntax }

func (d *dialect) Readers() int { return readers }

func (d *dialect) Begin(ctx context.Context, mode sqlstore.Mode) (sqlstore.Session, error) {
	s := &session{dialect: d, mode: mode}
	var err error
	switch mode {
	case sqlstore.Snapshot:
		err = s.begin(ctx, d.readers, "BEGIN")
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
	return errors.Join(d.readers.close(), d.relay.close(), d.writer.close())
}

type session struct {
	*connection
	dialect *dialect
	mode    sqlstore.Mode
	pool    *pool
}

func (s *session) begin(ctx context.Context, from *pool, sql string) error {
	c, err := from.take(ctx)
	if err != nil {
		return err
	}
	s.connection, s.pool = c, from
	if from == s.dialect.relay {
		_, err = s.dialect.turn.TryLockContext(ctx, lockPoll)
	}
	if err == nil {
		err = c.open() // In turn, since two processes cannot both switch a new file to WAL.
	}
	if err == nil && sql != "" {
		err = c.run(sql)
	}
	if err == nil && (s.mode == sqlstore.Write || s.mode == sqlstore.Relay) {
		// A migration needs both the write lock and the turn, so none can run until this session ends.
		_, err = sqlstore.CheckVersion(ctx, s, s.dialect.version)
	}
	if err != nil {
		return errors.Join(err, s.End(ctx, false))
	}
	if s.mode == sqlstore.Snapshot {
		c.conn.SetInterrupt(ctx)
	}
	return nil
}

func (s *session) End(_ context.Context, commit bool) (err error) {
	defer s.pool.give(s.connection)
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
		err = errors.Join(err, s.dialect.turn.Unlock())
	}
	return err
}

// DeleteFromOutbox borrows the writer, whose page cache a write by any other connection would empty.
// It does not wait for the disk: the next durable commit covers it.
func (s *session) DeleteFromOutbox(ctx context.Context, ids []int64) (err error) {
	c, err := s.dialect.writer.take(ctx)
	if err != nil {
		return err
	}
	defer s.dialect.writer.give(c)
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

// pool hands out connections, which open when first used.
type pool struct{ idle chan *connection }

func newPool(path string, size, cacheKiB int) *pool {
	p := &pool{idle: make(chan *connection, size)}
	for range size {
		p.idle <- &connection{path: path, cacheKiB: cacheKiB}
	}
	return p
}

func (p *pool) take(ctx context.Context) (*connection, error) {
	select {
	case c, open := <-p.idle:
		if !open {
			return nil, errors.New("the database is closed")
		}
		return c, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("waiting for a connection: %w", ctx.Err())
	}
}

func (p *pool) give(c *connection) { p.idle <- c }

// close waits for every connection to come back.
func (p *pool) close() (err error) {
	for range cap(p.idle) {
		c, open := <-p.idle
		if !open {
			return nil
		}
		err = errors.Join(err, c.close())
	}
	close(p.idle)
	return err
}
