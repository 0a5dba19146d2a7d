package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/retry"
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

// description is what a broker said of a topic. With an error, the rest is unknown.
type description struct {
	identity
	allowed operations
	err     error
}

func (b *Bus) newEra(topics map[string]identity) *era {
	e := &era{topics: topics}
	e.ctx, e.end = context.WithCancel(b.ctx)
	return e
}

// need adds topics to those that the bus keeps, and creates if they are missing.
func (b *Bus) need(names []string, needed operations) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, name := range names {
		if before, known := b.needs[name]; !known || before&needed != needed {
			b.needs[name] = before | needed
			b.lookNow.Notify()
		}
	}
}

// eraWith waits until the topics have existed once. It does not wait for one that is denied.
func (b *Bus) eraWith(ctx context.Context, names []string, needed operations) (*era, error) {
	b.need(names, needed)
	for {
		b.mu.Lock()
		current, looked, obstacle := b.era, b.looked, b.obstacle(names)
		b.mu.Unlock()
		if obstacle == nil {
			return current, nil
		}
		if denied(obstacle) || ctx.Err() != nil || b.ctx.Err() != nil {
			return nil, obstacle
		}
		select {
		case <-looked:
		case <-b.ctx.Done():
		case <-ctx.Done():
		}
	}
}

// obstacle returns why the era lacks one of the topics, or nil. The caller holds mu.
func (b *Bus) obstacle(names []string) error {
	if b.ctx.Err() != nil {
		return errClosed
	}
	for _, name := range names {
		if _, found := b.era.topics[name]; !found || denied(b.topics[name].err) {
			return cmp.Or(b.trouble, b.topics[name].err, errStarting)
		}
	}
	return nil
}

// keepTopics looks at the topics until the bus closes, and logs the start and the end of an outage.
func (b *Bus) keepTopics() {
	for failures := 0; ; {
		b.mu.Lock()
		needs := maps.Clone(b.needs)
		b.mu.Unlock()
		topics, err := b.ensureTopics(slices.Collect(maps.Keys(needs)))
		if b.ctx.Err() != nil {
			return
		}
		wait := lookEvery
		if err != nil {
			if failures++; failures == 1 {
				b.log.Warn("waiting for Kafka: messages are held in the outboxes",
					"brokers", strings.Join(b.config.Brokers, ","), "error", err)
			}
			wait = retry.Backoff(failures)
		} else if failures > 0 {
			failures = 0
			b.log.Info("Kafka answers")
		}
		for name, topic := range topics {
			if needs[name] != optional {
				b.report(resource{"topic", name}, topic.refuses(name, needs[name]))
			}
		}
		b.note(topics, err)
		b.lookNow.Wait(b.ctx, wait)
	}
}

// note records a look at the topics, and begins a new era if the clients of the old one cannot go on.
func (b *Bus) note(topics map[string]description, trouble error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	close(b.looked)
	b.looked = make(chan struct{})
	if b.trouble = trouble; trouble != nil {
		return
	}
	identities, changed := map[string]identity{}, false
	maps.Copy(identities, b.era.topics)
	for name, topic := range topics {
		if topic.err == nil {
			before, known := identities[name]
			// A consumer that joined while a topic was denied has left that topic out.
			changed = changed || known && (before != topic.identity || denied(b.topics[name].err))
			identities[name] = topic.identity
		}
	}
	b.topics = topics
	if changed {
		b.log.Warn("Kafka's topics were created again, gained partitions or are allowed again: reconnecting")
		b.era.end()
		b.era = b.newEra(identities)
	} else if len(identities) > len(b.era.topics) {
		b.era = &era{topics: identities, ctx: b.era.ctx, end: b.era.end} // A further topic disturbs no client.
	}
}

// ensureTopics creates the topics that are missing, and describes them all. An error is about the cluster, not about one topic.
func (b *Bus) ensureTopics(names []string) (map[string]description, error) {
	refusals := map[string]error{}
	for round := 0; ; round++ {
		topics, err := b.describeTopics(b.ctx, names)
		if err != nil {
			return nil, err
		}
		var missing []string
		for name, topic := range topics {
			if refusals[name] != nil && topic.err != nil {
				topics[name] = description{err: refusals[name]}
			} else if errors.Is(topic.err, kerr.UnknownTopicOrPartition) {
				missing = append(missing, name)
			}
		}
		// A new topic takes a moment to reach every broker, and a deleted one to leave them.
		const rounds = 10
		if len(missing) == 0 || round == rounds {
			return topics, nil
		}
		refused, err := b.createTopics(missing)
		if err != nil {
			return nil, err
		}
		maps.Copy(refusals, refused)
		retry.Sleep(b.ctx, retry.Backoff(round))
	}
}

// describeTopics asks the broker itself, where kadm would use a cache.
func (b *Bus) describeTopics(ctx context.Context, names []string) (map[string]description, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request := kmsg.NewPtrMetadataRequest()
	request.IncludeTopicAuthorizedOperations = true
	request.Topics = []kmsg.MetadataRequestTopic{} // Nil would ask for every topic of the cluster.
	for _, name := range names {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &name})
	}
	response, err := request.RequestWith(ctx, b.client)
	if err != nil {
		return nil, err
	}
	topics := map[string]description{}
	for _, topic := range response.Topics {
		described := description{identity: identity{topic.TopicID, len(topic.Partitions)}, allowed: operations(topic.AuthorizedOperations)}
		if err := kerr.ErrorForCode(topic.ErrorCode); err != nil {
			described = description{err: fmt.Errorf("looking up the topic %s: %w", *topic.Topic, err)}
		}
		topics[*topic.Topic] = described
	}
	return topics, nil
}

// createTopics returns why the broker would not create some of the topics.
func (b *Bus) createTopics(missing []string) (refusals map[string]error, err error) {
	ctx, cancel := context.WithTimeout(b.ctx, 2*requestTimeout)
	defer cancel()
	namesBySize := map[int][]string{}
	for _, name := range missing {
		size := maxMessageBytes
		if b.topicOf(name).Owner() == "" {
			size = maxDeadLetterBytes
		}
		namesBySize[size] = append(namesBySize[size], name)
	}
	refusals = map[string]error{}
	for size, names := range namesBySize {
		settings := map[string]*string{sizeSetting: new(strconv.Itoa(size))}
		created, err := b.admin.CreateTopics(ctx, b.config.Partitions, b.config.Replication, settings, names...)
		if err != nil {
			return nil, fmt.Errorf("creating topics: %w", err)
		}
		for name, topic := range created {
			if topic.Err != nil && !errors.Is(topic.Err, kerr.TopicAlreadyExists) {
				refusals[name] = fmt.Errorf("creating the topic %s: %w (%s)", name, topic.Err, cmp.Or(topic.ErrMessage, "no detail"))
			}
		}
	}
	return refusals, nil
}

func (b *Bus) topicOf(name string) message.Topic {
	return message.Topic(strings.TrimPrefix(name, b.config.TopicPrefix))
}
