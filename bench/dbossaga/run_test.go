package dbossaga

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"ordersaga/bench/scratch"
)

func TestARunReportsFiguresAndDropsItsDatabase(t *testing.T) {
	url := postgresURL(t)
	before := scratchDatabases(t, url)

	result, err := Run(t.Context(), Config{PostgresURL: url, Sagas: 50, InFlight: 8})
	if err != nil {
		t.Fatal(err)
	}
	if result.PerSecond <= 0 || result.P50 <= 0 || result.P99 < result.P50 {
		t.Errorf("implausible result %+v", result)
	}
	if after := scratchDatabases(t, url); after != before {
		t.Errorf("%d scratch databases before the run, %d after", before, after)
	}
}

func TestAnInterruptedRunFailsAndDropsItsDatabase(t *testing.T) {
	url := postgresURL(t)
	before := scratchDatabases(t, url)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()

	if _, err := Run(ctx, Config{PostgresURL: url, Sagas: 1_000_000, InFlight: 8}); err == nil {
		t.Error("an interrupted run reported success")
	}
	if after := scratchDatabases(t, url); after != before {
		t.Errorf("%d scratch databases before the run, %d after", before, after)
	}
}

func postgresURL(t *testing.T) string {
	t.Helper()
	url := os.Getenv("ORDERSAGA_TEST_POSTGRES")
	if url == "" {
		t.Skip("ORDERSAGA_TEST_POSTGRES is not set; scripts/stack up prints it")
	}
	return url
}

func scratchDatabases(t *testing.T, url string) (count int) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(t.Context()) }()
	const query = `SELECT count(*) FROM pg_database WHERE datname LIKE $1 || '%'`
	if err := conn.QueryRow(t.Context(), query, scratch.Prefix).Scan(&count); err != nil {
		t.Fatal(err)
	}
	return count
}
