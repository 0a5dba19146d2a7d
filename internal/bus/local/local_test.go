package local_test

import (
	"testing"

	"ordersaga/internal/bus"
	"ordersaga/internal/bus/bustest"
	"ordersaga/internal/bus/local"
)

func TestConformance(t *testing.T) {
	bustest.Run(t, func(*testing.T) bus.Bus { return local.New() })
}
