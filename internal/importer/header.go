package importer

import (
	"bytes"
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
	// end is the offset, and line the number, of the header's line.
	end, line int
	// places has the columns that may hold each field.
	places map[string][]int
}

// fold leaves what counts of a header: its letters and digits, in lower case.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if counts(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

func counts(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// initial returns the first character of the folded text, or 0.
func initial(text string) rune {
	for _, r := range text {
		if counts(r) {
			return unicode.ToLower(r)
		}
	}
	return 0
}

// accepted returns the folded headers that stand for each field.
func accepted(fields []field, chosen map[string]string) (map[string][]string, error) {
	headers, names := map[string][]string{}, []string{}
	for _, f := range fields {
		headers[f.name], names = []string{fold(f.name), fold(f.alias)}, append(names, f.name)
	}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		i := slices.IndexFunc(fields, func(f field) bool { return fold(f.name) == fold(name) })
		if i < 0 {
			return nil, fmt.Errorf("--column %s: the fields are %s", name, strings.Join(names, ", "))
		}
		headers[fields[i].name], fields[i].required = []string{fold(chosen[name])}, true
	}
	return headers, nil
}

// findHeader takes the first line that, split by any separator, has every required field.
func findHeader(text []byte, fields []field, chosen map[string]string) (*header, error) {
	fields = slices.Clone(fields)
	headers, err := accepted(fields, chosen)
	if err != nil {
		return nil, err
	}
	var best *header
	end, number, tried := 0, 0, 0
	for line := range bytes.Lines(text) {
		if end, number = end+len(line), number+1; !bytes.ContainsFunc(line, unicode.IsLetter) {
			continue
		}
		if tried++; tried > maxTitleLines || len(line) > maxRowBytes {
			break
		}
		for _, separator := range separators {
			h := &header{separator: separator, cells: splitLoosely(line, separator, separator != '\t'), end: end, line: number, places: map[string][]int{}}
			h.match(headers)
			if len(h.missing(fields)) == 0 {
				return h, h.checkUnique(fields)
			}
			if best == nil || len(h.places) > len(best.places) || len(h.places) == len(best.places) && len(h.cells) > len(best.cells) {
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

// splitLoosely reads one record, taking a stray quote for text.
func splitLoosely(line []byte, separator rune, spaced bool) []string {
	reader := csv.NewReader(bytes.NewReader(line))
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, true, spaced
	cells, _ := reader.Read() // With lazy quotes it fails only at the end of the text.
	return cells
}

func (h *header) match(headers map[string][]string) {
	for i, cell := range h.cells {
		folded := fold(cell)
		for name, known := range headers {
			if folded != "" && slices.Contains(known, folded) {
				h.places[name] = append(h.places[name], i)
			}
		}
	}
}

func (h *header) missing(fields []field) (names []string) {
	for _, f := range fields {
		if f.required && h.places[f.name] == nil {
			names = append(names, f.name)
		}
	}
	return names
}

func (h *header) checkUnique(fields []field) error {
	for _, f := range fields {
		if places := h.places[f.name]; len(places) > 1 {
			return fmt.Errorf("line %d: both %q and %q could be %s; rename one, or choose with --column %[4]s=HEADER",
				h.line, h.cells[places[0]], h.cells[places[1]], f.name)
		}
	}
	return nil
}

// repeats reports a row that is the header again, as where two files were joined.
// It runs for every row of every pass, so it compares initials before it folds.
func (h *header) repeats(cells []string) bool {
	for _, places := range h.places {
		if i := places[0]; i >= len(cells) || initial(cells[i]) != initial(h.cells[i]) || fold(cells[i]) != fold(h.cells[i]) {
			return false
		}
	}
	return true
}
