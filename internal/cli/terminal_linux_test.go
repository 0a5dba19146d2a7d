package cli

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// onTerminal runs a command whose output is a pseudo-terminal, and returns what that was sent.
func onTerminal(t *testing.T, args ...string) string {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("this machine has no pseudo-terminals: ", err)
	}
	defer screen.Close()
	must(unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	must(err)
	output, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(err)
	go func() {
		defer output.Close()
		Run(t.Context(), args, Streams{Out: output, Err: output})
	}()
	shown, _ := io.ReadAll(screen) // The read ends with an error once the other side is closed.
	return string(shown)
}

func TestAnExportEscapesControlCharactersOnATerminalAndKeepsThemInAFile(t *testing.T) {
	const rows = 100 // That many fill several of the CSV writer's buffers, which end in the middle of a line.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		const row = `{"orderReference":"Zoë\u001b[2J\u009b\u202e","kind":"charge","amount":1,"tax":0}`
		fmt.Fprint(w, `{"items":[`, strings.Repeat(row+",", rows-1), row, `]}`)
	}))
	defer server.Close()
	args := []string{"export", "transactions", "--url=" + server.URL}

	if shown := onTerminal(t, args...); strings.Count(shown, `Zoë\x1b[2J\u009b\u202e`) != rows || strings.Contains(shown, `\r`) {
		t.Errorf("the terminal got %.300q", shown)
	}
	var file strings.Builder
	if Run(t.Context(), args, Streams{Out: &file, Err: &file}); strings.Count(file.String(), "Zoë\x1b[2J\u009b\u202e") != rows {
		t.Errorf("the file got %.300q", file.String())
	}
}
