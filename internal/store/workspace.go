package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Workspace is a unit of work: it holds the rows of one transaction in memory. Decisions say which rows they need,
// see what earlier decisions changed, and leave one set of writes for each table.
type Workspace struct {
	schema Schema
	// caches has an element for each of schema.Tables, which is nil until the table is used.
	caches []tableCache
	missed bool
	// remainingBytes is how many more bytes of rows may be loaded, or zero if there is no bound.
	remainingBytes int
}

// tableCache is a rowCache of any row type.
type tableCache interface {
	load(ctx context.Context, tx Tx, w *Workspace) (loadedAny bool, err error)
	change() (Change, error)
}

// rowCache holds the rows of one table that a transaction has needed or written.
type rowCache[R any] struct {
	table   *Table[R]
	entries map[string]*entry[R]
	// toLoad has the keys that have been needed and are not loaded yet.
	toLoad  []string
	changed []*entry[R]
}

// entry is what a transaction knows of one key.
type entry[R any] struct {
	key string
	// value is nil if there is no such row, or it has been deleted.
	value *R
	// loaded says that value may be read, and stored that the load found the row in the database.
	loaded, stored bool
	// dirty says that the entry is in rowCache.changed.
	dirty bool
	// appended and rewritten choose how the row is written: see Append and Rewrite.
	appended, rewritten bool
}

// NewWorkspace returns an empty workspace.
func NewWorkspace(schema Schema) *Workspace {
	return &Workspace{schema: schema, caches: make([]tableCache, len(schema.Tables))}
}

// batchBytes is more than a full batch of ordinary orders loads, and is room for eight of the largest orders.
const batchBytes = 4 << 20

// Bound makes LoadNext fail with ErrTooLarge instead of loading more than a few megabytes of rows.
// Use it for a batch that can be split.
func (w *Workspace) Bound() { w.remainingBytes = batchBytes }

func (t *Table[R]) cache(w *Workspace) *rowCache[R] {
	i := slices.Index(w.schema.Tables, t.Spec)
	cache, found := w.caches[i].(*rowCache[R])
	if !found {
		cache = &rowCache[R]{table: t, entries: map[string]*entry[R]{}}
		w.caches[i] = cache
	}
	return cache
}

// Need asks for a row to be loaded, and reports whether it has been, so that Get may be called.
func (t *Table[R]) Need(w *Workspace, key string) bool {
	cache := t.cache(w)
	e := cache.entries[key]
	if e == nil {
		e = &entry[R]{key: key}
		cache.entries[key], cache.toLoad = e, append(cache.toLoad, key)
	}
	w.missed = w.missed || !e.loaded
	return e.loaded
}

// Get returns a row that was needed or put, or nil if there is none. Put it after changing it.
func (t *Table[R]) Get(w *Workspace, key string) *R { return t.cache(w).loadedEntry(key).value }

// Put stores a row. If the row was loaded, that is an update, which leaves its Fixed columns alone. Otherwise it is an insert.
func (t *Table[R]) Put(w *Workspace, value *R) {
	cache := t.cache(w)
	cache.set(cache.entryFor(value), value)
}

// Rewrite is Put, but an update writes the Fixed columns too.
func (t *Table[R]) Rewrite(w *Workspace, value *R) {
	cache := t.cache(w)
	e := cache.entryFor(value)
	e.rewritten = true
	cache.set(e, value)
}

// Append stores a row unless its key is taken. The key need not have been loaded.
func (t *Table[R]) Append(w *Workspace, value *R) {
	cache := t.cache(w)
	if e := cache.entryFor(value); e.value == nil {
		e.appended = true
		cache.set(e, value)
	}
}

// Delete removes a row that was needed or put. It does nothing if there is no such row.
func (t *Table[R]) Delete(w *Workspace, key string) {
	cache := t.cache(w)
	if e := cache.loadedEntry(key); e.value != nil {
		e.rewritten = true // A new row under this key must not inherit the Fixed columns of the deleted one.
		cache.set(e, nil)
	}
}

