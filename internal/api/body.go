package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"golang.org/x/sync/semaphore"

	"ordersaga/internal/wire"
)

// MaxBodyBytes bounds every request's body.
const MaxBodyBytes = wire.MaxOrderBytes

const (
	// smallBodyBytes is about what a connection costs anyway. A body up to this size needs no share of a
	// budget, so ordinary orders get through however many large uploads have stalled.
	smallBodyBytes = 16 << 10
	// The larger bodies that are in memory at one time share a budget. Routes that need no token have their
	// own, so that a stranger cannot use up the shop's.
	bodyBudgetBytes       = 24 << 20
	publicBodyBudgetBytes = 8 << 20
	// budgetWait lets a burst of large orders queue, where refusing them at once would only bring them back.
	budgetWait = 5 * time.Second
)

// heldBody is a request's body, read to its end.
type heldBody struct {
	*bytes.Reader
	data []byte
}

func (heldBody) Close() error { return nil }

// bodyOf returns the bytes that holdBody read.
func bodyOf(r *http.Request) []byte {
	held, _ := r.Body.(heldBody)
	return held.data
}

// holdBody reads the whole body into memory, so that no handler waits for a slow caller.
// Call release once the request has been answered, also if it is refused.
func holdBody(r *http.Request, budget *semaphore.Weighted) (release func(), refusal *problem) {
	release = func() {}
	size := r.ContentLength
	switch {
	case size == 0:
		return release, nil
	case size < 0:
		size = MaxBodyBytes + 1 // The length is not declared, and one more byte shows that it is past the limit.
	}
	data, err := fill(make([]byte, 0, min(size, smallBodyBytes)), r.Body)
	if err == nil && int64(len(data)) < size {
		waiting, cancel := context.WithTimeout(r.Context(), budgetWait)
		defer cancel()
		if budget.Acquire(waiting, size) != nil {
			return release, unavailable("too many large requests are being received; send this one again")
		}
		release = func() { budget.Release(size) }
		data, err = fill(append(make([]byte, 0, size), data...), r.Body)
	}
	switch {
	case len(data) > MaxBodyBytes:
		return release, tooLarge()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return release, newProblem(http.StatusRequestTimeout, "the body did not arrive in time")
	case err != nil && !errors.Is(err, io.EOF):
		return release, newProblem(http.StatusBadRequest, "the body could not be read to its end")
	}
	r.Body = heldBody{bytes.NewReader(data), data}
	return release, nil
}

// fill reads until the buffer is at its capacity. Unlike io.ReadFull, it tells a body that has ended
// (io.EOF) from one that was cut off (io.ErrUnexpectedEOF).
func fill(buffer []byte, body io.Reader) (_ []byte, err error) {
	for err == nil && len(buffer) < cap(buffer) {
		var n int
		n, err = body.Read(buffer[len(buffer):cap(buffer)])
		buffer = buffer[:len(buffer)+n]
	}
	return buffer, err
}

func tooLarge() *problem {
	detail := fmt.Sprintf("the body is larger than the limit of 512 KiB (%d bytes)", MaxBodyBytes)
	return newProblem(http.StatusRequestEntityTooLarge, detail)
}

// bodyShape applies to every body but an order's. The largest holds MaxBulk ids, and twice that many
// values leaves a list that is somewhat too long to the validator, whose message names the list's own limit.
var bodyShape = wire.Shape{Root: "body", MaxValues: 2 * MaxBulk, IgnoreCase: true}

// readAsJSON checks a body's shape before the framework decodes it. It ignores the Content-Type, so that
// a plain "curl -d", which calls its body a form, works.
func readAsJSON(ctx huma.Context, next func(huma.Context)) {
	request, w := humago.Unwrap(ctx)
	request.Header.Set("Content-Type", "application/json")
	if body := bodyOf(request); ctx.Operation().RequestBody != nil && json.Valid(body) {
		if faults := bodyShape.Check(body); len(faults) > 0 {
			invalid(faults).write(w)
			return
		}
	}
	next(ctx)
}
