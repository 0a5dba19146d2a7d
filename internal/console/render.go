package console

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"ordersaga/internal/store"
	"ordersaga/internal/version"
)

// badgeTimeout keeps a database that hangs from taking the error page with it.
const badgeTimeout = time.Second

var english = message.NewPrinter(language.English)

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"segment": url.PathEscape,
	"lower":   func(text any) string { return strings.ToLower(fmt.Sprint(text)) },
	"words":   words,
	"count":   func(n any) string { return english.Sprint(n) },
	"clock":   func(at time.Time) string { return at.UTC().Format("2 Jan 2006, 15:04:05") + " UTC" },
	"ago":     func(at time.Time) string { return span(time.Since(at).Truncate(time.Second)) + " ago" },
	"span":    span,
}).ParseFS(files, "pages/*.html"))

// words turns OUT_OF_STOCK, or not-charged, into a phrase.
func words(name any) string {
	text := strings.ToLower(strings.NewReplacer("_", " ", "-", " ").Replace(fmt.Sprint(name)))
	return strings.ToUpper(text[:min(1, len(text))]) + text[min(1, len(text)):]
}

// span spells a length of time to about three digits.
func span(d time.Duration) string {
	switch {
	case d <= 0:
		return "0 s"
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < 2*time.Minute:
		return fmt.Sprintf("%.3g s", d.Seconds())
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 48*time.Hour:
		return fmt.Sprintf("%.0f h", d.Hours())
	}
	return fmt.Sprintf("%.0f days", d.Hours()/24)
}

// view is a page, ready to be drawn.
type view struct {
	Section, Title string
	// Live has the page refresh itself.
	Live bool
	draw func(io.Writer) error
}

func show[T any](name, section, title string, data T) view {
	return view{Section: section, Title: title, draw: func(w io.Writer) error { return templates.ExecuteTemplate(w, name, data) }}
}

func (v view) live() view { v.Live = true; return v }

// frame is what surrounds every page.
type frame struct {
	view
	Notice, Version      string
	Flagged, DeadLetters int
	SignedIn, CanSignOut bool
}

// notices are what an action may say on the next page. A URL only names one, so no link can put words there.
var notices = map[string]string{
	"cancel":  "The cancellation has begun.",
	"retry":   "The services have been asked to go on from what they hold.",
	"resolve": "The outcome is recorded, and the order goes on from it.",
	"replay":  "The record is on its way to its topic. If it is still bad, it will be parked again.",
	"discard": "The dead letter is discarded.",
	"stock":   "The stock is updated.",
}

func (c *console) render(w http.ResponseWriter, r *http.Request, status int, v view) {
	f := frame{view: v, Notice: notices[r.URL.Query().Get("done")], Version: version.String(), SignedIn: c.signedIn(r), CanSignOut: !c.server.Tokens.None()}
	if f.SignedIn {
		ctx, cancel := context.WithTimeout(r.Context(), badgeTimeout)
		defer cancel()
		f.Flagged, _ = c.Orders.CountFlagged(ctx) // A badge is no reason to fail a page.
		f.DeadLetters, _ = c.letters.Count(ctx)
	}
	var page bytes.Buffer
	if err := errors.Join(templates.ExecuteTemplate(&page, "top", f), v.draw(&page), templates.ExecuteTemplate(&page, "bottom", f)); err != nil {
		c.server.Log.Error("drawing a page", "path", r.URL.Path, "error", err)
		http.Error(w, "The page could not be drawn; the server's log has the cause.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // Nobody is left to tell if the browser has gone.
}

// listing is a page of a list, with the address of the next.
type listing[R any] struct {
	Items []*R
	Next  string
}

func list[R any](r *http.Request, read func(store.Cursor, int) (store.Page[R], error)) (listing[R], error) {
	query := r.URL.Query()
	after, err := store.ParseCursor(query.Get("cursor"))
	if err != nil {
		return listing[R]{}, err
	}
	page, err := read(after, pageRows)
	shown := listing[R]{Items: page.Items}
	if page.Next != nil {
		query.Set("cursor", page.Next.String())
		query.Del("done")
		shown.Next = "?" + query.Encode()
	}
	return shown, err
}
