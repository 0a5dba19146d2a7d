package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"ordersaga/internal/domain/deployment"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/service"
	"ordersaga/internal/service/declared"
	"ordersaga/internal/service/fraud"
	"ordersaga/internal/service/notification"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/store"
	"ordersaga/internal/upgrade"
)

// database is an open store, with what the process found in it.
type database struct {
	opening
	opened    store.Store
	engine    *engine.Engine
	found     deployment.Database
	watermark *engine.Watermark
	// keepsNotifications is what the start will record, for the notification service.
	keepsNotifications bool
}

// checkDeployment refuses databases that do not belong together, and flags that have been forgotten.
// Only once all checks have passed does it record how the deployment runs from now on.
func (a *App) checkDeployment(ctx context.Context) error {
	var durable []deployment.Database
	for _, db := range a.databases {
		if err := a.inspect(ctx, db); err != nil {
			return err
		}
		if db.store != memoryStore {
			durable = append(durable, db.found)
		}
	}
	if mismatch, found := deployment.FindMismatch(durable, service.InEverySaga); found {
		return a.explain(mismatch)
	}
	var refusals []error
	for _, db := range a.databases {
		if db.runs {
			refusals = append(refusals, a.checkProvider(ctx, db))
		}
	}
	if original := a.runningOriginal(ctx); original != "" {
		refusals = append(refusals, a.checkTrial(original)) // A trial must leave its steps out, even those that open orders wait at.
	} else {
		refusals = append(refusals, a.checkRetiredSteps(ctx))
	}
	if err := cmp.Or(a.checkWatermarks(ctx, durable), errors.Join(refusals...)); err != nil {
		return err
	}
	if err := cmp.Or(a.checkInstances(ctx), a.claimGroups(ctx)); err != nil {
		return err
	}
	unconfirmed, err := a.checkNewShop(ctx)
	if err != nil {
		return err
	}
	if err := a.adoptFraudRule(ctx); err != nil {
		return err
	}
	for _, db := range a.databases {
		if err := a.followChangeOfBus(ctx, db); err != nil {
			return err
		}
		_, err := db.engine.AmendDeployment(ctx, func(record *deployment.Record) {
			record.RecordPeers(durable)
			if record.AcceptAdopted(durable); db.found.Adopted {
				record.RaiseWatermark(engine.Clock()) // It is then past what Kafka, and databases that are not open here, have stored.
			}
			if db.runs {
				a.recordStart(db, record)
				record.Unconfirmed = unconfirmed && record.Service == saga.Payment.Service
			}
		})
		if err != nil {
			return err
		}
	}
	a.announceNewShop()
	a.keepWatermarks()
	a.keepHeartbeats()
	return nil
}

// recordStart notes how a service runs from now on.
func (a *App) recordStart(db *database, record *deployment.Record) {
	record.Bus = a.setup.busName()
	record.Steps = slices.Compact(slices.Sorted(slices.Values(slices.Concat(record.Steps, a.setup.steps.names()))))
	record.New, record.Provider = false, a.setup.provider(record.Service).kind()
	record.KeepsNotifications = db.keepsNotifications
	if record.Folder = ""; isEmbedded(db.store) {
		record.Folder = a.setup.Data
	}
	if a.sharesCalls(db) {
		record.Heartbeat = engine.Clock()
	}
}

// followChangeOfBus drives the open orders again after a move away from some topics, where their messages may lie unread.
// The orders would otherwise wait until their deadline cancelled them.
func (a *App) followChangeOfBus(ctx context.Context, db *database) error {
	was, is := db.found.Bus, a.setup.busName()
	if was == "" || was == is {
		return nil
	}
	db.engine.Log.Warn("this database last ran on another bus; if you did not intend that, stop the server now", "was", was, "is", is)
	if was == noBrokers || !db.runs || db.schema.Service != orders.Schema.Service {
		return nil
	}
	return a.Services.Orders.RetryActive(ctx, "the shop has moved to another bus")
}

const noBrokers = "no --brokers"

// busName leaves out the brokers' addresses, which may change while the cluster stays the same.
func (p *setup) busName() string {
	if len(p.Brokers) == 0 {
		return noBrokers
	}
	return fmt.Sprintf("Kafka with --topic-prefix %q", p.TopicPrefix)
}

