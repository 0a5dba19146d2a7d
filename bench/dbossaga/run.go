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
	"slices"
	"sync/atomic"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"ordersaga/bench/scratch"
)

const (
	// WarmUpSagas is enough to open every connection and prepare its statements before the clock starts.
	WarmUpSagas = 300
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

// Result holds the figures of one run. Latency is from starting a workflow to having its durable result.
type Result struct {
	PerSecond float64
	P50, P99  time.Duration
}

// Run times cfg.Sagas sagas in a database of its own, which it drops afterwards.
// It fails unless every saga wrote all of its rows.
func Run(ctx context.Context, cfg Config) (result Result, err error) {
	if cfg.Sagas < 1 || cfg.InFlight < 1 {
		return Result{}, fmt.Errorf("need at least one saga and one in flight, got %d and %d", cfg.Sagas, cfg.InFlight)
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

func measure(ctx context.Context, pool *pgxpool.Pool, cfg Config) (result Result, err error) {
	if err := createTables(ctx, pool); err != nil {
		return Result{}, err
	}
	runtime, err := dbos.NewContext(ctx, dbos.Config{
		AppName:      "dbossaga",
		SystemDBPool: pool,
		Logger:       slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})),
	})
	if err != nil {
		return Result{}, fmt.Errorf("setting up DBOS: %w", err)
	}
	defer func() { err = errors.Join(err, dbos.Shutdown(runtime, shutdownTimeout)) }()

	source, err := dbos.NewDataSource(runtime, pool)
	if err != nil {
		return Result{}, fmt.Errorf("setting up the data source: %w", err)
	}
	s := &saga{runtime: runtime, source: source}
	dbos.RegisterWorkflow(runtime, s.fulfil)
	if err := dbos.Launch(runtime); err != nil {
		return Result{}, fmt.Errorf("launching DBOS: %w", err)
	}

	if _, err := drive(ctx, s, 0, WarmUpSagas, cfg.InFlight); err != nil {
		return Result{}, fmt.Errorf("warming up: %w", err)
	}
	began := time.Now()
	latencies, err := drive(ctx, s, WarmUpSagas, cfg.Sagas, cfg.InFlight)
	elapsed := time.Since(began)
	if err != nil {
		return Result{}, err
	}
	if err := verify(ctx, pool, WarmUpSagas+cfg.Sagas); err != nil {
		return Result{}, err
	}

	slices.Sort(latencies)
	return Result{
		PerSecond: float64(cfg.Sagas) / elapsed.Seconds(),
		P50:       percentile(latencies, 50),
		P99:       percentile(latencies, 99),
	}, nil
}

// drive completes count sagas, numbered from first, and returns how long each took.
func drive(ctx context.Context, s *saga, first, count, inFlight int) ([]time.Duration, error) {
	latencies := make([]time.Duration, count)
	var taken atomic.Int64
	workers, ctx := errgroup.WithContext(ctx)
	for range min(inFlight, count) {
		workers.Go(func() error {
			for ctx.Err() == nil {
				i := int(taken.Add(1)) - 1
				if i >= count {
					return nil
				}
				began := time.Now()
				if err := s.complete(first + i); err != nil {
					return err
				}
				latencies[i] = time.Since(began)
			}
			return ctx.Err()
		})
	}
	return latencies, workers.Wait()
}

// percentile is the nearest-rank percentile of a sorted, non-empty sample.
func percentile(sorted []time.Duration, percent int) time.Duration {
	return sorted[(len(sorted)*percent+99)/100-1]
}
