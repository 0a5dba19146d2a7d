package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"ordersaga/internal/api/client"
)

// Remote is the flags of every command that talks to a server.
type Remote struct {
	URL   string `default:"http://127.0.0.1:6080" env:"ORDERSAGA_URL" help:"The server."`
	Token string `env:"ORDERSAGA_TOKEN,ORDERSAGA_ADMIN_TOKEN" placeholder:"TOKEN" help:"Bearer token, if the server has them."`
	JSON  bool   `help:"Print the result as JSON."`
}

// connect calls work with a client of the server.
func (r Remote) connect(work func(*client.Client) error) error {
	server, err := client.New(r.URL, r.Token)
	if err != nil {
		return err
	}
	defer server.Close()
	err = work(server)
	if client.Status(err) == http.StatusUnauthorized {
		return errors.New("the server wants a valid token: give --token, or set ORDERSAGA_TOKEN")
	}
	return err
}

// show prints a result as JSON, or else as the text that draw writes.
func show[T any](out io.Writer, asJSON bool, result T, draw func(*table)) error {
	if asJSON {
		return printJSON(out, result, "  ")
	}
	var text bytes.Buffer
	t := &table{tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)}
	draw(t)
	flushErr := t.Flush()
	_, err := out.Write(trailingSpaces.ReplaceAll(text.Bytes(), nil))
	return errors.Join(flushErr, err)
}

// printJSON writes a value and a line end. It escapes the control characters that JSON allows unescaped, since a
// terminal would act on them. They can only occur inside strings, so the JSON means the same.
func printJSON[T any](out io.Writer, value T, indent string) error {
	var encoded, shown bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", indent)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range encoded.String() {
		if r > '~' && isTerminalControl(r) { // The encoder has escaped the controls below the space.
			fmt.Fprintf(&shown, `\u%04x`, r)
		} else {
			shown.WriteRune(r)
		}
	}
	_, err := shown.WriteTo(out)
	return err
}

// trailingSpaces matches the padding that tabwriter leaves before an empty last cell.
var trailingSpaces = regexp.MustCompile(`(?m) +$`)

// table aligns the cells of adjacent rows.
type table struct{ *tabwriter.Writer }

// row writes cells, with their control characters escaped. With no cells it ends a block of aligned rows.
func (t *table) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = plain(cell)
	}
	fmt.Fprintln(t, strings.Join(cells, "\t"))
}

// field writes a label and its value, unless that is empty.
func (t *table) field(label, value string) {
	if value != "" {
		t.row(label, value)
	}
}

func number[T ~int | ~int32 | ~int64](n T) string { return strconv.FormatInt(int64(n), 10) }

func clock(at time.Time) string { return at.UTC().Format("2006-01-02 15:04:05Z") }
