// Package console owns the operators' web pages. They are rendered here, from the services'
// queries; the one script only refreshes them.
package console

import (
	"context"
	"embed"
	"net/http"
	"net/url"

	"ordersaga/internal/api"
	"ordersaga/internal/deadletters"
	"ordersaga/internal/service"
)

//go:embed pages assets
var files embed.FS

// pageRows is the length of every list.
const pageRows = 50

const policy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; frame-ancestors 'none'; base-uri 'none'"

type console struct {
	*service.Set
	server  *api.Server
	letters *deadletters.Queue
	pulse   *pulse
}

// Mount adds the console to a server that runs ops. Its charts are kept until the server stops serving.
func Mount(server *api.Server) {
	c := &console{Set: server.Services, server: server, letters: deadletters.New(server.Services), pulse: &pulse{orders: server.Services.Orders}}
	go c.pulse.keep(server.Serving)

	c.page("/{$}", c.overview)
	c.page("/console/orders", c.orderList)
	c.page("/console/orders/{id}", c.order)
	c.page("/console/attention", c.attention)
	c.page("/console/dead-letters", c.letterList)
	c.page("/console/dead-letters/{id}", c.letter)
	c.page("/console/stock", c.stock)
	c.page("/console/sales", c.sales)
	c.page("/console/reconciliation", c.reconciliation)

	c.action("/console/orders/{id}/{action}", c.actOnOrder, "note", "outcome", "step")
	c.action("/console/attention/retry", c.retryFlagged, selection)
	c.action("/console/dead-letters/{id}/{action}", c.actOnLetter, "value")
	c.action("/console/stock/adjust", c.adjust, "sku", "key", "from", "q", "delta", "reason")
	c.action("/console/stock/set", c.setStock, "sku", "from", "name", "available")
	c.action("/console/reconciliation", c.reconcile)

	c.open("POST /console/sign-in", c.signIn)
	c.open("POST /console/sign-out", signOut)
	c.open("GET /console/assets/{name}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, "assets/"+url.PathEscape(r.PathValue("name")))
	})
	c.open("GET /console/{$}", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/", http.StatusSeeOther) })
}

// open mounts a handler that needs no sign-in. The server has already refused other sites' forms.
func (c *console) open(pattern string, handler http.HandlerFunc) {
	c.server.Mount(pattern, api.Public, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		handler(w, r)
	}))
}

func (c *console) guarded(pattern string, handler func(http.ResponseWriter, *http.Request) error) {
	c.open(pattern, func(w http.ResponseWriter, r *http.Request) {
		if !c.signedIn(r) {
			c.askToSignIn(w, r, r.URL.RequestURI(), false)
		} else if err := handler(w, r); err != nil {
			c.showError(w, r, err)
		}
	})
}

func (c *console) showError(w http.ResponseWriter, r *http.Request, err error) {
	status, detail := c.server.Explain(r.Context(), err)
	c.render(w, r, status, show("error", "", http.StatusText(status), errorPage{Status: status, Detail: detail}))
}

type errorPage struct {
	Status int
	Detail string
}

func (c *console) page(path string, read func(context.Context, *http.Request) (view, error)) {
	c.guarded("GET "+path, func(w http.ResponseWriter, r *http.Request) error {
		v, err := read(r.Context(), r)
		if err == nil {
			c.render(w, r, http.StatusOK, v)
		}
		return err
	})
}

// action mounts a form's target. It answers with the address to go to, so a reload repeats nothing.
func (c *console) action(path string, act func(context.Context, *http.Request) (next string, err error), fields ...string) {
	c.guarded("POST "+path, func(w http.ResponseWriter, r *http.Request) error {
		if err := readForm(r, fields); err != nil {
			return err
		}
		api.TakeAnyTime(w)
		next, err := act(r.Context(), r)
		if err == nil {
			http.Redirect(w, r, next, http.StatusSeeOther)
		}
		return err
	})
}
