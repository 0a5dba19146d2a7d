package sqlite

import (
	"fmt"
	"sync"

	"ordersaga/internal/store"
	"ordersaga/internal/store/sqlstore"
)

// texts is a table's statements, with the positions of the columns that fill their parameters.
type texts struct {
	get, lastKey, insert, update string
	inserted, updatedThenKey     []int
}

var textsByTable sync.Map

func textsOf(table *store.Spec) *texts {
	cached, _ := textsByTable.Load(table)
	if t, found := cached.(*texts); found {
		return t
	}
	name, key := sqlstore.Quote(table.Name), sqlstore.Quote(table.Columns[0].Name)
	inserted, updated := sqlstore.Inserted(table), sqlstore.Updated(table)
	t := &texts{
		get:     fmt.Sprintf("SELECT %s FROM %s WHERE %s = ?", sqlstore.List(table, sqlstore.Every(table), "%[1]s"), name, key),
		lastKey: fmt.Sprintf("SELECT max(%s) FROM %s", key, name),
		// OR FAIL spares SQLite a journal per statement. Any failure rolls the transaction back anyway.
		insert: fmt.Sprintf("INSERT OR FAIL INTO %s (%s) VALUES (%s)",
			name, sqlstore.List(table, inserted, "%[1]s"), sqlstore.List(table, inserted, "?%[2]d")),
		update:   fmt.Sprintf("UPDATE OR FAIL %s SET %s WHERE %s = ?", name, sqlstore.List(table, updated, "%[1]s = ?"), key),
		inserted: inserted, updatedThenKey: append(updated, 0),
	}
	textsByTable.Store(table, t)
	return t
}
