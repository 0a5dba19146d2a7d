package storetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"ordersaga/internal/store"
)

func (s subject) post(payloads ...string) {
	change := store.Change{Table: store.Outbox.Spec}
	for _, payload := range payloads {
		row, err := store.Outbox.Encode(&store.OutboxRow{CreatedAt: time.Unix(1, 0), Messages: 1, Payload: payload})
		s.must(err)
		change.Inserts = append(change.Inserts, row)
	}
	s.must(s.write(change))
}

// Relay relays up to limit rows of the outbox, and returns their payloads. If meanwhile is not nil, it runs before they are deleted.
func Relay(s store.Store, limit int, meanwhile func(payloads []string) error) (payloads []string, err error) {
	err = s.Relay(context.Background(), limit, func(rows []store.Row) error {
		outboxRows, err := store.Outbox.Decode(rows)
		for _, row := range outboxRows {
			payloads = append(payloads, row.Payload)
		}
		if meanwhile != nil {
			err = errors.Join(err, meanwhile(payloads))
		}
		return err
	})
	return payloads, err
}

func (s subject) relayDeletes() {
	s.post("z", "y", "x")
	outage := errors.New("outage")
	if _, err := Relay(s.store, 9, func([]string) error { return outage }); !errors.Is(err, outage) {
		s.Errorf("got %v", err)
	}
	var got [][]string
	for _, meanwhile := range []func([]string) error{nil, func([]string) error { s.post("late"); return nil }, nil, nil} {
		payloads, err := Relay(s.store, 2, meanwhile)
		s.must(err)
		got = append(got, payloads)
	}
	if fmt.Sprint(got) != "[[z y] [x] [late] []]" {
		s.Errorf("relayed %v", got)
	}
}

func (s subject) trims() {
	s.post(slices.Repeat([]string{"old"}, 600)...)
	s.post("kept")
	newest, err := store.Outbox.Page(s.Context(), store.Latest(s.store), store.Query{Descending: true, Limit: 2})
	s.must(err)
	s.must(s.store.Trim(s.Context(), newest.Items[1].ID))
	if left, err := Relay(s.store, 9, nil); err != nil || !slices.Equal(left, []string{"kept"}) {
		s.Errorf("left %v, %v", left, err)
	}
}

func (s subject) concurrentRelays() { relayTogether(slices.Repeat([]subject{s}, 3)) }

func relayTogether(relays []subject) {
	var want, got []string
	for i := range 40 {
		want = append(want, fmt.Sprint(i))
	}
	relays[0].post(want...)
	var mu sync.Mutex
	var group sync.WaitGroup
	for _, s := range relays {
		group.Go(func() {
			for more := true; more; {
				payloads, err := Relay(s.store, 3, func(payloads []string) error {
					mu.Lock()
					defer mu.Unlock()
					got = append(got, payloads...)
					return nil
				})
				if err != nil {
					s.Error(err)
					return
				}
				more = len(payloads) > 0
			}
		})
	}
	group.Wait()
	if !slices.Equal(got, want) {
		relays[0].Errorf("relayed %v", got)
	}
}
