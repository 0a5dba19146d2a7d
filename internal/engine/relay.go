package engine

import (
	"context"
	"fmt"
	"strings"
	"time"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/process/retry"
	"ordersaga/internal/store"
)

const (
	// relayRows is enough that a relay keeps up when every commit holds a single message.
	relayRows = 256
	// barrierPoll is how often a barrier looks at an outbox, which another process may be relaying.
	barrierPoll = 5 * time.Millisecond
)

// Relay publishes the oldest rows of the outbox, and deletes them once the bus has them all.
// It reports whether more may be waiting.
func (e *Engine) Relay(ctx context.Context) (more bool, err error) {
	_, more, err = e.relay(ctx)
	return more, err
}

// relayAndPause is Relay for a goroutine that does nothing else. It pauses outside the transaction, and so holds no lock meanwhile.
func (e *Engine) relayAndPause(ctx context.Context) (more bool, err error) {
	began := time.Now()
	published, more, err := e.relay(ctx)
	if err == nil && !more {
		retry.Sleep(ctx, bus.Pause(published, time.Since(began)))
	}
	return more, err
}

func (e *Engine) relay(ctx context.Context) (published int, more bool, err error) {
	limit := e.relayLimit
	err = e.Store.Relay(ctx, limit, func(rows []store.Row) error {
		more = len(rows) == limit || store.Size(rows...) >= store.RelayBytes
		outboxRows, err := store.Outbox.Decode(rows)
		if err != nil {
			return err
		}
		records, damaged := unpack(outboxRows...)
		e.stamp(records)
		rejected, err := e.Bus.Publish(ctx, records)
		if err != nil {
			e.relayLimit = max(1, len(rows)/2) // A slow link might never carry so much in time.
			return fmt.Errorf("publishing: %w", err)
		}
		published, e.relayLimit = len(records), min(2*limit, relayRows)
		return e.submit(ctx, e.parkRejected(append(damaged, rejected...)))
	})
	return published, more, err
}

func (e *Engine) parkRejected(rejected []bus.Rejection) []*Task {
	var tasks []*Task
	for _, rejection := range rejected {
		if topic := rejection.Record.Topic; strings.HasSuffix(string(topic), string(message.Topic("").DeadLetters())) {
			e.Log.Warn("a dead letter is in the database only", "topic", topic, "reason", rejection.Reason)
		} else {
			tasks = append(tasks, e.park(&rejection.Record, rejection.Reason))
		}
	}
	return tasks
}

// Backlog is what waits in an outbox.
type Backlog struct {
	Messages int
	// Oldest is the zero time if nothing waits.
	Oldest time.Time
}

// Backlog measures the outbox.
func (e *Engine) Backlog(ctx context.Context) (backlog Backlog, err error) {
	for outboxRow, err := range store.Outbox.All(ctx, e.Reader(), store.Query{Omit: "payload"}) {
		if err != nil {
			return Backlog{}, err
		}
		if backlog.Messages == 0 {
			backlog.Oldest = outboxRow.CreatedAt
		}
		backlog.Messages += outboxRow.Messages
	}
	return backlog, nil
}

// outboxEnd returns the id at one end of the outbox, or 0 if it is empty.
func (e *Engine) outboxEnd(ctx context.Context, newest bool) (int64, error) {
	rows, err := e.Reader().Scan(ctx, store.Outbox.Spec, store.Query{Descending: newest, Limit: 1, Omit: "payload"})
	if err != nil || len(rows) == 0 {
		return 0, err
	}
	return rows[0][0].Int, nil
}

// flushed returns once all that the service committed before the call has left its outbox, or, on a
// feed, has been handled by the readers.
func (e *Engine) flushed(ctx context.Context, readers []*Engine) error {
	last, err := e.outboxEnd(ctx, true)
	for oldest := last; err == nil && oldest != 0 && oldest <= last; {
		if e.feed != nil && e.feed.passed(readers, last) {
			return nil
		}
		retry.Sleep(ctx, barrierPoll)
		if err = ctx.Err(); err == nil {
			oldest, err = e.outboxEnd(ctx, false)
		}
	}
	if err != nil {
		return fmt.Errorf("waiting for the outbox of %s: %w", e.Name(), err)
	}
	return nil
}

// Barrier returns once the readers have handled all that the writers committed before the call.
func Barrier(ctx context.Context, writers, readers []*Engine) error {
	for _, writer := range writers {
		if err := writer.flushed(ctx, readers); err != nil {
			return err
		}
	}
	if readers[0].feed != nil {
		return nil
	}
	subscriptions := make([]bus.Subscription, len(readers))
	for i, reader := range readers {
		subscriptions[i] = reader.Subscription()
	}
	return readers[0].Bus.Barrier(ctx, subscriptions...)
}

// Lag counts the records on the bus that the service has yet to handle. On a feed they wait in the outboxes.
func (e *Engine) Lag(ctx context.Context) (int64, error) {
	if e.feed != nil {
		return 0, nil
	}
	return e.Bus.Lag(ctx, e.Subscription())
}

// PingBus returns nil if the service's messages can travel now.
func (e *Engine) PingBus(ctx context.Context) error {
	if e.feed != nil {
		return nil
	}
	return e.Bus.Ping(ctx)
}
