package kafka

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	storeIDPrefix   = "store-id:"
	topicIDPrefix   = "topic-id:"
	watermarkPrefix = "watermark:"
)

// commitMetadata is stored with each committed offset. A commit that an operator has made has none.
type commitMetadata struct {
	storeID string
	// topicID is needed because a commit identifies its topic only by name. If the topic was deleted and created again,
	// a late commit would apply to the new one, and skip its first records.
	topicID string
	// watermark is that of the database when it made the commit, or the zero time.
	watermark time.Time
}

func (m commitMetadata) String() string {
	text := topicIDPrefix + m.topicID + " " + storeIDPrefix + m.storeID
	if !m.watermark.IsZero() {
		text += " " + watermarkPrefix + m.watermark.Format(time.RFC3339Nano)
	}
	return text
}

func parseCommitMetadata(metadata string) (m commitMetadata) {
	for field := range strings.FieldsSeq(metadata) {
		if id, found := strings.CutPrefix(field, storeIDPrefix); found {
			m.storeID = id
		} else if id, found := strings.CutPrefix(field, topicIDPrefix); found {
			m.topicID = id
		} else if text, found := strings.CutPrefix(field, watermarkPrefix); found {
			m.watermark, _ = time.Parse(time.RFC3339Nano, text) // One that is malformed counts as none.
		}
	}
	return m
}

// commit is a group's position in a partition.
type commit struct {
	kgo.EpochOffset
	commitMetadata
}

// readCommits returns a group's commits on the topics, without those that were made for an earlier topic of the same name.
func (b *Bus) readCommits(
	ctx context.Context, group string, topics []string, existing map[string]topicIdentity,
) (map[partition]commit, error) {
	fetched, err := b.admin.FetchOffsets(ctx, group)
	if err = cmp.Or(err, fetched.Error()); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return nil, err
	}
	commits := map[partition]commit{}
	fetched.Each(func(offset kadm.OffsetResponse) {
		c := commit{kgo.EpochOffset{Epoch: offset.LeaderEpoch, Offset: offset.At}, parseCommitMetadata(offset.Metadata)}
		topic, exists := existing[offset.Topic]
		forEarlierTopic := c.topicID != "" && c.topicID != topic.id.String()
		if c.Offset >= 0 && exists && !forEarlierTopic && slices.Contains(topics, offset.Topic) {
			commits[partition{offset.Topic, offset.Partition}] = c
		}
	})
	return commits, nil
}

// logRange is the offsets that a partition holds.
type logRange struct{ start, end int64 }

// resume returns where a group goes on from its commit. A commit beyond the end means that the broker has lost records,
// and then nothing tells which of the remaining ones were handled.
func (l logRange) resume(committed int64) int64 {
	if committed < l.start || committed > l.end {
		return l.start
	}
	return committed
}

// readLogs returns the partitions whose leaders answered, even with an error about the others.
func (b *Bus) readLogs(ctx context.Context, topics []string) (map[partition]logRange, error) {
	starts, startErr := b.admin.ListStartOffsets(ctx, topics...)
	ends, endErr := b.admin.ListEndOffsets(ctx, topics...)
	logs := map[partition]logRange{}
	ends.Each(func(end kadm.ListedOffset) {
		if start, found := starts.Lookup(end.Topic, end.Partition); found && start.Err == nil && end.Err == nil {
			logs[partition{end.Topic, end.Partition}] = logRange{start: start.Offset, end: end.Offset}
		}
	})
	return logs, cmp.Or(startErr, starts.Error(), endErr, ends.Error())
}
