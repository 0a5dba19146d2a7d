package backup

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"ordersaga/internal/domain/deployment"
	"ordersaga/internal/engine"
	"ordersaga/internal/ops/archive"
	"ordersaga/internal/store"
)

// ErrNotEmpty refuses a store that a service has run on.
var ErrNotEmpty = errors.New("is not empty")

// Target is a store to restore a service's database into.
type Target struct {
	Schema store.Schema
	Store  store.Store
	// Location says where the store is, for an operator.
	Location string
}

// loading is a Target during a restore.
type loading struct {
	Target
	// mark is the store's deployment record until the restore ends. It stops `serve`, and names the restore that may write.
	mark deployment.Record
	// archived is the record that the archive has.
	archived deployment.Record
}

// Restore loads the rest of an archive into a target for each of its services, and reports the rows of each chunk as it goes.
// The stores must be empty, or hold only what an unfinished restore has left. After an error no service starts on any that was changed.
func Restore(ctx context.Context, from *archive.Reader, targets []Target, loaded func(rows int)) error {
	loadings, restoreID := make([]*loading, len(targets)), rand.Text()
	for i, target := range targets {
		loadings[i] = &loading{Target: target, mark: deployment.Record{Service: target.Schema.Service, ID: restoreID, Restoring: true}}
	}
	for _, stage := range []func(*loading, context.Context) error{(*loading).checkEmpty, (*loading).begin, (*loading).clear} {
		for _, l := range loadings {
			if err := stage(l, ctx); err != nil {
				return l.Explain(err)
			}
		}
	}
	for chunk, err := range from.Chunks() {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		l := loadings[slices.IndexFunc(loadings, func(l *loading) bool { return l.Schema.Service == chunk.Service })]
		if err := l.load(ctx, chunk, from.TakenAt); err != nil {
			return l.Explain(err)
		}
		loaded(chunk.Count)
	}
	return finish(ctx, loadings, from.TakenAt)
}

// Explain names the store that an error is about.
func (t Target) Explain(err error) error {
	if errors.Is(err, ErrNotEmpty) {
		return fmt.Errorf("the %s database (%s) %w, and nothing has been restored; "+
			"give a new --data folder or an empty PostgreSQL database", t.Schema.Service, t.Location, err)
	}
	return fmt.Errorf("restoring the %s database (%s): %w", t.Schema.Service, t.Location, err)
}

// checkEmpty lets pass the record and the checkpoint that a refused start leaves, since no service has run on that store.
func (l *loading) checkEmpty(ctx context.Context) error {
	record, err := engine.StoredDeployment(ctx, l.Store, l.Schema.Service)
	if err != nil || record.Restoring {
		return err
	}
	for _, table := range l.Schema.Tables {
		rows, err := store.Latest(l.Store).Scan(ctx, table, store.Query{Limit: 1})
		if err != nil {
			return err
		}
		if neverStarted := table == engine.Deployments.Spec && record.Peers == nil; len(rows) > 0 && !neverStarted && table != engine.Conversions.Spec {
			return ErrNotEmpty
		}
	}
	return nil
}

func (l *loading) begin(ctx context.Context) error {
	row, err := engine.Deployments.Encode(&l.mark)
	if err != nil {
		return err
	}
	return l.Store.Update(ctx, func(tx store.Tx) error {
		records, err := l.lockRecord(ctx, tx)
		if err != nil {
			return err
		}
		if len(records) > 0 && records[0].Peers != nil {
			return errors.New("a service or another restore has begun to use it")
		}
		return tx.Write(ctx, []store.Change{{Table: engine.Deployments.Spec, Appends: []store.Row{row}, Rewrites: []store.Row{row}}})
	})
}

func (l *loading) lockRecord(ctx context.Context, tx store.Tx) ([]*deployment.Record, error) {
	rows, err := tx.Lock(ctx, engine.Deployments.Spec, []string{l.Schema.Service})
	if err != nil {
		return nil, err
	}
	return engine.Deployments.Decode(rows)
}

// write commits a change, unless a later restore has taken the store over.
func (l *loading) write(ctx context.Context, change store.Change) error {
	return l.Store.Update(ctx, func(tx store.Tx) error {
		records, err := l.lockRecord(ctx, tx)
		if err != nil {
			return err
		}
		if len(records) == 0 || records[0].ID != l.mark.ID {
			return errors.New("another restore has begun to use it")
		}
		return tx.Write(ctx, []store.Change{change})
	})
}

// clear removes what an unfinished restore has left.
func (l *loading) clear(ctx context.Context) error {
	for _, table := range l.Schema.Tables {
		if table == engine.Deployments.Spec || table == store.Outbox.Spec {
			continue
		}
		for query := (store.Query{Limit: archive.ChunkRows, MaxBytes: store.PageBytes}); ; {
			rows, err := store.Latest(l.Store).Scan(ctx, table, query)
			if err != nil {
				return err
			} else if len(rows) == 0 {
				break
			}
			deletion := store.Change{Table: table}
			for _, row := range rows {
				deletion.Deletes = append(deletion.Deletes, row[0].Text)
			}
			if err := l.write(ctx, deletion); err != nil {
				return err
			}
			query.After = table.CursorAt(nil, rows[len(rows)-1])
		}
	}
	return l.Store.Trim(ctx, math.MaxInt64-1)
}

func (l *loading) load(ctx context.Context, chunk archive.Chunk, takenAt time.Time) error {
	table, rows, err := chunk.Rows(l.Schema)
	if err != nil {
		return err
	}
	if table != engine.Deployments.Spec {
		return l.write(ctx, store.Change{Table: table, Inserts: engine.Restorable(table, rows, takenAt)})
	}
	records, err := engine.Deployments.Decode(rows)
	for _, record := range records {
		if record.Service == l.Schema.Service {
			l.archived = *record
		}
	}
	return err
}

// finish replaces each mark by a record that knows the other restored databases, and no others.
func finish(ctx context.Context, loadings []*loading, takenAt time.Time) error {
	now := engine.Clock()
	if !now.After(takenAt) { // This machine's clock is behind.
		now = takenAt.Add(time.Microsecond)
	}
	databases := make([]deployment.Database, len(loadings))
	for i, l := range loadings {
		l.archived.Service, l.archived.ID = l.Schema.Service, cmp.Or(l.archived.ID, rand.Text())
		databases[i].Record = l.archived.Restored(now)
		databases[i].BackupAt = takenAt
	}
	// This takes a commit for each store, so an interrupt may as well wait for it.
	ctx = context.WithoutCancel(ctx)
	for i, l := range loadings {
		record := databases[i].Record
		record.RecordPeers(databases)
		row, err := engine.Deployments.Encode(&record)
		if err == nil {
			err = l.write(ctx, store.Change{Table: engine.Deployments.Spec, Rewrites: []store.Row{row}})
		}
		if err != nil {
			return l.Explain(err)
		}
	}
	return nil
}
