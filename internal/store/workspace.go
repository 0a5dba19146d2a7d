package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Workspace holds the rows of one transaction in memory. Decisions say what they need, see what
// earlier ones changed, and leave one set of writes a table.
type Workspace struct {
	schema Schema
	sheets []anySheet // as in schema.Tables; nil until used
	missed bool
	// room is how many more bytes of rows may be loaded, or zero if there is no bound.
	room int
}

type anySheet interface {
	load(ctx context.Context, tx Tx, w *Workspace) (bool, error)
	change() (Change, error)
}

type sheet[R any] struct {
	table   *Table[R]
	cells   map[string]*cell[R]
	wanted  []string
	changed []*cell[R]
}

type cell[R any] struct {
	key                              string
	value                            *R
	loaded, stored, dirty, appending bool
}

// NewWorkspace returns an empty workspace.
func NewWorkspace(schema Schema) *Workspace {
	return &Workspace{schema: schema, sheets: make([]anySheet, len(schema.Tables))}
}

// batchBytes is more than a full batch of ordinary orders loads, and is eight of the largest.
const batchBytes = 4 << 20

// Bound has LoadNext fail with ErrTooLarge in place of loading more than a few megabytes of rows.
// It is for a batch that can be split.
func (w *Workspace) Bound() { w.room = batchBytes }

func (t *Table[R]) sheet(w *Workspace) *sheet[R] {
	i := slices.Index(w.schema.Tables, t.Spec)
	existing, found := w.sheets[i].(*sheet[R])
	if !found {
		existing = &sheet[R]{table: t, cells: map[string]*cell[R]{}}
		w.sheets[i] = existing
	}
	return existing
}

// Need asks for a row to be loaded, and reports whether it has been, so that Get may be called.
func (t *Table[R]) Need(w *Workspace, key string) bool {
	s := t.sheet(w)
	c := s.cells[key]
	if c == nil {
		c = &cell[R]{key: key}
		s.cells[key], s.wanted = c, append(s.wanted, key)
	}
	w.missed = w.missed || !c.loaded
	return c.loaded
}

// Get returns a row that was needed or put, or nil if there is none. Put it after changing it.
func (t *Table[R]) Get(w *Workspace, key string) *R {
	c := t.sheet(w).cells[key]
	if c == nil || !c.loaded {
		panic(fmt.Sprintf("store: %s %q was read without being needed", t.Name, key))
	}
	return c.value
}

// Put stores a row: an update if it was loaded, else an insert.
func (t *Table[R]) Put(w *Workspace, value *R) { t.put(w, value, false) }

// Append stores a row that never changes, unless its key is taken. It needs no load.
func (t *Table[R]) Append(w *Workspace, value *R) { t.put(w, value, true) }

func (t *Table[R]) put(w *Workspace, value *R, appending bool) {
	s := t.sheet(w)
	key, _ := t.fields[0].get(value) // A key is plain text.
	c := s.cells[key.Text]
	if c == nil {
		c = &cell[R]{key: key.Text, loaded: true, appending: appending}
		s.cells[key.Text] = c
	} else if appending {
		return
	}
	if !c.dirty {
		c.dirty, s.changed = true, append(s.changed, c)
	}
	c.value = value
}

// Missed reports whether a Need has been answered with false since the last call.
func (w *Workspace) Missed() bool {
	missed := w.missed
	w.missed = false
	return missed
}

// LoadNext locks the needed rows of the first table that has any. Taking tables in the schema's
// order and keys in sorted order keeps transactions from deadlocking.
func (w *Workspace) LoadNext(ctx context.Context, tx Tx) error {
	for _, s := range w.sheets {
		if s == nil {
			continue
		}
		if loaded, err := s.load(ctx, tx, w); loaded || err != nil {
			return err
		}
	}
	return nil
}

// Changes returns what was put.
func (w *Workspace) Changes() ([]Change, error) {
	var changes []Change
	for _, s := range w.sheets {
		if s == nil {
			continue
		}
		change, err := s.change()
		if err != nil {
			return nil, err
		}
		if change.Table != nil {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

func (s *sheet[R]) load(ctx context.Context, tx Tx, w *Workspace) (bool, error) {
	if len(s.wanted) == 0 {
		return false, nil
	}
	slices.Sort(s.wanted)
	rows, err := tx.LockUpTo(ctx, s.table.Spec, s.wanted, w.room)
	if err != nil {
		return false, fmt.Errorf("locking %s: %w", s.table.Name, err)
	}
	if w.room > 0 {
		size := Size(rows...)
		if Full(size, w.room) {
			return false, ErrTooLarge
		}
		w.room -= size
	}
	values, err := s.table.Decode(rows)
	if err != nil {
		return false, err
	}
	for _, key := range s.wanted {
		s.cells[key].loaded = true
	}
	for i, row := range rows {
		c := s.cells[row[0].Text]
		c.value, c.stored = values[i], true
	}
	s.wanted = nil
	return true, nil
}

func (s *sheet[R]) change() (Change, error) {
	var change Change
	slices.SortFunc(s.changed, func(a, b *cell[R]) int { return strings.Compare(a.key, b.key) })
	for _, c := range s.changed {
		row, err := s.table.encode(c.value, !c.stored)
		change.Table = s.table.Spec
		switch {
		case err != nil:
			return Change{}, err
		case c.stored:
			change.Updates = append(change.Updates, row)
		case c.appending:
			change.Appends = append(change.Appends, row)
		default:
			change.Inserts = append(change.Inserts, row)
		}
	}
	return change, nil
}