// Missed reports whether a Need has been answered with false since the last call.
func (w *Workspace) Missed() bool {
	missed := w.missed
	w.missed = false
	return missed
}

// LoadNext locks and loads the needed rows of the first table that has any. Taking tables in the schema's
// order and keys in sorted order keeps transactions from deadlocking.
func (w *Workspace) LoadNext(ctx context.Context, tx Tx) error {
	for _, cache := range w.caches {
		if cache == nil {
			continue
		}
		if loadedAny, err := cache.load(ctx, tx, w); loadedAny || err != nil {
			return err
		}
	}
	return nil
}

// Changes returns the writes to make, in the order of the schema's tables.
func (w *Workspace) Changes() ([]Change, error) {
	var changes []Change
	for _, cache := range w.caches {
		if cache == nil {
			continue
		}
		change, err := cache.change()
		if err != nil {
			return nil, err
		}
		if change.Table != nil {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// loadedEntry panics for a key that was not loaded, which is a bug in the caller's Need.
func (c *rowCache[R]) loadedEntry(key string) *entry[R] {
	e := c.entries[key]
	if e == nil || !e.loaded {
		panic(fmt.Sprintf("store: %s %q was read without being needed", c.table.Name, key))
	}
	return e
}

// entryFor returns the entry of a row's key. A key that was never needed is taken to be new.
func (c *rowCache[R]) entryFor(value *R) *entry[R] {
	key, _ := c.table.fields[0].get(value) // A key is plain text, which always encodes.
	e := c.entries[key.Text]
	if e == nil {
		e = &entry[R]{key: key.Text, loaded: true}
		c.entries[key.Text] = e
	}
	return e
}

func (c *rowCache[R]) set(e *entry[R], value *R) {
	if !e.dirty {
		e.dirty, c.changed = true, append(c.changed, e)
	}
	e.value = value
}

func (c *rowCache[R]) load(ctx context.Context, tx Tx, w *Workspace) (loadedAny bool, err error) {
	if len(c.toLoad) == 0 {
		return false, nil
	}
	slices.Sort(c.toLoad)
	rows, err := tx.LockUpTo(ctx, c.table.Spec, c.toLoad, w.remainingBytes)
	if err != nil {
		return false, fmt.Errorf("locking %s: %w", c.table.Name, err)
	}
	if w.remainingBytes > 0 {
		size := Size(rows...)
		if Full(size, w.remainingBytes) {
			return false, ErrTooLarge
		}
		w.remainingBytes -= size
	}
	values, err := c.table.Decode(rows)
	if err != nil {
		return false, err
	}
	for _, key := range c.toLoad {
		c.entries[key].loaded = true
	}
	for i, row := range rows {
		e := c.entries[row[0].Text]
		e.value, e.stored = values[i], true
	}
	c.toLoad = nil
	return true, nil
}

// change returns the table's writes in key order. Its Table is nil if there are none.
func (c *rowCache[R]) change() (Change, error) {
	if len(c.changed) == 0 {
		return Change{}, nil
	}
	change := Change{Table: c.table.Spec}
	slices.SortFunc(c.changed, func(a, b *entry[R]) int { return strings.Compare(a.key, b.key) })
	for _, e := range c.changed {
		if e.value == nil {
			if mayBeStored := e.stored || e.appended; mayBeStored {
				change.Deletes = append(change.Deletes, e.key)
			}
			continue
		}
		withFixed := !e.stored || e.rewritten
		row, err := c.table.encode(e.value, withFixed)
		switch {
		case err != nil:
			return Change{}, err
		case e.stored && e.rewritten:
			change.Rewrites = append(change.Rewrites, row)
		case e.stored:
			change.Updates = append(change.Updates, row)
		case e.appended:
			change.Appends = append(change.Appends, row)
		default:
			change.Inserts = append(change.Inserts, row)
		}
	}
	return change, nil
}
