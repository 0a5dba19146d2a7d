package engine

import (
	"context"
	"time"

	"ordersaga/internal/process/retry"
)

// A longer listenerPause gains no speed. Its larger batches cost memory, and hold up orders while they have a core.
const listenerPause = 60 * time.Millisecond

// Gathering is a pause after each delivery from the feed of so many records or more. More messages about one order then
// meet in one batch, and its rows are written once for all of them.
type Gathering struct {
	From  int
	Pause time.Duration
}

// Gather has the service take its time under load. With a broker, bus.Pause takes the place of the given figures.
func (e *Engine) Gather(g Gathering) { e.gathering = g }

func (e *Engine) gathers() bool { return e.gathering.Pause > 0 }

func (e *Engine) pauseIfBusy(ctx context.Context, records int) {
	if running := e.queue.Load() != nil; running && e.gathers() && records >= e.gathering.From {
		retry.Sleep(ctx, e.gathering.Pause)
	}
}
