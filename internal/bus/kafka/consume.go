package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"ordersaga/internal/bus"
	"ordersaga/internal/process/retry"
)

const (
	// pollRecords fills a few of a service's transactions. The bound starves no partition: the client hands over all
	// of one fetch before it makes the next, and partitions take turns to come first in a fetch.
	pollRecords = 4000
	fetchBytes  = 8 << 20
	// fetchWait is how long the broker holds a fetch that has no records. A new record ends the wait at once,
	// but a partition that is assigned meanwhile is read only by the next fetch.
	fetchWait = time.Second
	// A dead member's partitions move after sessionTimeout and one heartbeat of the others.
	sessionTimeout, heartbeatEvery = 8 * time.Second, time.Second
	// rebalanceTimeout is longer than a batch can take, even if its database hangs.
	rebalanceTimeout = 30 * time.Second
	// leaveTimeout bounds leaving the group when the broker is down. The session then expires by itself.
	leaveTimeout = 3 * time.Second
	// rejoinPause keeps a member that cannot go on from rebalancing its group without a break.
	rejoinPause = 250 * time.Millisecond
)

// Subscribe implements bus.Bus.
func (b *Bus) Subscribe(subscription bus.Subscription, handle bus.Handler) (func(), error) {
	topics, err := b.namesOf(subscription)
	if err != nil {
		return nil, err
	}
	b.need(topics, mayRead)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ctx.Err() != nil {
		return nil, errClosed
	}
	ctx, cancel := context.WithCancel(b.unfenced)
	stopped := make(chan struct{})
	b.running.Go(func() {
		defer close(stopped)
		c := &consumer{
			Subscription: subscription, bus: b, group: b.config.TopicPrefix + subscription.Group, topics: topics, handle: handle,
			log: b.log.With("group", subscription.Group),
		}
		c.run(ctx)
	})
	return func() { cancel(); <-stopped }, nil
}

func (b *Bus) namesOf(subscription bus.Subscription) ([]string, error) {
	if subscription.Group == "" || len(subscription.Topics) == 0 {
		return nil, fmt.Errorf("a subscription needs a group and a topic, not %v", subscription)
	}
	names := make([]string, len(subscription.Topics))
	for i, topic := range subscription.Topics {
		if names[i] = b.names[topic]; names[i] == "" {
			return nil, fmt.Errorf("%s subscribes to %q, and there is no such topic", subscription.Group, topic)
		}
	}
	return names, nil
}

// consumer runs a subscription. Each time that it must join the group with a new client, it starts a new member.
type consumer struct {
	bus.Subscription
	bus *Bus
	// group and topics are the names on the broker.
	group  string
	topics []string
	handle bus.Handler
	log    *slog.Logger
}

func (c *consumer) run(ctx context.Context) {
	defer c.bus.forget(resource{"group", c.group})
	for ctx.Err() == nil && c.bus.awaitClaims(ctx) == nil {
		current, err := c.bus.awaitTopics(ctx, c.topics, mayRead)
		if err == nil {
			m := &member{consumer: c, topicSet: current, created: make(chan struct{}), reported: map[partition]int64{}}
			m.run(ctx)
		}
		if topicsChanged := err == nil && current.ctx.Err() != nil; !topicsChanged {
			retry.Sleep(ctx, rejoinPause)
		}
	}
}

// member is one client of a consumer, from joining the group to leaving it. It ends no later than its topicSet.
type member struct {
	*consumer
	topicSet *topicSet
	// created is closed once client is set. The client may call back before that.
	created chan struct{}
	client  *kgo.Client
	offsets *committer
	// reported has the offset below which a partition's lost records have been reported, in case the commit that follows fails.
	reported map[partition]int64
	// failing is set from a failed fetch until the next record, so that an outage is logged once.
	failing bool

	// mu is held while the handler runs, which holds off a rebalance.
	mu sync.Mutex
	// batch is polled and not yet handled. Nothing more is polled while there is one.
	batch []*kgo.Record
}

