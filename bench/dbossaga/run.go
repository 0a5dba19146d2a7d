// Package dbossaga measures a four-step order saga (reserve, charge, ship, notify) on DBOS Transact and PostgreSQL,
// as the baseline that ordersaga is compared with.
//
// Where there is a choice, DBOS gets the faster one: workflows start in the calling process, with no HTTP and no
// queue, each step writes one row that no other saga touches, and no saga fails. Durability stays as the server has it.
package dbossaga

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	"github.com/jackc/pgx/v5/pgxpool"

	"ordersaga/bench/pace"
	"ordersaga/bench/scratch"
)

const (
	// DBOS keeps a connection to listen on, and polls in the background.
	spareConnections = 4
	// Stays inside a default server's limit of 100.
	maxConnections  = 64
	shutdownTimeout = 30 * time.Second
)

// Config describes one run.
type Config struct {
	PostgresURL string // Its user must be allowed to create databases.
	Sagas       int    // How many to time, after the warm-up.
	InFlight    int    // How many run at once. Each that ends starts the next.
}

// Run times cfg.Sagas sagas in a database of its own, which it drops afterwards.
// It fails unless every saga wrote all of its rows.
func Run(ctx context.Context, cfg Config) (result pace.Result, err error) {
	if cfg.Sagas < 1 || cfg.InFlight < 1 {
		return pace.Result{}, fmt.Errorf("need at least one saga and one in flight, got %d and %d", cfg.Sagas, cfg.InFlight)
	}
	err = scratch.With(ctx, cfg.PostgresURL, func(database string) error {
		poolConfig, err := pgxpool.ParseConfig(database)
		if err != nil {
			return fmt.Errorf("reading the PostgreSQL URL: %w", err)
		}
		// A connection for each saga in flight, where DBOS's default of 20 would make some wait.
		poolConfig.MaxConns = int32(min(cfg.InFlight, maxConnections-spareConnections) + spareConnections)
		pool, err := pgxpool.NewWithConfig(ctx, poolConfig)
		if err != nil {
			return fmt.Errorf("opening the scratch database: %w", err)
		}
		defer pool.Close()
		result, err = measure(ctx, pool, cfg)
		return err
	})
	return result, err
}

func measure(ctx context.Context, pool *pgxpool.Pool, cfg Config) (result pace.Result, err error) {
	if err := createTables(ctx, pool); err != nil {
		return pace.Result{}, err
	}
	runtime, err := dbos.NewContext(ctx, dbos.Config{
		AppName:      "dbossaga",
		SystemDBPool: pool,
		Logger:       slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})),
	})
	if err != nil {
		return pace.Result{}, fmt.Errorf("setting up DBOS: %w", err)
	}
	defer func() { err = errors.Join(err, dbos.Shutdown(runtime, shutdownTimeout)) }()

	source, err := dbos.NewDataSource(runtime, pool)
	if err != nil {
		return pace.Result{}, fmt.Errorf("setting up the data source: %w", err)
	}
	s := &saga{runtime: runtime, source: source}
	dbos.RegisterWorkflow(runtime, s.fulfil)
	if err := dbos.Launch(runtime); err != nil {
		return pace.Result{}, fmt.Errorf("launching DBOS: %w", err)
	}

	if result, err = pace.Time(ctx, cfg.Sagas, cfg.InFlight, s.complete); err != nil {
		return pace.Result{}, err
	}
	return result, verify(ctx, pool, pace.WarmUpSagas+cfg.Sagas)
}
