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

// This file keeps what the payment provider's records say of the time between a backup and its restore.
// Package reconcile reads those records, in the first start after the restore.

const (
	// ComparisonWait is how long after a start requests wait for the records. A shop that is back must not stay closed for them.
	ComparisonWait = 20 * time.Second
	// comparisonPatience is how long after a start the orders that may have lost changes take no refund, shipment or cancellation
	// while the records cannot be read.
	comparisonPatience = time.Hour
	comparisonPoll     = 25 * time.Millisecond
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

// recoveries has one row, from the first attempt at a comparison on.
var recoveries = store.NewTable("recovery",
	store.Text("key", func(r *recoveryRow) *string { return &r.Key }),
	store.JSON("recovery", func(r *recoveryRow) *Recovery { return &r.Recovery }),
).AddedBy(3)

// LostChanges is what the provider's records have of one order, and the restored books lack.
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

// earlyOrders has the orders that were placed under a key before the provider's records had been read. Each may be a lost order
// under a new id, so the comparison must be able to find it by its fingerprint.
var earlyOrders = store.NewTable("early_orders",
	store.Derived(func(e *earlyOrder) string { return call.Fingerprint(e.OrderID) }, store.Text("fingerprint", store.Itself[string])),
	store.Text("order_id", func(e *earlyOrder) *string { return &e.OrderID }),
).AddedBy(3)

// comparison is what this process knows of the Recovery.
type comparison struct {
	startedAt time.Time
	// attempted is set once some process is known to try the comparison, and ended once that has succeeded.
	attempted atomic.Bool
	ended     atomic.Pointer[Recovery]
}

// Recovery returns nil for a database that has never been restored.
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
	case rows[0].ComparedAt.IsZero(): // The backup was taken before the comparison after an earlier restore had ended.
		recovery.LostFrom = rows[0].LostFrom
	}
	return recovery, err
}

// KeepRecovery stores the state of the comparison, unless another process has finished it.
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

// NoteLostChanges gives each order its lost movements. Those of an order that is itself lost are kept until it is sent again.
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

// needLostOrder asks for the row that findLostOrder reads. A database that has never been restored has none.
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

// awaitComparison holds a request back, in the first moments after a restore, until the provider's records have been read.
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

// comparisonIsPending reports a restored shop whose provider's records have yet to be read. If no process has tried to read them by the
// end of the resend window, the deployment has none that can, and the comparison is no longer waited for.
func (s *Service) comparisonIsPending() bool {
	return !s.engine.BackupAt.IsZero() && s.comparison.ended.Load() == nil &&
		(s.comparison.attempted.Load() || s.engine.Now().Before(s.engine.RestoredAt.Add(engine.ResendWindow)))
}

// uncompared reports that an order may have lost movements which a comparison that is under way has yet to find.
func (s *Service) uncompared(o *order.Order) bool {
	return s.comparison.attempted.Load() && s.comparisonIsPending() && s.engine.Restored(&o.Purchase) &&
		s.engine.Now().Sub(s.comparison.startedAt) < comparisonPatience
}

// mayHaveLostCalls reports that providers may have had calls about the order which the restore has lost. That is not so for an order
// that the provider's records show to be new. A statement lists no holds, so an order whose money is only held is never known to be new.
func (s *Service) mayHaveLostCalls(o *order.Order) bool {
	ended := s.comparison.ended.Load()
	knownToBeNew := ended != nil && !ended.NoRecords && o.PlacedAt.After(ended.ComparedAt) && o.CaptureMode == purchase.Immediately
	return s.engine.Restored(&o.Purchase) && !knownToBeNew
}
