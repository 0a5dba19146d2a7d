package local

import (
	"context"

	"ordersaga/internal/bus"
)

// Claim implements bus.Bus. The bus keeps no offsets, so there are none of another database.
func (b *Bus) Claim(context.Context, bus.Subscription, bool) error { return nil }
