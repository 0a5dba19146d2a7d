// Package kafka is the bus between processes, on Apache Kafka. It owns the topics, creating them
// whenever they are missing, and the consumer groups' offsets.
package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"ordersaga/internal/domain/message"
)

// requestTimeout turns a broker that hangs into one that is down.
const requestTimeout = 5 * time.Second

var (
	errClosed   = errors.New("the bus is closed")
	errStarting = errors.New("the topics are not ready yet")
)

// Bus implements bus.Bus.
type Bus struct {
	config  Config
	options []kgo.Opt
	log     *slog.Logger
	// names has every topic's name on the broker.
	names map[message.Topic]string
	// client, and admin over it, ask about topics and offsets. Producers and consumers have their own.
	client *kgo.Client
	admin  *kadm.Client

	ctx     context.Context // It is the life of the bus, not of a request.
	cancel  context.CancelFunc
	running sync.WaitGroup

	// started is closed once there is an era.
	started chan struct{}
	mu      sync.Mutex
	era     *era
	// trouble is why the last look at the topics failed.
	trouble error
	idle    []*producer
}

// Open fails only for a bad configuration. It does not wait for the brokers.
func Open(ctx context.Context, config Config) (*Bus, error) {
	options, err := config.options()
	if err != nil {
		return nil, fmt.Errorf("configuring Kafka: %w", err)
	}
	b := &Bus{
		config: config, options: options, log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
		names: map[message.Topic]string{}, started: make(chan struct{}), trouble: errStarting,
	}
	for _, topic := range message.Topics() {
		b.names[topic] = config.TopicPrefix + string(topic)
		b.names[topic.DeadLetters()] = config.TopicPrefix + string(topic.DeadLetters())
	}
	// Few retries, so that a failure is reported with its cause and not as a timeout.
	if b.client, err = b.newClient(kgo.RequestRetries(2)); err != nil {
		return nil, fmt.Errorf("configuring Kafka: %w", err)
	}
	b.admin = kadm.NewClient(b.client)
	b.ctx, b.cancel = context.WithCancel(context.WithoutCancel(ctx))
	b.running.Go(b.keepTopics)
	return b, nil
}

func (b *Bus) newClient(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(slices.Concat(b.options, options)...)
}

// Ping implements bus.Bus.
func (b *Bus) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	_, err := b.state()
	if err == nil {
		err = b.client.Ping(ctx)
	}
	if err != nil {
		return fmt.Errorf("reaching Kafka: %w", err)
	}
	return nil
}

// Close implements bus.Bus. It also ends the subscriptions that are still running.
func (b *Bus) Close() {
	b.mu.Lock()
	b.cancel()
	b.mu.Unlock()
	b.dropProducers()
	b.running.Wait()
	b.client.Close()
}

// backoff is quick at first, and then often enough to notice soon that an outage has ended.
func backoff(failures int) time.Duration {
	return min(25*time.Millisecond<<min(failures, 6), time.Second)
}

// pause reports false if the context ends first.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// insist repeats try, backing off, until it succeeds or the context ends.
func insist(ctx context.Context, try func() bool) {
	failures := 0
	for !try() && pause(ctx, backoff(failures)) {
		failures++
	}
}
