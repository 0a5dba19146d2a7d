package postgres

import (
	"encoding/binary"
	"fmt"

	"github.com/jackc/pgx/v5/pgtype"

	"ordersaga/internal/store"
)

// Values travel in PostgreSQL's binary format. For three types that is shorter to write than to
// adapt rows to the driver's codecs, and allocates once an array instead of once a value.
var binaryFormat = []int16{pgtype.BinaryFormatCode}

// epochMicros is the start of the year 2000, from which PostgreSQL counts.
const epochMicros = 946_684_800_000_000

var wireTypes = map[store.Kind]struct {
	name string
	oid  uint32
}{
	store.KindText:   {"text", pgtype.TextOID},
	store.KindInt:    {"int8", pgtype.Int8OID},
	store.KindTime:   {"timestamptz", pgtype.TimestamptzOID},
	store.KindSerial: {"int8", pgtype.Int8OID},
}

func appendValue(data []byte, kind store.Kind, value store.Value) []byte {
	if kind == store.KindText {
		return append(data, value.Text...)
	}
	if kind == store.KindTime {
		value.Int -= epochMicros
	}
	return binary.BigEndian.AppendUint64(data, uint64(value.Int))
}

// array encodes count values of a column as one parameter.
func array(column *store.Column, count int, at func(i int) store.Value) []byte {
	const dimensions, mayHoldNull, firstIndex, null = 1, 1, 1, 1<<32 - 1
	header := [...]uint32{dimensions, mayHoldNull, wireTypes[column.Kind].oid, uint32(count), firstIndex}
	size := 4 * len(header)
	for i := range count {
		size += 4 + max(8, len(at(i).Text))
	}
	data := make([]byte, 0, size)
	for _, word := range header {
		data = binary.BigEndian.AppendUint32(data, word)
	}
	for i := range count {
		data = binary.BigEndian.AppendUint32(data, null)
		if value, start := at(i), len(data); !column.Null(value) {
			data = appendValue(data, column.Kind, value)
			binary.BigEndian.PutUint32(data[start-4:], uint32(len(data)-start))
		}
	}
	return data
}

// arrays encodes the columns at the positions, a parameter each.
func arrays(table *store.Spec, positions []int, rows []store.Row) [][]byte {
	parameters := make([][]byte, len(positions))
	for n, position := range positions {
		parameters[n] = array(&table.Columns[position], len(rows), func(i int) store.Value { return rows[i][position] })
	}
	return parameters
}

func decodeRow(columns []store.Column, cells [][]byte) (store.Row, error) {
	row := make(store.Row, len(columns))
	for i, cell := range cells {
		switch kind := columns[i].Kind; {
		case cell == nil:
		case kind == store.KindText:
			row[i].Text = string(cell)
		case len(cell) != 8:
			return nil, fmt.Errorf("the column %s no longer has the type %s", columns[i].Name, wireTypes[kind].name)
		case kind == store.KindTime:
			row[i].Int = int64(binary.BigEndian.Uint64(cell)) + epochMicros
		default:
			row[i].Int = int64(binary.BigEndian.Uint64(cell))
		}
	}
	return row, nil
}
