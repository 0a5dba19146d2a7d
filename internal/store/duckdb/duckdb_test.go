//go:build duckdb

package duckdb_test

import (
	"path/filepath"
	"testing"

	"ordersaga/internal/store"
	"ordersaga/internal/store/duckdb"
	"ordersaga/internal/store/storetest"
)

func newDatabase(t *testing.T) storetest.Opener {
	path := filepath.Join(t.TempDir(), "it's 100% #1.db")
	return func(schema store.Schema) (store.Store, error) { return duckdb.Open(t.Context(), path, schema) }
}

func TestConformance(t *testing.T) {
	storetest.Run(t, newDatabase)
	storetest.RunDurable(t, newDatabase)
}
