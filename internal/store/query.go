package store

import (
	"cmp"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/validate"

	"github.com/segmentio/encoding/json"
)

// Operator compares a column with a value, as SQL spells it.
type Operator string

// The operators.
const (
	Equal   Operator = "="
	AtLeast Operator = ">="
	Below   Operator = "<"
	// IsNull takes no value. It only filters a range, so it is not for a column of the query's index.
	IsNull Operator = "IS NULL"
)

// Condition is a test of one column. A NULL value fails every test but IsNull.
type Condition struct {
	Column   string
	Operator Operator
	Value    Value
}

// TextIs tests a text column.
func TextIs[T ~string](column string, operator Operator, text T) Condition {
	return Condition{Column: column, Operator: operator, Value: Value{Text: string(text)}}
}

// TimeIs tests a time column.
func TimeIs(column string, operator Operator, at time.Time) Condition {
	return Condition{Column: column, Operator: operator, Value: Value{Int: at.UnixMicro()}}
}

// Period tests that a time column is from one instant and before another. A zero time is no bound.
func Period(column string, from, to time.Time) []Condition {
	var conditions []Condition
	if !from.IsZero() {
		conditions = append(conditions, TimeIs(column, AtLeast, from))
	}
	if !to.IsZero() {
		conditions = append(conditions, TimeIs(column, Below, to))
	}
	return conditions
}

// Under picks the rows whose composite key begins with head.
func (s *Spec) Under(head string) []Condition {
	key := s.Columns[0].Name
	return []Condition{TextIs(key, AtLeast, head+keySeparator), TextIs(key, Below, head+string(keySeparator[0]+1))}
}

// Query is a range of an index. Conditions on the index's leading columns bound the range;
// others only filter it.
type Query struct {
	// Index is nil for the order of the key.
	Index      *Index
	Where      []Condition
	Descending bool
	// After, if not nil, starts the range with the row that follows the cursor.
	After Cursor
	// Skip leaves out so many rows at the start. A database reads them, but need not fetch them. Only Scan takes it.
	// Rows that tie in the columns of a shortened index may then come in any order.
	Skip int
	// Limit must be positive.
	Limit int
	// MaxBytes, if positive, ends the result with the row that brings its Size to that much.
	// So there is always at least one row, however large.
	MaxBytes int
	// Omit names a bulky column that the caller does not need. It may come back as the zero value.
	Omit string
	// Only, if not nil, names all the columns that the caller needs, which must include those of the query's order. The other columns may
	// come back as the zero value.
	Only []string
	// Hint, if not nil, lets a store leave out rows that the caller would reject anyway.
	Hint *Mention
}

// Mention is text that one of some columns must contain, in any letter case. Databases differ on the case of letters beyond ASCII,
// so a store returns every row that meets it and perhaps others, and the caller applies Test.
type Mention struct {
	Columns []string
	Text    string
	// OrAccented also asks for every row that has a character beyond ASCII in one of the columns. It is for a caller
	// that ignores accents, which databases cannot do, and that applies a test of its own in place of Test.
	OrAccented bool
}

// FoldCase returns the form in which texts are compared in any letter case. That is their lower case, with one form of the Greek sigma:
// the capital Σ stands for σ, and for ς at the end of a word.
func FoldCase(text string) string { return strings.ReplaceAll(strings.ToLower(text), "ς", "σ") }

// Test returns the exact test for the rows of a table.
func (m *Mention) Test(table *Spec) func(Row) bool {
	text, positions := FoldCase(m.Text), make([]int, len(m.Columns))
	for i, name := range m.Columns {
		positions[i] = table.Position(name)
	}
	return func(row Row) bool {
		return slices.ContainsFunc(positions, func(position int) bool {
			return strings.Contains(FoldCase(row[position].Text), text)
		})
	}
}

// Full reports whether rows of the given size have reached a bound. A bound of zero is never reached.
func Full(size, maxBytes int) bool { return maxBytes > 0 && size >= maxBytes }

// Size returns the bytes of text in the rows.
func Size(rows ...Row) (size int) {
	for _, row := range rows {
		for _, value := range row {
			size += len(value.Text)
		}
	}
	return size
}

// Cursor is a row's position in an index: its values in the columns of Spec.Order.
type Cursor []Value

// CursorAt returns a row's position in an index.
func (s *Spec) CursorAt(index *Index, row Row) Cursor {
	var cursor Cursor
	for _, position := range s.Order(index) {
		cursor = append(cursor, row[position])
	}
	return cursor
}

// Compare orders two positions in one index.
func (c Cursor) Compare(other Cursor) int {
	return slices.CompareFunc(c, other, func(a, b Value) int {
		return cmp.Or(cmp.Compare(a.Int, b.Int), strings.Compare(a.Text, b.Text))
	})
}

// ErrBadCursor is a cursor that no page of this query gave out.
var ErrBadCursor = errors.New("the cursor does not come from this list")

// String encodes the cursor for a URL. A nil cursor is the empty string.
func (c Cursor) String() string {
	if c == nil {
		return ""
	}
	data, _ := json.Marshal([]Value(c)) // Strings and integers always encode.
	return base64.RawURLEncoding.EncodeToString(data)
}

// ParseCursor reads what Cursor.String wrote.
func ParseCursor(text string) (Cursor, error) {
	if text == "" {
		return nil, nil
	}
	var cursor Cursor
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || json.Unmarshal(data, &cursor) != nil || len(cursor) == 0 {
		return nil, ErrBadCursor
	}
	for _, value := range cursor {
		storable := validate.Text(value.Text, len(text)) == "" && value.Int >= 0 && value.Int <= maxMicros
		if !storable {
			return nil, ErrBadCursor
		}
	}
	return cursor, nil
}

// maxMicros is the end of the year 9999, which every database can hold.
const maxMicros = 253_402_300_799_999_999
