package postgres

import (
	"fmt"
	"strings"

	"ordersaga/internal/store"
	"ordersaga/internal/store/sqlstore"
)

type statement struct {
	sql        string
	parameters [][]byte
}

// outboxOptions suit a table whose every row is soon deleted: it is vacuumed after a fixed amount
// of garbage, at full speed, and no time goes into compressing what is read only once.
const outboxOptions = `WITH (toast_tuple_target = 8160, vacuum_index_cleanup = on,
	autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 500, autovacuum_vacuum_cost_delay = 0,
	toast.autovacuum_vacuum_scale_factor = 0, toast.autovacuum_vacuum_threshold = 500, toast.autovacuum_vacuum_cost_delay = 0);
	ALTER TABLE outbox ALTER payload SET STORAGE EXTERNAL`

// Syntax is PostgreSQL's SQL.
var Syntax = sqlstore.Syntax{
	Types: map[store.Kind]string{
		store.KindText: `TEXT COLLATE "C"`, store.KindInt: "BIGINT", store.KindTime: "TIMESTAMPTZ",
		store.KindSerial: "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
	},
	Write: writeStatement,
	TableOptions: func(table string, _ []store.Column) string {
		if table == store.Outbox.Name {
			return outboxOptions
		}
		return ""
	},
	// A database that was migrated to version 2 has this function, and a trigger on each table that calls it.
	Cleanups:       map[int]string{3: "DROP FUNCTION IF EXISTS refuse_first_release() CASCADE"},
	ExcludeWriters: excludeWriters,
	ByteLength:     "octet_length",
	IndexedEquals: func(column store.Column, parameter string) string {
		return indexedEquals(sqlstore.Quote(column.Name), parameter+"::"+wireTypes[column.Kind].name)
	},
}

// indexedEquals is an equality from which the planner can infer nothing about the order of the rows. With a plain one,
// it may scan the whole of another index that has the right order. With this one, it must use the column's own index.
func indexedEquals(column, value string) string { return column + " = ANY(ARRAY[" + value + "])" }

// lookups are the statements that read a table by an array of keys.
type lookups struct{ get, lock string }

var lookupsOf = sqlstore.PerTable(func(table *store.Spec) *lookups {
	name, key := sqlstore.Quote(table.Name), sqlstore.Quote(table.Columns[0].Name)
	columns := sqlstore.List(table, sqlstore.Every(table), "%[1]s")
	get := fmt.Sprintf("SELECT %s FROM %s WHERE %s = ANY($1) ORDER BY %[3]s", columns, name, key)
	return &lookups{get: get, lock: get + " FOR UPDATE"}
})

// writeStatement implements sqlstore.Syntax.Write, with a statement that takes an array for each column.
func writeStatement(verb sqlstore.Verb, table *store.Spec, positions []int) string {
	name, key := sqlstore.Quote(table.Name), sqlstore.Quote(table.Columns[0].Name)
	switch verb {
	case sqlstore.Insert:
		return fmt.Sprintf("INSERT INTO %s (%s) %s", name, sqlstore.List(table, positions, "%[1]s"), unnest(table, positions))
	case sqlstore.Append:
		return writeStatement(sqlstore.Insert, table, positions) + " ON CONFLICT DO NOTHING"
	case sqlstore.Update:
		assignments := sqlstore.List(table, positions[:len(positions)-1], "%[1]s = given.%[1]s")
		return fmt.Sprintf("UPDATE %s SET %s FROM (%s) AS given WHERE %s",
			name, assignments, unnest(table, positions), indexedEquals(name+"."+key, "given."+key))
	default:
		return fmt.Sprintf("DELETE FROM %s WHERE %s = ANY($1)", name, key)
	}
}

// unnest returns a SELECT that turns its parameters, an array for each column, into rows in the same order.
func unnest(table *store.Spec, positions []int) string {
	items := make([]string, len(positions))
	for i, position := range positions {
		column := table.Columns[position]
		items[i] = fmt.Sprintf("unnest($%d::%s[]) AS %s", i+1, wireTypes[column.Kind].name, sqlstore.Quote(column.Name))
	}
	return "SELECT " + strings.Join(items, ", ")
}

// advisoryLock returns SQL that waits for a named lock, which is held until the transaction ends.
func advisoryLock(service, purpose string) string {
	return fmt.Sprintf("SELECT pg_advisory_xact_lock(hashtextextended('%s', 0))", applicationName(service, purpose))
}

// createSchema looks first, since IF NOT EXISTS needs the right to create a schema even if there is one.
func (d *dialect) createSchema() statement {
	return statement{sql: fmt.Sprintf(`DO $$ BEGIN
		IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = '%s') THEN CREATE SCHEMA %s; END IF;
	END $$`, d.service, sqlstore.Quote(d.service))}
}

// evictFrozen ends the transactions of this service's instances that froze halfway through sending
// statements or reading rows. The server counts those as active, so its idle timeout does not end them.
func (d *dialect) evictFrozen() statement {
	sql := fmt.Sprintf(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE datname = current_database() AND usename = current_user AND application_name IN ($1, $2)
		AND xact_start IS NOT NULL AND wait_event_type = 'Client' AND state_change < now() - interval '%d ms'`,
		d.limits.idleTimeout.Milliseconds())
	return statement{sql, [][]byte{[]byte(applicationName(d.service, writerRole)), []byte(applicationName(d.service, relayRole))}}
}
