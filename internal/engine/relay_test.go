package engine_test

import (
	"context"
	"log/slog"
	"testing"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/store/memory"
)

// slowLink times out on more than three records.
type slowLink struct {
	bus.Bus
	carried int
}

func (l *slowLink) Publish(_ context.Context, records []bus.Record) ([]bus.Rejection, error) {
	if len(records) > 3 {
		return nil, context.DeadlineExceeded
	}
	l.carried += len(records)
	return nil, nil
}

func TestABacklogDrainsOverALinkThatCannotCarryItAtOnce(t *testing.T) {
	const backlog = 40
	link, schema := new(slowLink), engine.NewSchema("orders")
	e := engine.New(engine.Config{Schema: schema, Store: memory.New(schema), Bus: link, Now: engine.Clock, Log: slog.New(slog.DiscardHandler)})
	for seq := range backlog {
		fact := saga.Subject{OrderID: "o"}.Message(message.Fact{Type: message.CancellationRequested}, seq+1)
		if err := e.Do(t.Context(), "publish", &engine.Task{Decide: func(b *engine.Batch) { b.Publish(fact) }}); err != nil {
			t.Fatal(err)
		}
	}
	for range 2 * backlog {
		_, _ = e.Relay(t.Context())
	}
	if link.carried != backlog {
		t.Errorf("%d of %d messages left", link.carried, backlog)
	}
}
