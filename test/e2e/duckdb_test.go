//go:build duckdb

package e2e

import "ordersaga/test/rig"

func init() { stores = append(stores, rig.Platform{Store: "duckdb"}) }
