package kafka_test

import (
	"errors"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/message"
)

func (p *process) claims(blank bool) *process {
	p.shop.Helper()
	p.shop.must(p.Claim(p.shop.Context(), p.Subscription, blank))
	return p
}

// isRefused accepts a refusal that comes after Claim, since a broker on a busy machine may answer late.
func (p *process) isRefused(blank bool) {
	p.shop.Helper()
	if err := p.Claim(p.shop.Context(), p.Subscription, blank); err != nil {
		p.fatal.Store(&err)
	}
	p.isStopped()
}

func (p *process) isStopped() {
	s := p.shop
	s.Helper()
	s.until(p.StoreID+" is refused", func() bool { return p.fatal.Load() != nil })
	err := *p.fatal.Load()
	if !errors.Is(err, bus.ErrOtherStore) || !strings.Contains(err.Error(), s.group+`, under --topic-prefix "`+s.config.TopicPrefix) {
		s.Fatalf("%s was refused with: %v", p.StoreID, err)
	}
}

// usedBy has a database read three records and stop, with two more unread.
func (s *shop) usedBy(storeID string) {
	s.Helper()
	p := s.process(storeID).claims(true)
	reader := p.read()
	p.write(3)
	p.gets(reader, 3)
	reader.Stop()
	p.write(2)
}

func TestADatabaseThatWasMadeAnewIsRefusedAndTheOldOneGoesOn(t *testing.T) {
	onBoth(t, func(s *shop) {
		s.usedBy("old")
		s.process("new").isRefused(true)
		s.process("another").isRefused(false)
		old := s.process("old").claims(false)
		old.gets(old.read(), 2)
	})
}

func TestATakeoverKeepsTheOffsetsAndIsNeededOnce(t *testing.T) {
	onBoth(t, func(s *shop) {
		s.usedBy("old")
		taker := s.process("new")
		taker.Takeover = true
		taker.gets(taker.claims(true).read(), 2)
		s.awaitMember()
		taker.Close()

		s.process("old").isRefused(false)
		again := s.process("new").claims(false)
		reader := again.read()
		again.write(1)
		again.gets(reader, 1)
	})
}

func TestOffsetsThatTheFirstReleaseCommittedAreKeptUnlessTheDatabaseIsBlank(t *testing.T) {
	onBoth(t, func(s *shop) {
		s.process("").write(5)
		s.commit(3, s.releasedMetadata())
		s.process("blank").isRefused(true)
		upgraded := s.process("upgraded").claims(false)
		upgraded.gets(upgraded.read(), 2)
	})
}

func TestOffsetsThatAnOperatorCommitsTieTheGroupToNoDatabase(t *testing.T) {
	onBoth(t, func(s *shop) {
		s.usedBy("old")
		s.commit(4, "")
		p := s.process("new").claims(true)
		p.gets(p.read(), 1)
	})
}

func TestACommitForADeletedTopicNamesNoDatabaseAndSkipsNoRecord(t *testing.T) {
	onBoth(t, func(s *shop) {
		s.process("").write(5)
		s.commit(3, "store-id:old topic-id:AAAAAAAAAAAAAAAAAAAAAQ==")
		p := s.process("new").claims(true)
		p.gets(p.read(), 5)
	})
}

func TestAGroupWithoutOffsetsBelongsToTheDatabaseOfItsMembers(t *testing.T) {
	onBoth(t, func(s *shop) {
		first := s.process("first").claims(true)
		reader := first.read()
		s.awaitMember()
		s.process("second").isRefused(true)
		s.process("first").claims(false)

		reader.Stop()
		second := s.process("second").claims(true)
		reader = second.read()
		second.write(1)
		second.gets(reader, 1)
	})
}

