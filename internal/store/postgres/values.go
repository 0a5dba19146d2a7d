package postgres

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"ordersaga/internal/store"
)

// binaryFormat is the format of every parameter and result.
var binaryFormat = []int16{pgtype.BinaryFormatCode}

var wireTypes = map[store.Kind]struct {
	name          string
	oid, arrayOID uint32
}{
	store.KindText:   {"text", pgtype.TextOID, pgtype.TextArrayOID},
	store.KindInt:    {"int8", pgtype.Int8OID, pgtype.Int8ArrayOID},
	store.KindTime:   {"timestamptz", pgtype.TimestamptzOID, pgtype.TimestamptzArrayOID},
	store.KindSerial: {"int8", pgtype.Int8OID, pgtype.Int8ArrayOID},
}

// nullable offers a value to pgx, which calls the method that suits the parameter's type.
type nullable struct {
	store.Value
	null bool
}

func (n *nullable) TextValue() (pgtype.Text, error) {
	return pgtype.Text{String: n.Text, Valid: !n.null}, nil
}

func (n *nullable) Int64Value() (pgtype.Int8, error) {
	return pgtype.Int8{Int64: n.Int, Valid: !n.null}, nil
}

func (n *nullable) TimestamptzValue() (pgtype.Timestamptz, error) {
	return pgtype.Timestamptz{Time: time.UnixMicro(n.Int), Valid: !n.null}, nil
}

func encodeValue(types *pgtype.Map, kind store.Kind, value store.Value) ([]byte, error) {
	// The buffer is not nil, since the empty text would then be sent as NULL.
	return types.Encode(wireTypes[kind].oid, pgtype.BinaryFormatCode, &nullable{Value: value}, []byte{})
}

// array is a pgtype.ArrayGetter over values of one column. It lets pgx encode them without an allocation for each.
// With plain slices in its place, and Rows.Scan in place of decodeRow, a thousand rows of BenchmarkInsertLockUpdate
// cost this process 15 ms of CPU, not 8.
type array struct {
	column *store.Column
	length int
	at     func(i int) store.Value
	// element is reused, since pgx encodes each element before it asks for the next.
	element nullable
}

func (a *array) Dimensions() []pgtype.ArrayDimension {
	return []pgtype.ArrayDimension{{Length: int32(a.length), LowerBound: 1}}
}

func (a *array) IndexType() any { return &a.element }

func (a *array) Index(i int) any {
	value := a.at(i)
	a.element = nullable{Value: value, null: a.column.Null(value)}
	return &a.element
}

func (a *array) encode(types *pgtype.Map) ([]byte, error) {
	// A buffer that is large enough from the start is never copied.
	const headerBytes, lengthBytes, numberBytes = 20, 4, 8
	size := headerBytes
	for i := range a.length {
		size += lengthBytes + max(numberBytes, len(a.at(i).Text))
	}
	return types.Encode(wireTypes[a.column.Kind].arrayOID, pgtype.BinaryFormatCode, a, make([]byte, 0, size))
}

// epochMicros is the start of the year 2000, from which PostgreSQL counts.
const epochMicros = 946_684_800_000_000

// decodeRow reads a row in the binary format, where text is its bytes, and an integer or a time is eight bytes.
func decodeRow(columns []store.Column, fields [][]byte) (store.Row, error) {
	row := make(store.Row, len(columns))
	for i, field := range fields {
		switch kind := columns[i].Kind; {
		case field == nil: // NULL reads as the zero Value.
		case kind == store.KindText:
			row[i].Text = string(field)
		case len(field) != 8:
			return nil, fmt.Errorf("the column %s no longer has the type %s", columns[i].Name, wireTypes[kind].name)
		case kind == store.KindTime:
			row[i].Int = int64(binary.BigEndian.Uint64(field)) + epochMicros
		default:
			row[i].Int = int64(binary.BigEndian.Uint64(field))
		}
	}
	return row, nil
}
