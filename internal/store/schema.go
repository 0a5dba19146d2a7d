package store

import (
	"reflect"
	"slices"
)

// Kind is a column's type.
type Kind int

// The kinds.
const (
	// KindText is UTF-8 without NUL, in Value.Text. It sorts by bytes.
	KindText Kind = iota
	// KindInt is in Value.Int.
	KindInt
	// KindTime is Unix microseconds in Value.Int. Zero is stored as NULL.
	KindTime
	// KindSerial is a key in Value.Int that the store assigns. It rises, and is never used again.
	KindSerial
)

// Column describes one column.
type Column struct {
	Name string
	Kind Kind
	// Fixed columns change only in a rewrite, so ordinary updates need not touch them or their indexes.
	Fixed bool
	// Optional columns store their zero value as NULL.
	Optional bool
	// NonNegative is a CHECK constraint, as a last guard. Breaking it is ErrBadData.
	NonNegative bool
	// Bulky columns hold hundreds of bytes, which a database may want to keep out of its primary key's B-tree.
	Bulky bool
	// Migration is the number of the migration that adds the column; 0 means with its table.
	// Older rows read as the zero value.
	Migration int
	// JSON is the Go type whose encoding the column holds, or nil.
	JSON reflect.Type
	// Reshaped is the number of the last migration that changed the fields of that type; 0 means none.
	Reshaped int
}

// Null reports whether the column stores the value as NULL.
func (c *Column) Null(value Value) bool { return c.Optional && value == Value{} }

// Index orders a table by some columns, then by its key. Rows whose first column is NULL are left
// out, so they cost nothing.
type Index struct {
	Name    string
	Columns []string
	// Migration is the number of the migration that adds the index; 0 means with its table.
	Migration int
	// Shortened is set by ShortenedBy.
	Shortened int
}

// Spec describes a table. Its first column is its key.
type Spec struct {
	Name    string
	Columns []Column
	Indexes []*Index
	// Migration is the number of the migration that adds the table; 0 means the first.
	Migration int
	// FormerName is the table's name before the migration Renamed, if that is not 0.
	FormerName string
	Renamed    int
}

// NameAt returns the table's name once a migration has run.
func (s *Spec) NameAt(migration int) string {
	if migration < s.Renamed {
		return s.FormerName
	}
	return s.Name
}

// View is a query that a SQL database keeps under a name, for operators. The services never read it.
type View struct {
	Name, SQL string
	// Migration is the number of the migration that adds the view.
	Migration int
}

// Position returns the index of a column in a Row.
func (s *Spec) Position(name string) int {
	position := slices.IndexFunc(s.Columns, func(c Column) bool { return c.Name == name })
	if position < 0 {
		panic("store: table " + s.Name + " has no column " + name)
	}
	return position
}

// Order returns the positions of the columns that an index sorts by. A nil index is the key's.
func (s *Spec) Order(index *Index) []int {
	var positions []int
	if index != nil {
		for _, name := range index.Columns {
			positions = append(positions, s.Position(name))
		}
	}
	return append(positions, 0)
}

// Schema is a service's tables, Outbox among them. Transactions lock them in this order.
type Schema struct {
	Service string
	Tables  []*Spec
	Views   []View
	// NoUpgrade leaves an older release's database as it is, so that the release can go on using it.
	NoUpgrade bool
	// AsFound neither creates nor migrates the database, whatever its version. Such a store is only for reading.
	AsFound bool
	// OnUpgrade, if not nil, is called before each statement that migrates an older release's database, counting from 1.
	OnUpgrade func(statement, of int)
}

// Version is the number of the schema's last migration.
func (s Schema) Version() int {
	version := 1
	for _, table := range s.Tables {
		version = max(version, table.Migration, table.Renamed)
		for _, column := range table.Columns {
			version = max(version, column.Migration, column.Reshaped)
		}
		for _, index := range table.Indexes {
			version = max(version, index.Migration, index.Shortened)
		}
	}
	for _, view := range s.Views {
		version = max(version, view.Migration)
	}
	return version
}
