package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"ordersaga/internal/domain/deployment"
	"ordersaga/internal/engine"
	"ordersaga/internal/store/postgres"
)

// This file has the checks that keep a trial of a backup apart from the live shop. Both are started from one shell, so a
// variable that is meant for the live shop easily reaches the trial.

func isEmbedded(choice string) bool { return choice == sqliteStore || choice == duckdbStore }

// embeddedIn finds a service's database in the data folder.
func (p *setup) embeddedIn(o opening) (embedded opening, found bool) {
	for _, o.store = range []string{sqliteStore, duckdbStore} {
		if _, err := os.Stat(p.location(o)); err == nil {
			return o, true
		}
	}
	return o, false
}

// identify reads who a database is without migrating it, since the process may turn out to have no right to it.
func (p *setup) identify(ctx context.Context, o opening) (deployment.Record, error) {
	o.schema.AsFound = true
	opened, err := p.openStore(ctx, o)
	if err != nil {
		return deployment.Record{}, err
	}
	record, err := engine.StoredIdentity(ctx, opened, o.schema.Service)
	return record, errors.Join(err, opened.Close())
}

// checkUnusedFolder refuses to keep a service's data elsewhere while the data folder holds a shop. It runs before the other store
// is opened, so a refused start of a newer release does not migrate the live shop's database.
func (p *setup) checkUnusedFolder(ctx context.Context, o opening) error {
	embedded, found := p.embeddedIn(o)
	if isEmbedded(o.store) || !found || p.adopts(o.schema.Service) {
		return nil
	}
	// If the database in the folder has no readable deployment record, assume that it holds a shop.
	if inFolder, err := p.identify(ctx, embedded); err == nil {
		if inFolder.NeverStarted() {
			return nil
		}
		if isPostgres(o.store) && inFolder.HasRun() {
			chosen, err := p.identify(ctx, o)
			if err != nil && postgres.Transient(err) {
				return err
			} else if deployment.Supersedes(chosen.ID, inFolder.ID) {
				return nil // The shop has moved from the folder to PostgreSQL.
			}
		}
	}
	other := "the memory store"
	if isPostgres(o.store) {
		other = "a PostgreSQL database"
	}
	return fmt.Errorf("%s holds the data of %s, which would go unused, since --store or --store-for names %s; to serve the folder, "+
		"leave that flag out and unset its variable, such as ORDERSAGA_STORE; to move the data, use `ordersaga backup` and `restore`; "+
		"to serve the other store, move the folder away or give another --data", p.location(embedded), o.schema.Service, other)
}

// runningOriginal returns the folder of the shop that the databases were restored from, if a process on this machine still runs it.
func (a *App) runningOriginal(ctx context.Context) (folder string) {
	for _, db := range a.databases {
		original := &setup{Config: Config{StorageConfig: StorageConfig{Data: db.found.OriginalFolder}}}
		embedded, found := original.embeddedIn(db.opening)
		if original.Data == "" || !found || !isLocked(original.lockFile(db.opening)) {
			continue
		}
		// The folder may have another shop by now, or this very database. A DuckDB file that is in use cannot say.
		inFolder, err := original.identify(ctx, embedded)
		if deployment.Supersedes(db.found.ID, inFolder.ID) || (err != nil && original.Data != a.setup.Data) {
			return original.Data
		}
	}
	return ""
}

func (p *setup) lockFile(o opening) string { return filepath.Join(p.Data, o.schema.Service+".lock") }

func isLocked(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// checkTrial refuses to let a restored copy reach the outside while its original runs. The copy would capture holds, cancel orders
// at their deadlines and refund them, all behind the original's back.
func (a *App) checkTrial(original string) error {
	if !a.setup.hasRealProviders() && len(a.setup.Brokers) == 0 {
		return nil
	}
	return fmt.Errorf("this is a restored copy of the shop that is running on %s, so it may not call real providers or use Kafka; "+
		"to try the backup, say --payment-provider simulated --shipping-provider simulated --webhook-url none, and leave out "+
		"--brokers, the step flags and their variables; to replace that shop, stop it first", original)
}
