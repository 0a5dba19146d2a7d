package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"ordersaga/internal/domain/deployment"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/store"
)

// A service erases an order in two stages. First it commits a row for the order in Erasures. From then on, each message about the order is
// made anonymous before the service sees it. Second, it rewrites the rows that it already has for the order. The message that announced the
// erasure is acknowledged only after both stages, so after a crash both are repeated.

// Erasure says that an order's personal data must not be kept.
type Erasure struct {
	OrderID  string
	ErasedAt time.Time
	// PlacedAt is when the order was placed. It is not stored, and is set only in the services that read the orders topic.
	PlacedAt time.Time
}

// Erasures is the table of erased orders. Every service has one.
var Erasures = store.NewTable("erasures",
	store.Text("order_id", func(e *Erasure) *string { return &e.OrderID }),
	store.Time("erased_at", func(e *Erasure) *time.Time { return &e.ErasedAt }),
).AddedBy(2)

// Eraser removes the personal data of orders from a service's rows. The map's keys are order ids. It must be safe to repeat.
type Eraser func(ctx context.Context, erasures map[string]*Erasure) error

// OnErasure sets the erasers of a service that stores personal data. They run in the order given.
func (e *Engine) OnErasure(erasers ...Eraser) { e.erasers = erasers }

// erasureTypeFor picks which of the two message types that announce an erasure a service will read. It picks the type whose topic the
// service already reads, so that the service needs no further subscription.
func erasureTypeFor(read []message.Type) message.Type {
	if slices.ContainsFunc(read, func(t message.Type) bool { return slices.Contains(saga.TopicsOf(t), message.Orders) }) {
		return message.EraseOrder
	}
	return message.OrderErased
}

// taskFor returns the task that handles a message, or nil if there is nothing to do. If the message has personal data and its order has
// been erased, the service's handler gets an anonymous copy.
func (e *Engine) taskFor(m *message.Message) *Task {
	if m.Type == e.reading.erasure {
		erasure := &Erasure{OrderID: m.OrderID, ErasedAt: m.Time}
		if m.Purchase != nil {
			erasure.PlacedAt = m.PlacedAt
		}
		return &Task{erasure: erasure, Decide: func(b *Batch) { Erasures.Append(b.Rows, erasure) }}
	}
	task := e.reading.handle(m)
	if task == nil || len(e.erasers) == 0 || !m.Personal() {
		return task
	}
	chosen := func(b *Batch) *Task {
		if erasure := Erasures.Get(b.Rows, m.OrderID); erasure != nil {
			return e.reading.handle(m.Anonymous(erasure.ErasedAt))
		}
		return task
	}
	return &Task{
		Need: func(b *Batch) {
			if !Erasures.Need(b.Rows, m.OrderID) {
				return
			}
			if task := chosen(b); task != nil && task.Need != nil {
				task.Need(b)
			}
		},
		Decide: func(b *Batch) {
			if task := chosen(b); task != nil {
				task.Decide(b)
			}
		},
	}
}

// carryOutErasures finds the tasks that announce an erasure, commits their rows in Erasures, and then runs the service's erasers.
func (e *Engine) carryOutErasures(ctx context.Context, tasks []*Task) error {
	var announcements []*Task
	erasures := map[string]*Erasure{}
	for _, task := range tasks {
		if task.erasure != nil {
			announcements, erasures[task.orderID] = append(announcements, task), task.erasure
		}
	}
	if len(announcements) == 0 {
		return nil
	}
	if err := e.submit(ctx, announcements); err != nil {
		return err
	}
	err := e.erase(ctx, erasures)
	e.report(ctx, "erasing", err)
	return err
}

func (e *Engine) erase(ctx context.Context, erasures map[string]*Erasure) error {
	if err := e.awaitOtherInstances(ctx); err != nil {
		return err
	}
	if err := e.requestCompaction(ctx); err != nil {
		return err
	}
	for _, erase := range append(slices.Clone(e.erasers), e.eraseDeadLetters) {
		// Ignore ErrPoison, so that a damaged row does not block all later messages. The engine has logged the row, and reconciliation will
		// fail on it.
		if err := erase(ctx, erasures); err != nil && !errors.Is(err, ErrPoison) {
			return fmt.Errorf("erasing personal data: %w", err)
		}
	}
	return nil
}

