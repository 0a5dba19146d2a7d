package duckdb

import (
	"fmt"

	"ordersaga/internal/store"
	"ordersaga/internal/store/sqlstore"
)

// Syntax is DuckDB's SQL. It needs no build tag, so every build can check its migrations.
var Syntax = sqlstore.Syntax{
	Types: map[store.Kind]string{
		store.KindText: "VARCHAR", store.KindInt: "BIGINT", store.KindTime: "TIMESTAMP",
		// Not declared a key: a checkpoint frees deleted rows only in a table that has no index.
		store.KindSerial: "BIGINT NOT NULL DEFAULT nextval('serial')",
	},
	Write:      writeStatement,
	NoIndexes:  true,
	ByteLength: "strlen",
}

// writeStatement implements sqlstore.Syntax.Write, with a statement that reads its rows from the table "given".
func writeStatement(verb sqlstore.Verb, table *store.Spec, positions []int) string {
	name, key := sqlstore.Quote(table.Name), sqlstore.Quote(table.Columns[0].Name)
	switch verb {
	case sqlstore.Insert:
		return fmt.Sprintf("INSERT INTO %s (%s) SELECT * FROM given", name, sqlstore.List(table, positions, "%[1]s"))
	case sqlstore.Append:
		return writeStatement(sqlstore.Insert, table, positions) + " ON CONFLICT DO NOTHING"
	case sqlstore.Update:
		assignments := sqlstore.List(table, positions[:len(positions)-1], "%[1]s = given.%[1]s")
		return fmt.Sprintf("UPDATE %[1]s SET %[2]s FROM given WHERE %[1]s.%[3]s = given.%[3]s", name, assignments, key)
	default:
		return fmt.Sprintf("DELETE FROM %[1]s WHERE %[2]s IN (SELECT %[2]s FROM given)", name, key)
	}
}
