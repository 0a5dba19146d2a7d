package kafka

import (
	"context"
	"errors"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// commitPause lets batches share a commit, which costs the broker as much as a write.
	commitPause = 100 * time.Millisecond
	// stampPrefix begins the metadata of a commit, and the topic's id follows. A commit names its topic
	// only by name, so a late one may land on a new topic, whose first records it would skip.
	stampPrefix = "topic-id:"
)

type partition struct {
	topic  string
	number int32
}

// committer commits the offsets of handled records, behind the handler's back.
type committer struct {
	era  *era
	bell chan struct{}
	// turn lets one commit be in flight, so that an older one cannot land after a newer.
	turn    sync.Mutex
	mu      sync.Mutex
	pending map[partition]kgo.EpochOffset
}

func newCommitter(current *era) *committer {
	return &committer{era: current, bell: make(chan struct{}, 1), pending: map[partition]kgo.EpochOffset{}}
}

func (c *committer) mark(handled []*kgo.Record) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, record := range handled {
		c.pending[partition{record.Topic, record.Partition}] = kgo.EpochOffset{Epoch: record.LeaderEpoch, Offset: record.Offset + 1}
	}
	select {
	case c.bell <- struct{}{}:
	default:
	}
}

// forget returns once no offset that was marked can be committed any more.
func (c *committer) forget() {
	c.turn.Lock()
	defer c.turn.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.pending)
}

// run commits until ctx ends. A commit in flight is cut short only when life ends.
func (c *committer) run(ctx, life context.Context, client *kgo.Client) {
	for pause(ctx, commitPause) {
		select {
		case <-c.bell:
		case <-ctx.Done():
		}
		insist(ctx, func() bool { return c.flush(life, client) == nil })
	}
}

func (c *committer) flush(ctx context.Context, client *kgo.Client) (err error) {
	c.turn.Lock()
	defer c.turn.Unlock()
	c.mu.Lock()
	sent := maps.Clone(c.pending)
	c.mu.Unlock()
	if len(sent) == 0 {
		return nil
	}
	offsets := map[string]map[int32]kgo.EpochOffset{}
	for p, offset := range sent {
		if offsets[p.topic] == nil {
			offsets[p.topic] = map[int32]kgo.EpochOffset{}
		}
		offsets[p.topic][p.number] = offset
	}
	ctx, cancel := context.WithTimeout(kgo.PreCommitFnContext(ctx, c.era.stampOffsets), requestTimeout)
	defer cancel()
	client.CommitOffsetsSync(ctx, offsets, func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, response *kmsg.OffsetCommitResponse, failure error) {
		if err = failure; err != nil {
			return
		}
		for _, topic := range response.Topics {
			for _, p := range topic.Partitions {
				err = errors.Join(err, kerr.ErrorForCode(p.ErrorCode))
			}
		}
	})
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		maps.DeleteFunc(c.pending, func(p partition, offset kgo.EpochOffset) bool { return sent[p] == offset })
	}
	return err
}

func (e *era) stamp(topic string) string { return stampPrefix + e.topics[topic].id.String() }

// stale reports whether a commit was made for an earlier topic of the same name. One that has no
// stamp is an operator's, and stands.
func (e *era) stale(topic, metadata string) bool {
	return strings.HasPrefix(metadata, stampPrefix) && metadata != e.stamp(topic)
}

func (e *era) stampOffsets(request *kmsg.OffsetCommitRequest) error {
	for _, topic := range request.Topics {
		stamp := e.stamp(topic.Topic)
		for i := range topic.Partitions {
			topic.Partitions[i].Metadata = &stamp
		}
	}
	return nil
}

func (e *era) dropStaleOffsets(_ context.Context, _ *kgo.Client, response *kmsg.OffsetFetchResponse) error {
	for _, topic := range response.Topics {
		for i := range topic.Partitions {
			if p := &topic.Partitions[i]; p.Metadata != nil && e.stale(topic.Topic, *p.Metadata) {
				p.Offset, p.LeaderEpoch = -1, -1
			}
		}
	}
	return nil
}
