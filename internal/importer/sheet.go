// Package importer reads orders and products from CSV files as people save them, and sends them to
// a server. What is ambiguous stops the whole file, before anything is sent.
package importer

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileBytes bounds a file, all of which is read first: an order's rows need not be adjacent.
const MaxFileBytes = 128 << 20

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

// row is the cells of the known fields, and nothing else of the line.
type row struct {
	line  int
	cells []string
	// overflow is the cells of a row that is wider than the header, so that any may be displaced.
	overflow []string
}

type sheet struct {
	fields    []field
	rows      []row
	separator rune
}

func readSheet(file io.Reader, fields []field, options Options) (*sheet, error) {
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, MaxFileBytes+4), unicode.BOMOverride(transform.Nop)))
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading the file: %w", err)
	case len(text) > MaxFileBytes:
		return nil, ErrTooLarge
	case !bytes.ContainsRune(text, '\n'):
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	h, err := findHeader(text, fields, options.Columns)
	if err != nil {
		return nil, err
	}
	s := &sheet{fields: fields, separator: h.separator}
	// A header typed as "a, b, c" shows that the space belongs to the separator.
	names := text[bytes.LastIndexByte(text[:h.end-1], '\n')+1 : h.end]
	spaced := h.separator != '\t' && bytes.Count(names, []byte(string(h.separator)+" ")) >= len(h.cells)-1
	if err := s.readRows(text[h.end:], h, spaced); err != nil {
		return nil, err
	}
	return s, s.settleSKUs(options.SKUSpaces)
}

func (s *sheet) readRows(text []byte, h *header, spaced bool) error {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace, reader.ReuseRecord = h.separator, -1, spaced, true
	widths := map[int]bool{}
	for {
		start := reader.InputOffset()
		cells, err := reader.Read()
		line := h.line
		switch broken, is := errors.AsType[*csv.ParseError](err); {
		case is && errors.Is(err, csv.ErrBareQuote): // Such as 12" for inches.
			cells, line = splitLoosely(text[start:reader.InputOffset()], h.separator, spaced), line+broken.StartLine
		case is:
			return fmt.Errorf("line %d: a cell opens a quote and does not end with one; write a quote inside it twice", line+broken.StartLine)
		case errors.Is(err, io.EOF):
			s.forgiveTrailingSeparators(len(h.cells), len(widths) == 1)
			return nil
		default:
			within, _ := reader.FieldPos(0)
			line += within
		}
		if !blank(cells) && !h.repeats(cells) {
			s.rows, widths[len(cells)] = append(s.rows, s.pick(h, line, cells)), true
		}
	}
}

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

func (s *sheet) pick(h *header, line int, cells []string) row {
	r := row{line: line, cells: make([]string, len(s.fields))}
	for i, f := range s.fields {
		if places := h.places[f.name]; places != nil && places[0] < len(cells) {
			r.cells[i] = cells[places[0]]
		}
		if i != skuField {
			r.cells[i] = strings.TrimSpace(r.cells[i])
		}
	}
	if len(cells) > len(h.cells) {
		r.overflow = slices.Clone(cells)
	}
	return r
}

// forgiveTrailingSeparators accepts empty cells past the header's if every row has them. In only some
// rows they are as likely to have been pushed there by an unquoted "2,50".
func (s *sheet) forgiveTrailingSeparators(width int, uniform bool) {
	if uniform && !slices.ContainsFunc(s.rows, func(r row) bool { return r.overflow == nil || !blank(r.overflow[width:]) }) {
		for i := range s.rows {
			s.rows[i].overflow = nil
		}
	}
}

func (s *sheet) overflowCause() string {
	return fmt.Sprintf("the row has more cells than the header; put quotes around a cell that holds %q", s.separator)
}

// skuField is where both kinds of file have the SKU among their fields.
const skuField = 0

func (s *sheet) settleSKUs(spaces string) error {
	for _, r := range s.rows {
		switch sku, trimmed := r.cells[skuField], strings.TrimSpace(r.cells[skuField]); {
		case sku == trimmed || spaces == "keep":
		case spaces == "trim" || trimmed == "":
			r.cells[skuField] = trimmed
		case r.overflow == nil:
			return fmt.Errorf("line %d: the SKU %q begins or ends with a space; say whether that is part of it with --sku-spaces keep or trim", r.line, sku)
		}
	}
	return nil
}
