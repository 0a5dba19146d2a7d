package orders

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/engine"
	"ordersaga/internal/process/retry"
	"ordersaga/internal/store"
)

// A restore loses all changes since the backup, but the payment provider still has records of the money that moved in that time. On the
// first start after a restore, package reconcile compares those records with the restored data. This file stores the results of that
// comparison, and holds requests back until it is done.

const (
	// ComparisonWait is the default for Config.ComparisonWait. It is short, so that a slow provider cannot keep a restored shop closed.
	ComparisonWait = 20 * time.Second
	// comparisonTimeout applies while the provider's records cannot be read. For this long after startup, orders that may have lost changes
	// refuse refunds, shipments and cancellations.
	comparisonTimeout = time.Hour
	comparisonPoll    = 25 * time.Millisecond
)

// Recovery is the state of the comparison with the payment provider after a restore.
type Recovery struct {
	LostFrom   time.Time `json:"lostFrom" doc:"When the backup was taken. Changes from then until the restore are lost."`
	RestoredAt time.Time `json:"restoredAt"`
	ComparedAt time.Time `json:"comparedAt,omitzero" doc:"When the provider's records since the backup were read, or found not to exist."`
	NoRecords  bool      `json:"noRecords,omitempty" doc:"The provider has no statement, so no order is flagged for what was lost."`
	Failure    string    `json:"failure,omitempty" doc:"Why the latest attempt to read the records failed."`
}

type recoveryRow struct {
	Key string
	Recovery
}

// recoveries stores the Recovery in a single row, which the first attempt at a comparison creates.
var recoveries = store.NewTable("recovery",
	store.Text("key", func(r *recoveryRow) *string { return &r.Key }),
	store.JSON("recovery", func(r *recoveryRow) *Recovery { return &r.Recovery }),
).AddedBy(3)

// LostChanges lists the money movements of one order that the provider has records of, but the restored databases do not.
type LostChanges struct {
	OrderID   string
	Movements []order.LostMovement
}

// lostOrders has a row for each order that only the provider knows of, until the shop sends that order again.
var lostOrders = store.NewTable("lost_orders",
	store.Derived(func(l *LostChanges) string { return call.Fingerprint(l.OrderID) }, store.Text("fingerprint", store.Itself[string])),
	store.Text("order_id", func(l *LostChanges) *string { return &l.OrderID }),
	store.Rare("movements", func(l *LostChanges) *[]order.LostMovement { return &l.Movements }),
).AddedBy(3)

type earlyOrder struct{ OrderID string }

// earlyOrders lists the orders that were placed with an idempotency key after a restore, but before the comparison finished. Such an order
// may be a lost order that was resent and got a new id. The comparison finds it by the fingerprint that both ids share.
var earlyOrders = store.NewTable("early_orders",
	store.Derived(func(e *earlyOrder) string { return call.Fingerprint(e.OrderID) }, store.Text("fingerprint", store.Itself[string])),
	store.Text("order_id", func(e *earlyOrder) *string { return &e.OrderID }),
).AddedBy(3)

// comparison caches, in this process, how far the comparison with the provider after a restore has got.
type comparison struct {
	startedAt time.Time
	// attempted is set once any process is known to have tried the comparison. ended holds the result once the comparison has succeeded.
	attempted atomic.Bool
	ended     atomic.Pointer[Recovery]
}

// Recovery returns the state of the comparison after the latest restore, or nil if the database has never been restored.
func (s *Service) Recovery(ctx context.Context) (*Recovery, error) {
	if s.engine.BackupAt.IsZero() {
		return nil, nil
	}
	rows, err := recoveries.Find(ctx, s.engine.Reader(), s.engine.Name())
	recovery := &Recovery{LostFrom: s.engine.BackupAt, RestoredAt: s.engine.RestoredAt}
	switch {
	case len(rows) == 0:
	case rows[0].RestoredAt.Equal(recovery.RestoredAt):
		recovery = &rows[0].Recovery
		s.comparison.attempted.Store(true)
	// The row is from an earlier restore whose comparison never finished, so this comparison must cover that gap too.
	case rows[0].ComparedAt.IsZero():
		recovery.LostFrom = rows[0].LostFrom
	}
	return recovery, err
}

