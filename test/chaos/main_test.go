//go:build chaos

// Package chaos has the long tests on real servers, and those that crash the servers themselves.
package chaos

import (
	"testing"

	"ordersaga/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
