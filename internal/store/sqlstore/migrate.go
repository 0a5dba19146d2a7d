package sqlstore

import (
	"context"
	"fmt"
	"strings"

	"ordersaga/internal/store"
)

// migrate applies the migrations that the database lacks, all or none. Migration n creates the
// tables, columns and indexes that name n, so a new database and an old one end up the same.
// It returns the version that the database had.
func migrate(ctx context.Context, session Session, syntax Syntax, schema store.Schema) (from int, err error) {
	if err := session.Exec(ctx, "CREATE TABLE IF NOT EXISTS schema_migrations (version BIGINT PRIMARY KEY)"); err != nil {
		return 0, err
	}
	applied, err := CheckVersion(ctx, session, schema.Version())
	if err != nil {
		return 0, err
	}
	if older := applied > 0 && applied < schema.Version(); older && schema.NoUpgrade {
		return 0, store.ErrOlderSchema
	}
	if applied < schema.Version() && syntax.ExcludeWriters != nil {
		if err := session.Exec(ctx, syntax.ExcludeWriters(schema.Service)); err != nil {
			return 0, fmt.Errorf("waiting for running instances: %w", err)
		}
	}
	var statements []string
	for number := applied + 1; number <= schema.Version(); number++ {
		statements = append(statements, Migration(syntax, schema, number)...)
	}
	for i, sql := range statements {
		if applied > 0 && schema.OnUpgrade != nil {
			schema.OnUpgrade(i+1, len(statements))
		}
		if err := session.Exec(ctx, sql); err != nil {
			return 0, fmt.Errorf("migrating from version %d: %w", applied, err)
		}
	}
	return applied, nil
}

// CheckVersion returns the version of the database's schema, or store.ErrNewerSchema if that is past the known one.
func CheckVersion(ctx context.Context, session Session, known int) (int, error) {
	rows, err := session.Query(ctx, Select{
		SQL: "SELECT coalesce(max(version), 0) FROM schema_migrations", Columns: []store.Column{{Kind: store.KindInt}},
	})
	if err != nil {
		return 0, err
	}
	applied := int(rows[0][0].Int)
	if applied > known {
		return 0, fmt.Errorf("%w: its schema is at version %d, and this release knows up to %d", store.ErrNewerSchema, applied, known)
	}
	return applied, nil
}

// Migration returns the statements that take a database to a version from the one before.
func Migration(syntax Syntax, schema store.Schema, number int) []string {
	var statements []string
	for _, table := range schema.Tables {
		statements = append(statements, tableMigration(syntax, table, number)...)
	}
	for _, view := range schema.Views {
		if view.Migration == number {
			statements = append(statements, fmt.Sprintf("CREATE VIEW %s AS %s", Quote(view.Name), view.SQL))
		}
	}
	if cleanup := syntax.Cleanups[number]; cleanup != "" {
		statements = append(statements, cleanup)
	}
	return append(statements, fmt.Sprintf("INSERT INTO schema_migrations VALUES (%d)", number))
}

func tableMigration(syntax Syntax, table *store.Spec, number int) []string {
	created, name := max(table.Migration, 1), Quote(table.NameAt(number))
	var statements, definitions []string
	var original []store.Column
	if number == table.Renamed {
		statements = append(statements, fmt.Sprintf("ALTER TABLE %s RENAME TO %s", Quote(table.FormerName), name))
	}
	for i, column := range table.Columns {
		switch added := max(column.Migration, created); {
		case added != number: // The column belongs to another migration.
		case added == created:
			definitions = append(definitions, definition(syntax, column, i == 0))
			original = append(original, column)
		default:
			// Not every database can add a constraint, so a later column may hold NULL.
			statements = append(statements, fmt.Sprintf("ALTER TABLE %s ADD COLUMN %s %s%s",
				name, Quote(column.Name), syntax.Types[column.Kind], zeroDefault(column)))
		}
	}
	if number == created {
		sql := fmt.Sprintf("CREATE TABLE %s (%s)", name, strings.Join(definitions, ", "))
		if syntax.TableOptions != nil {
			sql += " " + syntax.TableOptions(table.Name, original)
		}
		statements = append(statements, sql)
	}
	for _, index := range table.Indexes {
		statements = append(statements, indexMigration(syntax, table, index, number)...)
	}
	return statements
}

func indexMigration(syntax Syntax, table *store.Spec, index *store.Index, number int) (statements []string) {
	added, shortened := number == max(index.Migration, table.Migration, 1), number == index.Shortened && syntax.SortsTies
	if syntax.NoIndexes || (!added && !shortened) {
		return nil
	}
	if !added {
		statements = append(statements, "DROP INDEX "+Quote(index.Name))
	}
	order := table.Order(index)
	if shortened {
		order = order[:len(order)-1]
	}
	sql := fmt.Sprintf("CREATE INDEX %s ON %s (%s)", Quote(index.Name), Quote(table.NameAt(number)), List(table, order, "%[1]s"))
	if first := table.Columns[order[0]]; first.Optional {
		sql += " WHERE " + Quote(first.Name) + " IS NOT NULL"
	}
	return append(statements, sql)
}

func definition(syntax Syntax, column store.Column, key bool) string {
	sql := Quote(column.Name) + " " + syntax.Types[column.Kind]
	switch {
	case column.Kind == store.KindSerial: // Its type includes its constraints.
	case key:
		sql += " PRIMARY KEY"
	case !column.Optional:
		sql += " NOT NULL"
	}
	if column.NonNegative {
		sql += " CHECK (" + Quote(column.Name) + " >= 0)"
	}
	return sql
}

func zeroDefault(column store.Column) string {
	switch {
	case column.Optional:
		return ""
	case column.Kind == store.KindText:
		return " DEFAULT ''"
	}
	return " DEFAULT 0"
}
