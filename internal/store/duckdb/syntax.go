package duckdb

import (
	"ordersaga/internal/store"
	"ordersaga/internal/store/sqlstore"
)

// Syntax is DuckDB's SQL. It needs no build tag, so every build can check its migrations.
var Syntax = sqlstore.Syntax{
	Types: map[store.Kind]string{
		store.KindText: "VARCHAR", store.KindInt: "BIGINT", store.KindTime: "TIMESTAMP",
		// Not declared a key: a checkpoint frees deleted rows only in a table that has no index.
		store.KindSerial: "BIGINT NOT NULL DEFAULT nextval('serial')",
	},
	NoIndexes:  true,
	ByteLength: "strlen",
}
