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

// A service erases an order in two stages. It first commits the order's row in Erasures, from when on each message about
// the order is made anonymous before the service sees it. It then rewrites the rows that it has. The message that announced
// the erasure is acknowledged only after both, so a crash between them repeats them.

// Erasure says that an order's personal data must not be kept.
type Erasure struct {
	OrderID  string
	ErasedAt time.Time
	// PlacedAt is not stored, and is known only to the services that read the orders topic.
	PlacedAt time.Time
}

// Erasures is in every service's schema.
var Erasures = store.NewTable("erasures",
	store.Text("order_id", func(e *Erasure) *string { return &e.OrderID }),
	store.Time("erased_at", func(e *Erasure) *time.Time { return &e.ErasedAt }),
).AddedBy(2)

// Eraser removes the personal data of some orders, by their ids, from a service's rows. It may be given an order again.
type Eraser func(ctx context.Context, erasures map[string]*Erasure) error

// OnErasure names the erasers of a service that stores personal data from its messages. They run in this order.
func (e *Engine) OnErasure(erasers ...Eraser) { e.erasers = erasers }

// erasureTypeBeside picks the type that travels on a topic which the service reads anyway.
func erasureTypeBeside(read []message.Type) message.Type {
	if slices.ContainsFunc(read, func(t message.Type) bool { return slices.Contains(saga.TopicsOf(t), message.Orders) }) {
		return message.EraseOrder
	}
	return message.OrderErased
}

// taskFor returns nil for a message that asks nothing of the service.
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

// carryOutErasures does both stages for those of the tasks that announce an erasure.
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
	if err := e.wantCompaction(ctx); err != nil {
		return err
	}
	for _, erase := range append(slices.Clone(e.erasers), e.eraseDeadLetters) {
		// A damaged row must not stop the service's messages. The engine has logged it, and reconciliation fails on it.
		if err := erase(ctx, erasures); err != nil && !errors.Is(err, ErrPoison) {
			return fmt.Errorf("erasing personal data: %w", err)
		}
	}
	return nil
}

// awaitOtherInstances outlasts their transactions that have looked in Erasures too early, and may be adding rows.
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

// Edit decides on the row of each key that has one, in shared commits. After ErrPoison all rows but the damaged ones are done.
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

func (e *Engine) wantCompaction(ctx context.Context) error {
	_, err := e.AmendDeployment(ctx, func(record *deployment.Record) { record.NeedsCompaction = true })
	return err
}

// Compact rewrites the database's files if anything has been erased since it last did. The engine must have stopped.
func (e *Engine) Compact(ctx context.Context) error {
	record, err := StoredDeployment(ctx, e.Store, e.Name())
	if err != nil || !record.NeedsCompaction {
		return err
	}
	e.Log.Info("rewriting the database without what was erased")
	if err := e.Store.Compact(ctx); err != nil {
		return fmt.Errorf("rewriting the database of %s without what was erased: %w", e.Name(), err)
	}
	if oldest, err := e.outboxEnd(ctx, false); err != nil || oldest != 0 {
		return err // Those messages may be from before the erasure, so the next stop compacts again.
	}
	record.NeedsCompaction = false
	return e.Step(ctx, []*Task{{
		Need:   func(b *Batch) { Deployments.Need(b.Rows, e.Name()) },
		Decide: func(b *Batch) { Deployments.Put(b.Rows, &record) },
	}})
}
