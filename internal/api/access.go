package api

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"ordersaga/internal/domain/validate"
)

// Access is who may call a route.
type Access int

// The kinds of access. The zero value is the strictest, so a route that names none is closed.
const (
	Admin Access = iota
	// Shop takes the API token too.
	Shop
	Public
)

// Tokens are the bearer tokens. With neither set, whoever can reach the loopback address may do all.
type Tokens struct{ API, Admin string }

// None reports that no token is set.
func (t Tokens) None() bool { return t == Tokens{} }

// IsAdmin reports whether text is the admin token.
func (t Tokens) IsAdmin(text string) bool { return matches(t.Admin, text) }

// matches compares hashes, so that not even a token's length shows in the time taken.
func matches(token, text string) bool {
	want, got := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(text))
	return subtle.ConstantTimeCompare(want[:], got[:]) == 1 && token != ""
}

// IsLoopback reports whether a host, with or without a port, is this machine's alone.
func IsLoopback(host string) bool {
	if bare, _, err := net.SplitHostPort(host); err == nil {
		host = bare
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// ServeHTTP applies what holds for every route, then routes.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	handler, pattern := s.find(r)
	if refusal := s.admit(r, pattern); refusal != nil {
		refusal.write(w)
		return
	}
	if pattern == "" {
		noRoute(w, r, handler)
		return
	}
	budget := s.budget
	if s.access[pattern] == Public {
		budget = s.publicBudget
	}
	release, refusal := holdBody(r, budget)
	defer release()
	if refusal != nil {
		w.Header().Set("Connection", "close") // Otherwise net/http waits for the rest of the body before it answers.
		refusal.write(w)
		return
	}
	handler.ServeHTTP(w, r)
}

// MaxURLBytes is many times what the longest filters and cursor need. Pages repeat parts of their URL,
// escaped, so this also bounds their size.
const MaxURLBytes = 16 << 10

func (s *Server) admit(r *http.Request, pattern string) *problem {
	switch {
	case s.Tokens.None() && !IsLoopback(r.Host):
		// A page elsewhere can point its own name at 127.0.0.1, but cannot change the Host it sends.
		return newProblem(http.StatusForbidden, "a server without tokens answers only to a loopback Host, such as 127.0.0.1")
	case s.origins.Check(r) != nil:
		return newProblem(http.StatusForbidden, "a page on another site may not change anything here")
	case r.ContentLength > MaxBodyBytes:
		return tooLarge()
	case len(r.RequestURI) > MaxURLBytes:
		return newProblem(http.StatusRequestURITooLong, "the URL is longer than the limit of 16 KiB")
	case !storable(r.URL):
		return newProblem(http.StatusBadRequest, "the URL must be valid UTF-8 without NUL characters")
	case pattern == "" || s.Tokens.None() || s.access[pattern] == Public:
		return nil
	}
	return s.authorize(r, s.access[pattern])
}

func (s *Server) authorize(r *http.Request, access Access) *problem {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	admin, shop := s.Tokens.IsAdmin(token), matches(s.Tokens.API, token)
	switch {
	case !strings.EqualFold(scheme, "Bearer") || !admin && !shop:
		refusal := newProblem(http.StatusUnauthorized, `send a valid token as "Authorization: Bearer TOKEN"`)
		refusal.header = http.Header{"Www-Authenticate": {"Bearer"}}
		return refusal
	case !admin && access == Admin:
		return newProblem(http.StatusForbidden, "this route needs the admin token")
	}
	return nil
}

// storable keeps from the databases text that some of them would choke on.
func storable(address *url.URL) bool {
	query, err := url.QueryUnescape(address.RawQuery)
	text := address.Path + query
	return err == nil && validate.Text(text, len(text)) == ""
}

// noRoute turns the router's plain-text 404 or 405 into a problem document.
func noRoute(w http.ResponseWriter, r *http.Request, fallback http.Handler) {
	fallback.ServeHTTP(headersOnly{w.Header()}, r)
	if allowed := w.Header().Get("Allow"); allowed != "" {
		newProblem(http.StatusMethodNotAllowed, fmt.Sprintf("this route takes %s", allowed)).write(w)
		return
	}
	newProblem(http.StatusNotFound, "this process has no such route; GET /openapi.json lists those it has").write(w)
}

type headersOnly struct{ header http.Header }

func (h headersOnly) Header() http.Header          { return h.header }
func (headersOnly) WriteHeader(int)                {}
func (headersOnly) Write(data []byte) (int, error) { return len(data), nil }
