package storetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"ordersaga/internal/store"
)

func (s subject) largePages() {
	for i, letters := range []int{10, 10, 2000, 300, 300, 10} {
		// Each letter takes two bytes, so a store that counted letters would give longer pages.
		s.must(s.insert(Thing{Key: fmt.Sprint(i), Owner: "ann", Count: int64(i), Tags: []string{strings.Repeat("é", letters)}}))
	}
	for want, query := range map[string]store.Query{
		"012 34 5":  {Limit: 9},
		"543 2 10":  {Limit: 9, Index: byOwner, Where: []store.Condition{store.TextIs("owner", store.Equal, "ann")}, Descending: true},
		"01 2 34 5": {Limit: 2},
		"012345":    {Limit: 9, Omit: "tags"},
	} {
		var pages []string
		query.MaxBytes = 1000
		for more := true; more; more = query.After != nil {
			page, err := things.Page(s.Context(), store.Latest(s.store), query)
			s.must(err)
			keys := ""
			for _, thing := range page.Items {
				keys += thing.Key
			}
			pages, query.After = append(pages, keys), page.Next
		}
		if got := strings.Join(pages, " "); got != want {
			s.Errorf("the pages were %q, not %q", got, want)
		}
	}
}

func (s subject) largeBatches() {
	megabyte, keys := strings.Repeat("x", 1<<20), []string{"a", "b", "c", "d", "e"}
	for _, key := range keys {
		s.must(s.insert(Thing{Key: key, Note: megabyte}))
	}
	load := func(bounded bool, keys ...string) error {
		return s.store.Update(s.Context(), func(tx store.Tx) error {
			w := store.NewWorkspace(Schema)
			if bounded {
				w.Bound()
			}
			// The bound is on all of a batch's loads together.
			for some := range slices.Chunk(keys, 3) {
				for _, key := range some {
					things.Need(w, key)
				}
				if err := w.LoadNext(s.Context(), tx); err != nil {
					return err
				}
			}
			if slices.ContainsFunc(keys, func(key string) bool { return things.Get(w, key) == nil }) {
				return errors.New("a row that exists was taken for absent")
			}
			return nil
		})
	}
	s.must(errors.Join(load(true, keys[:3]...), load(false, keys...)))
	if err := load(true, keys...); !errors.Is(err, store.ErrTooLarge) {
		s.Errorf("loading too much gave %v", err)
	}

	s.post(megabyte, megabyte, megabyte)
	for _, want := range []int{2, 1} {
		if payloads, err := Relay(s.store, 9, nil); err != nil || len(payloads) != want {
			s.Errorf("relayed %d rows, not %d: %v", len(payloads), want, err)
		}
	}
}

// hangTimeout only ends a test that would hang.
const hangTimeout = 30 * time.Second

// reportsLeaveRoom begins more reports than any store has readers, and holds those that get one.
func (s subject) reportsLeaveRoom() {
	ctx, cancel := context.WithTimeout(s.Context(), hangTimeout)
	var reports, asked sync.WaitGroup
	defer reports.Wait()
	defer cancel()
	for range 8 {
		asked.Add(1)
		// Each report is either running or waiting by the time that its context is first waited on.
		watched := &watchedContext{Context: ctx, waited: sync.OnceFunc(asked.Done)}
		reports.Go(func() {
			_ = s.store.Report(watched, func(store.Reader) error { <-watched.Done(); return nil }) // It ends by being cancelled.
		})
	}
	asked.Wait()
	for range 20 {
		_, err := things.Find(ctx, store.Latest(s.store), "a")
		s.must(err)
	}
}

type watchedContext struct {
	context.Context
	waited func()
}

func (w *watchedContext) Done() <-chan struct{} {
	w.waited()
	return w.Context.Done()
}

func (s subject) abandonedReads() {
	s.must(s.insert(Thing{Key: "a"}))
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	var scanErr error
	_ = s.store.Report(ctx, func(reader store.Reader) error { // Only the scan's own error counts.
		_, err := things.Page(ctx, reader, store.Query{Limit: 1}) // A statement that is prepared already must fail too.
		s.must(err)
		cancel()
		_, scanErr = things.Page(ctx, reader, store.Query{Limit: 1})
		return scanErr
	})
	if scanErr == nil {
		s.Error("the scan ran after its context had ended")
	}
	for range 8 { // Every connection can still be used.
		s.holds(store.Latest(s.store), Thing{Key: "a"})
	}
}
