package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"ordersaga/internal/process/retry"
	"ordersaga/internal/store"
)

// outageMemory is how long a failure keeps the engine from being ready if the failed operation is never tried again. An operation that is
// being retried reports again well within this time.
const outageMemory = 5 * retry.MaxDelay

// health records which parts of an engine, such as "database" or "relay", are failing.
type health struct {
	mu      sync.Mutex
	failing map[string]outage
}

type outage struct {
	cause error
	seen  time.Time
}

// report records whether the latest operation of a part of the engine failed. It logs when an outage begins and when it ends.
func (e *Engine) report(ctx context.Context, part string, err error) {
	if ctx.Err() != nil {
		return
	}
	if errors.Is(err, store.ErrNewerSchema) && e.Fatal != nil {
		e.Fatal(fmt.Errorf("stopping %s: %w", e.Name(), err))
	}
	h := &e.health
	h.mu.Lock()
	defer h.mu.Unlock()
	_, wasFailing := h.failing[part]
	switch {
	case err == nil && wasFailing:
		delete(h.failing, part)
		e.Log.Info("recovered", "part", part)
	case err != nil:
		if !wasFailing {
			e.Log.Error("an outage began: work is held and will be tried again", "part", part, "error", err)
		}
		if h.failing == nil {
			h.failing = map[string]outage{}
		}
		h.failing[part] = outage{cause: err, seen: e.Now()}
	}
}

// Ready returns nil if the database answers and no part is in an outage.
func (e *Engine) Ready(ctx context.Context) error {
	if _, err := e.outboxEnd(ctx, false); err != nil {
		return fmt.Errorf("%s database: %w", e.Name(), err)
	}
	e.health.mu.Lock()
	defer e.health.mu.Unlock()
	for part, failure := range e.health.failing {
		if e.Now().Sub(failure.seen) < outageMemory {
			return fmt.Errorf("%s %s: %w", e.Name(), part, failure.cause)
		}
	}
	return nil
}
