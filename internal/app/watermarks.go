package app

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/deployment"
)

// watermarkPause is between two writes of a busy database's watermark. The other databases store it at their next write, so after a
// crash, only a copy from the last second passes for the database itself.
const watermarkPause = 500 * time.Millisecond

// checkWatermarks refuses a database that is an older copy of itself. It would sell units again that are gone, and charge for
// orders again whose idempotency keys it lacks.
func (a *App) checkWatermarks(ctx context.Context, durable []deployment.Database) (err error) {
	for i := range durable {
		if durable[i].Watermark, err = a.database(durable[i].Service).watermark.Stored(ctx); err != nil {
			return err
		}
	}
	var refusals []error
	for _, older := range deployment.FindOlderCopies(durable) {
		refusals = append(refusals, fmt.Errorf("the %s database (%s) is an older copy: it lacks changes that the %s database saw it make "+
			"until %s; put the current one back, or restore a backup of all services, or, if it is lost for good, "+
			"start once with --adopt-store %[1]s",
			older.Service, a.setup.location(a.database(older.Service).opening), older.KnownTo, older.Reached.Format(time.RFC3339)))
	}
	return errors.Join(refusals...)
}

// keepWatermarks has each service that the process runs keep its database's watermark, and witness those of the others.
func (a *App) keepWatermarks() {
	for _, db := range a.databases {
		if db.store != memoryStore {
			db.engine.Every(watermarkPause, "raising the watermark", func(ctx context.Context) error { return a.advanceWatermark(ctx, db) })
		}
	}
}

func (a *App) advanceWatermark(ctx context.Context, db *database) error {
	others := map[string]time.Time{}
	for _, other := range a.databases {
		if other != db && other.store != memoryStore {
			others[other.schema.Service] = other.watermark.Durable()
		}
	}
	return db.watermark.Advance(ctx, others)
}

// settleWatermarks leaves every database with the last watermark of every other. That takes two rounds: one to raise the watermarks,
// and one to witness them. A database that does not answer is left as a crash would leave it.
func (a *App) settleWatermarks() {
	ctx, cancel := context.WithTimeout(context.Background(), watermarkGrace)
	defer cancel()
	for range 2 {
		var round sync.WaitGroup
		for _, db := range a.databases {
			if db.store != memoryStore {
				round.Go(func() { _ = a.advanceWatermark(ctx, db) })
			}
		}
		round.Wait()
	}
}

// watermarkOf lets Kafka witness a database's watermark, since a process that runs one service has no other database open.
func (a *App) watermarkOf(service string) bus.Watermark { return a.database(service).watermark }
