// Package kafka is the bus between processes, on Apache Kafka. It owns the topics, which it creates whenever they are
// missing, the consumer groups' offsets, and the rule that a group belongs to one database.
package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/process/retry"
)

// requestTimeout bounds a request, so that a broker which hangs is treated as one that is down.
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
	// client, and admin over it, ask about topics and offsets. Producers and consumers have clients of their own.
	client *kgo.Client
	admin  *kadm.Client

	ctx     context.Context // It lasts until Close.
	cancel  context.CancelFunc
	running sync.WaitGroup

	// unfenced ends with the bus, or earlier if a group turns out to belong to another database. Its cause is then
	// an ErrOtherStore, and nothing more is published or delivered.
	unfenced  context.Context
	fence     context.CancelCauseFunc
	fenceOnce sync.Once
	// refreshNow cuts short the wait for the next refresh of the topics' metadata.
	refreshNow retry.Signal

	mu       sync.Mutex
	topicSet *topicSet
	// needs has each topic that the process uses, and the operations without which the process is not ready.
	needs map[string]operations
	// topics is what the last successful refresh found. refreshErr is why the last refresh failed, or nil.
	topics     map[string]topicMetadata
	refreshErr error
	// refreshed is closed and replaced after each refresh.
	refreshed chan struct{}
	// problems has each needed topic or group that cannot be used now.
	problems      map[resource]error
	claims        map[string]*claim
	idleProducers []*producer
}

// Open fails only for a bad configuration. It does not wait for the brokers.
func Open(ctx context.Context, config Config) (*Bus, error) {
	options, err := config.options()
	if err != nil {
		return nil, fmt.Errorf("configuring Kafka: %w", err)
	}
	b := &Bus{
		config: config, options: options, log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
		names: map[message.Topic]string{}, needs: map[string]operations{}, problems: map[resource]error{}, claims: map[string]*claim{},
		refreshNow: retry.NewSignal(), refreshed: make(chan struct{}), refreshErr: errStarting,
	}
	for _, topic := range saga.Topics(config.DeclaredSteps) {
		b.names[topic] = config.TopicPrefix + string(topic)
		b.names[topic.DeadLetters()] = config.TopicPrefix + string(topic.DeadLetters())
		if config.serves(saga.Publisher(topic)) {
			b.needs[b.names[topic]] = mayWrite
		}
		if config.serves(saga.Publisher(topic)) || config.serves(saga.Owner(topic)) {
			b.needs[b.names[topic.DeadLetters()]] = optional // A dead letter is in the database too.
		}
	}
	// Retries are few, so that a failure is reported with its cause and not as a timeout.
	if b.client, err = b.newClient(kgo.RequestRetries(2)); err != nil {
		return nil, fmt.Errorf("configuring Kafka: %w", err)
	}
	b.admin = kadm.NewClient(b.client)
	b.ctx, b.cancel = context.WithCancel(context.WithoutCancel(ctx))
	b.unfenced, b.fence = context.WithCancelCause(b.ctx)
	b.topicSet = b.newTopicSet(nil)
	b.running.Go(b.refreshTopics)
	return b, nil
}

func (b *Bus) newClient(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(slices.Concat(b.options, options)...)
}

// Ping implements bus.Bus.
func (b *Bus) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := b.health()
	if err == nil {
		err = b.client.Ping(ctx)
	}
	if err != nil {
		return fmt.Errorf("reaching Kafka: %w", err)
	}
	return nil
}

// health returns why the bus cannot be used now, as far as it knows without asking a broker, or nil.
func (b *Bus) health() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := cmp.Or(b.stopped(), b.refreshErr); err != nil {
		return err
	}
	if len(b.problems) > 0 {
		problems := slices.Collect(maps.Values(b.problems))
		slices.SortFunc(problems, func(one, other error) int { return cmp.Compare(one.Error(), other.Error()) })
		return errors.Join(problems...)
	}
	if len(b.topics) < len(b.needs) {
		return errStarting
	}
	return nil
}

// stopped returns why the bus has stopped for good, or nil.
func (b *Bus) stopped() error {
	if b.ctx.Err() != nil {
		return errClosed
	}
	return context.Cause(b.unfenced)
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
