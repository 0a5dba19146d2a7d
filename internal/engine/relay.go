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
	// relayRows is the most outbox rows in one round of the relay. It is enough to keep up even if each row holds a single message.
	relayRows = 256
	// barrierPoll is how often Barrier checks an outbox. It has to poll, because the outbox's relay may run in another process.
	barrierPoll = 5 * time.Millisecond
)

// Relay publishes the oldest rows of the outbox, and deletes them once the bus has accepted them all. It reports whether more rows may be
// waiting.
//
// Only one relay is active for a service at a time, because relays that shared the rows could reorder an order's events. The relay always
// reads from the start of the outbox, because a cursor would skip rows that commit late. The outbox has no shards, because a relay does far
// less work for a message than the service that wrote it, so one relay keeps up.
func (e *Engine) Relay(ctx context.Context) (more bool, err error) {
	_, more, err = e.relay(ctx)
	return more, err
}

// relayAndPause is Relay followed by a bus.Pacer's pause. The pause comes after the transaction, so the relay's lock is not held during it.
func (e *Engine) relayAndPause(ctx context.Context) (more bool, err error) {
	began := time.Now()
	published, more, err := e.relay(ctx)
	if err == nil && !more {
		retry.Sleep(ctx, e.relayPacer.Pause(published, began, time.Now()))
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
		e.addJoinedHeader(records)
		rejected, err := e.Bus.Publish(ctx, records)
		if err != nil {
			// Try half as many rows next time, since a slow link might time out on this many again and again.
			e.relayLimit = max(1, len(rows)/2)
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
			e.Log.Warn("the bus refused a dead letter's copy, so the dead letter is in the database only",
				"topic", topic, "reason", rejection.Reason)
		} else {
			tasks = append(tasks, e.park(&rejection.Record, rejection.Reason))
		}
	}
	return tasks
}

// Backlog describes the messages that are still in an outbox.
type Backlog struct {
	Messages int
	// Oldest is when the oldest of the messages was written, or the zero time if the outbox is empty.
	Oldest time.Time
}

// Backlog counts the messages in the outbox, and finds when the oldest was written.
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

// outboxEnd returns the id of the newest or the oldest outbox row, or 0 if the outbox is empty.
func (e *Engine) outboxEnd(ctx context.Context, newest bool) (int64, error) {
	rows, err := e.Reader().Scan(ctx, store.Outbox.Spec, store.Query{Descending: newest, Limit: 1, Omit: "payload"})
	if err != nil || len(rows) == 0 {
		return 0, err
	}
	return rows[0][0].Int, nil
}

// awaitOutbox waits until every message that is now in the outbox has been published. With a feed, it waits until the given readers have
// handled those messages.
func (e *Engine) awaitOutbox(ctx context.Context, readers []*Engine) error {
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

// Barrier waits until the readers have handled every message that the writers committed before Barrier was called.
func Barrier(ctx context.Context, writers, readers []*Engine) error {
	for _, writer := range writers {
		if err := writer.awaitOutbox(ctx, readers); err != nil {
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

// Lag counts the records on the bus that the service has yet to handle. With a feed it is 0, and Backlog counts the unhandled records.
func (e *Engine) Lag(ctx context.Context) (int64, error) {
	if e.feed != nil {
		return 0, nil
	}
	return e.Bus.Lag(ctx, e.Subscription())
}

// PingBus returns an error if the bus cannot be reached. A feed is always reachable.
func (e *Engine) PingBus(ctx context.Context) error {
	if e.feed != nil {
		return nil
	}
	return e.Bus.Ping(ctx)
}
