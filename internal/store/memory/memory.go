// Package memory is a store that keeps its rows in memory only, for trying things out, tests and simulation.
package memory

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"ordersaga/internal/store"
)

// Store keeps each table in copy-on-write trees, so a snapshot or a rollback costs almost nothing.
type Store struct {
	writer, relay sync.Mutex
	serial        int64 // guarded by writer

	mu        sync.Mutex
	committed snapshot
}

// snapshot is never changed once it is committed.
type snapshot map[*store.Spec]*table

// New returns an empty store.
func New(schema store.Schema) *Store {
	tables := snapshot{}
	for _, spec := range schema.Tables {
		tables[spec] = newTable(spec)
	}
	return &Store{committed: tables}
}

func (s *Store) current() snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.committed
}

// View implements store.Store.
func (s *Store) View(_ context.Context, work func(store.Reader) error) error {
	return work(s.current())
}

// Report implements store.Store. Readers never wait for each other here.
func (s *Store) Report(ctx context.Context, work func(store.Reader) error) error {
	return s.View(ctx, work)
}

// Update implements store.Store. One transaction runs at a time.
func (s *Store) Update(_ context.Context, work func(store.Tx) error) error {
	return s.update(func(t *tx) error { return work(t) })
}

func (s *Store) update(work func(*tx) error) error {
	s.writer.Lock()
	defer s.writer.Unlock()
	t := &tx{store: s, tables: maps.Clone(s.current())}
	if err := work(t); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.committed = t.tables
	return nil
}

// Relay implements store.Store.
func (s *Store) Relay(ctx context.Context, limit int, publish func([]store.Row) error) error {
	s.relay.Lock()
	defer s.relay.Unlock()
	rows, err := s.current().Scan(ctx, store.Outbox.Spec, store.Query{Limit: limit, MaxBytes: store.RelayBytes})
	if err != nil || len(rows) == 0 {
		return err
	}
	if err := publish(rows); err != nil {
		return err
	}
	return s.deleteFromOutbox(rows)
}

// Trim implements store.Store.
func (s *Store) Trim(ctx context.Context, through int64) error {
	rows, err := s.current().Scan(ctx, store.Outbox.Spec, store.Query{Limit: math.MaxInt, Where: []store.Condition{
		{Column: "id", Operator: store.Below, Value: store.Value{Int: through + 1}},
	}})
	if err != nil {
		return err
	}
	return s.deleteFromOutbox(rows)
}

func (s *Store) deleteFromOutbox(rows []store.Row) error {
	return s.update(func(t *tx) error {
		outbox := t.writable(store.Outbox.Spec)
		for _, row := range rows {
			outbox.remove(row)
		}
		return nil
	})
}

// Hold implements store.Store.
func (s *Store) Hold(context.Context) (release func() error, err error) {
	s.relay.Lock()
	s.writer.Lock()
	return func() error {
		s.writer.Unlock()
		s.relay.Unlock()
		return nil
	}, nil
}

// Snapshot implements store.Store.
func (s *Store) Snapshot(context.Context) (store.Snapshot, error) { return s.current(), nil }

func (snapshot) Close() {}

// Compact implements store.Store.
func (s *Store) Compact(context.Context) error { return nil }

// Created implements store.Store.
func (s *Store) Created() bool { return true }

// Close implements store.Store.
func (s *Store) Close() error { return nil }

func (s snapshot) Get(_ context.Context, spec *store.Spec, keys []string) ([]store.Row, error) {
	var rows []store.Row
	for _, key := range keys {
		if row, found := s[spec].find(store.Row{{Text: key}}); found {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func (s snapshot) Scan(ctx context.Context, spec *store.Spec, query store.Query) ([]store.Row, error) {
	return s[spec].scan(ctx, query)
}

func (s snapshot) Count(ctx context.Context, spec *store.Spec, query store.Query) (count int, err error) {
	for range s[spec].matching(ctx, query) {
		count++
	}
	return count, ctx.Err()
}

type tx struct {
	store  *Store
	tables snapshot
}

func (t *tx) writable(spec *store.Spec) *table {
	t.tables[spec] = t.tables[spec].clone()
	return t.tables[spec]
}

func (t *tx) Lock(ctx context.Context, spec *store.Spec, keys []string) ([]store.Row, error) {
	return t.tables.Get(ctx, spec, keys)
}

// LockUpTo leaves nothing out, since the rows are in memory already.
func (t *tx) LockUpTo(ctx context.Context, spec *store.Spec, keys []string, _ int) ([]store.Row, error) {
	return t.Lock(ctx, spec, keys)
}

func (t *tx) Write(_ context.Context, changes []store.Change) error {
	for _, change := range changes {
		if err := t.apply(change); err != nil {
			return fmt.Errorf("writing %s: %w", change.Table.Name, err)
		}
	}
	return nil
}

func (t *tx) apply(change store.Change) error {
	target := t.writable(change.Table)
	for _, row := range change.Inserts {
		if err := target.insert(t.withSerial(change.Table, row)); err != nil {
			return err
		}
	}
	for _, row := range change.Appends {
		if err := target.insert(t.withSerial(change.Table, row)); err != nil && !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
	for _, row := range change.Updates {
		if err := target.update(row); err != nil {
			return err
		}
	}
	for _, row := range change.Rewrites {
		if err := target.rewrite(row); err != nil {
			return err
		}
	}
	for _, key := range change.Deletes {
		if row, found := target.find(store.Row{{Text: key}}); found {
			target.remove(row)
		}
	}
	return nil
}

// withSerial returns a copy of a new row, with the next serial number as its key if the table has such keys.
func (t *tx) withSerial(spec *store.Spec, row store.Row) store.Row {
	row = slices.Clone(row)
	if spec.Columns[0].Kind == store.KindSerial {
		t.store.serial++
		row[0].Int = t.store.serial
	}
	return row
}
