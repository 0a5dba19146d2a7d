package sim

import (
	"context"
	"fmt"
	"strings"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/message"
)

const partitions = 2

type partition struct {
	topic  message.Topic
	number byte
}

// broker is a log for each partition and a position in it for each group, as Kafka has.
// Records cross it as bytes.
type broker struct {
	world   *world
	logs    map[partition][]bus.Record
	offsets map[string]map[partition]int
	// wiped says that messages may be lost, until an operator has retried every order.
	wiped bool
	// lagging is a topic that no group can read for now, as while its leader is being replaced.
	lagging message.Topic
}

func newBroker(w *world) *broker {
	return &broker{world: w, logs: map[partition][]bus.Record{}, offsets: map[string]map[partition]int{}}
}

func (b *broker) append(records []bus.Record) {
	for _, record := range records {
		at := partition{record.Topic, record.Key[len(record.Key)-1] % partitions}
		b.logs[at] = append(b.logs[at], bus.Record{
			Topic: record.Topic, Key: record.Key, Value: record.Value, Headers: record.WireHeaders(),
			Partition: int32(at.number), Offset: int64(len(b.logs[at])), Time: b.world.now,
		})
	}
}

// poll takes some of what a group has not committed, partitions in any order; everything if all is set.
func (b *broker) poll(subscription bus.Subscription, all bool) (records []bus.Record, commit func()) {
	if b.offsets[subscription.Group] == nil {
		b.offsets[subscription.Group] = map[partition]int{}
	}
	offsets := b.offsets[subscription.Group]
	var waiting []partition
	for _, topic := range subscription.Topics {
		for number := range byte(partitions) {
			if at := (partition{topic, number}); offsets[at] < len(b.logs[at]) && topic != b.lagging {
				waiting = append(waiting, at)
			}
		}
	}
	rng := b.world.rng
	rng.Shuffle(len(waiting), func(i, j int) { waiting[i], waiting[j] = waiting[j], waiting[i] })
	if !all && len(waiting) > 0 {
		waiting = waiting[:1+rng.IntN(len(waiting))]
	}
	ends := make([]int, len(waiting))
	for i, at := range waiting {
		if ends[i] = len(b.logs[at]); !all {
			ends[i] -= rng.IntN(ends[i] - offsets[at])
		}
		records = append(records, b.logs[at][offsets[at]:ends[i]]...)
	}
	return records, func() {
		for i, at := range waiting {
			offsets[at] = ends[i]
		}
	}
}

func (b *broker) rewind(group string) {
	b.world.log("the offsets of %s go back to zero", group)
	delete(b.offsets, group)
}

func (b *broker) wipe() {
	clear(b.logs)
	clear(b.offsets)
	b.wiped = true
}

// producer is one process's way to the broker. The scheduler does the consuming.
type producer struct {
	bus.Bus
	p *process
}

func (c producer) Publish(_ context.Context, records []bus.Record) ([]bus.Rejection, error) {
	w := c.p.world
	if !c.p.survives() {
		return nil, errFault
	}
	if w.fault("half a publish", 1) {
		w.broker.append(records[:w.rng.IntN(len(records)+1)])
		return nil, errFault
	}
	w.log("%s publishes %v", c.p, summary(records))
	w.broker.append(records)
	if w.fault("frozen relay", 1) {
		w.thaw = append(w.thaw, func() {
			w.log("a frozen relay wakes and publishes %v", summary(records))
			w.broker.append(records)
		})
	}
	return nil, nil
}

func (producer) Ping(context.Context) error { return nil }

func (producer) Barrier(context.Context, ...bus.Subscription) error { return nil }

type summary []bus.Record

func (s summary) String() string {
	names := make([]string, len(s))
	for i, record := range s {
		record.Headers = record.WireHeaders()
		names[i] = fmt.Sprintf("%s(%s)", record.Header(bus.TypeHeader), record.Key)
	}
	return strings.Join(names, " ")
}
