package dbossaga

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"
)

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
