package rig

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/service"
	"ordersaga/test/testenv"
)

// Topics is the shop's Kafka as another program sees it.
type Topics struct{ shop *Shop }

// Topics needs a platform with Kafka.
func (s *Shop) Topics() Topics { return Topics{s} }

// with retries, since a topic that was just made or a group that was just left takes a moment to show.
func (t Topics) with(work func(context.Context, *kgo.Client) error, options ...kgo.Opt) {
	t.shop.Helper()
	testenv.Eventually(t.shop, func() error {
		client, err := kgo.NewClient(append(options, kgo.SeedBrokers(testenv.Brokers(t.shop)...), kgo.ProducerBatchMaxBytes(4<<20))...)
		t.shop.Must(err)
		defer client.Close()
		ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second) // The test's own has ended by the time of a clean-up.
		defer cancel()
		return work(ctx, client)
	})
}

// Name is a topic's name on the broker.
func (t Topics) Name(topic message.Topic) string { return t.shop.Prefix + string(topic) }

// Write publishes values under one key, with no headers.
func (t Topics) Write(topic message.Topic, key string, values ...string) {
	t.shop.Helper()
	t.with(func(ctx context.Context, client *kgo.Client) error {
		for _, value := range values {
			t.shop.Must(client.ProduceSync(ctx, &kgo.Record{Topic: t.Name(topic), Key: []byte(key), Value: []byte(value)}).FirstErr())
		}
		return nil
	})
}

// Read returns all that a topic holds now.
func (t Topics) Read(topic message.Topic) (records []*kgo.Record) {
	t.shop.Helper()
	t.with(func(ctx context.Context, client *kgo.Client) error {
		ends, err := kadm.NewClient(client).ListEndOffsets(ctx, t.Name(topic))
		if err = errors.Join(err, ends.Error()); err != nil {
			return err
		}
		total := 0
		ends.Each(func(end kadm.ListedOffset) { total += int(end.Offset) })
		for records = nil; len(records) < total && ctx.Err() == nil; {
			records = append(records, client.PollFetches(ctx).Records()...)
		}
		return ctx.Err()
	}, kgo.ConsumeTopics(t.Name(topic)))
	return records
}

// Events returns, for each order, the types on a topic in the order in which they stand there.
func (t Topics) Events(topic message.Topic) map[string][]message.Type {
	t.shop.Helper()
	events := map[string][]message.Type{}
	for _, record := range t.Read(topic) {
		var fact message.Fact
		if json.Unmarshal(record.Value, &fact) == nil && fact.Type != "" {
			events[string(record.Key)] = append(events[string(record.Key)], fact.Type)
		}
	}
	return events
}

func (t Topics) all() (names []string) {
	for _, topic := range saga.Topics(t.shop.declaresSteps) {
		names = append(names, t.Name(topic), t.Name(topic.DeadLetters()))
	}
	return names
}

// Count counts the records of all topics.
func (t Topics) Count() (total int64) {
	t.shop.Helper()
	t.with(func(ctx context.Context, client *kgo.Client) error {
		ends, err := kadm.NewClient(client).ListEndOffsets(ctx, t.all()...)
		total = 0
		ends.Each(func(end kadm.ListedOffset) { total += end.Offset })
		return errors.Join(err, ends.Error())
	})
	return total
}

// Rewind sets every group's offsets to zero. The shop's processes must have stopped.
func (t Topics) Rewind() {
	t.shop.Helper()
	t.with(func(ctx context.Context, client *kgo.Client) error {
		admin := kadm.NewClient(client)
		starts, err := admin.ListStartOffsets(ctx, t.all()...)
		for _, schema := range service.Schemas {
			err = errors.Join(err, admin.CommitAllOffsets(ctx, t.shop.Prefix+schema.Service, starts.Offsets()))
		}
		return err
	})
}

// Limit sets the size of the largest record that a topic takes.
func (t Topics) Limit(topic message.Topic, bytes int) {
	t.shop.Helper()
	t.with(func(ctx context.Context, client *kgo.Client) error {
		admin, value := kadm.NewClient(client), fmt.Sprint(bytes)
		_, err := admin.AlterTopicConfigs(ctx, []kadm.AlterConfig{{Name: "max.message.bytes", Value: &value}}, t.Name(topic))
		described, failure := admin.DescribeTopicConfigs(ctx, t.Name(topic))
		for _, resource := range described {
			for _, setting := range resource.Configs {
				if setting.Key == "max.message.bytes" && setting.MaybeValue() == value {
					return nil
				}
			}
		}
		return errors.Join(err, failure, errors.New("the limit does not show yet"))
	})
}

// Wipe deletes every topic.
func (t Topics) Wipe() {
	t.shop.Helper()
	t.with(func(ctx context.Context, client *kgo.Client) error {
		_, err := kadm.NewClient(client).DeleteTopics(ctx, t.all()...)
		return err
	})
}
