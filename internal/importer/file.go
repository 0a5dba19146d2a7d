package importer

import "iter"

// A batch ends once it covers this many rows or bytes of the file.
const (
	batchRows  = 20_000
	batchBytes = 4 << 20
)

// File is a file in which nothing is ambiguous. Its items are built lazily, a batch at a time.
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
		for rest := f.groups.firsts; len(rest) > 0; {
			var good []T
			var bad []Refusal
			f.groups.rowsRead, f.groups.bytesRead = 0, 0
			for ; len(rest) > 0 && !f.batchIsFull(); rest = rest[1:] {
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

func (f *File[T]) batchIsFull() bool {
	return f.groups.rowsRead >= batchRows || f.groups.bytesRead >= batchBytes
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
