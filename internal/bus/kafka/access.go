package kafka

import (
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// operations is a set of ACL operations, with a bit for each as Kafka numbers them.
type operations int32

const (
	// optional marks a topic that the process creates if it may, and is ready without.
	optional    operations = 0
	mayRead     operations = 1 << kmsg.ACLOperationRead
	mayWrite    operations = 1 << kmsg.ACLOperationWrite
	mayDescribe operations = 1 << kmsg.ACLOperationDescribe
)

// checkAccess returns why the topic cannot be used for the operations, or nil.
// So a missing permission is reported at the start, and not only when the first record needs it.
func (d topicMetadata) checkAccess(name string, needed operations) error {
	switch missing := needed &^ d.allowed; {
	case d.err != nil:
		return d.err
	case d.allowed&mayDescribe == 0:
		return nil // Describing the topic has just worked, so the bit is absent only because this broker reports no permissions.
	case missing&mayRead != 0:
		return fmt.Errorf("reading the topic %s: %w", name, kerr.TopicAuthorizationFailed)
	case missing&mayWrite != 0:
		return fmt.Errorf("writing to the topic %s: %w", name, kerr.TopicAuthorizationFailed)
	}
	return nil
}

// denied reports whether the broker's ACLs are the cause of an error.
func denied(err error) bool {
	return errors.Is(err, kerr.TopicAuthorizationFailed) || errors.Is(err, kerr.GroupAuthorizationFailed) ||
		errors.Is(err, kerr.ClusterAuthorizationFailed)
}

// resource is a topic or a group, by its name on the broker.
type resource struct{ kind, name string }

// report notes whether a resource that the process needs can be used, and logs each change.
func (b *Bus) report(r resource, problem error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	before := b.problems[r]
	switch {
	case problem != nil:
		if before == nil {
			b.log.Error("Kafka refuses a "+r.kind+" that this process needs", r.kind, r.name, "error", problem)
		}
		b.problems[r] = problem
	case before != nil:
		delete(b.problems, r)
		b.log.Info("Kafka no longer refuses a "+r.kind, r.kind, r.name)
	}
}

// forget drops the problem of a resource that the process no longer needs.
func (b *Bus) forget(r resource) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.problems, r)
}

// reportGroup notes a denial. Other failures of a group are outages, which the refresh of the topics finds.
func (b *Bus) reportGroup(group string, err error) {
	if denied(err) {
		b.report(resource{"group", group}, fmt.Errorf("the consumer group %s: %w", group, err))
	}
}

// OnGroupManageError implements kgo.HookGroupManageError. The client goes on trying to join.
func (m *member) OnGroupManageError(err error) { m.bus.reportGroup(m.group, err) }
