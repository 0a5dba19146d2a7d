package sim

import (
	"slices"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/service/orders"
)

// This file has blocked orders, the parcels that are reported for them or for cancelled orders, and the promises about both.

// stopList is the shop's own knowledge of why an order must not ship.
type stopList struct {
	mustNotShip, everUnblocked bool
	// lateUnits counts, by line, the units that turned out to have left although the order was cancelled.
	lateUnits map[int]int64
}

func (s *shop) blockOrUnblock(r *request) {
	if s.world.chance(0.5) && s.try("blocks", orders.Block(s.note(r)), r.id) == nil {
		r.mustNotShip = true
	} else if s.try("unblocks", orders.Unblock(s.note(r)), r.id) == nil {
		r.mustNotShip, r.everUnblocked = false, true
	}
}

// followStopList takes in a request that was accepted for the first time.
func (s *shop) followStopList(r *request, asked aftersale.Request, replayed bool) {
	switch asked.Kind {
	case aftersale.Shipment:
		if r.mustNotShip {
			s.world.fail("%s was shipped although it is blocked, charged back or refunded in full", r.id)
		}
	case aftersale.Chargeback:
		r.mustNotShip = r.mustNotShip || !replayed
	case aftersale.Refund:
		r.mustNotShip = r.mustNotShip || (asked.Amount.Decimal().Units == r.worth.minor && r.lastShown.owed(r.worth.minor) == 0 && !r.everUnblocked)
	}
}

// checkParcelIsKept holds that a refused shipment flags its order, if the warehouse had the units and was told to ship them.
func (s *shop) checkParcelIsKept(r *request, asked aftersale.Request) {
	if asked.Kind != aftersale.Shipment {
		return
	}
	if o := s.read(r.id); r.canShip(asked.Lines) && o.DispatchMode == purchase.OnReport && o.Facts.Has(message.OrderFulfilled) && o.Attention == "" {
		s.world.fail("a parcel of %s was reported and refused, and nobody is told", r.id)
	}
}

// resolveParcels says whether an order's refused parcels have left, and reports whether it had any.
func (s *shop) resolveParcels(r *request, o *order.Order) bool {
	switch {
	case !slices.Contains(o.Resolutions(), order.NotShipped):
		return false
	case s.world.chance(0.4):
		s.apply("stops a refused parcel of", resolve(order.NotShipped, ""), r.id)
		return true
	}
	s.apply("confirms a refused parcel of", resolve(order.Shipped, ""), r.id)
	after := s.read(r.id)
	for _, parcel := range o.RefusedParcels {
		if !r.canShip(parcel.Entry.Lines) {
			continue
		}
		for _, units := range parcel.Entry.Lines {
			if r.tallies[units.Line-1].shipped += units.Quantity; after.Status != order.Fulfilled {
				r.lateUnits[units.Line-1] += units.Quantity
			}
		}
	}
	return true
}

// endHoldsAtProvider has a person capture or cancel some holds in the provider's own dashboard, once all is quiet.
func (w *world) endHoldsAtProvider() {
	for _, r := range w.shop.accepted() {
		o, a := w.shop.read(r.id), w.outside.account(r.id)
		if a.holdLeftOpen {
			w.outside.endHold(r)
		}
		if !a.onHold || a.writtenOff || o.Status != order.Fulfilled || o.CaptureAtDispatch() == 0 || w.chance(0.5) {
			continue
		}
		taken := w.outside.endHold(r)
		w.finishCalls()
		if o = w.shop.read(r.id); show(o).onHold || show(o).paid != taken {
			w.fail("the hold of %s has ended at the provider, and the order has not followed", r.id)
		}
		if !a.captured && o.HasUnitsToDispatch() && o.Dispatch() != aftersale.Blocked && r.worth.minor > 0 {
			w.fail("the hold of %s is gone, and its dispatch is %s", r.id, o.Dispatch())
		}
	}
	w.calm()
}
