// Package sqlstore is the one SQL adapter. It owns transactions, queries and migrations, and leaves
// to a Dialect how to connect, name types, and read and write sets of rows.
package sqlstore

import (
	"context"

	"ordersaga/internal/store"
)

// Mode is what a session is for.
type Mode int

// The modes.
const (
	// Snapshot reads one consistent state, and holds up no writer.
	Snapshot Mode = iota
	// Write is a durable transaction whose Load locks. If a newer release has migrated the database,
	// or does so before it would commit, it fails with store.ErrNewerSchema.
	Write
	// Migrate is Write, and excludes every other Migrate session of the service in any process.
	Migrate
	// Relay excludes every other Relay session of the service in any process, and sees all that was
	// committed while it waited for them. It holds up no writer, and need not be durable.
	// It fails as Write does once a newer release has migrated the database.
	Relay
	// Export is Snapshot on a connection of its own, with no limit on how long it lasts. One is open at a time.
	Export
)

// Dialect is one kind of database, connected.
type Dialect interface {
	Begin(ctx context.Context, mode Mode) (Session, error)
	Syntax() Syntax
	// Readers is how many Snapshot sessions can be open at once. It is at least two.
	Readers() int
	Close() error
}

// Compactor is a Dialect that can do store.Store.Compact.
type Compactor interface {
	Compact(ctx context.Context) error
}

// WriterPauser is a Relay session whose dialect has few connections. PauseWriters waits for this process's Write session,
// and keeps its next ones from beginning until the session ends. They would otherwise each take a connection to wait in.
type WriterPauser interface {
	PauseWriters(ctx context.Context) error
}

// Syntax is where SQL differs between databases.
type Syntax struct {
	// Types has the SQL type of each kind. That of KindSerial also makes the column the primary key.
	Types map[store.Kind]string
	// Write returns the statement that applies a verb to a set of rows. The columns at the positions are its
	// parameters, as in WriteSet.
	Write func(verb Verb, table *store.Spec, positions []int) string
	// TableOptions follows the columns in CREATE TABLE. It is given only the columns that the table is
	// created with, so that a later one cannot change a released migration. It may be nil.
	TableOptions func(table string, columns []store.Column) string
	// Cleanups has, by migration, a statement that removes something which no schema describes any more.
	Cleanups map[int]string
	// ExcludeWriters returns SQL that waits for a service's Write and Relay sessions, and keeps new ones waiting
	// until the transaction ends. It is nil where a Migrate session does that by itself.
	ExcludeWriters func(service string) string
	// ByteLength names the SQL function that counts the bytes of a text. A database that computes a whole result before
	// it is read needs it to apply Query.MaxBytes. It is empty where rows are made one at a time, since reading can just stop.
	ByteLength string
	// NoIndexes is for a database that scans faster than it keeps indexes.
	NoIndexes bool
	// SortsTies is for a database that reads an index in order even if a query sorts by more columns than it has.
	SortsTies bool
	// LikeInAnyCase is the operator that matches a pattern whatever the case of ASCII letters. It is ILIKE if empty.
	LikeInAnyCase string
	// IndexHint is a format that follows a table's name, to make a query use the named index.
	IndexHint string
	// IndexedEquals returns the test that an index's first column equals a parameter, in a form that makes the planner use
	// that index. It is for a database that takes no hint, and may be nil.
	IndexedEquals func(column store.Column, parameter string) string
}

// Session is a transaction. It wraps errors in store.ErrConflict and store.ErrBadData where they fit.
type Session interface {
	Exec(ctx context.Context, sql string) error
	Query(ctx context.Context, query Select) ([]store.Row, error)
	// Load is store.Tx.LockUpTo in a Write session, else store.Reader.Get.
	Load(ctx context.Context, table *store.Spec, keys []string, maxBytes int) ([]store.Row, error)
	// Save runs a statement that Syntax.Write made, over a set of rows.
	Save(ctx context.Context, set WriteSet) error
	// DeleteFromOutbox removes rows of the outbox.
	DeleteFromOutbox(ctx context.Context, ids []int64) error
	// End commits or rolls back, and frees the connection either way.
	End(ctx context.Context, commit bool) error
}

// Select is a statement that returns rows.
type Select struct {
	// SQL has the parameters $1, $2... in order of appearance.
	SQL     string
	Args    []Arg
	Columns []store.Column
	// MaxBytes is that of store.Query. It is zero if the SQL itself keeps to the bound.
	MaxBytes int
}

// Arg is a query's parameter. It is never NULL.
type Arg struct {
	Kind  store.Kind
	Value store.Value
}
