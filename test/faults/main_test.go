// Package faults has a test for each fault that README.md lists. Each ends with the
// books balanced and the provider's own ledger agreeing.
package faults

import (
	"fmt"
	"testing"

	"ordersaga/internal/domain/purchase"
	"ordersaga/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var everywhere = []rig.Platform{rig.Embedded, rig.Servers}

// open starts the shop with 1,000 units of A.
func open(s *rig.Shop, traps ...rig.Trap) *rig.Process {
	s.Helper()
	p := s.Start(traps...)
	s.Stock("A", 1000)
	return p
}

func oneA(n int) purchase.Draft { return rig.Basket(fmt.Sprint("customer-", n), "A") }

// request is an order as another program writes it to the orders topic.
func request(id string) string {
	return `{"orderId":"` + id + `","customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}]}`
}

// instances gives a second process where the platform can have one.
func instances(s *rig.Shop) []*rig.Process {
	if !s.Platform.Kafka {
		return []*rig.Process{s.Main}
	}
	return []*rig.Process{s.Main, s.Launch(nil).Ready()}
}

// afterCrash waits for a process's trap to kill it, and starts another.
func afterCrash(s *rig.Shop) {
	s.Helper()
	s.Main.Says(rig.Sprung)
	s.Equal("the exit code", s.Main.ExitCode(), "-1")
	s.Start()
}

// buyUnsure places an order whose answer a crash may cut off. Asking again gives the id.
func buyUnsure(s *rig.Shop, draft purchase.Draft) (id func() string) {
	_, _ = s.Place(s.Context(), "the key", draft)
	return func() string {
		placement, err := s.Place(s.Context(), "the key", draft)
		s.Must(err)
		return placement.OrderID
	}
}
