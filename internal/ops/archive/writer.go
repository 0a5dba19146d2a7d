package archive

import (
	"archive/tar"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash"
	"io"
	"slices"
	"time"

	"github.com/klauspost/compress/zstd"

	"ordersaga/internal/store"
)

// Writer makes an archive. No reader accepts the archive until Finish has been called.
type Writer struct {
	file       io.Writer
	sum        hash.Hash
	compressor *zstd.Encoder
	entries    *tar.Writer
	takenAt    time.Time
	chunks     int
	buffer     []byte
}

// NewWriter begins an archive with its manifest.
func NewWriter(file io.Writer, manifest *Manifest) (*Writer, error) {
	w := &Writer{file: file, sum: sha256.New(), takenAt: manifest.TakenAt}
	summed := io.MultiWriter(file, w.sum)
	encoded, err := json.MarshalIndent(manifest, "", "\t")
	if err != nil {
		return nil, err
	}
	// A backup shares the processor with checkout, so it takes one goroutine and the fastest level.
	w.compressor, err = zstd.NewWriter(summed,
		zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(windowBytes))
	if err != nil {
		return nil, err
	}
	if _, err := summed.Write(header()); err != nil {
		return nil, err
	}
	w.entries = tar.NewWriter(w.compressor)
	return w, w.add(manifestName, encoded)
}

// Write adds the next rows of a table. An entry is the number of its rows, and then their values: text as its
// length and its bytes, and anything else as a number. Numbers are the varints of encoding/binary.
func (w *Writer) Write(service string, table *store.Spec, rows []store.Row) error {
	for chunk := range slices.Chunk(rows, ChunkRows) {
		w.buffer = binary.AppendVarint(w.buffer[:0], int64(len(chunk)))
		for _, row := range chunk {
			for i, value := range row {
				if table.Columns[i].Kind == store.KindText {
					w.buffer = append(binary.AppendVarint(w.buffer, int64(len(value.Text))), value.Text...)
				} else {
					w.buffer = binary.AppendVarint(w.buffer, value.Int)
				}
			}
		}
		w.chunks++
		if err := w.add(fmt.Sprintf("%s/%s/%08d", service, table.Name, w.chunks), w.buffer); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) add(name string, content []byte) error {
	if len(content) > maxEntryBytes {
		return fmt.Errorf("the rows of %s are too large for an archive", name)
	}
	if err := w.entries.WriteHeader(&tar.Header{Name: name, Size: int64(len(content)), Mode: 0o600, ModTime: w.takenAt}); err != nil {
		return err
	}
	_, err := w.entries.Write(content)
	return err
}

// Finish writes the checksum.
func (w *Writer) Finish() error {
	if err := w.entries.Close(); err != nil {
		return err
	}
	if err := w.compressor.Close(); err != nil {
		return err
	}
	_, err := w.file.Write(trailer(w.sum))
	return err
}