// awaitOtherInstances waits for the open transactions of other instances to end. Such a transaction may have read Erasures before the
// erasure was committed, and may still add personal data, which the erasers must then find.
func (e *Engine) awaitOtherInstances(ctx context.Context) error {
	if e.Alone {
		return nil
	}
	release, err := e.Store.Hold(ctx)
	if err != nil {
		return fmt.Errorf("waiting for other instances before an erasure: %w", err)
	}
	return release()
}

// EraseRows returns the Eraser of a table whose keys are order ids, or begin with one.
func EraseRows[R any](e *Engine, table *store.Table[R], erase func(row *R, erasedAt time.Time)) Eraser {
	return func(ctx context.Context, erasures map[string]*Erasure) error {
		keys, err := keysOfOrders(ctx, e.Store, table, slices.Sorted(maps.Keys(erasures)))
		if err != nil {
			return err
		}
		return Edit(ctx, e, "erase an order", table, keys, func(b *Batch, key string, row *R) {
			erase(row, erasures[store.KeyHead(key)].ErasedAt)
			table.Rewrite(b.Rows, row)
		})
	}
}

func keysOfOrders[R any](ctx context.Context, from store.Store, table *store.Table[R], ids []string) (keys []string, err error) {
	if table.Columns[0].Name == "order_id" {
		return ids, nil
	}
	err = from.View(ctx, func(reader store.Reader) error {
		for _, id := range ids {
			query := store.Query{Where: table.Under(id), Limit: DefaultMaxBatch}
			for more := true; more; more = query.After != nil {
				some, next, err := table.PageKeys(ctx, reader, query)
				if err != nil {
					return err
				}
				keys, query.After = append(keys, some...), next
			}
		}
		return nil
	})
	return keys, err
}

// Edit calls decide for the row of each key, in batches, and skips keys that have no row. If it returns ErrPoison, some rows are damaged,
// and all the other rows have been edited.
func Edit[R any](ctx context.Context, e *Engine, name string, table *store.Table[R], keys []string, decide func(*Batch, string, *R)) error {
	var damaged error
	for some := range slices.Chunk(keys, DefaultMaxBatch) {
		tasks := make([]*Task, len(some))
		for i, key := range some {
			tasks[i] = &Task{
				Need: func(b *Batch) { table.Need(b.Rows, key) },
				Decide: func(b *Batch) {
					if row := table.Get(b.Rows, key); row != nil {
						decide(b, key, row)
					}
				},
			}
		}
		if err := e.Do(ctx, name, tasks...); errors.Is(err, ErrPoison) {
			damaged = err
		} else if err != nil {
			return err
		}
	}
	return damaged
}

func (e *Engine) requestCompaction(ctx context.Context) error {
	_, err := e.AmendDeployment(ctx, func(record *deployment.Record) { record.NeedsCompaction = true })
	return err
}

// Compact rewrites the database's files, so that erased data does not linger in them. It does nothing unless something has been erased
// since the last compaction. The engine must have stopped.
func (e *Engine) Compact(ctx context.Context) error {
	record, err := StoredDeployment(ctx, e.Store, e.Name())
	if err != nil || !record.NeedsCompaction {
		return err
	}
	e.Log.Info("compacting the database to remove erased data from its files")
	if err := e.Store.Compact(ctx); err != nil {
		return fmt.Errorf("compacting the database of %s to remove erased data: %w", e.Name(), err)
	}
	if oldest, err := e.outboxEnd(ctx, false); err != nil || oldest != 0 {
		// Messages in the outbox may still hold erased data. Leave NeedsCompaction set, so that the next shutdown compacts again.
		return err
	}
	return e.Step(ctx, []*Task{{
		Need: func(b *Batch) { Deployments.Need(b.Rows, e.Name()) },
		Decide: func(b *Batch) { // The record is read again, because another process may have changed it during the compaction.
			current := Deployments.Get(b.Rows, e.Name())
			current.NeedsCompaction = false
			Deployments.Put(b.Rows, current)
		},
	}})
}
