package importer

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// maxTitleLines is how far down a header is looked for, not counting empty lines.
const maxTitleLines = 100

var separators = []rune{',', ';', '\t', '|'}

// field is something that a column may hold.
type field struct {
	name, alias string
	required    bool
}

// header is the line that names the columns.
type header struct {
	separator rune
	cells     []string
	// end is the offset at which the header ends, and line is its line number.
	end, line int
	// columns has, for each field, the indexes of the cells that match it.
	columns map[string][]int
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

// acceptedHeaders returns the normalized headers that match each field. It marks a field that --column names as required.
func acceptedHeaders(fields []field, chosen map[string]string) (map[string][]string, error) {
	headers, names := map[string][]string{}, []string{}
	for _, f := range fields {
		headers[f.name] = []string{normalize(f.name), normalize(f.alias)}
		names = append(names, f.name)
	}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		i := slices.IndexFunc(fields, func(f field) bool { return normalize(f.name) == normalize(name) })
		if i < 0 {
			return nil, fmt.Errorf("--column %s: the fields are %s", name, strings.Join(names, ", "))
		}
		headers[fields[i].name] = []string{normalize(chosen[name])}
		fields[i].required = true
	}
	return headers, nil
}

// findLayout takes the first layout for which the text has a header. If there is none, the error is about the first.
func findLayout(text []byte, layouts [][]field, chosen map[string]string) (_ *header, _ []field, firstErr error) {
	for _, fields := range layouts {
		h, err := findHeader(text, fields, chosen)
		if h != nil {
			return h, fields, err
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, nil, firstErr
}

// findHeader takes the first line that, split by any separator, has every required field.
func findHeader(text []byte, fields []field, chosen map[string]string) (*header, error) {
	fields = slices.Clone(fields)
	headers, err := acceptedHeaders(fields, chosen)
	if err != nil {
		return nil, err
	}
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
			h := &header{separator: separator, cells: cells, end: end, line: number, columns: map[string][]int{}}
			h.match(headers)
			if len(h.missing(fields)) == 0 {
				return h, h.checkUnique(fields)
			}
			if best == nil || h.matchesBetterThan(best) {
				best = h
			}
		}
	}
	if best == nil {
		return nil, fmt.Errorf("the file has no header, which must name %s", strings.Join(new(header).missing(fields), ", "))
	}
	missing := best.missing(fields)
	return nil, fmt.Errorf("no column is named %s: line %d has %.300q; say which to use with --column %s=HEADER",
		strings.Join(missing, " or "), best.line, strings.Join(best.cells[:min(len(best.cells), 30)], " | "), missing[0])
}

// matchesBetterThan ranks lines that lack a required field, so that the error can quote the likeliest header.
func (h *header) matchesBetterThan(other *header) bool {
	if len(h.columns) != len(other.columns) {
		return len(h.columns) > len(other.columns)
	}
	return len(h.cells) > len(other.cells)
}

// splitWithLazyQuotes reads one record, taking a stray quote for text.
func splitWithLazyQuotes(line []byte, separator rune, trimLeadingSpace bool) []string {
	reader := csv.NewReader(bytes.NewReader(line))
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, true, trimLeadingSpace
	cells, _ := reader.Read() // With lazy quotes it fails only at the end of the text.
	return cells
}

func (h *header) match(headers map[string][]string) {
	for i, cell := range h.cells {
		normalized := normalize(cell)
		for name, known := range headers {
			if normalized != "" && slices.Contains(known, normalized) {
				h.columns[name] = append(h.columns[name], i)
			}
		}
	}
}

func (h *header) missing(fields []field) (names []string) {
	for _, f := range fields {
		if f.required && h.columns[f.name] == nil {
			names = append(names, f.name)
		}
	}
	return names
}

func (h *header) checkUnique(fields []field) error {
	for _, f := range fields {
		if columns := h.columns[f.name]; len(columns) > 1 {
			return fmt.Errorf("line %d: both %q and %q could be %s; rename one, or choose with --column %[4]s=HEADER",
				h.line, h.cells[columns[0]], h.cells[columns[1]], f.name)
		}
	}
	return nil
}

// repeats reports a row that is the header again, as where two files were joined.
func (h *header) repeats(cells []string) bool {
	for _, columns := range h.columns {
		if i := columns[0]; i >= len(cells) || !equalNormalized(cells[i], h.cells[i]) {
			return false
		}
	}
	return true
}

// equalNormalized runs for every row of every pass, so it compares the first characters before it allocates.
func equalNormalized(a, b string) bool {
	return firstNormalized(a) == firstNormalized(b) && normalize(a) == normalize(b)
}
