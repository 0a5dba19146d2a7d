package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"ordersaga/internal/deadletters"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/inventory"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/store"
	"ordersaga/internal/wire"
)

// maxListedFaults keeps the answer to a hostile body small. It is more than an order of the
// most lines can have with each of a line's fields wrong.
const maxListedFaults = 4 * purchase.MaxLines

// Problem is an RFC 9457 problem document.
type Problem = huma.ErrorModel

// problem is a Problem with the headers that go with it.
type problem struct {
	Problem
	header http.Header
}

func newProblem(status int, detail string) *problem {
	return &problem{Problem: Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail}}
}

// GetHeaders implements huma.HeadersError.
func (p *problem) GetHeaders() http.Header { return p.header }

func (p *problem) write(w http.ResponseWriter) {
	maps.Copy(w.Header(), p.header)
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p.Problem) // Nobody is left to tell if the caller has gone.
}

func tooLarge() *problem {
	return newProblem(http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is larger than the limit of 512 KiB (%d bytes)", MaxBodyBytes))
}

// Unavailable answers that the caller should come back.
func Unavailable(w http.ResponseWriter, detail string) { unavailable(detail).write(w) }

func unavailable(detail string) *problem {
	p := newProblem(http.StatusServiceUnavailable, detail)
	p.header = http.Header{"Retry-After": {"1"}}
	return p
}

// invalid lists faults whose fields are full locations, such as "query.limit".
func invalid(faults purchase.Faults) *problem {
	const summarised = 5
	detail := faults[:min(len(faults), summarised)].Error()
	if len(faults) > summarised {
		detail += fmt.Sprintf("; and %d more", len(faults)-summarised)
	}
	p := newProblem(http.StatusUnprocessableEntity, detail)
	for _, fault := range faults[:min(len(faults), maxListedFaults)] {
		p.Errors = append(p.Errors, &huma.ErrorDetail{Location: fault.Field, Message: fault.Problem})
	}
	return p
}

// refusals are the errors that are the caller's to mend, and safe to show.
var refusals = []struct {
	err    error
	status int
}{
	{orders.ErrNoOrder, http.StatusNotFound},
	{inventory.ErrNoProduct, http.StatusNotFound},
	{deadletters.ErrNotWaiting, http.StatusNotFound},
	{orders.ErrUnfitting, http.StatusConflict},
	{inventory.ErrOutOfRange, http.StatusConflict},
	{orders.ErrKeyReused, http.StatusUnprocessableEntity},
	{inventory.ErrKeyReused, http.StatusUnprocessableEntity},
	{store.ErrBadCursor, http.StatusBadRequest},
}

// Explain returns the status and the sentence with which an error is shown to a caller.
func (s *Server) Explain(ctx context.Context, err error) (status int, detail string) {
	p := s.problem(ctx, err)
	return p.Status, p.Detail
}

func (s *Server) problem(ctx context.Context, err error) *problem {
	if p, is := errors.AsType[*problem](err); is {
		return p
	}
	if faults, is := errors.AsType[purchase.Faults](err); is {
		return invalid(faults)
	}
	if syntax, is := errors.AsType[wire.SyntaxError](err); is {
		return newProblem(http.StatusBadRequest, syntax.Problem)
	}
	for _, refusal := range refusals {
		if errors.Is(err, refusal.err) {
			return newProblem(refusal.status, err.Error())
		}
	}
	switch {
	case errors.Is(err, engine.ErrOverloaded):
		return unavailable(err.Error())
	case errors.Is(err, engine.ErrPoison), errors.Is(err, store.ErrBadData):
		s.Log.ErrorContext(ctx, "a request failed", "error", err)
		return newProblem(http.StatusInternalServerError, "the request ran into a fault; the server's log has the cause")
	}
	s.Log.DebugContext(ctx, "a request met an outage", "error", err) // The engine logs the outage itself, once.
	return unavailable("the database is not available; send the request again, with the same Idempotency-Key if it has one")
}
