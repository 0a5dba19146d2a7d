package importer

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxTitleLines is how far down a header is looked for, not counting empty lines.
const maxTitleLines = 100

var separators = []rune{',', ';', '\t', '|'}

// header is the line that names the columns, as one layout reads it.
type header struct {
	layout
	separator rune
	cells     []string
	// end is the offset at which the header ends, and line is its line number.
	end, line int
	// matches has, for each field that the file has, the indexes of the cells that match it.
	matches map[field][]int
}

// normalize keeps a header's letters and digits, in lower case, so that "Unit Price" matches unit_price.
func normalize(text string) string {
	return strings.Map(func(r rune) rune {
		if isAlphanumeric(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// firstNormalized returns the first character of the normalized text, or 0.
func firstNormalized(text string) rune {
	for _, r := range text {
		if isAlphanumeric(r) {
			return unicode.ToLower(r)
		}
	}
	return 0
}

// choose applies --column to the layouts, and drops those that lack one of its fields.
// An empty header says that an optional field is not to be read.
func choose(layouts []layout, chosen map[string]string) ([]layout, error) {
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		var kept []layout
		var known []string
		for _, l := range layouts {
			i := slices.IndexFunc(l.columns, func(c column) bool { return equalNormalized(string(c.field), name) })
			if i >= 0 {
				l.columns = slices.Clone(l.columns)
				if chosen[name] == "" && !l.columns[i].required {
					l.columns = slices.Delete(l.columns, i, i+1)
				} else {
					l.columns[i] = required(l.columns[i].field, chosen[name])
				}
				kept = append(kept, l)
			}
			for _, c := range l.columns {
				if !l.exported && !slices.Contains(known, string(c.field)) {
					known = append(known, string(c.field))
				}
			}
		}
		if kept == nil {
			return nil, fmt.Errorf("--column %s: the fields are %s", name, cmp.Or(strings.Join(known, ", "), "those of one kind of file"))
		}
		layouts = kept
	}
	return layouts, nil
}

// findHeader takes the first line that, split by any separator, has every column that one of the layouts requires.
func findHeader(text []byte, layouts []layout) (*header, error) {
	var best *header
	end, number, tried := 0, 0, 0
	for line := range bytes.Lines(text) {
		end += len(line)
		number++
		if !bytes.ContainsFunc(line, unicode.IsLetter) {
			continue
		}
		tried++
		if tried > maxTitleLines || len(line) > maxRowBytes {
			break
		}
		for _, separator := range separators {
			cells := splitWithLazyQuotes(line, separator, separator != '\t')
			names := indexNames(cells)
			for _, l := range layouts {
				if l.marks != nil && names.find(l.marks) == nil {
					continue
				}
				h := &header{layout: l, separator: separator, cells: cells, end: end, line: number, matches: names.match(l.columns)}
				if h.missing() == nil {
					return h, h.checkUnique()
				}
				if best == nil || h.matchesBetterThan(best) {
					best = h
				}
			}
		}
	}
	if best == nil {
		return nil, errors.New("the file has no header that names its columns")
	}
	return nil, best.explainMissing()
}

// matchesBetterThan ranks lines that lack a required field, so that the error can quote the likeliest header.
func (h *header) matchesBetterThan(other *header) bool {
	return cmp.Or(len(h.matches)-len(other.matches), len(h.cells)-len(other.cells)) > 0
}

// maxQuotedCells is enough for the whole header of a Shopify export, which has about 80.
const maxQuotedCells = 100

// explainMissing quotes the header, and for each field that it lacks, the columns that might be meant.
func (h *header) explainMissing() error {
	cells := h.cells[:min(len(h.cells), maxQuotedCells)]
	var names, advice []string
	for _, c := range h.missing() {
		names = append(names, c.headers[0])
		advice = append(advice, h.suggest(c.field, cells))
		if c.field == priceField && !h.exported {
			advice = append(advice, "or, for the price of a whole line, "+h.suggest(lineTotalField, cells))
		}
		if c.field == quantityField {
			advice = append(advice, "or, if each row is one unit, --quantity 1")
		}
	}
	if !utf8.ValidString(strings.Join(cells, " ")) {
		advice = append(advice, "or, since the header "+notUTF8)
	}
	return fmt.Errorf("no column is named %s: line %d has %s; say which to use with %s",
		strings.Join(names, " or "), h.line, quoteAll(cells, ", "), strings.Join(advice, "; "))
}

func (h *header) suggest(f field, cells []string) string {
	var likely []string
	for i, cell := range cells {
		name := normalize(cell)
		if !h.reads(i) && slices.ContainsFunc(hints[f], func(word string) bool { return strings.Contains(name, word) }) {
			likely = append(likely, cell)
		}
	}
	if likely == nil {
		return fmt.Sprintf("--column %s=HEADER", f)
	}
	return fmt.Sprintf("--column %s=HEADER (perhaps %s)", f, quoteAll(likely, " or "))
}

func quoteAll(cells []string, separator string) string {
	quoted := make([]string, len(cells))
	for i, cell := range cells {
		quoted[i] = fmt.Sprintf("%.60q", cell)
	}
	return strings.Join(quoted, separator)
}

// splitWithLazyQuotes reads one record, taking a stray quote for text.
func splitWithLazyQuotes(line []byte, separator rune, trimLeadingSpace bool) []string {
	reader := csv.NewReader(bytes.NewReader(line))
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, true, trimLeadingSpace
	cells, _ := reader.Read() // With lazy quotes it fails only at the end of the text.
	return cells
}

// nameIndex has the places of each normalized header in a line.
type nameIndex map[string][]int

func indexNames(cells []string) nameIndex {
	names := nameIndex{}
	for i, cell := range cells {
		if name := normalize(cell); name != "" {
			names[name] = append(names[name], i)
		}
	}
	return names
}

func (n nameIndex) find(headers []string) (places []int) {
	for _, header := range headers {
		places = append(places, n[normalize(header)]...)
	}
	return places
}

func (n nameIndex) match(columns []column) map[field][]int {
	matches := map[field][]int{}
	for _, c := range columns {
		if places := n.find(c.headers); places != nil {
			matches[c.field] = places
		}
	}
	return matches
}

func (h *header) has(f field) bool { return h.matches[f] != nil }

// nameOf returns the header of a field that the file has.
func (h *header) nameOf(f field) string { return h.cells[h.matches[f][0]] }

// reads reports whether the cell at an index holds some field.
func (h *header) reads(index int) bool {
	return slices.ContainsFunc(h.columns, func(c column) bool { return slices.Contains(h.matches[c.field], index) })
}

func (h *header) missing() (columns []column) {
	for _, c := range h.columns {
		if c.required && !h.has(c.field) {
			columns = append(columns, c)
		}
	}
	return columns
}

func (h *header) checkUnique() error {
	for _, c := range h.columns {
		if places := h.matches[c.field]; len(places) > 1 {
			return fmt.Errorf("line %d: both %q and %q could be %s; rename one, or choose with --column %[4]s=HEADER",
				h.line, h.cells[places[0]], h.cells[places[1]], c.field)
		}
	}
	return nil
}

// equalNormalized runs for every row of every pass, so it compares the first characters before it allocates.
func equalNormalized(a, b string) bool {
	return firstNormalized(a) == firstNormalized(b) && normalize(a) == normalize(b)
}
