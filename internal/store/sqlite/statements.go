package sqlite

import (
	"fmt"

	"ordersaga/internal/store"
	"ordersaga/internal/store/sqlstore"
)

// lookups are the statements that read a table by key.
type lookups struct{ get, lastKey string }

var lookupsOf = sqlstore.PerTable(func(table *store.Spec) *lookups {
	name, key := sqlstore.Quote(table.Name), sqlstore.Quote(table.Columns[0].Name)
	return &lookups{
		get:     fmt.Sprintf("SELECT %s FROM %s WHERE %s = ?", sqlstore.List(table, sqlstore.Every(table), "%[1]s"), name, key),
		lastKey: fmt.Sprintf("SELECT max(%s) FROM %s", key, name),
	}
})

// writeStatement implements sqlstore.Syntax.Write, with a statement for one row.
// OR FAIL spares SQLite a journal for each statement. Any failure rolls the whole transaction back anyway.
func writeStatement(verb sqlstore.Verb, table *store.Spec, positions []int) string {
	name, key := sqlstore.Quote(table.Name), sqlstore.Quote(table.Columns[0].Name)
	switch verb {
	case sqlstore.Insert:
		return fmt.Sprintf("INSERT OR FAIL INTO %s (%s) VALUES (%s)",
			name, sqlstore.List(table, positions, "%[1]s"), sqlstore.List(table, positions, "?%[2]d"))
	case sqlstore.Append:
		return writeStatement(sqlstore.Insert, table, positions) + " ON CONFLICT DO NOTHING"
	case sqlstore.Update:
		assignments := sqlstore.List(table, positions[:len(positions)-1], "%[1]s = ?")
		return fmt.Sprintf("UPDATE OR FAIL %s SET %s WHERE %s = ?", name, assignments, key)
	default:
		return fmt.Sprintf("DELETE FROM %s WHERE %s = ?", name, key)
	}
}
