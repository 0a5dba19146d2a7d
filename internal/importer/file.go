package importer

import "iter"

// A batch ends once it stands for this many rows or bytes of the file.
const (
	batchRows  = 20_000
	batchBytes = 4 << 20
)

// File is a file in which nothing is ambiguous. Its items are built as they are asked for.
type File[T Item] struct {
	groups *groups
	// build makes the item of the group that begins at an index, or refuses it.
	build func(first int32) (T, *Refusal)
}

// Len counts the items, both good and bad.
func (f *File[T]) Len() int { return len(f.groups.firsts) }

// Batches yields the good items and the bad a few thousand at a time, in the order of their first rows.
func (f *File[T]) Batches() iter.Seq2[[]T, []Refusal] {
	return func(yield func([]T, []Refusal) bool) {
		g := f.groups
		for rest := g.firsts; len(rest) > 0; {
			var good []T
			var bad []Refusal
			for g.rowsRead, g.bytesRead = 0, 0; len(rest) > 0 && g.rowsRead < batchRows && g.bytesRead < batchBytes; rest = rest[1:] {
				if item, refusal := f.build(rest[0]); refusal == nil {
					good = append(good, item)
				} else {
					bad = append(bad, *refusal)
				}
			}
			if !yield(good, bad) {
				return
			}
		}
	}
}

// collect returns all the items of a file at once.
func collect[T Item](file *File[T], err error) (good []T, bad []Refusal, _ error) {
	if err != nil {
		return nil, nil, err
	}
	for items, refusals := range file.Batches() {
		good, bad = append(good, items...), append(bad, refusals...)
	}
	return good, bad, nil
}
