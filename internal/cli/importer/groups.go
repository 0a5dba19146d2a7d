package importer

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
)

// groups gathers the rows that have the same key, such as an order's id, wherever they are in the file.
// A row with an empty key is a group by itself. It takes 12 bytes for each row and 4 for each group.
type groups struct {
	*csvFile
	// entries has one for each row, sorted by key and then by the place in the file.
	entries []entry
	// firsts has each group's first index in entries, sorted by the place in the file.
	firsts []int32
	// unquoted holds the keys that do not appear verbatim in their row, such as one with a quote, which CSV doubles.
	unquoted []byte
	// rowsRead and bytesRead count what members has yielded, for a caller that bounds what it holds.
	rowsRead, bytesRead int
}

// entry says where a row and its key are. A key whose offsets lie past the end of the text is in unquoted.
type entry struct{ start, keyStart, keyEnd int32 }

func (f *csvFile) groupBy(keyOf func(row) string) *groups {
	g := &groups{csvFile: f, entries: make([]entry, 0, f.rowCount)}
	for r := range f.rows() {
		key := []byte(keyOf(r))
		var keyStart int
		if offset := bytes.Index(f.text[r.start:r.end], key); offset >= 0 {
			keyStart = r.start + offset
		} else {
			keyStart = len(f.text) + len(g.unquoted)
			g.unquoted = append(g.unquoted, key...)
		}
		g.entries = append(g.entries, entry{start: int32(r.start), keyStart: int32(keyStart), keyEnd: int32(keyStart + len(key))})
	}
	slices.SortFunc(g.entries, func(a, b entry) int { return cmp.Or(bytes.Compare(g.key(a), g.key(b)), cmp.Compare(a.start, b.start)) })
	g.firsts = make([]int32, 0, len(g.entries))
	for i := range int32(len(g.entries)) {
		if g.beginsGroup(i) {
			g.firsts = append(g.firsts, i)
		}
	}
	slices.SortFunc(g.firsts, func(a, b int32) int { return cmp.Compare(g.entries[a].start, g.entries[b].start) })
	return g
}

func (g *groups) key(e entry) []byte {
	if size := int32(len(g.text)); e.keyStart >= size {
		return g.unquoted[e.keyStart-size : e.keyEnd-size]
	}
	return g.text[e.keyStart:e.keyEnd]
}

func (g *groups) beginsGroup(i int32) bool {
	key := g.key(g.entries[i])
	return i == 0 || len(key) == 0 || !bytes.Equal(key, g.key(g.entries[i-1]))
}

// find returns the first index of the group that has a key.
func (g *groups) find(key string) (first int32, found bool) {
	i, found := slices.BinarySearchFunc(g.entries, []byte(key), func(e entry, key []byte) int { return bytes.Compare(g.key(e), key) })
	return int32(i), found && key != ""
}

// members yields the rows of the group that begins at an index, in the file's order.
func (g *groups) members(first int32) iter.Seq[row] {
	return func(yield func(row) bool) {
		for i := first; int(i) < len(g.entries) && (i == first || !g.beginsGroup(i)); i++ {
			r := g.rowAt(int(g.entries[i].start))
			g.rowsRead++
			g.bytesRead += r.end - r.start
			if !yield(r) {
				return
			}
		}
	}
}
