package dbossaga

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const cleanupTimeout = 30 * time.Second

// scratch is a database that lasts for one run, so that no run inherits another's rows or bloat.
type scratch struct {
	server *pgx.ConnConfig
	name   string
}

func createScratch(ctx context.Context, server *pgx.ConnConfig) (scratch, error) {
	s := scratch{server: server.Copy(), name: "dbossaga_" + strings.ToLower(rand.Text())}
	if err := s.administer(ctx, "CREATE DATABASE "+s.name); err != nil {
		return scratch{}, fmt.Errorf("creating the scratch database: %w", err)
	}
	return s, nil
}

// drop ignores ctx's cancellation, so that an interrupted run leaves nothing behind.
func (s scratch) drop(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	if err := s.administer(ctx, "DROP DATABASE "+s.name+" WITH (FORCE)"); err != nil {
		return fmt.Errorf("dropping database %s: %w", s.name, err)
	}
	return nil
}

func (s scratch) administer(ctx context.Context, statement string) error {
	conn, err := pgx.ConnectConfig(ctx, s.server)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	_, err = conn.Exec(ctx, statement)
	return err
}

func createTables(ctx context.Context, pool *pgxpool.Pool) error {
	for _, step := range steps {
		if _, err := pool.Exec(ctx, step.create); err != nil {
			return fmt.Errorf("creating table %s: %w", step.table, err)
		}
	}
	return nil
}

// verify checks that every saga left its four rows, and that DBOS recorded it as a success.
func verify(ctx context.Context, pool *pgxpool.Pool, sagas int) error {
	sources := []string{"dbos.workflow_status WHERE status = 'SUCCESS'"}
	for _, step := range steps {
		sources = append(sources, step.table)
	}
	for _, source := range sources {
		var rows int
		if err := pool.QueryRow(ctx, "SELECT count(*) FROM "+source).Scan(&rows); err != nil {
			return fmt.Errorf("counting %s: %w", source, err)
		}
		if rows != sagas {
			return fmt.Errorf("%d sagas left %d rows in %s", sagas, rows, source)
		}
	}
	return nil
}
