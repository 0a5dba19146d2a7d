package app

import (
	"context"
	"fmt"
	"time"

	"ordersaga/internal/domain/deployment"
	"ordersaga/internal/engine"
	"ordersaga/internal/process/retry"
)

// Instances of a service share its orders, so all must have the same kind of provider. If one simulated its payments,
// the orders that fell to it would ship unpaid. On an embedded store the folder's lock allows only one instance.

const (
	heartbeatPause = time.Second
	// heartbeatSilence is how long a start listens for another instance. Only a start that changes the kind of provider listens.
	heartbeatSilence = 4 * heartbeatPause
	// longStopped is the age of a heartbeat whose instance has stopped, even if its clock was minutes behind.
	longStopped = 10 * time.Minute
)

// sharesCalls reports that other instances may be making the service's calls to a provider.
func (a *App) sharesCalls(db *database) bool {
	return db.runs && isPostgres(db.store) && a.setup.provider(db.schema.Service).flag != ""
}

// checkInstances refuses to join a running instance that has another kind of provider.
func (a *App) checkInstances(ctx context.Context) error {
	var changed []*database
	for _, db := range a.databases {
		if a.sharesCalls(db) && db.found.Provider != a.setup.provider(db.schema.Service).kind() &&
			time.Since(db.found.Heartbeat) < longStopped {
			changed = append(changed, db)
		}
	}
	for began := time.Now(); len(changed) > 0 && time.Since(began) < heartbeatSilence; {
		if !retry.Sleep(ctx, heartbeatPause/4) {
			return ctx.Err()
		}
		for _, db := range changed {
			record, err := engine.StoredDeployment(ctx, db.opened, db.schema.Service)
			if err != nil {
				return err
			}
			choice := a.setup.provider(db.schema.Service)
			if record.Provider != choice.kind() && !record.Heartbeat.Equal(db.found.Heartbeat) {
				return fmt.Errorf("another instance is running %s on this PostgreSQL database with %s %s, and this one has %s; "+
					"to change the kind of provider, stop all instances first; to try a backup, leave out --store and --brokers, "+
					"and unset ORDERSAGA_STORE and ORDERSAGA_BROKERS", db.schema.Service, choice.flag, record.Provider, choice.kind())
			}
		}
	}
	return nil
}

// keepHeartbeats shows later starts that this instance is running. It also stops the instance if one with another kind of provider
// has started all the same, which can happen while this one is frozen or cut off from the database.
func (a *App) keepHeartbeats() {
	for _, db := range a.databases {
		if !a.sharesCalls(db) {
			continue
		}
		choice := a.setup.provider(db.schema.Service)
		db.engine.Every(heartbeatPause, "the heartbeat", func(ctx context.Context) error {
			record, err := engine.AmendStoredDeployment(ctx, db.opened, db.schema.Service, func(record *deployment.Record) {
				record.Heartbeat = engine.Clock()
			})
			if err == nil && record.Provider != choice.kind() {
				a.fail(fmt.Errorf("another instance has started %s with %s %s, and this one has %s; give all instances "+
					"the same kind of provider",
					db.schema.Service, choice.flag, record.Provider, choice.kind()))
			}
			return err
		})
	}
}
