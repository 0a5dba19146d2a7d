package sqlite

import (
	"fmt"

	"ordersaga/internal/store"
	"ordersaga/internal/store/sqlstore"
)

// texts is a table's statements, with the positions of the columns that fill their parameters.
type texts struct {
	get, lastKey, insert, update string
	inserted, updatedThenKey     []int
}

var textsOf = sqlstore.PerTable(func(table *store.Spec) *texts {
	name, key := sqlstore.Quote(table.Name), sqlstore.Quote(table.Columns[0].Name)
	inserted, updated := sqlstore.Inserted(table), sqlstore.Updated(table)
	return &texts{
		get:     fmt.Sprintf("SELECT %s FROM %s WHERE %s = ?", sqlstore.List(table, sqlstore.Every(table), "%[1]s"), name, key),
		lastKey: fmt.Sprintf("SELECT max(%s) FROM %s", key, name),
		// OR FAIL spares SQLite a journal per statement. Any failure rolls the transaction back anyway.
		insert: fmt.Sprintf("INSERT OR FAIL INTO %s (%s) VALUES (%s)",
			name, sqlstore.List(table, inserted, "%[1]s"), sqlstore.List(table, inserted, "?%[2]d")),
		update:   fmt.Sprintf("UPDATE OR FAIL %s SET %s WHERE %s = ?", name, sqlstore.List(table, updated, "%[1]s = ?"), key),
		inserted: inserted, updatedThenKey: append(updated, 0),
	}
})
