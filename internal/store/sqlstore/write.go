package sqlstore

import (
	"context"
	"fmt"

	"ordersaga/internal/store"
)

// Verb is what a statement does with a set of rows.
type Verb int

// The verbs.
const (
	// Insert fails if a key is taken.
	Insert Verb = iota
	// Append skips the rows whose keys are taken.
	Append
	// Update is given the columns to set, and then the key.
	Update
	// Delete is given only the key.
	Delete
)

// WriteSet is one statement and the rows to run it on, of which there is at least one.
type WriteSet struct {
	SQL   string
	Verb  Verb
	Table *store.Spec
	// Positions are those of the columns that fill the statement's parameters, in order.
	Positions []int
	Rows      []store.Row
}

// tableWrites has a WriteSet, as yet without rows, for each part of a store.Change.
type tableWrites struct{ inserts, appends, updates, rewrites, deletes WriteSet }

func newTableWrites(syntax Syntax, table *store.Spec) *tableWrites {
	statement := func(verb Verb, positions []int) WriteSet {
		return WriteSet{SQL: syntax.Write(verb, table, positions), Verb: verb, Table: table, Positions: positions}
	}
	update := func(set []int) WriteSet {
		if len(set) == 0 {
			return WriteSet{} // There is no column to set, and so no statement.
		}
		return statement(Update, append(set, 0))
	}
	inserted := positions(table, func(c store.Column) bool { return c.Kind != store.KindSerial })
	return &tableWrites{
		inserts:  statement(Insert, inserted),
		appends:  statement(Append, inserted),
		updates:  update(positions(table, func(c store.Column) bool { return !c.Fixed })),
		rewrites: update(Every(table)[1:]),
		deletes:  statement(Delete, []int{0}),
	}
}

// withRows returns the statements with the rows of a change, in the order in which they run.
func (w tableWrites) withRows(change store.Change) [5]WriteSet {
	w.inserts.Rows, w.appends.Rows = change.Inserts, change.Appends
	w.updates.Rows, w.rewrites.Rows = change.Updates, change.Rewrites
	for _, key := range change.Deletes {
		w.deletes.Rows = append(w.deletes.Rows, store.Row{{Text: key}})
	}
	return [...]WriteSet{w.inserts, w.appends, w.updates, w.rewrites, w.deletes}
}

func (a access) Write(ctx context.Context, changes []store.Change) error {
	for _, change := range changes {
		for _, set := range a.store.writesOf(change.Table).withRows(change) {
			if set.SQL == "" || len(set.Rows) == 0 {
				continue
			}
			if err := a.session.Save(ctx, set); err != nil {
				return fmt.Errorf("writing %s: %w", change.Table.Name, err)
			}
		}
	}
	return nil
}