// KeepRecovery stores the state of the comparison after a restore, unless another process has already finished that comparison.
func (s *Service) KeepRecovery(ctx context.Context, recovery Recovery) error {
	return s.engine.Do(ctx, "keep the state of the recovery", &engine.Task{
		Need: func(b *engine.Batch) { recoveries.Need(b.Rows, s.engine.Name()) },
		Decide: func(b *engine.Batch) {
			stored := cmp.Or(recoveries.Get(b.Rows, s.engine.Name()), new(recoveryRow))
			if stored.ComparedAt.IsZero() || !stored.RestoredAt.Equal(recovery.RestoredAt) {
				recoveries.Put(b.Rows, &recoveryRow{s.engine.Name(), recovery})
			}
		},
	})
}

// NoteLostChanges records on each order the money movements that the restore lost. If the whole order was lost, its movements are kept in
// lostOrders until the shop sends the order again.
func (s *Service) NoteLostChanges(ctx context.Context, changes []LostChanges) error {
	tasks := make([]*engine.Task, len(changes))
	for i, lost := range changes {
		fingerprint := call.Fingerprint(lost.OrderID)
		idNow := func(b *engine.Batch) string {
			return cmp.Or(earlyOrders.Get(b.Rows, fingerprint), &earlyOrder{lost.OrderID}).OrderID
		}
		tasks[i] = &engine.Task{
			Need: func(b *engine.Batch) {
				if lostOrders.Need(b.Rows, fingerprint); earlyOrders.Need(b.Rows, fingerprint) {
					s.need(b, idNow(b))
				}
			},
			Decide: func(b *engine.Batch) {
				if o := s.get(b, idNow(b)); o != nil {
					s.change(b, o, func() order.Effect { return o.NoteLostMovements(lost.Movements, b.Now) })
				} else {
					lostOrders.Put(b.Rows, &lost)
				}
			},
		}
	}
	return s.engine.Do(ctx, "note what the provider has since the backup", tasks...)
}

// CountLostOrders counts the orders that the provider has records of, and that the shop has yet to send again.
func (s *Service) CountLostOrders(ctx context.Context) (int, error) {
	return lostOrders.Count(ctx, s.engine.Reader(), store.Query{})
}

// needLostOrder asks for the row that findLostOrder reads. It does nothing if the database has never been restored.
func (s *Service) needLostOrder(b *engine.Batch, id string) {
	if !s.engine.BackupAt.IsZero() {
		lostOrders.Need(b.Rows, call.Fingerprint(id))
	}
}

// findLostOrder returns the lost order that has the id's fingerprint, or nil.
func (s *Service) findLostOrder(b *engine.Batch, id string) *LostChanges {
	if s.engine.BackupAt.IsZero() {
		return nil
	}
	return lostOrders.Get(b.Rows, call.Fingerprint(id))
}

// awaitComparison blocks a request after a restore until the provider's records have been read, but no longer than Config.ComparisonWait
// after startup.
func (s *Service) awaitComparison(ctx context.Context) error {
	for s.comparisonIsPending() {
		recovery, err := s.Recovery(ctx)
		switch {
		case err != nil:
			return err
		case !recovery.ComparedAt.IsZero():
			s.comparison.ended.Store(recovery)
		case s.engine.Now().Sub(s.comparison.startedAt) >= s.config.ComparisonWait:
			return nil
		case !retry.Sleep(ctx, comparisonPoll):
			return ctx.Err()
		}
	}
	return nil
}

// comparisonIsPending reports whether the shop was restored and the provider's records have not been read yet. If no process has even tried
// by the end of engine.ResendWindow, it assumes that none is set up to read them, and returns false.
func (s *Service) comparisonIsPending() bool {
	return !s.engine.BackupAt.IsZero() && s.comparison.ended.Load() == nil &&
		(s.comparison.attempted.Load() || s.engine.Now().Before(s.engine.RestoredAt.Add(engine.ResendWindow)))
}

// uncompared reports whether an order may have lost money movements that the unfinished comparison has not found yet. It is always false
// once comparisonTimeout has passed since startup.
func (s *Service) uncompared(o *order.Order) bool {
	return s.comparison.attempted.Load() && s.comparisonIsPending() && s.engine.Restored(&o.Purchase) &&
		s.engine.Now().Sub(s.comparison.startedAt) < comparisonTimeout
}

// mayHaveLostCalls reports whether providers may have received calls about the order that a restore has wiped from the databases. An order
// that was placed after a successful comparison is known to be new, because the provider's records would have shown its charge. That does
// not apply if the order's payment starts as a hold, since the provider's statement does not list holds.
func (s *Service) mayHaveLostCalls(o *order.Order) bool {
	ended := s.comparison.ended.Load()
	knownToBeNew := ended != nil && !ended.NoRecords && o.PlacedAt.After(ended.ComparedAt) && o.CaptureMode == purchase.Immediately
	return s.engine.Restored(&o.Purchase) && !knownToBeNew
}
