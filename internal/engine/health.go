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

// outageMemory is how long a failure counts if its part is not tried again. A part that is being
// retried renews it much sooner.
const outageMemory = 5 * retry.MaxDelay

// health remembers which parts of an engine are in an outage.
type health struct {
	mu      sync.Mutex
	failing map[string]outage
}

type outage struct {
	cause error
	seen  time.Time
}

// report notes how a part's last step went, and logs the start and the end of an outage.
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
