package kafka

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"ordersaga/internal/bus"
	"ordersaga/internal/process/retry"
)

// commitPause lets batches share a commit, which costs the broker as much as a write.
const commitPause = 100 * time.Millisecond

type partition struct {
	topic  string
	number int32
}

// committer commits the offsets of handled records in the background, so that the handler never waits for the broker.
type committer struct {
	topicSet *topicSet
	storeID  string
	// watermark may be nil.
	watermark bus.Watermark
	// marked is notified when there are new offsets to commit.
	marked retry.Signal
	// inFlight lets only one commit be in flight, so that an older one cannot land after a newer.
	inFlight sync.Mutex
	mu       sync.Mutex
	pending  map[partition]kgo.EpochOffset
}

func newCommitter(current *topicSet, storeID string) *committer {
	return &committer{topicSet: current, storeID: storeID, marked: retry.NewSignal(), pending: map[partition]kgo.EpochOffset{}}
}

func (c *committer) mark(handled []*kgo.Record) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, record := range handled {
		c.pending[partition{record.Topic, record.Partition}] = kgo.EpochOffset{Epoch: record.LeaderEpoch, Offset: record.Offset + 1}
	}
	c.marked.Notify()
}

// forget drops the pending offsets. It waits for a commit in flight, so that none is sent after it returns.
func (c *committer) forget() {
	c.inFlight.Lock()
	defer c.inFlight.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.pending)
}

// run commits until ctx ends. A commit in flight is cut short only when clientCtx ends.
func (c *committer) run(ctx, clientCtx context.Context, client *kgo.Client) {
	for retry.Sleep(ctx, commitPause) {
		select {
		case <-c.marked:
		case <-ctx.Done():
		}
		retry.Until(ctx, func() bool { return c.flush(clientCtx, client) == nil })
	}
}

func (c *committer) flush(ctx context.Context, client *kgo.Client) error {
	c.inFlight.Lock()
	defer c.inFlight.Unlock()
	c.mu.Lock()
	sent := maps.Clone(c.pending)
	c.mu.Unlock()
	if err := c.send(ctx, client, sent); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.pending, func(p partition, offset kgo.EpochOffset) bool { return sent[p] == offset })
	return nil
}

// commitNow tries once, and leaves nothing pending that could be committed after a rebalance.
func (c *committer) commitNow(ctx context.Context, client *kgo.Client, offsets map[partition]kgo.EpochOffset) error {
	c.inFlight.Lock()
	defer c.inFlight.Unlock()
	return c.send(ctx, client, offsets)
}

func (c *committer) send(ctx context.Context, client *kgo.Client, offsets map[partition]kgo.EpochOffset) (err error) {
	if len(offsets) == 0 {
		return nil
	}
	byTopic := map[string]map[int32]kgo.EpochOffset{}
	for p, offset := range offsets {
		if byTopic[p.topic] == nil {
			byTopic[p.topic] = map[int32]kgo.EpochOffset{}
		}
		byTopic[p.topic][p.number] = offset
	}
	metadata := commitMetadata{storeID: c.storeID}
	if c.watermark != nil {
		metadata.watermark = c.watermark.Current(ctx)
	}
	ctx, cancel := context.WithTimeout(kgo.PreCommitFnContext(ctx, c.addMetadata(metadata)), requestTimeout)
	defer cancel()
	answered := func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, response *kmsg.OffsetCommitResponse, failed error) {
		if failed != nil {
			err = failed
			return
		}
		for _, topic := range response.Topics {
			for _, p := range topic.Partitions {
				err = cmp.Or(err, kerr.ErrorForCode(p.ErrorCode))
			}
		}
	}
	client.CommitOffsetsSync(ctx, byTopic, answered)
	return err
}

// addMetadata gives each offset of a commit the metadata, with its own topic's id.
func (c *committer) addMetadata(metadata commitMetadata) func(*kmsg.OffsetCommitRequest) error {
	return func(request *kmsg.OffsetCommitRequest) error {
		for _, topic := range request.Topics {
			metadata.topicID = c.topicSet.topics[topic.Topic].id.String()
			text := metadata.String()
			for i := range topic.Partitions {
				topic.Partitions[i].Metadata = &text
			}
		}
		return nil
	}
}
