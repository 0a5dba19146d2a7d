package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
)

// publishTimeout is shorter than the time after which PostgreSQL ends a waiting relay's transaction as frozen.
const publishTimeout = 7 * time.Second

// producer serves one Publish at a time, and sends nothing until it has all the records. So when a record
// fails, all the later records of its partition fail too, and none can overtake it.
type producer struct {
	topicSet *topicSet
	client   *kgo.Client
}

// Publish implements bus.Bus.
func (b *Bus) Publish(ctx context.Context, records []bus.Record) ([]bus.Rejection, error) {
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	if err := b.awaitClaims(ctx); err != nil {
		return nil, fmt.Errorf("writing to Kafka: %w", err)
	}
	var rejected []bus.Rejection
	known, reasons := make([]*bus.Record, 0, len(records)), map[message.Topic]string{}
	for i := range records {
		topic := records[i].Topic
		if _, checked := reasons[topic]; !checked {
			var err error
			if reasons[topic], err = b.checkTopic(ctx, topic); err != nil {
				return nil, fmt.Errorf("writing to Kafka: %w", err)
			}
		}
		if reasons[topic] != "" {
			rejected = append(rejected, bus.Rejection{Record: records[i], Reason: reasons[topic]})
		} else {
			known = append(known, &records[i])
		}
	}
	refused, _, err := b.send(ctx, known)
	if err == nil && len(refused) > 0 {
		// An operator may have changed a topic's limit since the producers read it.
		b.dropProducers()
		var alone []bus.Rejection
		alone, err = b.isolate(ctx, refused)
		rejected = append(rejected, alone...)
	}
	if err != nil {
		return nil, fmt.Errorf("writing to Kafka: %w", err)
	}
	return rejected, nil
}

// checkTopic waits for a topic, or returns the reason to reject its records.
func (b *Bus) checkTopic(ctx context.Context, topic message.Topic) (reason string, err error) {
	name := b.names[topic]
	if name == "" {
		return "there is no such topic", nil
	}
	if _, err = b.awaitTopics(ctx, []string{name}, optional); b.dispensable(topic, err) {
		return err.Error(), nil
	}
	return "", err
}

// dispensable reports whether a write was denied that the outbox need not wait for: the copy of a dead letter, or a replay to
// another service's topic. The caller keeps a rejected record as a dead letter. A service's own messages always wait.
func (b *Bus) dispensable(topic message.Topic, err error) bool {
	return denied(err) && (saga.Publisher(topic) == "" || !b.config.serves(saga.Publisher(topic)))
}

// isolate sends the records, and bisects those that are refused to find the ones at fault.
// That is needed because a broker refuses a whole batch for one record in it.
func (b *Bus) isolate(ctx context.Context, records []*bus.Record) ([]bus.Rejection, error) {
	refused, reason, err := b.send(ctx, records)
	if err != nil || len(refused) == 0 {
		return nil, err
	}
	if len(records) == 1 {
		return []bus.Rejection{{Record: *records[0], Reason: reason}}, nil
	}
	first, err := b.isolate(ctx, refused[:len(refused)/2])
	if err != nil {
		return nil, err
	}
	second, err := b.isolate(ctx, refused[len(refused)/2:])
	return append(first, second...), err
}

// send returns, in order, the records that the broker refused because of their own content or that of their batch.
func (b *Bus) send(ctx context.Context, records []*bus.Record) (refused []*bus.Record, reason string, err error) {
	if len(records) == 0 {
		return nil, "", nil
	}
	p, err := b.takeProducer(ctx)
	if err != nil {
		return nil, "", err
	}
	defer func() { b.releaseProducer(p, err == nil) }()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.topicSet.ctx, cancel)()

	outcomes := make([]error, len(records))
	for i, record := range records {
		p.client.Produce(p.topicSet.ctx, b.encode(record), func(_ *kgo.Record, err error) { outcomes[i] = err })
	}
	if err := p.client.Flush(ctx); err != nil {
		return nil, "", errors.Join(fmt.Errorf("no acknowledgement: %w", err), b.health())
	}
	for i, outcome := range outcomes {
		switch {
		case errors.Is(outcome, kerr.MessageTooLarge), errors.Is(outcome, kerr.RecordListTooLarge):
			refused, reason = append(refused, records[i]), "the record is too large for its topic: "+outcome.Error()
		case errors.Is(outcome, kerr.InvalidRecord):
			refused, reason = append(refused, records[i]), "the broker refuses the record: "+outcome.Error()
		case b.dispensable(records[i].Topic, outcome):
			refused, reason = append(refused, records[i]), fmt.Sprintf("the topic %s: %v", b.names[records[i].Topic], outcome)
		case outcome != nil:
			return nil, "", fmt.Errorf("the topic %s: %w", b.names[records[i].Topic], outcome)
		}
	}
	return refused, reason, nil
}

