package kafka

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/message"
)

// readTimeout bounds the wait for records that are known to be there. It outlasts a change of leader.
const readTimeout = 30 * time.Second

func (b *Bus) note(offsets bus.Offsets, p partition, offset int64) {
	topic := b.topicOf(p.topic)
	if offsets[topic] == nil {
		offsets[topic] = map[int32]int64{}
	}
	if earlier, found := offsets[topic][p.number]; !found || offset < earlier {
		offsets[topic][p.number] = offset
	}
}

// Unhandled implements bus.Log.
func (b *Bus) Unhandled(ctx context.Context, subscriptions ...bus.Subscription) (bus.Offsets, error) {
	first := bus.Offsets{}
	for _, subscription := range subscriptions {
		backlogs, err := b.backlogs(ctx, subscription)
		if err != nil {
			return nil, err
		}
		for p, backlog := range backlogs {
			b.note(first, p, backlog.next)
		}
	}
	return first, nil
}

// Ends implements bus.Log.
func (b *Bus) Ends(ctx context.Context, subscriptions ...bus.Subscription) (bus.Offsets, error) {
	var topics []string
	for _, subscription := range subscriptions {
		names, err := b.namesOf(subscription)
		if err != nil {
			return nil, err
		}
		topics = append(topics, names...)
	}
	logs, err := b.readLogs(ctx, slices.Compact(slices.Sorted(slices.Values(topics))))
	if err != nil {
		return nil, fmt.Errorf("reading the ends of the topics from Kafka: %w", err)
	}
	ends := bus.Offsets{}
	for p, log := range logs {
		b.note(ends, p, log.end)
	}
	return ends, nil
}

// Read implements bus.Log.
func (b *Bus) Read(ctx context.Context, topic message.Topic, from, before bus.Offsets, handle bus.Handler) error {
	name, ends, unread := b.names[topic], before[topic], map[int32]kgo.Offset{}
	for number, end := range ends {
		if start := from[topic][number]; start < end {
			unread[number] = kgo.NoResetOffset().At(start)
		}
	}
	if len(unread) == 0 {
		return nil
	}
	// The last offset may be a transaction's marker, so markers must be seen too.
	client, err := b.newClient(kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{name: maps.Clone(unread)}),
		kgo.ConsumeResetOffset(kgo.NoResetOffset()), kgo.FetchMaxWait(commitPause), kgo.FetchMaxBytes(fetchBytes),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords())
	if err != nil {
		return err
	}
	defer client.Close()
	for len(unread) > 0 {
		polling, cancel := context.WithTimeout(ctx, readTimeout)
		fetches := client.PollRecords(polling, pollRecords)
		cancel()
		if err := fetches.Err(); err != nil {
			return fmt.Errorf("reading the topic %s: %w", name, err)
		}
		var records []bus.Record
		for record := range fetches.RecordsAll() {
			if record.Offset < ends[record.Partition] && !record.Attrs.IsControl() {
				records = append(records, b.decode(record))
			}
			if _, open := unread[record.Partition]; open && record.Offset+1 >= ends[record.Partition] {
				delete(unread, record.Partition)
				client.PauseFetchPartitions(map[string][]int32{name: {record.Partition}})
			}
		}
		if err := handle(ctx, records); err != nil {
			return err
		}
	}
	return nil
}
