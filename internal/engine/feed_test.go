package engine_test

import (
	"errors"
	"log/slog"
	"testing"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/store/memory"
)

func TestAProcessThatKeepsCrashingDoesNotReadTheSameMessagesEachTime(t *testing.T) {
	ctx, reads := t.Context(), 0
	var configs []engine.Config
	for _, name := range []string{"orders", "inventory"} {
		schema := engine.NewSchema(name)
		configs = append(configs, engine.Config{Schema: schema, Store: memory.New(schema), Now: engine.Clock, Log: slog.New(slog.DiscardHandler)})
	}
	for life := range 5 {
		slow, quick := engine.New(configs[0]), engine.New(configs[1])
		for _, e := range []*engine.Engine{slow, quick} {
			e.Read([]message.Type{message.CancellationRequested}, func(*message.Message) *engine.Task { reads++; return nil })
		}
		err := engine.Join(ctx, slow, quick)
		if life == 0 {
			fact := saga.Subject{OrderID: "o"}.Message(message.Fact{Type: message.CancellationRequested}, 1)
			err = errors.Join(err, slow.Do(ctx, "publish", &engine.Task{Decide: func(b *engine.Batch) { b.Publish(fact) }}))
		}
		_, unfetched := slow.Feed().Fetch(ctx)
		_, _, undelivered := quick.Deliver(ctx, slow.Feed()) // The other reader never gets its turn, so the row stays in the outbox.
		if err := errors.Join(err, unfetched, undelivered, slow.Feed().Trim(ctx)); err != nil {
			t.Fatal(err)
		}
	}
	if reads < 1 || reads > 2 {
		t.Errorf("the message was read %d times, and only the first crash should repeat it", reads)
	}
}