func (m *member) run(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(m.topicSet.ctx, cancel)()
	// The client outlives ctx, to commit and to leave the group.
	clientCtx, cancelClient := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelClient()

	m.offsets = newCommitter(m.topicSet, m.StoreID)
	if watermarkOf := m.bus.config.Watermark; watermarkOf != nil {
		m.offsets.watermark = watermarkOf(m.Group)
	}
	var err error
	m.client, err = m.bus.newClient(
		kgo.WithContext(clientCtx), kgo.ClientID(memberClientID(m.StoreID)), kgo.ConsumerGroup(m.group), kgo.ConsumeTopics(m.topics...),
		// The range balancer gives one member the same partition of every topic, and so all of an order's messages.
		// It also takes every partition away at each rebalance, which revoked and lost rely on.
		kgo.Balancers(kgo.RangeBalancer()),
		kgo.SessionTimeout(sessionTimeout), kgo.HeartbeatInterval(heartbeatEvery), kgo.RebalanceTimeout(rebalanceTimeout),
		kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll(),
		kgo.OnPartitionsRevoked(m.revoked), kgo.OnPartitionsLost(m.lost), kgo.OnPartitionsAssigned(m.assigned),
		kgo.AdjustFetchOffsetsFn(m.resume), kgo.WithHooks(m),
		// A reset would skip deleted records in silence. Without one the member joins again, and resume counts them.
		kgo.ConsumeResetOffset(kgo.NoResetOffset()), kgo.FetchMaxWait(fetchWait), kgo.FetchMaxBytes(fetchBytes),
		// Another program may write in transactions. Their markers take up offsets, which must be committed too.
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(),
	)
	close(m.created)
	if err != nil {
		m.log.Error("cannot start a consumer", "error", err)
		retry.Sleep(ctx, refreshEvery)
		return
	}
	var committing sync.WaitGroup
	committing.Go(func() { m.offsets.run(ctx, clientCtx, m.client) })
	pacer := bus.Pacer{Listens: true}
	for ctx.Err() == nil {
		fetches, outOfRange := m.poll(ctx)
		began := time.Now()
		retry.Until(ctx, m.deliver)
		if outOfRange {
			cancel()
		} else if m.Listens && !behind(fetches) {
			retry.Sleep(ctx, pacer.Pause(fetches.NumRecords(), began, time.Now()))
		}
	}
	defer time.AfterFunc(leaveTimeout, cancelClient).Stop()
	committing.Wait()
	_ = m.offsets.flush(clientCtx, m.client) // What is not committed is delivered again.
	m.client.CloseAllowingRebalance()
}

// behind reports that more records were ready than the poll took.
func behind(fetches kgo.Fetches) bool {
	more := fetches.NumRecords() == pollRecords
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		if last := len(p.Records) - 1; last >= 0 && p.Records[last].Offset+1 < p.LastStableOffset {
			more = true
		}
	})
	return more
}

// poll takes the next batch, and reports whether a partition no longer holds the offset that the member has reached.
func (m *member) poll(ctx context.Context) (fetches kgo.Fetches, outOfRange bool) {
	fetches = m.client.PollRecords(ctx, pollRecords)
	defer m.client.AllowRebalance()
	m.failing = m.failing && fetches.NumRecords() == 0
	fetches.EachError(func(topic string, _ int32, err error) {
		if errors.Is(err, kerr.OffsetOutOfRange) {
			outOfRange = true
		} else if ctx.Err() == nil && !m.failing {
			m.failing = true
			m.log.Warn("reading from Kafka failed, and will be tried again", "topic", topic, "error", err)
		}
	})
	m.mu.Lock()
	defer m.mu.Unlock()
	m.batch = fetches.Records()
	return fetches, outOfRange
}

// deliver passes the batch to the handler, and reports success. A rebalance may come between two attempts, so that a
// member whose database is down does not hold up its group.
func (m *member) deliver() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	records := make([]bus.Record, 0, len(m.batch))
	for _, record := range m.batch {
		if !record.Attrs.IsControl() {
			records = append(records, m.bus.decode(record))
		}
	}
	if len(records) > 0 && m.handle(m.bus.ctx, records) != nil {
		return false
	}
	m.offsets.mark(m.batch)
	m.batch = nil
	return true
}

// revoked commits what was handled before the partitions go.
func (m *member) revoked(ctx context.Context, client *kgo.Client, _ map[string][]int32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	_ = m.offsets.flush(ctx, client) // What is not committed is delivered again.
	m.dropBatch()
}

func (m *member) lost(context.Context, *kgo.Client, map[string][]int32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.dropBatch()
}

// dropBatch drops a batch that failed: whoever gets its partitions starts from the committed offsets.
func (m *member) dropBatch() {
	m.batch = nil
	m.offsets.forget()
}

func (b *Bus) decode(record *kgo.Record) bus.Record {
	decoded := bus.Record{
		Topic: b.topicOf(record.Topic), Key: record.Key, Value: record.Value,
		Partition: record.Partition, Offset: record.Offset, Time: record.Timestamp,
	}
	if len(record.Headers) > 0 {
		decoded.Headers = make([]bus.Header, len(record.Headers))
		for i, header := range record.Headers {
			decoded.Headers[i] = bus.Header(header)
		}
	}
	return decoded
}
