package memory_test

import (
	"testing"

	"ordersaga/internal/store"
	"ordersaga/internal/store/memory"
	"ordersaga/internal/store/storetest"
)

func TestConformance(t *testing.T) {
	storetest.Run(t, func(*testing.T) storetest.Opener {
		return func(schema store.Schema) (store.Store, error) { return memory.New(schema), nil }
	})
}