func TestAnotherDatabaseThatJoinsAGroupLateIsStoppedAndTheOwnerIsNot(t *testing.T) {
	for name, prepare := range map[string]func(*shop) *process{
		"it has the lesser id": func(s *shop) *process { return s.process("a") },
		"it gets no partition": func(s *shop) *process {
			s.config.Partitions = 1
			return s.process("z") // Ranges go to the members in the order of their ids, which begin with the client id.
		},
		"it is told to take over": func(s *shop) *process {
			p := s.process("a")
			p.Takeover = true
			return p
		},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(s *shop) {
				stranger := prepare(s).claims(true)
				stranger.write(0) // This returns once the claim has been answered.
				owner := s.process("m").claims(true)
				reader := owner.read()
				s.awaitMember()

				strangers := stranger.read()
				stranger.isStopped()
				owner.write(3)
				owner.gets(reader, 3)
				_, err := stranger.Publish(s.Context(), []bus.Record{{Topic: message.Orders}})
				halted := errors.Is(err, bus.ErrOtherStore) && errors.Is(stranger.Ping(s.Context()), bus.ErrOtherStore)
				if len(strangers.SoFar()) > 0 || !halted {
					s.Errorf("the stranger read %d records, and publishing gave %v", len(strangers.SoFar()), err)
				}
			})
		})
	}
}

func TestOnlyOneOfTwoDatabasesThatJoinAGroupTogetherStays(t *testing.T) {
	t.Parallel()
	cluster := fakeCluster(t)
	s := newShop(t, cluster.ListenAddrs())
	// No commit lands until one has gone, so neither can win by being first.
	var together atomic.Bool
	cluster.ControlKey(kmsg.OffsetCommit.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		return nil, errors.New("not yet"), !together.Load()
	})
	greater, lesser := s.process("b").claims(true), s.process("a").claims(true)
	greater.write(3)
	lesser.write(0)
	greaters, lessers := greater.read(), lesser.read()
	greater.isStopped()
	together.Store(true)
	lesser.gets(lessers, 3)
	if got := len(greaters.SoFar()); got > 0 {
		t.Errorf("the one that had to go read %d records", got)
	}
}

func TestAStartDoesNotWaitForKafkaAndAWrongDatabasePublishesNothingLater(t *testing.T) {
	t.Parallel()
	cluster := fakeCluster(t)
	s := newShop(t, cluster.ListenAddrs())
	s.usedBy("old")
	// Only the groups are out of reach, so that nothing but the open claim holds the record back.
	var answers atomic.Bool
	var asked atomic.Int64
	cluster.ControlKey(kmsg.DescribeGroups.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		asked.Add(1)
		return nil, errors.New("the coordinator is down"), !answers.Load()
	})
	late := s.process("new").claims(true)
	reader, published := late.read(), make(chan error)
	go func() {
		_, err := late.Publish(t.Context(), []bus.Record{{Topic: message.Orders}})
		published <- err
	}()
	before := asked.Load()
	s.until("the claim is tried again", func() bool { return asked.Load() > before+3 })
	answers.Store(true)
	late.isStopped()
	if err := <-published; err == nil || len(reader.SoFar()) > 0 {
		t.Errorf("publishing gave %v, and %d records were read", err, len(reader.SoFar()))
	}
	old := s.process("old")
	old.gets(old.read(), 2)
}

func TestAClaimEndsWhenABrokerNeverAnswers(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := newShop(t, fake(t))
	s.config.Brokers = []string{silent.Addr().String()}
	s.process("any").claims(true)
	s.must(silent.Close())
}

func TestARestoredCopyTakesTheGroupFromItsOriginalAndFromEarlierCopies(t *testing.T) {
	onBoth(t, func(s *shop) {
		s.usedBy("shop")
		s.process("another.1").isRefused(false)
		first := s.process("shop.1").claims(false)
		first.gets(first.read(), 2)
		s.awaitMember()

		second := s.process("shop.2").claims(false)
		reader := second.read()
		first.Close() // Until now the second has neither published nor read.
		second.write(1)
		second.gets(reader, 1)
		second.Close()
		s.process("shop").isRefused(false)
		s.process("shop.1").isRefused(false)
	})
}
