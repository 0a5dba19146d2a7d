//go:build !duckdb

package duckdb

import (
	"context"
	"errors"

	"ordersaga/internal/store"
	"ordersaga/internal/store/sqlstore"
)

// Open says how to get a binary that has DuckDB.
func Open(context.Context, string, store.Schema) (*sqlstore.Store, error) {
	return nil, errors.New("this binary was built without DuckDB; " +
		"to get it, run `go install -tags duckdb ./cmd/ordersaga`, which needs a C compiler")
}
