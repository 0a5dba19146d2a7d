package dbossaga

import (
	"context"
	"fmt"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
)

type order struct {
	ID         string
	CustomerID string
	SKU        string
	Quantity   int
	TotalCents int64
}

// A step records its effect as one row, keyed by the order so that a repeat changes nothing.
type step struct {
	name   string
	table  string
	create string
	insert string
	values func(order) []any
}

var steps = []step{
	{
		name:   "reserve",
		table:  "reservations",
		create: `CREATE TABLE reservations (order_id text PRIMARY KEY, sku text NOT NULL, quantity integer NOT NULL)`,
		insert: `INSERT INTO reservations VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		values: func(o order) []any { return []any{o.ID, o.SKU, o.Quantity} },
	},
	{
		name:   "charge",
		table:  "payments",
		create: `CREATE TABLE payments (order_id text PRIMARY KEY, amount_cents bigint NOT NULL)`,
		insert: `INSERT INTO payments VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		values: func(o order) []any { return []any{o.ID, o.TotalCents} },
	},
	{
		name:   "ship",
		table:  "shipments",
		create: `CREATE TABLE shipments (order_id text PRIMARY KEY, customer_id text NOT NULL)`,
		insert: `INSERT INTO shipments VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		values: func(o order) []any { return []any{o.ID, o.CustomerID} },
	},
	{
		name:   "notify",
		table:  "notifications",
		create: `CREATE TABLE notifications (order_id text PRIMARY KEY, customer_id text NOT NULL)`,
		insert: `INSERT INTO notifications VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		values: func(o order) []any { return []any{o.ID, o.CustomerID} },
	},
}

type saga struct {
	runtime dbos.Context
	source  *dbos.DataSource
}

// fulfil is the workflow. Its tables share DBOS's pool, so RunAsTransaction commits a step's row and its
// checkpoint together. RunAsStep would take two commits, and is slower.
func (s *saga) fulfil(ctx dbos.Context, o order) (bool, error) {
	for _, step := range steps {
		_, err := dbos.RunAsTransaction(ctx, s.source, func(ctx context.Context, tx dbos.Tx) (bool, error) {
			_, err := tx.Exec(ctx, step.insert, step.values(o)...)
			return err == nil, err
		}, dbos.WithStepName(step.name))
		if err != nil {
			return false, fmt.Errorf("%s: %w", step.name, err)
		}
	}
	return true, nil
}

// complete runs the saga of the nth order to its end. The order's id is the workflow's idempotency key.
func (s *saga) complete(n int) error {
	o := order{
		// Ascending ids keep inserts at the edge of each index, which is the cheapest case.
		ID:         fmt.Sprintf("order-%012d", n),
		CustomerID: fmt.Sprintf("customer-%d", n),
		SKU:        fmt.Sprintf("SKU-%d", n%100),
		Quantity:   2,
		TotalCents: 500,
	}
	handle, err := dbos.RunWorkflow(s.runtime, s.fulfil, o, dbos.WithWorkflowID(o.ID))
	if err != nil {
		return fmt.Errorf("starting %s: %w", o.ID, err)
	}
	if _, err := handle.GetResult(); err != nil {
		return fmt.Errorf("running %s: %w", o.ID, err)
	}
	return nil
}
