package kafka

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"

	"ordersaga/internal/process/retry"
)

// resume runs after each rebalance, before any record is fetched. It checks that the group is this database's, and decides where
// each partition goes on. It commits those positions, so that idle partitions too name the database, and a loss is reported once.
// After an error the client joins the group again.
func (m *member) resume(ctx context.Context, assigned map[string]map[int32]kgo.Offset) (map[string]map[int32]kgo.Offset, error) {
	commits, err := m.checkOwnership(ctx)
	if err != nil {
		return nil, err
	}
	// A partition without a leader must not hold up the others. If its commit is out of range, its first fetch says so.
	listing, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	logs, _ := m.bus.readLogs(listing, m.topics)
	if ctx.Err() != nil {
		return nil, ctx.Err() // The partitions are already moving on, and their next owner reports any loss.
	}
	positions := map[partition]kgo.EpochOffset{}
	for topic, offsets := range assigned {
		for number := range offsets {
			p := partition{topic, number}
			c, committed := commits[p]
			position := c.EpochOffset
			if log, known := logs[p]; known {
				m.reportLoss(p, c.Offset, log.start)
				position.Offset = log.resume(c.Offset)
			}
			if !committed || position != c.EpochOffset {
				position.Epoch = -1
				offsets[number] = kgo.NoResetOffset().At(position.Offset)
			}
			positions[p] = position
		}
	}
	<-m.created
	if err := m.offsets.commitNow(ctx, m.client, positions); err != nil {
		return nil, fmt.Errorf("committing the offsets at which to resume: %w", err)
	}
	m.bus.report(resource{"group", m.group}, nil)
	return assigned, nil
}

// assigned checks the group's ownership for a member that got no partition, for which the client does not call resume.
// The check matters even then, since the member's process still publishes.
func (m *member) assigned(ctx context.Context, _ *kgo.Client, partitions map[string][]int32) {
	if len(partitions) > 0 {
		return
	}
	m.bus.report(resource{"group", m.group}, nil)
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	retry.Until(ctx, func() bool {
		_, err := m.checkOwnership(ctx)
		return err == nil || m.bus.unfenced.Err() != nil
	})
}

// reportLoss logs and counts the records that were deleted unread: those between the group's commit and the start of the log.
// If the group has no commit, that is every deleted record.
func (m *member) reportLoss(p partition, committed, start int64) {
	first := max(committed, m.reported[p])
	if first >= start {
		return
	}
	m.reported[p] = start
	m.log.Error("records were lost: Kafka deleted them before they were read",
		"topic", p.topic, "partition", p.number, "count", start-first, "firstOffset", first)
	if m.bus.config.Lost != nil {
		m.bus.config.Lost(m.Group, m.bus.topicOf(p.topic), start-first)
	}
}
