package kafka_test

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"ordersaga/internal/bus"
	"ordersaga/internal/bus/bustest"
	"ordersaga/internal/bus/kafka"
	"ordersaga/internal/domain/message"
	"ordersaga/test/testenv"
)

// shop is one prefix on a cluster, with a group that reads the orders topic.
type shop struct {
	*testing.T
	config       kafka.Config
	admin        *kadm.Client
	group, topic string
}

func newShop(t *testing.T, brokers []string) *shop {
	client, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.MetadataMinAge(50*time.Millisecond))
	if err != nil {
		t.Fatal(err)
	}
	prefix := testenv.Name() + "."
	s := &shop{T: t, admin: kadm.NewClient(client), group: prefix + "fraud", topic: prefix + "orders"}
	// Audit publishes nothing, so the bus creates only the one topic that the test uses.
	s.config = kafka.Config{Brokers: brokers, TopicPrefix: prefix, Partitions: 2, Replication: 1, Services: []string{"audit"}}
	t.Cleanup(func() {
		_, _ = s.admin.DeleteTopics(context.Background(), s.topic) // This only spares a shared broker.
		client.Close()
	})
	return s
}

// onBoth runs a test on the fake and on Apache Kafka.
func onBoth(t *testing.T, test func(*shop)) {
	t.Parallel()
	for name, brokers := range map[string]func(*testing.T) []string{
		"fake":   func(t *testing.T) []string { return fake(t) },
		"apache": func(t *testing.T) []string { return testenv.Brokers(t) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newShop(t, brokers(t)))
		})
	}
}

func (s *shop) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *shop) until(what string, holds func() bool) {
	s.Helper()
	testenv.Eventually(s, func() error {
		if !holds() {
			return fmt.Errorf("not yet true: %s", what)
		}
		return nil
	})
}

// process is a bus, and the subscription of one database.
type process struct {
	*kafka.Bus
	bus.Subscription
	shop  *shop
	fatal atomic.Pointer[error]
	lost  atomic.Int64
}

func (s *shop) process(storeID string) *process {
	p := &process{shop: s, Subscription: bus.Subscription{Group: "fraud", Topics: []message.Topic{message.Orders}, StoreID: storeID}}
	config := s.config
	config.Fatal = func(err error) { p.fatal.Store(&err) }
	config.Lost = func(_ string, _ message.Topic, records int64) { p.lost.Add(records) }
	var err error
	p.Bus, err = kafka.Open(s.Context(), config)
	s.must(err)
	s.Cleanup(p.Close)
	return p
}

func (p *process) read() *bustest.Reader { return bustest.Start(p.shop.T, p.Bus, p.Subscription, 0) }

// write publishes records under one key, which puts them in partition 1.
func (p *process) write(count int) {
	p.shop.Helper()
	records := make([]bus.Record, count)
	for i := range records {
		records[i] = bus.Record{Topic: message.Orders, Key: []byte("abc")}
	}
	bustest.Publish(p.shop.T, p.Bus, records...)
}

func (p *process) gets(reader *bustest.Reader, count int) {
	p.shop.Helper()
	if got := len(reader.Records(p.shop.T, p.Bus)); got != count || p.fatal.Load() != nil {
		p.shop.Fatalf("%s got %d records, not %d; it was stopped: %t", p.StoreID, got, count, p.fatal.Load() != nil)
	}
}

// commit moves the group in partition 1 as another program would.
func (s *shop) commit(offset int64, metadata string) {
	s.Helper()
	var offsets kadm.Offsets
	offsets.Add(kadm.Offset{Topic: s.topic, Partition: 1, At: offset, LeaderEpoch: -1, Metadata: metadata})
	testenv.Eventually(s, func() error { return s.admin.CommitAllOffsets(s.Context(), s.group, offsets) })
}

// releasedMetadata is the metadata of the first release's commits.
func (s *shop) releasedMetadata() string {
	topics, err := s.admin.ListTopics(s.Context(), s.topic)
	s.must(cmp.Or(err, topics.Error()))
	return "topic-id:" + topics[s.topic].ID.String()
}

// awaitMember returns once a member has taken up every partition.
func (s *shop) awaitMember() {
	s.Helper()
	s.until("every partition has a commit", func() bool {
		commits, err := s.admin.FetchOffsets(s.Context(), s.group)
		return err == nil && len(commits[s.topic]) == int(s.config.Partitions)
	})
}
