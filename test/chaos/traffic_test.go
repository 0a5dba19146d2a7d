//go:build chaos

package chaos

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ordersaga/internal/api"
	"ordersaga/internal/api/client"
	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
)

// traffic is a steady stream of orders, some of which are cancelled or returned. It notes what the shop has promised for each, and when.
type traffic struct {
	*storm
	// sales has a *sale for the id of each order that got a 202.
	sales sync.Map
	// ends has, for an order's id, the time of its first notification.
	ends sync.Map
	// turnedAway counts the times that an order got no 202, and had to be sent again.
	turnedAway atomic.Int64
}

type sale struct {
	sent, accepted time.Time
	// cancelled and returned say that the shop has accepted such a request.
	cancelled, returned atomic.Bool
}

func (s *traffic) notingEnds(script func(providertest.Call) providertest.Behaviour) func(providertest.Call) providertest.Behaviour {
	return func(c providertest.Call) providertest.Behaviour {
		if c.Operation == call.NotifyFulfilled || c.Operation == call.NotifyCancelled {
			s.ends.LoadOrStore(c.OrderID, time.Now())
		}
		return script(c)
	}
}

// startBuying sends at most 80 orders a second, so that a long wait shows an outage and not a backlog.
func (s *traffic) startBuying() (stop func()) {
	var buyers sync.WaitGroup
	var over atomic.Bool
	pace := time.NewTicker(time.Second / 80)
	for range 16 {
		buyers.Go(func() {
			for <-pace.C; !over.Load() && !s.Failed(); <-pace.C {
				s.sell(s.next.Add(1))
			}
		})
	}
	return func() {
		over.Store(true)
		buyers.Wait()
		pace.Stop()
		s.afterSales.Wait()
	}
}

func (s *traffic) sell(n int64) {
	var id string
	sold := &sale{sent: time.Now()}
	if err := s.persistFrom(int(n), func(server *client.Client) error {
		placement, err := server.Place(s.Context(), fmt.Sprint(n), rig.Basket(fmt.Sprint("customer-", n), "A", "A"))
		if id = placement.OrderID; err != nil {
			s.turnedAway.Add(1)
		}
		return err
	}); err != nil || id == "" {
		s.Errorf("order %d: %v", n, err)
		return
	}
	sold.accepted = time.Now()
	s.sales.Store(id, sold)
	s.placed.Add(1)
	switch n % 10 {
	case 0:
		s.afterSales.Go(func() {
			err := s.persist(func(server *client.Client) error { _, err := server.Cancel(s.Context(), id, ""); return err })
			if sold.cancelled.Store(err == nil); err != nil && client.Status(err) != http.StatusConflict {
				s.Errorf("cancelling %s: %v", id, err)
			}
		})
	case 5:
		s.afterSales.Go(func() {
			oneUnit := aftersale.Request{Kind: aftersale.Return, Lines: []aftersale.Units{{Line: 1, Quantity: 1}}}
			if s.await(id, func(api.Order) bool { return false }).Status == order.Fulfilled && s.ask(id, "return", oneUnit) {
				sold.returned.Store(true)
				s.admitted.Add(1)
			}
		})
	}
}

func (s *traffic) eachSale(yield func(string, *sale) bool) {
	s.sales.Range(func(id, sold any) bool { return yield(id.(string), sold.(*sale)) })
}

// openOf counts the orders that were accepted before a moment and have not ended yet.
func (s *traffic) openOf(moment time.Time) (open int) {
	for id, sold := range s.eachSale {
		if _, ended := s.ends.Load(id); !ended && sold.accepted.Before(moment) {
			open++
		}
	}
	return open
}

// runPhase waits until ordersPerPhase more orders have been accepted, and until those and all earlier ones have ended.
// It logs the longest waits of the orders that have ended since began, and the longest time in which none ended.
func (s *traffic) runPhase(name string, began time.Time) {
	s.Helper()
	goal := s.placed.Load() + ordersPerPhase
	s.Until("enough orders are accepted "+name, func() any { return s.placed.Load() >= goal || s.Failed() }, "true")
	enough := time.Now()
	s.Until("open orders "+name, func() any { return s.openOf(enough) }, "0")
	var intake, checkout, stall time.Duration
	ends := []time.Time{began}
	for id, sold := range s.eachSale {
		if end, ended := s.ends.Load(id); ended && end.(time.Time).After(began) {
			intake, checkout = max(intake, sold.accepted.Sub(sold.sent)), max(checkout, end.(time.Time).Sub(sold.sent))
			ends = append(ends, end.(time.Time))
		}
	}
	slices.SortFunc(ends, time.Time.Compare)
	for i := 1; i < len(ends); i++ {
		stall = max(stall, ends[i].Sub(ends[i-1]))
	}
	s.Logf("%s: no order ended for %.1f s, the longest wait for a 202 was %.1f s, and the slowest order took %.1f s",
		name, stall.Seconds(), intake.Seconds(), checkout.Seconds())
}

// checkEachOrder holds that every order with a 202 exists, and that the provider has kept exactly what the customer owes for it.
func (s *traffic) checkEachOrder() {
	const unitPrice = 250
	cancellations := 0
	for id, sold := range s.eachSale {
		o, err := s.Order(s.Context(), id, 0)
		if err != nil {
			s.Errorf("order %s got a 202: %v", id, err)
			continue
		}
		owed := int64(2 * unitPrice)
		switch {
		case sold.cancelled.Load():
			owed = 0
			cancellations++
		case o.Status == order.Cancelled: // The provider refuses some charges and some parcels.
			owed = 0
		case sold.returned.Load():
			owed = unitPrice
		}
		if kept := s.Provider.Net(id); kept != owed {
			s.Errorf("the provider has kept %d for order %s, which is %s and should cost %d", kept, id, o.Status, owed)
		}
	}
	if cancellations == 0 || s.admitted.Load() == 0 {
		s.Errorf("the shop accepted %d cancellations and %d returns", cancellations, s.admitted.Load())
	}
}
