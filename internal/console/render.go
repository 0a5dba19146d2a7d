package console

import (
	"bytes"
	"context"
	"errors"
	"html/template"
	"io"
	"net/http"
	"time"

	"ordersaga/internal/api"
	"ordersaga/internal/store"
	"ordersaga/internal/version"
)

// badgeTimeout keeps a database that hangs from taking the error page with it.
const badgeTimeout = time.Second

var templates = template.Must(template.New("").Funcs(spellings).ParseFS(files, "pages/*.html"))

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
	"answer":  "The answer is recorded, and the order goes on from it.",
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
	page, err := api.ListOf(api.Paging{Limit: pageRows, Cursor: query.Get("cursor")}, read, store.Itself[R])
	shown := listing[R]{Items: page.Items}
	if page.Next != "" {
		query.Set("cursor", page.Next)
		query.Del("done")
		shown.Next = "?" + query.Encode()
	}
	return shown, err
}
