package kafka_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"ordersaga/internal/bus"
	"ordersaga/internal/bus/bustest"
	"ordersaga/internal/domain/message"
)

// expire does to partition 1 what retention does.
func (s *shop) expire(below int64) {
	s.Helper()
	var offsets kadm.Offsets
	offsets.AddOffset(s.topic, 1, below, -1)
	deleted, err := s.admin.DeleteRecords(s.Context(), offsets)
	s.must(cmp.Or(err, deleted.Error()))
}

func (p *process) hasLost(count int64) {
	p.shop.Helper()
	if lost := p.lost.Load(); lost != count {
		p.shop.Errorf("%d records were reported lost, not %d", lost, count)
	}
}

func TestRecordsDeletedWhileTheGroupWasAwayAreCountedOnce(t *testing.T) {
	onBoth(t, func(s *shop) {
		s.usedBy("db")
		s.expire(5)
		back := s.process("db")
		reader := back.read()
		s.until("the loss is found though no record follows it", func() bool { return back.lost.Load() > 0 })
		s.until("the new position is committed", func() bool {
			commits, err := s.admin.FetchOffsets(s.Context(), s.group)
			return err == nil && commits[s.topic][1].At == 5
		})
		reader.Stop()
		reader = back.read()
		back.write(1)
		back.gets(reader, 1)
		back.hasLost(2)
	})
}

func TestRecordsDeletedBeforeTheFirstStartAreCounted(t *testing.T) {
	onBoth(t, func(s *shop) {
		p := s.process("db")
		p.write(5)
		s.expire(4)
		p.gets(p.read(), 1)
		p.hasLost(4)
	})
}

func TestRecordsDeletedAfterTheyWereReadAreNoLoss(t *testing.T) {
	onBoth(t, func(s *shop) {
		s.usedBy("db")
		s.expire(3)
		p := s.process("db")
		p.gets(p.read(), 2)
		p.hasLost(0)
	})
}

func TestRecordsDeletedUnderARunningMemberAreCounted(t *testing.T) {
	onBoth(t, func(s *shop) {
		p := s.process("db")
		var handled atomic.Int64
		database := make(chan struct{})
		resume := sync.OnceFunc(func() { close(database) })
		defer resume()
		_, err := p.Subscribe(p.Subscription, func(_ context.Context, records []bus.Record) error {
			handled.Add(int64(len(records)))
			<-database
			return nil
		})
		s.must(err)
		p.write(1)
		s.until("the handler is stuck", func() bool { return handled.Load() == 1 })
		for range 5 { // This is more than the client fetches ahead.
			bustest.Publish(s.T, p.Bus, bus.Record{Topic: message.Orders, Key: []byte("abc"), Value: make([]byte, 700<<10)})
		}
		s.expire(6)
		resume()
		s.until("each record is handled or counted", func() bool { return p.lost.Load() > 0 && handled.Load()+p.lost.Load() == 6 })

		before := handled.Load()
		p.write(1)
		s.until("the member goes on", func() bool { return handled.Load() == before+1 })
	})
}

func TestACommitBeyondTheEndSkipsNoRecord(t *testing.T) {
	onBoth(t, func(s *shop) {
		p := s.process("db")
		p.write(3)
		s.commit(10, "")
		p.gets(p.read(), 3)
		p.hasLost(0)
	})
}

func TestMembersJoinAndLeaveUnderLoadAndNoRecordIsMissed(t *testing.T) {
	onBoth(t, func(s *shop) {
		s.config.Partitions = 4
		writer, written := s.process(""), 0
		write := func() {
			var records []bus.Record
			for range 20 {
				records = append(records, bus.Record{Topic: message.Orders, Key: fmt.Append(nil, written)})
				written++
			}
			bustest.Publish(s.T, writer.Bus, records...)
		}
		var processes []*process
		var readers []*bustest.Reader
		for n := range 4 {
			p := s.process("db").claims(false)
			reader := bustest.Start(s.T, p.Bus, p.Subscription, 2) // A batch that failed may be in hand at a rebalance.
			processes, readers = append(processes, p), append(readers, reader)
			s.until("the new member has its share", func() bool { write(); return len(reader.SoFar()) > 0 })
			if n >= 2 {
				processes[n-2].Close()
			}
		}
		write()
		keys := map[string]bool{}
		for _, reader := range slices.Backward(readers) {
			for _, record := range reader.Records(s.T, writer.Bus) {
				keys[string(record.Key)] = true
			}
		}
		if len(keys) != written {
			s.Errorf("%d of %d records were handled", len(keys), written)
		}
		for _, p := range processes {
			if p.hasLost(0); p.fatal.Load() != nil {
				s.Error(*p.fatal.Load())
			}
		}
	})
}
