package importer

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"ordersaga/internal/domain/inventory"
)

// maxRowBytes bounds a row, because its cells take many times its size in memory.
const maxRowBytes = 1 << 20

// row is the cells of the known fields, and nothing else of the line.
type row struct {
	// start and end are offsets in the file's text.
	start, end int
	cells      []string
	slots      map[field]int
	// overflows says that the row is wider than the header, so any of its cells may be in the wrong column.
	overflows bool
}

// get returns a field's cell, or "" if the file has no such column.
func (r row) get(f field) string {
	if slot, has := r.slots[f]; has {
		return r.cells[slot]
	}
	return ""
}

// records reads the CSV record at any offset of a text. Rows are read again whenever they are needed,
// since keeping their cells would take more than ten times the size of the file.
type records struct {
	text   []byte
	window bytes.Reader
	buffer *bufio.Reader
	csv    *csv.Reader
}

func newRecords(text []byte, separator rune, trimLeadingSpace bool) *records {
	r := &records{text: text}
	r.buffer = bufio.NewReader(&r.window)
	r.csv = csv.NewReader(r.buffer) // It adds no buffer of its own to a bufio.Reader, so resetting ours makes it seek.
	r.csv.Comma, r.csv.FieldsPerRecord, r.csv.TrimLeadingSpace, r.csv.ReuseRecord = separator, -1, trimLeadingSpace, true
	return r
}

var (
	errOpenQuote = errors.New("a cell opens a quote and does not end with one; write a quote inside it twice")
	errLongRow   = errors.New("the row is longer than the limit of 1 MiB")
)

// at returns the record that begins at an offset, and where it ends. The slice is reused by the next call.
func (r *records) at(start int) (cells []string, end int, err error) {
	r.window.Reset(r.text[start:min(len(r.text), start+maxRowBytes+1)])
	r.buffer.Reset(&r.window)
	before := r.csv.InputOffset()
	cells, err = r.csv.Read()
	end = start + int(r.csv.InputOffset()-before)
	switch {
	case errors.Is(err, csv.ErrQuote):
		return nil, end, errOpenQuote
	case end-start > maxRowBytes:
		return nil, end, errLongRow
	case errors.Is(err, csv.ErrBareQuote): // Such as 12" for inches.
		return splitWithLazyQuotes(r.text[start:end], r.csv.Comma, r.csv.TrimLeadingSpace), end, nil
	}
	return cells, end, nil // The only other error is the end of the text, which gives no cells.
}

// scan calls visit with each row that holds data and with all of its cells, until visit returns false.
func (f *csvFile) scan(visit func(r row, cells []string) bool) error {
	for start := f.header.end; ; {
		start = len(f.text) - len(bytes.TrimLeft(f.text[start:], "\r\n")) // Skips empty lines.
		if start == len(f.text) {
			return nil
		}
		cells, end, err := f.records.at(start)
		if err != nil {
			return fmt.Errorf("line %d: %w", f.line(start), err)
		}
		holdsData := !blank(cells) && !f.repeatsHeader(cells)
		if holdsData && !visit(f.newRow(start, end, cells), cells) {
			return nil
		}
		start = end
	}
}

// rows yields what scan visits. The cells are reused for the next row.
func (f *csvFile) rows() iter.Seq2[row, []string] {
	return func(yield func(row, []string) bool) { _ = f.scan(yield) } // It succeeded when the file was opened.
}

func (f *csvFile) rowAt(start int) row {
	cells, end, _ := f.records.at(start) // It succeeded when the file was opened.
	return f.newRow(start, end, cells)
}

// allCells returns every cell of a row, also those that are not read.
func (f *csvFile) allCells(r row) []string {
	cells, _, _ := f.records.at(r.start) // It succeeded when the file was opened.
	trimmed := make([]string, max(f.width, len(cells)))
	for i, cell := range cells {
		trimmed[i] = strings.TrimSpace(cell)
	}
	return trimmed
}

// repeatsHeader reports a row that is the header again, as where two files were joined.
func (f *csvFile) repeatsHeader(cells []string) bool {
	return !slices.ContainsFunc(f.places, func(i int) bool { return i >= len(cells) || !equalNormalized(cells[i], f.header.cells[i]) })
}

// newRow picks the known fields out of a record.
func (f *csvFile) newRow(start, end int, cells []string) row {
	r := row{start: start, end: end, cells: make([]string, len(f.fields)), slots: f.slots, overflows: len(cells) > f.width}
	for i, field := range f.fields {
		if f.places[i] >= len(cells) {
			continue
		}
		cell := cells[f.places[i]]
		if field != skuField {
			cell = strings.TrimSpace(cell)
		} else if f.trimsSKU(cell) {
			cell = inventory.WithoutInvisibles(cell)
		}
		// Ids stay as they are written, because the keys of earlier imports were made of them.
		isID := field == orderField || field == otherIDField || field == customerField
		if !isID && strings.HasPrefix(cell, "'") && guarded.MatchString(cell) {
			cell = cell[1:]
		}
		r.cells[i] = cell
	}
	return r
}

// guarded matches a number or the start of a formula, behind the apostrophe that makes a spreadsheet keep it as text.
var guarded = regexp.MustCompile(`^'([-+=@]|\d[-\d. ]*$)`)

func (f *csvFile) trimsSKU(sku string) bool {
	return f.skuSpaces == "trim" || (f.skuSpaces == "" && strings.TrimSpace(sku) == "")
}

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// lineBlockBytes is the distance between the offsets whose line numbers are kept.
const lineBlockBytes = 1 << 10

// indexLines returns the number of the line on which each block of the text begins.
func indexLines(text []byte) []int {
	lines := []int{1}
	for block := range slices.Chunk(text, lineBlockBytes) {
		lines = append(lines, lines[len(lines)-1]+bytes.Count(block, []byte("\n")))
	}
	return lines
}

// line returns the number of the line that holds an offset.
func (f *csvFile) line(offset int) int {
	block := offset / lineBlockBytes
	return f.lineIndex[block] + bytes.Count(f.text[block*lineBlockBytes:offset], []byte("\n"))
}
