// Package golden_test freezes what the services store: the statements of each migration in every dialect,
// and the fields inside each JSON column at each version of the schema.
//
// After adding a migration, write its files with
//
//	go test ./internal/store/golden -update
//
// That never touches a file that exists. To revise a migration that is not yet released, delete its files first.
package golden_test

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ordersaga/internal/service"
	"ordersaga/internal/store"
	"ordersaga/internal/store/duckdb"
	"ordersaga/internal/store/postgres"
	"ordersaga/internal/store/sqlite"
	"ordersaga/internal/store/sqlstore"
)

var update = flag.Bool("update", false, "write the golden files of versions that have none yet")

var dialects = []struct {
	name   string
	syntax sqlstore.Syntax
}{{"SQLite", sqlite.Syntax}, {"PostgreSQL", postgres.Syntax}, {"DuckDB", duckdb.Syntax}}

func TestAMigrationNeverChanges(t *testing.T) {
	for _, schema := range service.Schemas {
		for number := 1; number <= schema.Version(); number++ {
			var ddl strings.Builder
			for _, dialect := range dialects {
				fmt.Fprintf(&ddl, "-- %s\n%s;\n", dialect.name, strings.Join(sqlstore.Migration(dialect.syntax, schema, number), ";\n"))
			}
			compare(t, goldenPath(schema, number, "sql"), ddl.String(),
				"Give a new column, index or table the number of a new migration (Field.AddedBy, Index.Migration, Spec.Migration).")
		}
	}
}

// Only the current version can be checked, since the older Go types are gone. Their files stay as a record.
func TestAJSONColumnChangesOnlyWithTheSchemasVersion(t *testing.T) {
	for _, schema := range service.Schemas {
		var lines []string
		for _, table := range schema.Tables {
			for _, column := range table.Columns {
				if column.JSON != nil {
					lines = append(lines, shape(table.Name+"."+column.Name, column.JSON, nil)...)
				}
			}
		}
		compare(t, goldenPath(schema, schema.Version(), "fields"), strings.Join(lines, "\n")+"\n",
			"An older release would write the column back without a new field. Raise the version with Field.ReshapedBy.")
	}
}

func TestNoMigrationIsTakenBack(t *testing.T) {
	known := map[string]bool{}
	for _, schema := range service.Schemas {
		for number := 1; number <= schema.Version(); number++ {
			known[goldenPath(schema, number, "sql")] = true
		}
	}
	paths, err := filepath.Glob(filepath.Join("testdata", "*.sql"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d golden files: %v", len(paths), err)
	}
	for _, path := range paths {
		if !known[path] {
			t.Errorf("no schema has the migration of %s any more", path)
		}
	}
}

// droppedTriggers finds the statements that migration 2 no longer makes, since migration 3 drops what they made.
var droppedTriggers = regexp.MustCompile(`(?m)^CREATE (FUNCTION|TRIGGER) refuse_first_release.*\n`)

func goldenPath(schema store.Schema, version int, extension string) string {
	return filepath.Join("testdata", fmt.Sprintf("%s.%d.%s", schema.Service, version, extension))
}

func compare(t *testing.T, path, got, advice string) {
	t.Helper()
	want, err := os.ReadFile(path)
	want = droppedTriggers.ReplaceAll(want, nil)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && *update:
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Error(err)
		}
	case missing:
		t.Errorf("%s is missing; write it with `go test ./internal/store/golden -update`", path)
	case err != nil:
		t.Error(err)
	case got != string(want):
		t.Errorf("%s is frozen. %s\n%s", path, advice, cmp.Diff(strings.Split(string(want), "\n"), strings.Split(got, "\n")))
	}
}
