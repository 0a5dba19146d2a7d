// Package e2e uses the product as its users do: by HTTP, the command line, a browser and Kafka.
package e2e

import (
	"testing"

	"ordersaga/internal/domain/message"
	"ordersaga/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// stores gains DuckDB with its build tag.
var stores = []rig.Platform{{Store: "memory"}, rig.Embedded, {Store: "postgres"}, rig.Servers}

// alone prepares one embedded shop, for a test that no store or flow bears on.
func alone(t *testing.T) *rig.Shop {
	t.Parallel()
	return rig.New(t, rig.Embedded, message.Choreography)
}
