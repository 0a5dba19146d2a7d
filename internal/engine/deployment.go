package engine

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"time"

	"ordersaga/internal/domain/deployment"
	"ordersaga/internal/domain/fraud"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/store"
)

// Deployments is in every service's schema, and has one row.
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
).AddedBy(2)

// StoredDeployment reads a database's record of its deployment before the database has an engine.
func StoredDeployment(ctx context.Context, from store.Store, service string) (deployment.Record, error) {
	found, err := Deployments.Find(ctx, store.Latest(from), service)
	if len(found) == 0 {
		return deployment.Record{}, err
	}
	return *found[0], nil
}

// AmendDeployment changes the database's record of its deployment, which is blank at first, and returns it.
func (e *Engine) AmendDeployment(ctx context.Context, amend func(*deployment.Record)) (deployment.Record, error) {
	return Ask(ctx, e, "record the deployment",
		func(b *Batch) { Deployments.Need(b.Rows, e.Name()) },
		func(b *Batch) (deployment.Record, error) {
			record := cmp.Or(Deployments.Get(b.Rows, e.Name()), &deployment.Record{Service: e.Name()})
			before := *record
			before.Peers = maps.Clone(record.Peers)
			if amend(record); !reflect.DeepEqual(*record, before) { // So an ordinary start needs no write.
				Deployments.Put(b.Rows, record)
			}
			return *record, nil
		})
}
