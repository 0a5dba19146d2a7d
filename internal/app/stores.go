package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/time/rate"

	"ordersaga/internal/engine"
	"ordersaga/internal/store"
	"ordersaga/internal/store/duckdb"
	"ordersaga/internal/store/memory"
	"ordersaga/internal/store/postgres"
	"ordersaga/internal/store/sqlite"
)

// databaseRetry is how often a database that is not up yet is tried.
const databaseRetry = 500 * time.Millisecond

// openDatabases also opens that of the steps service if another database remembers a declared step: finished
// orders have rows there, and may yet be cancelled.
func (a *App) openDatabases(ctx context.Context) error {
	openings, err := a.setup.openings()
	if err != nil {
		return err
	}
	remembersSteps := false
	for _, o := range openings {
		if a.database(o.schema.Service) != nil {
			continue
		}
		opened, err := a.awaitStore(ctx, o)
		if err != nil {
			return err
		}
		a.onClose(opened.Close)
		record, _ := engine.StoredDeployment(ctx, opened, o.schema.Service) // inspect reads it again, and explains a failure.
		if record.Restoring {
			return a.setup.unfinishedRestore(o)
		}
		remembersSteps = remembersSteps || len(record.Steps) > 0
		db := &database{opening: o}
		db.watermark, db.opened = engine.NewWatermark(opened, o.schema.Service, record.Watermark)
		if wrap := a.setup.Overrides.Store; wrap != nil {
			db.opened = wrap(o.schema.Service, db.opened)
		}
		a.databases = append(a.databases, db)
	}
	if remembersSteps && !a.setup.hasSteps {
		a.setup.addStepsService()
		if err := a.claimFolder(); err != nil {
			return err
		}
		return a.openDatabases(ctx)
	}
	return nil
}

func (p *setup) openStore(ctx context.Context, o opening) (store.Store, error) {
	if isPostgres(o.store) {
		return postgres.Open(ctx, o.store, o.schema)
	}
	if o.store == memoryStore {
		return memory.New(o.schema), nil
	}
	open, other := sqlite.Open, opening{schema: o.schema, store: duckdbStore}
	if o.store == duckdbStore {
		open, other.store = duckdb.Open, sqliteStore
	}
	if _, err := os.Stat(p.location(other)); err == nil {
		return nil, fmt.Errorf("%s holds the data of %s, which the %s store would not see; choose the store that wrote it, or another --data",
			p.location(other), o.schema.Service, o.store)
	}
	return open(ctx, p.location(o), o.schema)
}

// location says where a database is, without any password.
func (p *setup) location(o opening) string {
	switch o.store {
	case sqliteStore:
		return filepath.Join(p.Data, o.schema.Service+".db")
	case duckdbStore:
		return filepath.Join(p.Data, o.schema.Service+".duckdb")
	case memoryStore:
		return "the memory store"
	}
	return "the schema " + o.schema.Service + " in PostgreSQL"
}

// claimFolder keeps a second process from running any of the same services on the data folder.
// The operating system frees the locks when the process ends, however it ends.
func (a *App) claimFolder() error {
	openings, err := a.setup.openings()
	if err != nil {
		return err
	}
	for _, o := range openings {
		if claimed := a.database(o.schema.Service) != nil; claimed || isPostgres(o.store) || o.store == memoryStore {
			continue
		}
		if err := os.MkdirAll(a.setup.Data, 0o750); err != nil {
			return fmt.Errorf("making the data folder: %w", err)
		}
		if !o.runs {
			continue
		}
		lock := flock.New(a.setup.lockFile(o))
		taken, err := lock.TryLock()
		if err != nil {
			return fmt.Errorf("locking the data folder: %w", err)
		}
		if !taken {
			return fmt.Errorf("another process is already running %s on the data folder %s; stop it, or choose another --data",
				o.schema.Service, a.setup.Data)
		}
		a.onClose(lock.Unlock)
	}
	return nil
}

// awaitStore outlasts a PostgreSQL server that is not up yet.
func (a *App) awaitStore(ctx context.Context, o opening) (store.Store, error) {
	progress := rate.Sometimes{Interval: time.Second}
	o.schema.OnUpgrade = func(statement, of int) {
		progress.Do(func() { a.log.Info("upgrading the database", "service", o.schema.Service, "step", statement, "of", of) })
	}
	for said := false; ; said = true {
		var opened store.Store
		err := a.setup.checkUnusedFolder(ctx, o)
		if err == nil {
			opened, err = a.setup.openStore(ctx, o)
		}
		if err == nil || !isPostgres(o.store) || !postgres.Transient(err) {
			return opened, err
		}
		if !said {
			a.log.Warn("waiting for PostgreSQL", "service", o.schema.Service, "error", err)
			a.serveHTTP()
		}
		select {
		case <-time.After(databaseRetry):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
