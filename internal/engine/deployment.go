package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"time"

	"ordersaga/internal/domain/deployment"
	"ordersaga/internal/domain/fraud"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/store"
)

// Deployments is the table that says which deployment a database belongs to. Every service has this table, with a single row.
var Deployments = store.NewTable("deployment",
	store.Text("service", func(r *deployment.Record) *string { return &r.Service }),
	store.Text("id", func(r *deployment.Record) *string { return &r.ID }).Fixed(),
	store.Text("mark", func(r *deployment.Record) *string { return &r.Mark }).Optional(),
	store.Flag("new", func(r *deployment.Record) *bool { return &r.New }),
	store.Text("provider", func(r *deployment.Record) *string { return &r.Provider }).Optional(),
	store.Text("bus", func(r *deployment.Record) *string { return &r.Bus }).Optional(),
	store.JSON("peers", func(r *deployment.Record) *map[string]string { return &r.Peers }),
	store.JSON("fraud_rules", func(r *deployment.Record) *fraud.History { return &r.FraudRules }),
	store.JSON("steps", func(r *deployment.Record) *[]message.Step { return &r.Steps }),
	store.Flag("restoring", func(r *deployment.Record) *bool { return &r.Restoring }),
	store.Time("restored_at", func(r *deployment.Record) *time.Time { return &r.RestoredAt }),
	store.Time("joined_at", func(r *deployment.Record) *time.Time { return &r.JoinedAt }),
	store.Flag("needs_compaction", func(r *deployment.Record) *bool { return &r.NeedsCompaction }),
	store.Time("watermark", func(r *deployment.Record) *time.Time { return &r.Watermark }).AddedBy(3),
	store.Sparse("peer_watermarks", func(r *deployment.Record) *map[string]time.Time { return &r.PeerWatermarks },
		func(watermarks map[string]time.Time) bool { return len(watermarks) == 0 }).AddedBy(3),
	store.Time("heartbeat", func(r *deployment.Record) *time.Time { return &r.Heartbeat }).AddedBy(3),
	store.Text("folder", func(r *deployment.Record) *string { return &r.Folder }).Optional().AddedBy(3),
	store.Text("original_folder", func(r *deployment.Record) *string { return &r.OriginalFolder }).Optional().AddedBy(3),
	store.Flag("unconfirmed", func(r *deployment.Record) *bool { return &r.Unconfirmed }).AddedBy(3),
	store.Flag("keeps_notifications", func(r *deployment.Record) *bool { return &r.KeepsNotifications }).AddedBy(3),
	store.Time("backup_at", func(r *deployment.Record) *time.Time { return &r.BackupAt }).AddedBy(3),
).AddedBy(2)

// identities describes only the columns of Deployments that identify a database. They exist in every schema version that has the table, so
// they can be read before a migration.
var identities = store.NewTable("deployment",
	store.Text("service", func(r *deployment.Record) *string { return &r.Service }),
	store.Text("id", func(r *deployment.Record) *string { return &r.ID }),
	store.Flag("new", func(r *deployment.Record) *bool { return &r.New }),
	store.Text("bus", func(r *deployment.Record) *string { return &r.Bus }).Optional(),
	store.JSON("peers", func(r *deployment.Record) *map[string]string { return &r.Peers }),
)

// StoredDeployment reads a database's deployment record, without needing an engine. It returns the zero Record if there is none.
func StoredDeployment(ctx context.Context, from store.Store, service string) (deployment.Record, error) {
	return storedRecord(ctx, from, Deployments, service)
}

// StoredIdentity is StoredDeployment for a database that may not have been migrated. It gives only ID, New, Bus and Peers.
func StoredIdentity(ctx context.Context, from store.Store, service string) (deployment.Record, error) {
	return storedRecord(ctx, from, identities, service)
}

func storedRecord(ctx context.Context, from store.Store, table *store.Table[deployment.Record], service string) (deployment.Record, error) {
	found, err := table.Find(ctx, store.Latest(from), service)
	if len(found) == 0 {
		return deployment.Record{}, err
	}
	return *found[0], nil
}

// AmendStoredDeployment changes an existing deployment record, in a transaction of its own. All instances of a service write this one row,
// so locking it inside a batch would make their batches wait for each other.
func AmendStoredDeployment(
	ctx context.Context, in store.Store, service string, amend func(*deployment.Record),
) (amended deployment.Record, err error) {
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	change := func(tx store.Tx) error {
		rows, err := tx.Lock(ctx, Deployments.Spec, []string{service})
		if err != nil {
			return err
		}
		records, err := Deployments.Decode(rows)
		if err != nil || len(records) == 0 {
			return cmp.Or(err, errors.New("the database has lost its record of the deployment"))
		}
		amended = *records[0]
		amend(&amended)
		row, err := Deployments.Encode(&amended)
		if err != nil {
			return err
		}
		return tx.Write(ctx, []store.Change{{Table: Deployments.Spec, Updates: []store.Row{row}}})
	}
	err = in.Update(ctx, change)
	for conflicts := 1; errors.Is(err, store.ErrConflict) && conflicts < maxConflicts; conflicts++ {
		err = in.Update(ctx, change)
	}
	return amended, err
}

// AmendDeployment changes the database's deployment record and returns the result. If there is no record yet, amend gets a blank one.
func (e *Engine) AmendDeployment(ctx context.Context, amend func(*deployment.Record)) (deployment.Record, error) {
	return Ask(ctx, e, "record the deployment",
		func(b *Batch) { Deployments.Need(b.Rows, e.Name()) },
		func(b *Batch) (deployment.Record, error) {
			record := cmp.Or(Deployments.Get(b.Rows, e.Name()), &deployment.Record{Service: e.Name()})
			before := *record
			before.Peers, before.PeerWatermarks = maps.Clone(record.Peers), maps.Clone(record.PeerWatermarks)
			if amend(record); !reflect.DeepEqual(*record, before) { // Skip the write if nothing changed, as in an ordinary start.
				Deployments.Put(b.Rows, record)
			}
			return *record, nil
		})
}
