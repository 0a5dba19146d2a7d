// Package archive owns the file that a backup is: the rows of any set of schemas, whatever store they came from.
//
// The file is a tar stream, compressed with Zstandard, between two frames that decompressors skip. The first
// names the format's version, and the last has the SHA-256 of all bytes before it. The stream's first entry is the
// Manifest, as JSON. Each of the others is named SERVICE/TABLE/NUMBER, and holds the next rows of that table.
package archive

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/store"
)

// The reasons to refuse a file.
var (
	ErrNotArchive = errors.New("the file is not an ordersaga backup")
	ErrDamaged    = errors.New("the backup is cut off or has been altered")
	ErrNewer      = errors.New("the backup was made by a newer release")
)

// MediaType is that of an archive.
const MediaType = "application/zstd"

const (
	manifestName = "manifest.json"
	// ChunkRows is the most rows in one entry.
	ChunkRows = 5000
	// maxEntryBytes is many times a page of rows with the largest row at its end.
	maxEntryBytes = 64 << 20
	// windowBytes is how far back the compression looks, and so what it costs a reader in memory.
	windowBytes = 4 << 20
)

// Manifest describes an archive. It names every column, so that later releases can read rows that lack theirs.
type Manifest struct {
	// Release is the version of the program that wrote the archive.
	Release  string    `json:"release"`
	TakenAt  time.Time `json:"takenAt"`
	Services []Service `json:"services"`
}

// Service describes one database.
type Service struct {
	Name string `json:"name"`
	// Version is that of its schema.
	Version int     `json:"version"`
	Tables  []Table `json:"tables"`
}

// Table describes the rows of one table.
type Table struct {
	Name    string   `json:"name"`
	Columns []Column `json:"columns"`
	// Rows counts those that the table had. An outbox gains the records that were on their way through a broker.
	Rows int `json:"rows"`
}

// Column describes one value of each row.
type Column struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
}

var kindNames = map[store.Kind]string{store.KindText: "text", store.KindInt: "int", store.KindTime: "time", store.KindSerial: "serial"}

func describeColumn(column store.Column) Column {
	return Column{Name: column.Name, Kind: kindNames[column.Kind]}
}

// Describe returns the description of a table that has so many rows.
func Describe(spec *store.Spec, rows int) Table {
	table := Table{Name: spec.Name, Rows: rows}
	for _, column := range spec.Columns {
		table.Columns = append(table.Columns, describeColumn(column))
	}
	return table
}

// Rows counts the rows of all tables.
func (m *Manifest) Rows() (rows int) {
	for _, service := range m.Services {
		for _, table := range service.Tables {
			rows += table.Rows
		}
	}
	return rows
}

// Fit returns those of the schemas that the archive has, in its order. It returns ErrNewer if they lack a place for any of its data.
func (m *Manifest) Fit(known []store.Schema) ([]store.Schema, error) {
	var schemas []store.Schema
	for _, service := range m.Services {
		i := slices.IndexFunc(known, func(schema store.Schema) bool { return schema.Service == service.Name })
		if i < 0 {
			return nil, m.newer("the service %q", service.Name)
		}
		if service.Version > known[i].Version() {
			return nil, m.newer("version %d of the %s database", service.Version, service.Name)
		}
		for _, table := range service.Tables {
			if _, err := table.layoutIn(known[i]); err != nil {
				return nil, m.newer("%v", err)
			}
		}
		schemas = append(schemas, known[i])
	}
	return schemas, nil
}

func (m *Manifest) newer(format string, args ...any) error {
	return fmt.Errorf("%w (%s), which is needed to restore it: this release does not know %s",
		ErrNewer, m.Release, fmt.Sprintf(format, args...))
}

// layout says where the values of an archive's rows go in a table of this release.
type layout struct {
	spec      *store.Spec
	positions []int
}

func (t *Table) layoutIn(schema store.Schema) (layout, error) {
	i := slices.IndexFunc(schema.Tables, func(spec *store.Spec) bool { return spec.Name == t.Name || spec.FormerName == t.Name })
	if i < 0 {
		return layout{}, fmt.Errorf("the table %q of %s", t.Name, schema.Service)
	}
	l := layout{spec: schema.Tables[i]}
	for _, column := range t.Columns {
		position := slices.IndexFunc(l.spec.Columns, func(c store.Column) bool { return describeColumn(c) == column })
		if position < 0 {
			return layout{}, fmt.Errorf("the column %q of %s.%s", column.Name, schema.Service, t.Name)
		}
		l.positions = append(l.positions, position)
	}
	return l, nil
}
