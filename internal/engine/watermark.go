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

// Watermark raises a database's deployment.Record.Watermark soon after this process has changed the database. At startup, the watermarks
// reveal a database that was replaced by an older copy.
//
// It writes in transactions of its own. A counter in every commit would be exact, but all instances would queue for the counter's row.
type Watermark struct {
	store   store.Store
	service string
	// changed is set if a transaction may have written rows since the watermark was last raised.
	changed atomic.Bool
	// durable is the highest watermark that this process has seen stored, in Unix microseconds.
	durable atomic.Int64

	// writeLock is held while the record is written, and guards witnessed.
	writeLock *semaphore.Weighted
	// witnessed has the other databases' watermarks as this process last stored them.
	witnessed map[string]time.Time
}

// NewWatermark returns a Watermark that starts at found, the value stored in the database. It also returns a wrapper of the store that
// notices writes. The service's engine must use that wrapper.
func NewWatermark(opened store.Store, service string, found time.Time) (*Watermark, store.Store) {
	w := &Watermark{store: opened, service: service, writeLock: semaphore.NewWeighted(1)}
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
	if watched.wroteRows { // Note the change after an error too, since the commit may have succeeded anyway.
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

// Current raises the watermark if the database has changed, and returns it. If the database does not answer within currentWait, Current
// returns the last watermark that is known to be stored.
func (w *Watermark) Current(ctx context.Context) time.Time {
	ctx, cancel := context.WithTimeout(ctx, currentWait)
	defer cancel()
	_ = w.Advance(ctx, nil) // The next regular call of Advance tries again, and reports the outage.
	return w.Durable()
}

// Advance raises the watermark if the database has changed. It also stores any higher watermarks in others, which holds the watermarks of
// the other services' databases. If nothing has changed, it writes nothing.
func (w *Watermark) Advance(ctx context.Context, others map[string]time.Time) error {
	if err := w.writeLock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer w.writeLock.Release(1)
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
