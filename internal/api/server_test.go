package api_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"ordersaga/internal/api"
	"ordersaga/internal/api/staff"
	"ordersaga/internal/console"
	"ordersaga/internal/ops/reconcile"
	"ordersaga/test/rig/inprocess"
)

// server is the API in front of a shop that runs in the test's own process. It has no tokens, unless a test gives it a Roster.
type server struct {
	*inprocess.Shop
	api *api.Server
}

func newServer(t *testing.T, options ...inprocess.Option) server {
	s := inprocess.New(t, options...)
	roster, err := staff.NewRoster("", "", "", nil)
	s.Must(err)
	return server{s, api.New(api.Config{
		Services: s.Set, Reconciler: reconcile.New(s.Set), Currencies: inprocess.Currencies, Roster: roster,
		Ready: func(context.Context) error { return nil }, Serving: t.Context(), Log: slog.New(slog.DiscardHandler),
	})}
}

// withConsole adds the console, whose forms pass through the same checks as the API's requests.
func (s server) withConsole() server {
	console.Mount(s.api, console.Config{Zone: time.UTC})
	return s
}

type answer struct {
	*testing.T
	status int
	header http.Header
	body   string
}

// send serves a request to a route such as "GET /orders". Headers come as names and values in turn.
func (s server) send(route, body string, headers ...string) answer {
	method, path, _ := strings.Cut(route, " ")
	request := httptest.NewRequestWithContext(s.Context(), method, "http://127.0.0.1"+path, strings.NewReader(body))
	for pair := range slices.Chunk(headers, 2) {
		if request.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			request.Host = pair[1]
		}
	}
	recorder := httptest.NewRecorder()
	s.api.ServeHTTP(recorder, request)
	return answer{s.T, recorder.Code, recorder.Header(), recorder.Body.String()}
}

const keyHeader = "Idempotency-Key"

func decode[T any](a answer) (body T) {
	a.Helper()
	if err := json.Unmarshal([]byte(a.body), &body); err != nil {
		a.Fatalf("%d %.200s: %v", a.status, a.body, err)
	}
	return body
}

// verdict spells the status, and the locations of any faults, such as "422 body.amount". A refusal must be a problem document.
func (a answer) verdict() string {
	a.Helper()
	if a.status < http.StatusBadRequest {
		return fmt.Sprint(a.status)
	}
	problem := decode[api.Problem](a)
	if a.header.Get("Content-Type") != "application/problem+json" || problem.Status != a.status || problem.Detail == "" {
		a.Errorf("this is no problem document: %d %s %.200s", a.status, a.header.Get("Content-Type"), a.body)
	}
	var locations []string
	for _, fault := range problem.Errors {
		locations = append(locations, fault.Location)
	}
	slices.Sort(locations)
	return strings.Join(append([]string{fmt.Sprint(a.status)}, locations...), " ")
}

// exchange is a request, and the verdict that it must get.
type exchange struct{ route, body, want string }

func (s server) expect(exchanges []exchange, headers ...string) {
	s.Helper()
	for _, e := range exchanges {
		s.Equal(fmt.Sprintf("%.80s %.80s", e.route, e.body), s.send(e.route, e.body, headers...).verdict(), e.want)
	}
}
