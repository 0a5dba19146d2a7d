package archive

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
)

// format is the version of the file's layout. The schemas have versions of their own.
const format = 1

// A skippable frame (RFC 8878, 3.1.2) is a magic number and a length, and then that many bytes.
var (
	// signature is followed by the format, in two bytes.
	signature = []byte("\x50\x2a\x4d\x18\x12\x00\x00\x00ordersaga backup")
	// checksumHeader is followed by the SHA-256.
	checksumHeader = []byte("\x51\x2a\x4d\x18\x20\x00\x00\x00")
)

func header() []byte { return binary.LittleEndian.AppendUint16(bytes.Clone(signature), format) }

func trailer(sum hash.Hash) []byte { return sum.Sum(bytes.Clone(checksumHeader)) }

// Recognize returns nil if a file begins as an archive does, whatever follows.
func Recognize(file io.Reader) error {
	start := make([]byte, len(signature))
	if _, err := io.ReadFull(file, start); err != nil && !endedEarly(err) {
		return err
	}
	if !bytes.Equal(start, signature) {
		return ErrNotArchive
	}
	return nil
}

func endedEarly(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// Verify reads a file to its end, and returns nil if it is an archive whose checksum holds.
func Verify(file io.Reader) error {
	body, err := openEnvelope(file)
	if err == nil {
		_, err = io.Copy(io.Discard, body)
	}
	return err
}

// envelope reads the bytes between a file's header and trailer. It ends in io.EOF only if the checksum holds.
type envelope struct {
	file *bufio.Reader
	sum  hash.Hash
}

func openEnvelope(file io.Reader) (*envelope, error) {
	if err := Recognize(file); err != nil {
		return nil, err
	}
	var version uint16
	switch err := binary.Read(file, binary.LittleEndian, &version); {
	case endedEarly(err):
		return nil, ErrDamaged
	case err != nil:
		return nil, err
	case version > format:
		return nil, fmt.Errorf("%w, which is needed to restore it: it has format %d, and this release knows formats up to %d",
			ErrNewer, version, format)
	}
	e := &envelope{file: bufio.NewReaderSize(file, 256<<10), sum: sha256.New()}
	e.sum.Write(binary.LittleEndian.AppendUint16(bytes.Clone(signature), version))
	return e, nil
}

// Read always keeps back as many bytes as the trailer has, since any of them may turn out to be the last.
func (e *envelope) Read(into []byte) (int, error) {
	trailerBytes := len(checksumHeader) + sha256.Size
	ahead, err := e.file.Peek(trailerBytes + 1)
	switch {
	case err == nil:
	case !endedEarly(err):
		return 0, err
	case bytes.Equal(ahead, trailer(e.sum)):
		return 0, io.EOF
	default:
		return 0, ErrDamaged
	}
	n, err := e.file.Read(into[:min(len(into), e.file.Buffered()-trailerBytes)])
	e.sum.Write(into[:n])
	return n, err
}
