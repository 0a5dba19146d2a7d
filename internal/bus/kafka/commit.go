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

	"ordersaga/internal/retry"
)

// commitPause lets batches share a commit, which costs the broker as much as a write.
const commitPause = 100 * time.Millisecond

type partition struct {
	topic  string
	number int32
}

// committer commits the offsets of handled records, behind the handler's back.
type committer struct {
	era     *era
	storeID string
	// marked is notified when there are new offsets to commit.
	marked retry.Signal
	// turn lets one commit be in flight, so that an older one cannot land after a newer.
	turn    sync.Mutex
	mu      sync.Mutex
	pending map[partition]kgo.EpochOffset
}

func newCommitter(current *era, storeID string) *committer {
	return &committer{era: current, storeID: storeID, marked: retry.NewSignal(), pending: map[partition]kgo.EpochOffset{}}
}

func (c *committer) mark(handled []*kgo.Record) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, record := range handled {
		c.pending[partition{record.Topic, record.Partition}] = kgo.EpochOffset{Epoch: record.LeaderEpoch, Offset: record.Offset + 1}
	}
	c.marked.Notify()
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
	for retry.Sleep(ctx, commitPause) {
		select {
		case <-c.marked:
		case <-ctx.Done():
		}
		retry.Until(ctx, func() bool { return c.flush(life, client) == nil })
	}
}

func (c *committer) flush(ctx context.Context, client *kgo.Client) error {
	c.turn.Lock()
	defer c.turn.Unlock()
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
	c.turn.Lock()
	defer c.turn.Unlock()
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
	ctx, cancel := context.WithTimeout(kgo.PreCommitFnContext(ctx, c.stamp), requestTimeout)
	defer cancel()
	answered := func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, response *kmsg.OffsetCommitResponse, failed error) {
		if err = failed; err != nil {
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

func (c *committer) stamp(request *kmsg.OffsetCommitRequest) error {
	for _, topic := range request.Topics {
		metadata := stamp{storeID: c.storeID, topicID: c.era.topics[topic.Topic].id.String()}.String()
		for i := range topic.Partitions {
			topic.Partitions[i].Metadata = &metadata
		}
	}
	return nil
}
