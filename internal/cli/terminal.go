package cli

import (
	"bytes"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/term"
)

// terminal is a stream that a person is looking at. It escapes the control characters in each line, so that no command
// can pass on a user's escape codes. Files and pipes get the bytes as they are.
type terminal struct {
	file *os.File

	mu sync.Mutex
	// unfinished is a line whose end has yet to be written. It waits, since a write may stop in the middle of a character.
	unfinished []byte
}

// guardTerminal returns the stream itself unless it is a terminal. Call flush once nothing more is written.
func guardTerminal(stream io.Writer) (guarded io.Writer, flush func()) {
	file, isFile := stream.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return stream, func() {}
	}
	t := &terminal{file: file}
	return t, t.flush
}

func isTerminal(stream io.Writer) bool {
	_, is := stream.(*terminal)
	return is
}

func (t *terminal) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unfinished = append(t.unfinished, data...)
	end := bytes.LastIndexByte(t.unfinished, '\n') + 1
	var shown strings.Builder
	for line := range strings.Lines(string(t.unfinished[:end])) {
		shown.WriteString(plain(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) + "\n")
	}
	t.unfinished = t.unfinished[end:]
	if _, err := t.file.WriteString(shown.String()); err != nil {
		return 0, err
	}
	return len(data), nil
}

func (t *terminal) flush() {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, _ = t.file.WriteString(plain(string(t.unfinished))) // The command has ended, so nobody is left to tell.
	t.unfinished = nil
}

func isTerminalControl(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

// plain escapes control characters, so that text from outside cannot move a terminal's cursor or reorder a line.
func plain(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if isTerminalControl(r) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}
