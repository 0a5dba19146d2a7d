package engine

import (
	"context"
	"time"

	"ordersaga/internal/retry"
)

const (
	// busyBatch is how many records or calls at once show that a service is under load.
	busyBatch = 20
	// A longer listenerPause gains no speed. Its larger batches cost memory, and hold up orders while they have a core.
	listenerPause = 60 * time.Millisecond

	// backlogBatch is how many records at once show that more are waiting. It must be less than the most that the bus delivers.
	backlogBatch = 3000
	// With a broker, a pause lasts pauseFactor times as long as the work before it, up to longestBrokerPause.
	pauseFactor        = 3
	longestBrokerPause = 250 * time.Millisecond
)

// Gathering is a pause after each delivery from the feed of so many records or more. More messages about one order then
// meet in one batch, and its rows are written once for all of them.
type Gathering struct {
	From  int
	Pause time.Duration
}

// Gather has the service take its time under load. With a broker, brokerPause takes the place of the given figures.
func (e *Engine) Gather(g Gathering) { e.gathering = g }

func (e *Engine) gathers() bool { return e.gathering.Pause > 0 }

func (e *Engine) pauseIfBusy(ctx context.Context, records int) {
	if running := e.queue.Load() != nil; running && e.gathers() && records >= e.gathering.From {
		retry.Sleep(ctx, e.gathering.Pause)
	}
}

// brokerPause is how long to let records gather after so many were published or handled. A broker's work goes by
// the request more than by the record. The pause follows the time that the work took, so it fades when the machines have time to spare.
func brokerPause(records int, took time.Duration) time.Duration {
	if records < busyBatch || records >= backlogBatch {
		return 0
	}
	return min(pauseFactor*took, longestBrokerPause)
}
