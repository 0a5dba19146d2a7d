package kafka

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// A relay deletes a message once Kafka has confirmed it, so the message must outlive a broker. Kafka's own defaults are one replica and
	// a minimum of one, however many brokers there are. With three replicas of which two must confirm, any one broker may be lost.
	safeReplicas, safeInSync = 3, 2
	inSyncSetting            = "min.insync.replicas"
	// brokersDefault, as a number of replicas, leaves the choice to the broker.
	brokersDefault = -1
)

// replication is one way to ask for a topic's replicas.
type replication struct {
	replicas int16
	// raiseInSync gives the topic a minimum of safeInSync in place of the broker's.
	raiseInSync bool
}

// replicationsToTry lists the safest first. usual is what the broker would make of a topic by itself, as far as the ACLs let it say.
func replicationsToTry(configured int16, usual kadm.CreateTopicResponse) (tries []replication) {
	counts := []int16{configured}
	if configured == brokersDefault && usual.ReplicationFactor < safeReplicas {
		counts = []int16{safeReplicas, safeReplicas - 1, brokersDefault}
	}
	setting := usual.Configs[inSyncSetting]
	inSync, _ := strconv.Atoi(setting.MaybeValue()) // A minimum that is not reported counts as too low.
	if max(counts[0], usual.ReplicationFactor) >= safeReplicas && inSync < safeInSync {
		tries = append(tries, replication{replicas: counts[0], raiseInSync: true})
	}
	for _, count := range counts {
		tries = append(tries, replication{replicas: count})
	}
	return tries
}

// hasFewReplicas reports that a partition of the topic has fewer replicas than createReplicated would give it on so many brokers.
func (b *Bus) hasFewReplicas(topic *kmsg.MetadataResponseTopic, brokers int) bool {
	wanted := int(b.config.Replication)
	if wanted == brokersDefault {
		wanted = min(safeReplicas, brokers)
	}
	return slices.ContainsFunc(topic.Partitions, func(p kmsg.MetadataResponseTopicPartition) bool { return len(p.Replicas) < wanted })
}

// createReplicated creates topics with the safest replication that the cluster accepts, and returns the broker's last answer about each.
//
// It asks, and does not count the brokers. A broker that is down is missing from the metadata, but can be given replicas.
func (b *Bus) createReplicated(ctx context.Context, settings map[string]*string, names []string) (kadm.CreateTopicResponses, error) {
	answers, err := b.admin.ValidateCreateTopics(ctx, b.config.Partitions, b.config.Replication, settings, names...)
	if err != nil {
		return nil, err
	}
	var usual kadm.CreateTopicResponse
	var left []string
	for name, answer := range answers {
		if answer.Err == nil {
			usual, left = answer, append(left, name)
		}
	}
	for _, try := range replicationsToTry(b.config.Replication, usual) {
		asked := maps.Clone(settings)
		if try.raiseInSync {
			asked[inSyncSetting] = new(strconv.Itoa(safeInSync))
		}
		created, err := b.admin.CreateTopics(ctx, b.config.Partitions, try.replicas, asked, left...) // Without names it sends nothing.
		if err != nil {
			return nil, err
		}
		left = nil
		for name, answer := range created {
			answers[name] = answer
			if errors.Is(answer.Err, kerr.PolicyViolation) {
				b.log.Warn("the brokers' policy refuses a topic's replicas, so the topic may not outlive a broker",
					"topic", name, "replicas", try.replicas, "reason", answer.ErrMessage)
			}
			if errors.Is(answer.Err, kerr.InvalidReplicationFactor) || errors.Is(answer.Err, kerr.PolicyViolation) {
				left = append(left, name)
			}
		}
	}
	return answers, nil
}
