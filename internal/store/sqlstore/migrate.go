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
	for number := applied + 1; number <= schema.Version(); number++ {
		for _, sql := range Migration(syntax, schema, number) {
			if err := session.Exec(ctx, sql); err != nil {
				return 0, fmt.Errorf("migration %d: %w", number, err)
			}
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
		return 0, fmt.Errorf("%w: its schema is at version %d, and this one knows up to %d", store.ErrNewerSchema, applied, known)
	}
	return applied, nil
}

// Migration returns the statements that take a database to a version from the one before.
func Migration(syntax Syntax, schema store.Schema, number int) []string {
	var statements []string
	for _, table := range schema.Tables {
		statements = append(statements, tableMigration(syntax, table, number)...)
	}
	if number == 2 && syntax.FenceFirstRelease != nil {
		statements = append(statements, syntax.FenceFirstRelease(schema)...)
	}
	return append(statements, fmt.Sprintf("INSERT INTO schema_migrations VALUES (%d)", number))
}

func tableMigration(syntax Syntax, table *store.Spec, number int) []string {
	created := max(table.Migration, 1)
	var statements, definitions []string
	var original []store.Column
	for i, column := range table.Columns {
		switch added := max(column.Migration, created); {
		case added != number: // The column belongs to another migration.
		case added == created:
			definitions = append(definitions, definition(syntax, column, i == 0))
			original = append(original, column)
		default:
			// Not every database can add a constraint, so a later column may hold NULL.
			statements = append(statements, fmt.Sprintf("ALTER TABLE %s ADD COLUMN %s %s%s",
				Quote(table.Name), Quote(column.Name), syntax.Types[column.Kind], zeroDefault(column)))
		}
	}
	if number == created {
		sql := fmt.Sprintf("CREATE TABLE %s (%s)", Quote(table.Name), strings.Join(definitions, ", "))
		if syntax.TableOptions != nil {
			sql += " " + syntax.TableOptions(table.Name, original)
		}
		statements = append(statements, sql)
	}
	for _, index := range table.Indexes {
		if max(index.Migration, created) != number || syntax.NoIndexes {
			continue
		}
		order := table.Order(index)
		sql := fmt.Sprintf("CREATE INDEX %s ON %s (%s)", Quote(index.Name), Quote(table.Name), List(table, order, "%[1]s"))
		if first := table.Columns[order[0]]; first.Optional {
			sql += " WHERE " + Quote(first.Name) + " IS NOT NULL"
		}
		statements = append(statements, sql)
	}
	return statements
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
