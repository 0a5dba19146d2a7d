//go:build duckdb

package speed

func init() { stores = append(stores, "duckdb") }
