// Package manual_test keeps the manual true to the code. It generates the reference pages that the code can write,
// fails if the committed pages differ from them, and checks every link between the Markdown files.
//
// After a change to a route, a flag, a message type or a metric, write the pages again with
//
//	go test ./test/manual -update
package manual_test

import (
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ordersaga/internal/app"
	"ordersaga/internal/provider/stripe/stripetest"
)

var update = flag.Bool("update", false, "write the generated pages of docs/reference")

// root is the repository's top folder.
const root = "../.."

func TestTheGeneratedReferenceIsCurrent(t *testing.T) {
	server := startServer(t)
	for name, write := range map[string]func(*page){
		"routes.md":   func(p *page) { writeRoutes(p, server) },
		"metrics.md":  func(p *page) { writeMetrics(p, server) },
		"commands.md": writeCommands,
		"events.md":   writeEvents,
	} {
		t.Run(name, func(t *testing.T) {
			p, path := &page{T: t}, filepath.Join(root, "docs/reference", name)
			p.paragraph("<!-- Generated from the code by `go test ./test/manual -update`. Do not edit this page. -->")
			write(p)
			generated := strings.TrimSpace(p.text.String()) + "\n"
			if *update {
				must(t, os.WriteFile(path, []byte(generated), 0o644))
			}
			committed, err := os.ReadFile(path)
			must(t, err)
			if difference := cmp.Diff(string(committed), generated); difference != "" {
				t.Errorf("the page is not current, so run `go test ./test/manual -update` (-committed +generated):\n%s", difference)
			}
		})
	}
}

// startServer runs every service, and returns the URL. It pays through a fake of Stripe,
// because only a server that uses Stripe has the route for Stripe's webhooks.
func startServer(t *testing.T) string {
	config, err := app.ParseFlags("--store", "memory", "--data", t.TempDir(), "--listen", "127.0.0.1:0",
		"--payment-provider", "stripe", "--stripe-url", stripetest.New(t).URL,
		"--stripe-secret-key", stripetest.SecretKey, "--stripe-webhook-secret", stripetest.WebhookSecret)
	must(t, err)
	server, err := app.Start(t.Context(), config, slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })
	return server.URL()
}

// call returns the body of an answer, which must be a success.
func call(t *testing.T, method, url, body string) []byte {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	must(t, err)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode >= http.StatusMultipleChoices {
		t.Fatalf("%s %s: %s %s", method, url, response.Status, answer)
	}
	return answer
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// page is a Markdown page that is being generated.
type page struct {
	*testing.T
	text strings.Builder
}

func (p *page) paragraph(format string, arguments ...any) {
	fmt.Fprintf(&p.text, format+"\n\n", arguments...)
}

// table writes nothing if there are no rows.
func (p *page) table(rows [][]string, header ...string) {
	if len(rows) == 0 {
		return
	}
	line := func(cells []string) string {
		return "| " + strings.ReplaceAll(strings.ReplaceAll(strings.Join(cells, "\x00"), "|", `\|`), "\x00", " | ") + " |"
	}
	lines := []string{line(header), strings.Repeat("|---", len(header)) + "|"}
	for _, row := range rows {
		lines = append(lines, line(row))
	}
	p.paragraph("%s", strings.Join(lines, "\n"))
}

// code lists names as code, with commas between them.
func code[T ~string](names ...T) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = "`" + string(name) + "`"
	}
	return strings.Join(quoted, ", ")
}

// link returns a link to a heading of the same page.
func link(text, heading string) string { return "[" + text + "](#" + anchor(heading) + ")" }