// inspect gives a database its id, if it has none yet. Ids never change, so processes that start
// together agree on them.
func (a *App) inspect(ctx context.Context, db *database) (err error) {
	db.found.Adopted = a.setup.adopts(db.schema.Service)
	if db.found.HoldsOrders, err = a.Services.HoldsOrders(ctx, db.schema.Service); err != nil {
		return fmt.Errorf("reading the %s database (%s); check that it belongs to that service: %w",
			db.schema.Service, a.setup.location(db.opening), err)
	}
	id, mark := rand.Text(), rand.Text()
	db.found.Record, err = db.engine.AmendDeployment(ctx, func(record *deployment.Record) {
		record.New = record.New || (db.opened.Created() && record.Peers == nil)
		if db.found.Adopted || (record.ID == "" && db.schema.Service == declared.Schema.Service) {
			record.JoinedAt = engine.Clock() // The others may have been restored before now.
		}
		record.ID, record.Mark = cmp.Or(record.ID, id), cmp.Or(record.Mark, mark)
	})
	if a.stripe != nil && db.schema.Service == saga.Payment.Service {
		a.stripe.MarkAs(db.found.Mark)
	}
	db.engine.StoreID, db.engine.Takeover = db.found.ID, db.found.Adopted
	db.engine.BackupAt, db.engine.RestoredAt, db.engine.JoinedAt = db.found.BackupAt, db.found.RestoredAt, db.found.JoinedAt
	db.engine.Secret = db.found.Mark
	if db.found.Adopted {
		a.log.Warn("--adopt-store skips the checks of this database; run `ordersaga orders retry --open` now, "+
			"and leave the flag out from the next start on", "service", db.schema.Service)
	}
	return err
}

func (a *App) database(service string) *database {
	if i := slices.IndexFunc(a.databases, func(db *database) bool { return db.schema.Service == service }); i >= 0 {
		return a.databases[i]
	}
	return nil
}

func (a *App) explain(mismatch deployment.Mismatch) error {
	problem := "is not the one"
	if mismatch.Missing {
		problem = "was missing: it is empty, and not the one"
	}
	return fmt.Errorf("the %s database (%s) %s that the %s database has run with; put the right one back and check --data, --store "+
		"and --store-for, or, if it is lost for good, start once with --adopt-store %[1]s",
		mismatch.Service, a.setup.location(a.database(mismatch.Service).opening), problem, mismatch.KnownTo)
}

// checkProvider refuses to fall back from a real provider to a simulation unless the flag says so outright.
func (a *App) checkProvider(ctx context.Context, db *database) (err error) {
	name, previous := db.schema.Service, db.found.Provider
	if previous == "" {
		if previous, err = upgrade.LastProvider(ctx, db.engine); err != nil {
			return err
		}
	}
	if name == notification.Schema.Service {
		a.keepNotifications(db, previous)
	}
	switch choice := a.setup.provider(name); {
	case choice.value == "" && deployment.Real(previous):
		return fmt.Errorf("%s last ran with a real provider (%s), and %s is not given; give it again, "+
			"or pass %[3]s %s to run without a real provider",
			name, previous, choice.flag, choice.kind())
	case choice.value == "" && choice.flag != "" && db.found.Adopted:
		return fmt.Errorf("the adopted %s database cannot tell which provider was in use, and %s is not given; give it, or say %[2]s %s",
			name, choice.flag, choice.kind())
	case previous != "" && previous != choice.kind():
		db.engine.Log.Warn("the kind of provider has changed; if you did not intend that, stop the server now",
			"was", previous, "is", choice.kind())
	}
	return nil
}

// keepNotifications has a shop that has had a webhook keep its notifications while it has none. Writing them to the log would
// lose them for good, although the webhook may have been left out for only one start.
func (a *App) keepNotifications(db *database, previous string) {
	db.keepsNotifications = (db.found.KeepsNotifications || deployment.Real(previous)) && a.setup.WebhookURL != deployment.Discard
	if db.keepsNotifications && a.setup.webhookKind() == deployment.NoWebhook {
		db.engine.SuspendCalls()
		db.engine.Log.Warn("notifications are kept until there is a --webhook-url again; " +
			"to do without a webhook for good, start once with --webhook-url discard")
	}
}

// claimGroups refuses to read from Kafka in the place of another database.
func (a *App) claimGroups(ctx context.Context) error {
	var claims errgroup.Group
	for _, db := range a.databases {
		if db.runs && a.bus != nil {
			claims.Go(func() error { return a.bus.Claim(ctx, db.engine.Subscription(), db.found.New) })
		}
	}
	return claims.Wait()
}

// startingTogether is how much later than the order service a new shop's fraud service may first start,
// and still judge every order.
const startingTogether = 30 * time.Second

// adoptFraudRule puts the rule of the flags in force.
func (a *App) adoptFraudRule(ctx context.Context) error {
	db, orders := a.database(fraud.Schema.Service), a.database(orders.Schema.Service)
	if db == nil || !db.runs {
		return nil
	}
	if err := upgrade.InheritFraudRule(ctx, db.engine, a.Services.Fraud.Rule()); err != nil {
		return err
	}
	switch now := engine.Clock(); {
	case !db.found.New || db.found.Adopted:
		return a.Services.Fraud.Adopt(ctx, now)
	case orders != nil && !orders.found.HoldsOrders:
		return a.Services.Fraud.Adopt(ctx, time.Time{}) // A new shop has no old orders to turn back.
	default:
		return a.Services.Fraud.Adopt(ctx, now.Add(-startingTogether))
	}
}
