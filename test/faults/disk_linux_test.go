package faults

import (
	"net/http"
	"testing"

	"golang.org/x/sys/unix"

	"ordersaga/internal/api/client"
	"ordersaga/test/rig"
)

// The kernel's limit on the size of a file stands in for the disk: a write past it fails, part-way too.
func TestAFullDiskRefusesIntakeAndLosesNothing(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s)
		room := func(bytes uint64) {
			s.Must(unix.Prlimit(s.Main.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
		}
		room(1 << 20)
		var accepted []string
		var err error
		for err == nil && len(accepted) < 1000 {
			placement, failure := s.Place(s.Context(), "", oneA(len(accepted)))
			if err = failure; err == nil {
				accepted = append(accepted, placement.OrderID)
			}
		}
		if client.Status(err) != http.StatusServiceUnavailable || len(accepted) == 0 {
			s.Fatalf("after %d orders: %v", len(accepted), err)
		}
		// A smaller write may still fit, and would end the outage. With no room at all, it lasts.
		room(0)
		s.Until("intake, ready", func() any {
			_, err := s.Place(s.Context(), "", oneA(len(accepted)))
			return []int{client.Status(err), s.HTTP("GET", "/ready", "").Status}
		}, "[503 503]")
		room(unix.RLIM_INFINITY)
		for _, id := range accepted {
			s.Ends(id, "FULFILLED")
		}
		s.Settled()
	}, rig.Embedded)
}
