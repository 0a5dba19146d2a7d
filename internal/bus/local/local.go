// Package local is the bus inside one process. It holds nothing: Publish hands the records to each
// subscriber and returns when all have committed, so the publisher's outbox is the queue.
package local

import (
	"context"
	"errors"
	"slices"
	"sync"

	"ordersaga/internal/bus"
)

// Bus implements bus.Bus. Everything must subscribe before anything publishes.
type Bus struct {
	mu          sync.Mutex
	subscribers []*subscriber
}

type subscriber struct {
	bus.Subscription
	handle bus.Handler
	// running is read-locked by each delivery, so that stopping waits for them.
	running sync.RWMutex
	stopped bool
}

var errStopped = errors.New("a subscriber has stopped")

// New returns a bus with no subscribers.
func New() *Bus { return &Bus{} }

// Subscribe implements bus.Bus. Different publishers may call the handler at once.
// A stopped group fails the publishing of its topics until it subscribes again, so it misses nothing.
func (b *Bus) Subscribe(subscription bus.Subscription, handle bus.Handler) (func(), error) {
	s := &subscriber{Subscription: subscription, handle: handle}
	b.mu.Lock()
	defer b.mu.Unlock()
	others := slices.DeleteFunc(slices.Clone(b.subscribers), func(other *subscriber) bool { return other.Group == s.Group })
	b.subscribers = slices.Concat(others, []*subscriber{s})
	return func() {
		s.running.Lock()
		defer s.running.Unlock()
		s.stopped = true
	}, nil
}

// Publish implements bus.Bus.
func (b *Bus) Publish(ctx context.Context, records []bus.Record) ([]bus.Rejection, error) {
	b.mu.Lock()
	subscribers := b.subscribers
	b.mu.Unlock()

	var deliveries sync.WaitGroup
	failures := make([]error, len(subscribers))
	for i, s := range subscribers {
		if wanted := s.pick(records); len(wanted) > 0 {
			deliveries.Go(func() { failures[i] = s.deliver(ctx, wanted) })
		}
	}
	deliveries.Wait()
	return nil, errors.Join(failures...)
}

func (s *subscriber) pick(records []bus.Record) []bus.Record {
	unwanted := func(record bus.Record) bool { return !slices.Contains(s.Topics, record.Topic) }
	if !slices.ContainsFunc(records, unwanted) {
		return records
	}
	var wanted []bus.Record
	for _, record := range records {
		if !unwanted(record) {
			wanted = append(wanted, record)
		}
	}
	return wanted
}

func (s *subscriber) deliver(ctx context.Context, records []bus.Record) error {
	s.running.RLock()
	defer s.running.RUnlock()
	if s.stopped {
		return errStopped
	}
	return s.handle(ctx, records)
}

// Lag implements bus.Bus. What waits is in the outboxes.
func (b *Bus) Lag(context.Context, bus.Subscription) (int64, error) { return 0, nil }

// Barrier implements bus.Bus. Whatever has been published has been handled.
func (b *Bus) Barrier(context.Context, ...bus.Subscription) error { return nil }

// Ping implements bus.Bus.
func (b *Bus) Ping(context.Context) error { return nil }

// Close implements bus.Bus.
func (b *Bus) Close() {}
