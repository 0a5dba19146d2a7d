// Package duckdb is the dialect for DuckDB: a file per service, which one process has to itself.
// It needs a C compiler, so it is built only with the tag duckdb.
package duckdb
