// Package importer reads orders and products from CSV files as people save them, and sends them to
// a server. What is ambiguous stops the whole file, before anything is sent.
package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A file's whole text is kept, with an index of its rows, because an order's rows need not be adjacent.
// These two limits bound the memory that they take.
const (
	// MaxFileBytes bounds a file, as UTF-8.
	MaxFileBytes = 128 << 20
	maxRows      = 10_000_000
)

// ErrTooLarge refuses a file past MaxFileBytes.
var ErrTooLarge = errors.New("the file is larger than the limit of 128 MiB; split it between orders")

// Options resolve what is ambiguous in a file. Each is empty if it is not given.
type Options struct {
	// Columns has the header of each field that is not found by its own name.
	Columns map[string]string
	// Currency is for orders whose rows name none.
	Currency string
	// Decimal is "." or ",".
	Decimal string
	// SKUSpaces is "keep" or "trim".
	SKUSpaces string
}

// Refusal says why an order or a product is not imported.
type Refusal struct {
	Line int
	// Subject is such as `order "536365"`.
	Subject string
	Cause   string
}

func (r Refusal) String() string {
	return fmt.Sprintf("line %d: %s refused: %s", r.Line, r.Subject, r.Cause)
}

// csvFile is a file's text with its header and dialect, from which any row can be parsed on demand.
type csvFile struct {
	text      []byte
	lineIndex []int
	records   *records
	header    *header
	fields    []field
	skuSpaces string
	// width is the most cells that a row may have.
	width    int
	rowCount int
	// anyOverflows and anySpacedSKU let the passes that look for such rows be skipped when there are none.
	anyOverflows, anySpacedSKU bool
}

// readCSV reads a file by the first of the layouts that its header has.
func readCSV(file io.Reader, options Options, layouts ...[]field) (*csvFile, error) {
	asUTF8 := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(asUTF8, MaxFileBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading the file: %w", err)
	case len(text) > MaxFileBytes:
		return nil, ErrTooLarge
	}
	convertCRLineEnds(text)
	h, fields, err := findLayout(text, layouts, options.Columns)
	if err != nil {
		return nil, err
	}
	// A header typed as "a, b, c" shows that the space belongs to the separator.
	names := text[bytes.LastIndexByte(text[:h.end-1], '\n')+1 : h.end]
	trimLeadingSpace := h.separator != '\t' && bytes.Count(names, []byte(string(h.separator)+" ")) >= len(h.cells)-1
	f := &csvFile{
		text: text, lineIndex: indexLines(text), records: newRecords(text, h.separator, trimLeadingSpace),
		header: h, fields: fields, skuSpaces: options.SKUSpaces, width: len(h.cells),
	}
	if err := f.checkRows(); err != nil {
		return nil, err
	}
	return f, f.checkSKUs()
}

// convertCRLineEnds rewrites a text whose lines all end in a bare carriage return. It works in place, since a copy
// would double the memory.
func convertCRLineEnds(text []byte) {
	if bytes.ContainsRune(text, '\n') {
		return
	}
	for i, b := range text {
		if b == '\r' {
			text[i] = '\n'
		}
	}
}

// checkRows makes sure that every row can be parsed, and counts the rows.
//
// Empty cells beyond the header's last column are accepted as padding only if every row has the same number of them.
// If only some rows do, an unquoted separator, as in 2,50, may have shifted their cells to the right.
func (f *csvFile) checkRows() error {
	width, padded := 0, true
	err := f.scan(func(r row, cells []string) bool {
		width = cmp.Or(width, len(cells))
		onlyEmptyExtraCells := r.overflows && blank(cells[f.width:])
		padded = padded && len(cells) == width && onlyEmptyExtraCells
		f.anyOverflows = f.anyOverflows || r.overflows
		f.anySpacedSKU = f.anySpacedSKU || hasOuterSpace(r.cells[skuField])
		f.rowCount++
		return f.rowCount <= maxRows
	})
	if f.rowCount > maxRows {
		return fmt.Errorf("the file has more than the limit of %d rows; split it between orders", maxRows)
	}
	if padded {
		f.width = width
	}
	return err
}

func (f *csvFile) overflowCause() string {
	return fmt.Sprintf("the row has more cells than the header; put quotes around a cell that holds %q", f.header.separator)
}

// skuField is where both kinds of file have the SKU among their fields.
const skuField = 0

func hasOuterSpace(text string) bool { return text != strings.TrimSpace(text) }

// checkSKUs stops a file in which a SKU has spaces around it, unless the options say what to do with them.
func (f *csvFile) checkSKUs() error {
	if f.skuSpaces != "" || !f.anySpacedSKU {
		return nil
	}
	for r := range f.rows() {
		if sku := r.cells[skuField]; hasOuterSpace(sku) && !r.overflows {
			return fmt.Errorf("line %d: the SKU %.300q begins or ends with a space; "+
				"say whether that is part of it with --sku-spaces keep or trim", f.line(r.start), sku)
		}
	}
	return nil
}
