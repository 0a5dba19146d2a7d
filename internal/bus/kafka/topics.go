package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// lookEvery is how soon a deleted topic is noticed. A look is one small request.
	lookEvery = 2 * time.Second
	// maxMessageBytes fits the largest order once it is encoded again. Its dead letter adds headers.
	maxMessageBytes    = 2 << 20
	maxDeadLetterBytes = 3 << 20
	sizeSetting        = "max.message.bytes"
)

// era lasts while the topics stay the same ones. A client never follows a topic that was deleted and
// created again, so each producer and consumer belongs to an era, and is replaced when that ends.
type era struct {
	topics map[string]identity
	ctx    context.Context
	end    context.CancelFunc
}

type identity struct {
	id         kadm.TopicID
	partitions int
}

func (b *Bus) state() (*era, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ctx.Err() != nil {
		return nil, errClosed
	}
	return b.era, b.trouble
}

// currentEra waits until the topics have existed once.
func (b *Bus) currentEra(ctx context.Context) (*era, error) {
	select {
	case <-b.started:
	case <-b.ctx.Done():
	case <-ctx.Done():
	}
	current, trouble := b.state()
	if current == nil {
		return nil, trouble
	}
	return current, nil
}

// keepTopics looks at the topics until the bus closes, and logs the start and the end of an outage.
func (b *Bus) keepTopics() {
	for failures := 0; ; {
		topics, err := b.ensureTopics()
		if b.ctx.Err() != nil {
			return
		}
		wait := lookEvery
		if err != nil {
			if failures++; failures == 1 {
				b.log.Warn("waiting for Kafka: messages are held in the outboxes", "brokers", strings.Join(b.config.Brokers, ","), "error", err)
			}
			wait = backoff(failures)
		} else if failures > 0 {
			failures = 0
			b.log.Info("Kafka answers")
		}
		b.note(topics, err)
		pause(b.ctx, wait)
	}
}

func (b *Bus) note(topics map[string]identity, trouble error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.trouble = trouble; trouble != nil || b.era != nil && maps.Equal(b.era.topics, topics) {
		return
	}
	if b.era == nil {
		close(b.started)
	} else {
		b.log.Warn("Kafka's topics were created again or gained partitions: reconnecting")
		b.era.end()
	}
	b.era = &era{topics: topics}
	b.era.ctx, b.era.end = context.WithCancel(b.ctx)
}

// ensureTopics creates the topics that are missing, and returns them all.
func (b *Bus) ensureTopics() (map[string]identity, error) {
	for round := 0; ; round++ {
		topics, err := b.describeTopics()
		if err != nil || len(topics) == len(b.names) {
			return topics, err
		}
		// A new topic takes a moment to reach every broker, and a deleted one to leave them.
		const rounds = 10
		if round == rounds {
			return nil, errStarting
		}
		if err := b.createMissing(topics); err != nil {
			return nil, err
		}
		pause(b.ctx, backoff(round))
	}
}

// describeTopics returns those that exist. It asks the broker itself, where kadm would use a cache.
func (b *Bus) describeTopics() (map[string]identity, error) {
	ctx, cancel := context.WithTimeout(b.ctx, requestTimeout)
	defer cancel()
	request := kmsg.NewPtrMetadataRequest()
	for _, name := range b.names {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &name})
	}
	response, err := request.RequestWith(ctx, b.client)
	if err != nil {
		return nil, err
	}
	topics := map[string]identity{}
	for _, topic := range response.Topics {
		if err := kerr.ErrorForCode(topic.ErrorCode); err == nil {
			topics[*topic.Topic] = identity{id: topic.TopicID, partitions: len(topic.Partitions)}
		} else if !errors.Is(err, kerr.UnknownTopicOrPartition) {
			return nil, fmt.Errorf("looking up the topic %s: %w", *topic.Topic, err)
		}
	}
	return topics, nil
}

func (b *Bus) createMissing(existing map[string]identity) error {
	ctx, cancel := context.WithTimeout(b.ctx, 2*requestTimeout)
	defer cancel()
	namesBySize := map[int][]string{}
	for topic, name := range b.names {
		size := maxMessageBytes
		if topic.Owner() == "" {
			size = maxDeadLetterBytes
		}
		if _, found := existing[name]; !found {
			namesBySize[size] = append(namesBySize[size], name)
		}
	}
	for size, names := range namesBySize {
		settings := map[string]*string{sizeSetting: new(strconv.Itoa(size))}
		created, err := b.admin.CreateTopics(ctx, b.config.Partitions, b.config.Replication, settings, names...)
		if err != nil {
			return fmt.Errorf("creating topics: %w", err)
		}
		for _, topic := range created.Sorted() {
			if topic.Err != nil && !errors.Is(topic.Err, kerr.TopicAlreadyExists) {
				return fmt.Errorf("creating the topic %s: %w (%s)", topic.Topic, topic.Err, cmp.Or(topic.ErrMessage, "no detail"))
			}
		}
	}
	return nil
}
