package httpprovider

import (
	"context"
	"iter"
	"strings"
	"time"
)

// checkOrderPrefix begins the id of each order that `provider check` makes up.
const checkOrderPrefix = "check-"

// PaidOrders lists the order of each movement in the statement from a time on. It leaves out the orders of `provider check`,
// which belong to no shop. An error ends it, and is call.ErrNoStatement if the provider does not declare the capability.
func (p *Provider) PaidOrders(ctx context.Context, from time.Time) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for movement, err := range p.Statement(ctx, from) {
			if !strings.HasPrefix(movement.OrderID, checkOrderPrefix) && !yield(movement.OrderID, err) {
				return
			}
		}
	}
}
