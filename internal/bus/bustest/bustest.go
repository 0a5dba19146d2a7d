// Package bustest is the one conformance suite that every bus passes.
package bustest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/message"
	"ordersaga/test/testenv"
)

// Reader is a subscriber that keeps what it commits.
type Reader struct {
	bus.Subscription
	Stop func()

	mu       sync.Mutex
	records  []bus.Record
	failures int
}

// Subscribe starts a reader that fails its first so many batches, and ends with the test.
func Subscribe(t *testing.T, b bus.Bus, group string, failures int, topics ...message.Topic) *Reader {
	t.Helper()
	return Start(t, b, bus.Subscription{Group: group, Topics: topics}, failures)
}

// Start is Subscribe for any subscription.
func Start(t *testing.T, b bus.Bus, subscription bus.Subscription, failures int) *Reader {
	t.Helper()
	r := &Reader{Subscription: subscription, failures: failures}
	stop, err := b.Subscribe(r.Subscription, func(_ context.Context, records []bus.Record) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.failures--; r.failures >= 0 {
			return errors.New("the database is down")
		}
		r.records = append(r.records, records...)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	r.Stop = stop
	t.Cleanup(stop)
	return r
}

// Records returns all that the reader has committed once the bus's barrier has returned.
func (r *Reader) Records(t *testing.T, b bus.Bus) []bus.Record {
	t.Helper()
	testenv.Eventually(t, func() error { return b.Barrier(t.Context(), r.Subscription) })
	return r.SoFar()
}

// SoFar returns what the reader has committed, and waits for nothing.
func (r *Reader) SoFar() []bus.Record {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.records)
}

// Publish publishes as a relay does: again after every failure.
func Publish(t *testing.T, b bus.Bus, records ...bus.Record) (rejected []bus.Rejection) {
	t.Helper()
	testenv.Eventually(t, func() (err error) {
		rejected, err = b.Publish(t.Context(), records)
		return err
	})
	return rejected
}

const keys = 7

func numbered(topic message.Topic, from, to int) (records []bus.Record) {
	for n := from; n < to; n++ {
		records = append(records, bus.Record{Topic: topic, Key: fmt.Append(nil, "key", n%keys), Value: fmt.Append(nil, n)})
	}
	return records
}

// expect checks that the records are the numbered ones, and in order for each key.
func expect(t *testing.T, records []bus.Record, from, to int) {
	t.Helper()
	last := map[string]int{}
	for _, record := range records {
		n, _ := strconv.Atoi(string(record.Value))
		if before, seen := last[string(record.Key)]; seen && n != before+keys || !seen && (n < from || n >= from+keys) {
			t.Fatalf("%d came after %d", n, before)
		}
		last[string(record.Key)] = n
	}
	if len(records) != to-from {
		t.Errorf("got %d records, not %d", len(records), to-from)
	}
}

// Run checks what holds for every bus. Each call of open gives one with no records.
func Run(t *testing.T, open func(*testing.T) bus.Bus) {
	for name, test := range map[string]func(*testing.T, bus.Bus){
		"each group gets its own topics, in order for a key":       groups,
		"no later batch passes over one that failed":               failedBatch,
		"a group that comes back gets what it missed, and no more": resumption,
		"bytes and headers arrive as they were":                    bytesAndHeaders,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, open(t))
		})
	}
}

func groups(t *testing.T, b bus.Bus) {
	one, other := Subscribe(t, b, "one", 0, message.Orders), Subscribe(t, b, "other", 0, message.Orders, message.FraudEvents)
	Publish(t, b, numbered(message.Orders, 0, 5000)...)
	Publish(t, b, numbered(message.PaymentEvents, 0, 10)...)
	expect(t, one.Records(t, b), 0, 5000)
	expect(t, other.Records(t, b), 0, 5000)
	if lag, err := b.Lag(t.Context(), one.Subscription); lag != 0 || err != nil {
		t.Errorf("the lag is %d, %v", lag, err)
	}
}

func failedBatch(t *testing.T, b bus.Bus) {
	r := Subscribe(t, b, "one", 3, message.Orders)
	Publish(t, b, numbered(message.Orders, 0, 50)...)
	Publish(t, b, numbered(message.Orders, 50, 100)...)
	expect(t, r.Records(t, b), 0, 100)
}

func resumption(t *testing.T, b bus.Bus) {
	first := Subscribe(t, b, "one", 0, message.Orders)
	Publish(t, b, numbered(message.Orders, 0, 50)...)
	expect(t, first.Records(t, b), 0, 50)
	first.Stop()
	_, held := b.Publish(t.Context(), numbered(message.Orders, 50, 100))
	second := Subscribe(t, b, "one", 0, message.Orders)
	if held != nil {
		Publish(t, b, numbered(message.Orders, 50, 100)...)
	}
	expect(t, second.Records(t, b), 50, 100)
}

func bytesAndHeaders(t *testing.T, b bus.Bus) {
	r := Subscribe(t, b, "one", 0, message.Orders.DeadLetters())
	Publish(t, b, bus.Record{
		Topic: message.Orders.DeadLetters(), Key: []byte{0xff}, Value: []byte{0, 0xfe}, Headers: []bus.Header{
			{Key: "why", Value: []byte{1}},
		},
	})
	got := r.Records(t, b)
	const want = "orders.dlq [255] [0 254] [{why [1]}]"
	if len(got) != 1 || fmt.Sprintf("%s %v %v %v", got[0].Topic, got[0].Key, got[0].Value, got[0].Headers) != want {
		t.Errorf("got %+v", got)
	}
}
