package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"ordersaga/internal/bus"
	"ordersaga/internal/process/retry"
)

const (
	// clientID is the id of every client but a group member.
	clientID = "ordersaga"
	// memberPrefix begins a member's client id, and its database's id follows.
	memberPrefix = clientID + ".store."
	// claimTimeout is how long a start waits for brokers that neither answer nor refuse the connection.
	claimTimeout = 3 * time.Second
	// supersededTimeout outlasts the session of a killed process. A member that is still there by then is alive.
	supersededTimeout = 2 * sessionTimeout
)

var errSupersededMember = errors.New("the group is still in use by a process with the original of this restored database")

func memberClientID(storeID string) string {
	if storeID == "" {
		return clientID
	}
	return memberPrefix + storeID
}

// claim is the state of one call of Claim: the check, at the start, that a group belongs to this process's database.
type claim struct {
	// answered is closed once Kafka has described the group, or its ACLs have denied that.
	answered chan struct{}
	// blank says that the database has only just been created, so no commit that names no database can be its own.
	blank bool
	began time.Time
}

func (c *claim) pending() bool {
	select {
	case <-c.answered:
		return false
	default:
		return true
	}
}

// Claim implements bus.Bus.
func (b *Bus) Claim(ctx context.Context, subscription bus.Subscription, blank bool) error {
	topics, err := b.namesOf(subscription)
	if err != nil || subscription.StoreID == "" {
		return err
	}
	c := &claim{answered: make(chan struct{}), blank: blank, began: time.Now()}
	b.mu.Lock()
	// A process claims a group for each of its services. Once one claim has timed out, the others do not wait as well.
	unreachable := slices.ContainsFunc(slices.Collect(maps.Values(b.claims)), (*claim).pending)
	b.claims[subscription.Group] = c
	b.mu.Unlock()

	if !unreachable {
		ctx, cancel := context.WithTimeout(ctx, claimTimeout)
		defer cancel()
		switch err := b.tryClaim(ctx, subscription, topics); {
		case errors.Is(err, bus.ErrOtherStore):
			close(c.answered)
			return err
		case isAnswer(err):
			close(c.answered)
			return nil
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ctx.Err() != nil {
		return errClosed
	}
	b.running.Go(func() {
		defer close(c.answered)
		retry.Until(b.ctx, func() bool {
			err := b.tryClaim(b.ctx, subscription, topics)
			b.fenceIfOtherStore(err)
			return isAnswer(err)
		})
	})
	return nil
}

// isAnswer reports whether a claim need not be tried again. A denial counts, so that it holds up no other service.
// The denied group is checked later, when its member has joined.
func isAnswer(err error) bool { return err == nil || errors.Is(err, bus.ErrOtherStore) || denied(err) }

func (b *Bus) tryClaim(ctx context.Context, subscription bus.Subscription, topics []string) error {
	described, err := b.describeTopics(ctx, topics)
	if err != nil {
		return err
	}
	existing := map[string]topicIdentity{}
	for name, topic := range described {
		if topic.err == nil {
			existing[name] = topic.topicIdentity
		}
	}
	commits, err := b.checkGroup(ctx, subscription, existing, false)
	if err != nil || subscription.Takeover || b.config.Watermark == nil {
		return err
	}
	return b.checkWatermark(ctx, subscription, commits)
}

// checkWatermark refuses an older copy of the database that made the commits. It reads the database after the commits,
// since other instances go on raising the watermark.
func (b *Bus) checkWatermark(ctx context.Context, s bus.Subscription, commits map[partition]commit) error {
	stored, err := b.config.Watermark(s.Group).Stored(ctx)
	if err != nil {
		return err
	}
	for _, c := range commits {
		if c.storeID == s.StoreID && c.watermark.After(stored) {
			return fmt.Errorf("%w: the group %s, under --topic-prefix %q, %s",
				bus.ErrOtherStore, b.config.TopicPrefix+s.Group, b.config.TopicPrefix, olderCopy)
		}
	}
	return nil
}

// awaitClaims waits until Kafka has answered every claim. Publishers wait as well as consumers, because the messages of
// a wrong database would do harm too.
func (b *Bus) awaitClaims(ctx context.Context) error {
	b.mu.Lock()
	claims := slices.Collect(maps.Values(b.claims))
	b.mu.Unlock()
	for _, c := range claims {
		select {
		case <-c.answered:
		case <-ctx.Done():
			return errors.Join(fmt.Errorf("checking which databases own the consumer groups: %w", ctx.Err()), b.health())
		}
	}
	return b.stopped()
}

// checkOwnership checks the group again once the member has joined. Only then can two processes that started together see each other.
func (m *member) checkOwnership(ctx context.Context) (map[partition]commit, error) {
	commits, err := m.bus.checkGroup(ctx, m.Subscription, m.topicSet.topics, true)
	m.bus.fenceIfOtherStore(err)
	return commits, err
}

// fenceIfOtherStore ends all publishing and delivery if the error is an ErrOtherStore.
func (b *Bus) fenceIfOtherStore(err error) {
	if errors.Is(err, bus.ErrOtherStore) {
		b.fenceOnce.Do(func() {
			b.fence(err)
			if b.config.Fatal != nil {
				b.config.Fatal(err)
			}
		})
	}
}

// checkGroup returns the group's commits, unless the group belongs to another database.
func (b *Bus) checkGroup(
	ctx context.Context, s bus.Subscription, existing map[string]topicIdentity, joined bool,
) (map[partition]commit, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	topics, err := b.namesOf(s)
	if err != nil {
		return nil, err
	}
	group := b.config.TopicPrefix + s.Group
	// Members are read first, so a rival that commits and leaves between the two reads is still seen.
	members, err := b.readMembers(ctx, group)
	if err != nil {
		return nil, err
	}
	commits, err := b.readCommits(ctx, group, topics, existing)
	if err != nil || s.StoreID == "" {
		return commits, err
	}
	b.mu.Lock()
	c := b.claims[s.Group]
	b.mu.Unlock()
	claimant := claimant{storeID: s.StoreID, takeover: s.Takeover, blank: c != nil && c.blank, joined: joined}
	if c != nil && c.pending() && time.Since(c.began) < supersededTimeout && slices.ContainsFunc(members, claimant.supersedes) {
		return nil, errSupersededMember
	}
	if objection := claimant.objection(members, slices.Collect(maps.Values(commits))); objection != "" {
		return nil, fmt.Errorf("%w: the group %s, under --topic-prefix %q, %s", bus.ErrOtherStore, group, b.config.TopicPrefix, objection)
	}
	return commits, nil
}

// readMembers returns the database of each of ordersaga's members of the group.
func (b *Bus) readMembers(ctx context.Context, group string) (storeIDs []string, err error) {
	described, err := b.admin.DescribeGroups(ctx, group)
	if err == nil {
		err = described.Error()
	}
	if err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return nil, err
	}
	for _, member := range described[group].Members {
		if id, found := strings.CutPrefix(member.ClientID, memberPrefix); found {
			storeIDs = append(storeIDs, id)
		}
	}
	return storeIDs, nil
}
