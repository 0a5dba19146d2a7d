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
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/process/retry"
)

const (
	// refreshEvery is how soon a deleted topic is noticed. A refresh is one small metadata request.
	refreshEvery = 2 * time.Second
	// maxMessageBytes fits a message about the largest order. A dead letter needs more, since it adds headers.
	maxMessageBytes    = 2 << 20
	maxDeadLetterBytes = 3 << 20
	sizeSetting        = "max.message.bytes"
)

// topicSet is the topics as the clients know them. A client never follows a topic that was deleted and created again.
// So each producer and consumer is made for one topicSet, whose context ends when its clients must be replaced.
type topicSet struct {
	topics     map[string]topicIdentity
	ctx        context.Context
	invalidate context.CancelFunc
}

// topicIdentity changes when a topic is created again or gains partitions.
type topicIdentity struct {
	id         kadm.TopicID
	partitions int
}

// topicMetadata is what a broker said of a topic. If err is set, the other fields are unknown.
type topicMetadata struct {
	topicIdentity
	allowed operations
	// fewReplicas says that the topic has fewer replicas than a new topic would get.
	fewReplicas bool
	err         error
}

func (b *Bus) newTopicSet(topics map[string]topicIdentity) *topicSet {
	set := &topicSet{topics: topics}
	set.ctx, set.invalidate = context.WithCancel(b.ctx)
	return set
}

// need adds topics to those that the bus refreshes, and creates if they are missing.
func (b *Bus) need(names []string, needed operations) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, name := range names {
		if before, known := b.needs[name]; !known || before&needed != needed {
			b.needs[name] = before | needed
			b.refreshNow.Notify()
		}
	}
}

// awaitTopics returns the current topicSet once it includes the topics. It fails at once if the ACLs deny one of them.
func (b *Bus) awaitTopics(ctx context.Context, names []string, needed operations) (*topicSet, error) {
	b.need(names, needed)
	for {
		b.mu.Lock()
		current, refreshed, err := b.topicSet, b.refreshed, b.whyUnavailable(names)
		b.mu.Unlock()
		if err == nil {
			return current, nil
		}
		if denied(err) || ctx.Err() != nil || b.ctx.Err() != nil {
			return nil, err
		}
		select {
		case <-refreshed:
		case <-b.ctx.Done():
		case <-ctx.Done():
		}
	}
}

// whyUnavailable returns why one of the topics cannot be used, or nil. The caller holds mu.
func (b *Bus) whyUnavailable(names []string) error {
	if b.ctx.Err() != nil {
		return errClosed
	}
	for _, name := range names {
		if _, found := b.topicSet.topics[name]; !found || denied(b.topics[name].err) {
			return cmp.Or(b.refreshErr, b.topics[name].err, errStarting)
		}
	}
	return nil
}

// refreshTopics refreshes the topics' metadata until the bus closes, and logs the start and the end of an outage.
func (b *Bus) refreshTopics() {
	for failures := 0; ; {
		b.mu.Lock()
		needs := maps.Clone(b.needs)
		b.mu.Unlock()
		topics, err := b.ensureTopics(slices.Collect(maps.Keys(needs)))
		if b.ctx.Err() != nil {
			return
		}
		wait := refreshEvery
		if err != nil {
			failures++
			if failures == 1 {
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
				b.report(resource{"topic", name}, topic.checkAccess(name, needs[name]))
			}
		}
		b.recordRefresh(topics, err)
		b.refreshNow.Wait(b.ctx, wait)
	}
}

// recordRefresh stores the result of a refresh, and starts a new topicSet if the clients of the old one cannot go on.
func (b *Bus) recordRefresh(topics map[string]topicMetadata, refreshErr error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	close(b.refreshed)
	b.refreshed = make(chan struct{})
	b.refreshErr = refreshErr
	if refreshErr != nil {
		return
	}
	identities, changed := map[string]topicIdentity{}, false
	maps.Copy(identities, b.topicSet.topics)
	for name, topic := range topics {
		if topic.err == nil {
			before, known := identities[name]
			// A consumer that joined while a topic was denied has left that topic out, and must join again.
			wasDenied := denied(b.topics[name].err)
			if known && (before != topic.topicIdentity || wasDenied) {
				changed = true
			}
			if topic.fewReplicas && !known {
				b.log.Warn("a topic has few replicas, so losing a broker may lose messages: reassign its partitions to more brokers", "topic", name)
			}
			identities[name] = topic.topicIdentity
		}
	}
	b.topics = topics
	if changed {
		b.log.Warn("Kafka's topics were created again, gained partitions or are allowed again: reconnecting")
		b.topicSet.invalidate()
		b.topicSet = b.newTopicSet(identities)
	} else if len(identities) > len(b.topicSet.topics) {
		// A topic was only added, so the clients can go on.
		b.topicSet = &topicSet{topics: identities, ctx: b.topicSet.ctx, invalidate: b.topicSet.invalidate}
	}
}

// ensureTopics creates the topics that are missing, and describes them all. An error is about the cluster, not about one topic.
func (b *Bus) ensureTopics(names []string) (map[string]topicMetadata, error) {
	refusals := map[string]error{}
	for round := 0; ; round++ {
		topics, err := b.describeTopics(b.ctx, names)
		if err != nil {
			return nil, err
		}
		var missing []string
		for name, topic := range topics {
			if refusals[name] != nil && topic.err != nil {
				topics[name] = topicMetadata{err: refusals[name]}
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

// describeTopics sends its own metadata request, because kadm would answer from a cache.
func (b *Bus) describeTopics(ctx context.Context, names []string) (map[string]topicMetadata, error) {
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
	topics := map[string]topicMetadata{}
	for _, topic := range response.Topics {
		described := topicMetadata{
			topicIdentity: topicIdentity{id: topic.TopicID, partitions: len(topic.Partitions)},
			allowed:       operations(topic.AuthorizedOperations),
			fewReplicas:   b.hasFewReplicas(&topic, len(response.Brokers)),
		}
		if err := kerr.ErrorForCode(topic.ErrorCode); err != nil {
			described = topicMetadata{err: fmt.Errorf("looking up the topic %s: %w", *topic.Topic, err)}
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
		if saga.Owner(b.topicOf(name)) == "" {
			size = maxDeadLetterBytes
		}
		namesBySize[size] = append(namesBySize[size], name)
	}
	refusals = map[string]error{}
	for size, names := range namesBySize {
		settings := map[string]*string{sizeSetting: new(strconv.Itoa(size))}
		created, err := b.createReplicated(ctx, settings, names)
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
