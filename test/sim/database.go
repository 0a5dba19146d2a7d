package sim

import (
	"context"
	"slices"

	"ordersaga/internal/store"
	"ordersaga/internal/store/memory"
)

// database is a service's store, which outlives its processes. It keeps a copy of the committed
// rows that the checker reads, as an operator would read the tables.
type database struct {
	schema  store.Schema
	store   *memory.Store
	rows    map[string]map[string]store.Row
	parcels int
}

var watched = []string{"orders", "reservations", "products", "payments", "shipments", "notifications"}

func newDatabase(schema store.Schema) *database {
	return &database{schema: schema, store: memory.New(schema), rows: map[string]map[string]store.Row{}}
}

func (d *database) observe(changes []store.Change) {
	for _, change := range changes {
		name := change.Table.Name
		if change.Table == store.Outbox.Spec {
			d.parcels += len(change.Inserts)
		}
		if !slices.Contains(watched, name) {
			continue
		}
		if d.rows[name] == nil {
			d.rows[name] = map[string]store.Row{}
		}
		for _, row := range slices.Concat(change.Inserts, change.Updates) {
			d.rows[name][row[0].Text] = row
		}
	}
}

func (w *world) database(service string) *database {
	return w.databases[slices.IndexFunc(w.databases, func(d *database) bool { return d.schema.Service == service })]
}

// cell reads a column that is not fixed. It is the zero Value if there is no such row.
func (d *database) cell(table, key, column string) store.Value {
	row := d.rows[table][key]
	if row == nil {
		return store.Value{}
	}
	spec := d.schema.Tables[slices.IndexFunc(d.schema.Tables, func(s *store.Spec) bool { return s.Name == table })]
	return row[spec.Position(column)]
}

// callsWait reports whether any row of any service waits on a call.
func (w *world) callsWait() bool {
	for service, table := range map[string]string{"payment": "payments", "shipping": "shipments", "notification": "notifications"} {
		d := w.database(service)
		for key := range d.rows[table] {
			if d.cell(table, key, "due_at").Int != 0 {
				return true
			}
		}
	}
	return false
}

// connection is one process's way to its database, with all that can go wrong on it.
type connection struct {
	store.Store
	p *process
}

type recordingTx struct {
	store.Tx
	written *[]store.Change
}

func (r recordingTx) Write(ctx context.Context, changes []store.Change) error {
	*r.written = changes
	return r.Tx.Write(ctx, changes)
}

func (c connection) Update(ctx context.Context, work func(store.Tx) error) error {
	w := c.p.world
	var written []store.Change
	err := c.Store.Update(ctx, func(tx store.Tx) error {
		switch err := work(recordingTx{tx, &written}); {
		case err != nil:
			return err
		case !c.p.survives(), w.fault("failed commit", 1):
			return errFault
		case w.fault("conflict", 1):
			return store.ErrConflict
		}
		return nil
	})
	if err != nil {
		return err
	}
	c.p.db.observe(written)
	if !c.p.survives() || w.fault("commit that reports failure", 1) {
		return errFault
	}
	return nil
}

func (c connection) Relay(ctx context.Context, limit int, publish func([]store.Row) error) error {
	relayed := 0
	err := c.Store.Relay(ctx, 1+c.p.world.rng.IntN(min(limit, 8)), func(rows []store.Row) error {
		if err := publish(rows); err != nil {
			return err
		}
		if !c.p.survives() {
			return errFault
		}
		relayed = len(rows)
		return nil
	})
	c.p.db.parcels -= relayed
	return err
}
