// Package deadletters shows an operator the dead letters of all services as one list.
package deadletters

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"ordersaga/internal/engine"
	"ordersaga/internal/service"
	"ordersaga/internal/store"
)

// ErrNotWaiting is an id that names no dead letter, or one that has been dealt with.
var ErrNotWaiting = errors.New("no dead letter with this id is waiting")

// Queue is the dead letters of a set of services.
type Queue struct{ set *service.Set }

// New returns the set's queue.
func New(set *service.Set) *Queue { return &Queue{set: set} }

// Service names the service that holds a dead letter.
func Service(id string) string {
	name, _, _ := strings.Cut(id, "-")
	return name
}

// Count counts those that wait.
func (q *Queue) Count(ctx context.Context) (total int, err error) {
	for _, e := range q.set.Engines {
		count, err := e.CountDeadLetters(ctx)
		if err != nil {
			return 0, err
		}
		total += count
	}
	return total, nil
}

// List returns a page of those that wait, oldest first, without their records.
func (q *Queue) List(ctx context.Context, after store.Cursor, limit int) (store.Page[engine.DeadLetter], error) {
	var letters []*engine.DeadLetter
	for _, e := range q.set.Engines {
		// One more than the page holds shows whether there is a next. None may end early, or the merge would skip letters.
		query := store.Query{Index: engine.DeadLettersWaiting, After: after, Limit: limit + 1, MaxBytes: math.MaxInt, Omit: "record"}
		page, err := engine.DeadLetters.Page(ctx, e.Reader(), query)
		if err != nil {
			return page, err
		}
		letters = append(letters, page.Items...)
	}
	return engine.DeadLetters.PageOf(letters, engine.DeadLettersWaiting, after, limit)
}

// Letter returns one that waits, with its record.
func (q *Queue) Letter(ctx context.Context, id string) (*engine.DeadLetter, error) {
	letter, err := q.Find(ctx, id)
	if err == nil && letter.ParkedAt.IsZero() {
		return nil, ErrNotWaiting
	}
	return letter, err
}

// Find is Letter, but also returns one that has been dealt with.
func (q *Queue) Find(ctx context.Context, id string) (*engine.DeadLetter, error) {
	e := q.set.Engine(Service(id))
	if e == nil {
		return nil, ErrNotWaiting
	}
	found, err := engine.DeadLetters.Find(ctx, e.Reader(), id)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, ErrNotWaiting
	}
	return found[0], nil
}

// Replay sends dead letters to their topics again, with the corrected value if that is not nil.
// It returns the ids of those that were waiting.
func (q *Queue) Replay(ctx context.Context, ids []string, corrected []byte) ([]string, error) {
	return q.each(ids, func(e *engine.Engine, ids []string) ([]string, error) { return e.Replay(ctx, ids, corrected) })
}

// Discard drops dead letters. It returns the ids of those that were waiting.
func (q *Queue) Discard(ctx context.Context, ids []string) ([]string, error) {
	return q.each(ids, func(e *engine.Engine, ids []string) ([]string, error) { return e.Discard(ctx, ids) })
}

func (q *Queue) each(ids []string, act func(*engine.Engine, []string) ([]string, error)) ([]string, error) {
	cleared := []string{}
	for _, e := range q.set.Engines {
		own := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return Service(id) != e.Name() })
		if len(own) == 0 {
			continue
		}
		done, err := act(e, own)
		if err != nil {
			return nil, err
		}
		cleared = append(cleared, done...)
	}
	return cleared, nil
}