func (b *Bus) encode(record *bus.Record) *kgo.Record {
	headers := record.WireHeaders()
	encoded := &kgo.Record{Topic: b.names[record.Topic], Key: record.Key, Value: record.Value}
	encoded.Headers = make([]kgo.RecordHeader, len(headers))
	for i, header := range headers {
		if header.Key == bus.SourceTopicHeader {
			header.Value = append([]byte(b.config.TopicPrefix), header.Value...)
		}
		encoded.Headers[i] = kgo.RecordHeader(header)
	}
	return encoded
}

func (b *Bus) takeProducer(ctx context.Context) (*producer, error) {
	current, err := b.awaitTopics(ctx, nil, optional)
	if err != nil {
		return nil, err
	}
	for p := b.popProducer(); p != nil; p = b.popProducer() {
		if p.topicSet == current {
			return p, nil
		}
		p.client.Close()
	}
	limits, err := b.sizeLimits(ctx, b.writtenTopics(current))
	if err != nil {
		return nil, fmt.Errorf("reading the topics' settings: %w", err)
	}
	// The client is idempotent and waits for all replicas in sync, unless it is told otherwise.
	client, err := b.newClient(
		kgo.ManualFlushing(), kgo.ProducerLinger(0), kgo.MaxBufferedRecords(math.MaxInt32),
		kgo.RecordPartitioner(kgo.StickyKeyPartitioner(nil)), // Keys hash as in the Java client.
		kgo.ProducerBatchCompression(kgo.NoCompression()),
		// The client never gives up on a record by itself, which would let the next one overtake it.
		kgo.UnknownTopicRetries(-1),
		kgo.ProducerBatchMaxBytesFn(func(topic string) int32 {
			if limit, found := limits[topic]; found {
				return limit
			}
			return maxDeadLetterBytes
		}),
	)
	return &producer{topicSet: current, client: client}, err
}

// writtenTopics lists the topics of a set that the process writes to.
func (b *Bus) writtenTopics(current *topicSet) []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(current.topics)), func(name string) bool {
		return b.needs[name] != optional && b.needs[name]&mayWrite == 0
	})
}

// sizeLimits returns each topic's largest batch in bytes. It is empty if the ACLs deny reading the settings of any topic.
func (b *Bus) sizeLimits(ctx context.Context, names []string) (map[string]int32, error) {
	described, err := b.admin.DescribeTopicConfigs(ctx, names...)
	if err != nil && !denied(err) {
		return nil, err
	}
	const smallest, largest = 512, 64 << 20 // What the client can work with.
	limits := map[string]int32{}
	for _, topic := range described {
		for _, setting := range topic.Configs {
			if limit, err := strconv.Atoi(setting.MaybeValue()); err == nil && setting.Key == sizeSetting {
				limits[topic.Name] = int32(min(max(limit, smallest), largest))
			}
		}
	}
	return limits, nil
}

func (b *Bus) popProducer() (p *producer) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if last := len(b.idleProducers) - 1; last >= 0 {
		p, b.idleProducers = b.idleProducers[last], b.idleProducers[:last]
	}
	return p
}

// releaseProducer closes a producer that failed, so that what it still holds is never sent.
func (b *Bus) releaseProducer(p *producer, healthy bool) {
	b.mu.Lock()
	keep := healthy && p.topicSet.ctx.Err() == nil
	if keep {
		b.idleProducers = append(b.idleProducers, p)
	}
	b.mu.Unlock()
	if !keep {
		p.client.Close()
	}
}

func (b *Bus) dropProducers() {
	for p := b.popProducer(); p != nil; p = b.popProducer() {
		p.client.Close()
	}
}
