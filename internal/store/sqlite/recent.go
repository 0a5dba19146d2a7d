package sqlite

import (
	"slices"

	"ordersaga/internal/recent"
	"ordersaga/internal/store"
)

// generationBytes holds the rows of several hundred orders, so two generations cover those in flight at full speed.
const generationBytes = 1 << 20

// valueBytes is the size of a store.Value without its text.
const valueBytes = 24

// recentRows is what the writer has lately read or written. An order's rows change several times within moments,
// so this saves reading them again, and shows which of their columns an update changes.
//
// It must be emptied when a transaction is rolled back, and when another connection has committed. A nil one holds nothing.
type recentRows struct {
	rows recent.Map[rowKey, store.Row]
	// dataVersion is SQLite's count of other connections' commits, when the rows were last known to be right.
	dataVersion int64
}

func newRecentRows() *recentRows {
	return &recentRows{rows: recent.Map[rowKey, store.Row]{GenerationBytes: generationBytes}}
}

type rowKey struct {
	table *store.Spec
	key   string
}

func (r *recentRows) get(table *store.Spec, key string) store.Row {
	if r == nil {
		return nil
	}
	return r.rows.Get(rowKey{table, key})
}

// put keeps the row itself, so nobody may change it afterwards.
func (r *recentRows) put(table *store.Spec, row store.Row) {
	if r != nil && table.Columns[0].Kind != store.KindSerial {
		r.rows.Put(rowKey{table, row[0].Text}, row, store.Size(row)+valueBytes*len(row))
	}
}

func (r *recentRows) drop(table *store.Spec, key string) {
	if r != nil {
		r.rows.Delete(rowKey{table, key})
	}
}

func (r *recentRows) empty() {
	if r != nil {
		r.rows.Clear()
	}
}

// columnSet has a bit for each position of a table.
type columnSet uint64

const maxColumns = 64

// update takes in the new values of some columns, and returns those that may differ from what is stored.
func (r *recentRows) update(table *store.Spec, row store.Row, positions []int) (changed columnSet) {
	stored := slices.Clone(r.get(table, row[0].Text))
	for _, position := range positions {
		if stored == nil || stored[position] != row[position] {
			changed |= 1 << position
		}
		if stored != nil {
			stored[position] = row[position]
		}
	}
	if stored != nil {
		r.put(table, stored)
	}
	return changed
}
