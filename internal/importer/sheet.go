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

// Options settle what a file leaves open. Each is empty if it is not given.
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

// Refusal is an order or a product that does not go in.
type Refusal struct {
	Line int
	// Subject is such as `order "536365"`.
	Subject string
	Cause   string
}

func (r Refusal) String() string {
	return fmt.Sprintf("line %d: %s refused: %s", r.Line, r.Subject, r.Cause)
}

// sheet is a file's text, and how to read it.
type sheet struct {
	text       []byte
	blockLines []int
	records    *records
	header     *header
	fields     []field
	skuSpaces  string
	// width is the most cells that a row may have.
	width    int
	rowCount int
	// These two spare a pass over the rows of a file that has no such row.
	anyOverflows, anySpacedSKU bool
}

func readSheet(file io.Reader, fields []field, options Options) (*sheet, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), MaxFileBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading the file: %w", err)
	case len(text) > MaxFileBytes:
		return nil, ErrTooLarge
	case !bytes.ContainsRune(text, '\n'):
		for i, b := range text { // In place, since a copy would double the memory.
			if b == '\r' {
				text[i] = '\n'
			}
		}
	}
	h, err := findHeader(text, fields, options.Columns)
	if err != nil {
		return nil, err
	}
	// A header typed as "a, b, c" shows that the space belongs to the separator.
	names := text[bytes.LastIndexByte(text[:h.end-1], '\n')+1 : h.end]
	spaced := h.separator != '\t' && bytes.Count(names, []byte(string(h.separator)+" ")) >= len(h.cells)-1
	s := &sheet{
		text: text, blockLines: numberLines(text), records: newRecords(text, h.separator, spaced),
		header: h, fields: fields, skuSpaces: options.SKUSpaces, width: len(h.cells),
	}
	if err := s.measure(); err != nil {
		return nil, err
	}
	return s, s.checkSKUs()
}

// measure checks that every row can be read, and counts them. It accepts empty cells past the header's if
// every row has as many. In only some rows they are as likely to have been pushed there by an unquoted "2,50".
func (s *sheet) measure() error {
	width, padded := 0, true
	err := s.scan(func(r row, cells []string) bool {
		width = cmp.Or(width, len(cells))
		padded = padded && len(cells) == width && r.overflows && blank(cells[s.width:])
		s.anyOverflows = s.anyOverflows || r.overflows
		s.anySpacedSKU = s.anySpacedSKU || r.cells[skuField] != strings.TrimSpace(r.cells[skuField])
		s.rowCount++
		return s.rowCount <= maxRows
	})
	if s.rowCount > maxRows {
		return fmt.Errorf("the file has more than the limit of %d rows; split it between orders", maxRows)
	}
	if padded {
		s.width = width
	}
	return err
}

func (s *sheet) overflowCause() string {
	return fmt.Sprintf("the row has more cells than the header; put quotes around a cell that holds %q", s.header.separator)
}

// skuField is where both kinds of file have the SKU among their fields.
const skuField = 0

func (s *sheet) checkSKUs() error {
	if s.skuSpaces != "" || !s.anySpacedSKU {
		return nil
	}
	for r := range s.rows() {
		if sku := r.cells[skuField]; sku != strings.TrimSpace(sku) && !r.overflows {
			return fmt.Errorf("line %d: the SKU %.300q begins or ends with a space; "+
				"say whether that is part of it with --sku-spaces keep or trim", s.line(r.start), sku)
		}
	}
	return nil
}
