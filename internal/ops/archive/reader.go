package archive

import (
	"archive/tar"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"ordersaga/internal/store"
)

// Reader reads an archive once, from start to end.
type Reader struct {
	Manifest
	stream  io.Reader
	entries *tar.Reader
	buffer  []byte
}

// NewReader reads the manifest. Nothing that it or Chunks gives is known to be sound until Chunks has ended without an error.
func NewReader(file io.Reader) (*Reader, error) {
	body, err := openEnvelope(file)
	if err != nil {
		return nil, err
	}
	// With a concurrency of one the decoder starts no goroutine, and so needs no closing.
	stream, err := zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(windowBytes))
	if err != nil {
		return nil, err
	}
	r := &Reader{stream: stream, entries: tar.NewReader(stream)}
	if _, err := r.next(); err != nil {
		return nil, damaged(err)
	}
	if err := json.Unmarshal(r.buffer, &r.Manifest); err != nil {
		return nil, damaged(err)
	}
	return r, nil
}

func damaged(cause error) error {
	if errors.Is(cause, ErrDamaged) {
		return ErrDamaged
	}
	return fmt.Errorf("%w: %w", ErrDamaged, cause)
}

// next reads an entry into the buffer.
func (r *Reader) next() (name string, err error) {
	entry, err := r.entries.Next()
	if err != nil {
		return "", err
	}
	if entry.Size > maxEntryBytes {
		return "", fmt.Errorf("an entry has %d bytes", entry.Size)
	}
	r.buffer = slices.Grow(r.buffer[:0], int(entry.Size))[:entry.Size]
	_, err = io.ReadFull(r.entries, r.buffer)
	return entry.Name, err
}

// Chunk is some rows of one table. It is valid until the next is read.
type Chunk struct {
	Service string
	// Count is the number of rows.
	Count  int
	table  *Table
	values []byte
}

// Chunks yields the rest of the archive, and ends after an error.
func (r *Reader) Chunks() iter.Seq2[Chunk, error] {
	return func(yield func(Chunk, error) bool) {
		for {
			chunk, err := r.chunk()
			if errors.Is(err, io.EOF) {
				if _, err = io.Copy(io.Discard, r.stream); err == nil { // Only its end brings the checksum.
					return
				}
			}
			if err != nil {
				yield(Chunk{}, damaged(err))
				return
			}
			if !yield(chunk, nil) {
				return
			}
		}
	}
}

func (r *Reader) chunk() (Chunk, error) {
	name, err := r.next()
	if err != nil {
		return Chunk{}, err
	}
	count, size := binary.Varint(r.buffer)
	if size <= 0 || count < 0 || count > ChunkRows {
		return Chunk{}, fmt.Errorf("the entry %q does not begin with a number of rows", name)
	}
	for _, service := range r.Services {
		for i, table := range service.Tables {
			if strings.HasPrefix(name, service.Name+"/"+table.Name+"/") {
				return Chunk{Service: service.Name, Count: int(count), table: &service.Tables[i], values: r.buffer[size:]}, nil
			}
		}
	}
	return Chunk{}, fmt.Errorf("the entry %q belongs to no table in the manifest", name)
}

// Rows decodes the chunk for a schema that Manifest.Fit has returned. A column that the archive lacks gets the zero
// value, as it would from a migration.
func (c Chunk) Rows(schema store.Schema) (*store.Spec, []store.Row, error) {
	l, err := c.table.layoutIn(schema)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: this release does not know %w", ErrNewer, err)
	}
	text, at := string(c.values), 0 // One copy serves all the rows.
	rows := make([]store.Row, c.Count)
	for n := range rows {
		rows[n] = make(store.Row, len(l.spec.Columns))
		for _, position := range l.positions {
			number, size := binary.Varint(c.values[at:])
			isText := l.spec.Columns[position].Kind == store.KindText
			if at += size; size <= 0 || (isText && (number < 0 || number > int64(len(text)-at))) {
				return nil, nil, fmt.Errorf("%w: a row of %s is incomplete", ErrDamaged, l.spec.Name)
			}
			if isText {
				rows[n][position].Text, at = text[at:at+int(number)], at+int(number)
			} else {
				rows[n][position].Int = number
			}
		}
	}
	if at != len(text) {
		return nil, nil, fmt.Errorf("%w: there are bytes after the last row of %s", ErrDamaged, l.spec.Name)
	}
	return l.spec, rows, nil
}
