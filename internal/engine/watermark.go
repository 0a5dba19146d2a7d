package engine

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"ordersaga/internal/domain/deployment"
	"ordersaga/internal/store"
)

// Watermark keeps a database's deployment.Record.Watermark up with the commits of this process. It writes in transactions of its
// own, so that no batch of orders waits for another instance's lock on the record.
type Watermark struct {
	store   store.Store
	service string
	// changed says that a transaction has ended since the watermark was last raised.
	changed atomic.Bool
	// durable is the highest watermark that this process has seen stored, in Unix microseconds.
	durable atomic.Int64

	// turn is held during a write, and guards witnessed.
	turn *semaphore.Weighted
	// witnessed has the other databases' watermarks as this process last stored them.
	witnessed map[string]time.Time
}

// NewWatermark takes the watermark that the database has. It also returns the store that the service's engine must use,
// so that its commits are noticed.
func NewWatermark(opened store.Store, service string, found time.Time) (*Watermark, store.Store) {
	w := &Watermark{store: opened, service: service, turn: semaphore.NewWeighted(1)}
	w.remember(found)
	return w, watchedStore{opened, w}
}

type watchedStore struct {
	store.Store
	watermark *Watermark
}

func (s watchedStore) Update(ctx context.Context, work func(store.Tx) error) error {
	var watched watchedTx
	err := s.Store.Update(ctx, func(tx store.Tx) error {
		watched.Tx = tx
		return work(&watched)
	})
	if watched.wroteRows { // Also after an error, which may hide a commit.
		s.watermark.changed.Store(true)
	}
	return err
}

type watchedTx struct {
	store.Tx
	wroteRows bool
}

func (t *watchedTx) Write(ctx context.Context, changes []store.Change) error {
	t.wroteRows = slices.ContainsFunc(changes, func(change store.Change) bool { return change.Table != Deployments.Spec })
	return t.Tx.Write(ctx, changes)
}

func (w *Watermark) remember(watermark time.Time) {
	if !watermark.IsZero() {
		w.durable.Store(watermark.UnixMicro())
	}
}

// Durable returns a watermark that the database is known to have stored, or the zero time. It does not wait for the database.
func (w *Watermark) Durable() time.Time {
	if micros := w.durable.Load(); micros != 0 {
		return time.UnixMicro(micros).UTC()
	}
	return time.Time{}
}

// Stored reads the watermark from the database.
func (w *Watermark) Stored(ctx context.Context) (time.Time, error) {
	record, err := StoredDeployment(ctx, w.store, w.service)
	return record.Watermark, err
}

// currentWait is how long Current waits for the database.
const currentWait = time.Second

// Current is Durable, after raising the watermark if the database has changed. If the database does not answer, an earlier one serves.
func (w *Watermark) Current(ctx context.Context) time.Time {
	ctx, cancel := context.WithTimeout(ctx, currentWait)
	defer cancel()
	_ = w.Advance(ctx, nil) // The next regular call of Advance tries again, and reports the outage.
	return w.Durable()
}

// Advance raises the watermark if the database has changed, and stores those of the other databases that have risen.
// While nothing changes, it writes nothing.
func (w *Watermark) Advance(ctx context.Context, others map[string]time.Time) error {
	if err := w.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer w.turn.Release(1)
	changed := w.changed.Swap(false)
	if !changed && (others == nil || maps.Equal(others, w.witnessed)) {
		return nil
	}
	record, err := AmendStoredDeployment(ctx, w.store, w.service, func(record *deployment.Record) {
		if record.Witness(others); changed {
			record.RaiseWatermark(Clock())
		}
	})
	if err != nil {
		w.changed.CompareAndSwap(false, changed)
		return err
	}
	if w.remember(record.Watermark); others != nil {
		w.witnessed = others
	}
	return nil
}
