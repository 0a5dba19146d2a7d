package sim

import (
	"slices"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
)

// This file has the promises about an order's units, which the checker counts from the requests that were accepted.

// tally is what the shop has been told was accepted for one line.
type tally struct{ shipped, short, returned, restocked int64 }

func (r *request) unitsHaveMoved() bool {
	return slices.ContainsFunc(r.tallies, func(t tally) bool { return t.shipped+t.returned > 0 })
}

// canShip reports that the warehouse still has all the units of a parcel.
func (r *request) canShip(parcel []aftersale.Units) bool {
	return !slices.ContainsFunc(parcel, func(units aftersale.Units) bool {
		t := r.tallies[units.Line-1]
		return t.shipped+t.short+units.Quantity > r.bought.Items[units.Line-1].Quantity
	})
}

// shortThroughLateParcels is the most units of a product that can be both in a late parcel and in a shortage. A cancelled order's units
// are sold again. If they had left after all, the next picker reports those same units short, and they are missing only once.
func (w *world) shortThroughLateParcels(sku string) int64 {
	var late, short int64
	for _, r := range w.shop.requests {
		for i, line := range r.bought.Items {
			if line.SKU == sku && r.has(message.Inventory) {
				late, short = late+r.lateUnits[i], short+r.tallies[i].short
			}
		}
	}
	return min(late, short)
}

// countUnits enters a request that was accepted.
func (w *world) countUnits(r *request, asked aftersale.Request, mode purchase.DispatchMode) {
	for _, units := range asked.Lines {
		t, ordered := &r.tallies[units.Line-1], r.bought.Items[units.Line-1].Quantity
		switch asked.Kind {
		case aftersale.Shipment:
			t.shipped += units.Quantity
		case aftersale.Shortage:
			t.short += units.Quantity
		default:
			if t.returned += units.Quantity; units.Restock {
				t.restocked += units.Quantity
			}
		}
		dispatched := t.shipped
		if mode == purchase.OnBooking {
			dispatched += ordered
		}
		if dispatched+t.short > ordered || t.returned > dispatched {
			w.fail("line %d of %s has %d units, and %+v were accepted", units.Line, r.id, ordered, *t)
		}
	}
}

// heldUnits returns the least and the most units of a line that can be off sale, while its moves may be under way.
func (r *request) heldUnits(line int, reserved bool) (least, most int64) {
	switch t, ordered := r.tallies[line], r.bought.Items[line].Quantity; {
	case !r.has(message.Inventory):
		return 0, 0
	case reserved:
		return ordered - t.restocked, ordered
	default:
		return t.short, t.short + max(t.shipped, t.returned)
	}
}

// checkStockEnding holds that each unit is on sale, sold, written off or waiting for the warehouse, and is so once.
func (w *world) checkStockEnding() {
	held, committed := map[string]int64{}, map[string]int64{}
	for _, r := range w.shop.requests {
		o := w.shop.read(r.id)
		for i, line := range r.bought.Items {
			if !r.has(message.Inventory) {
				continue
			}
			_, most := r.heldUnits(i, o.Status == order.Fulfilled)
			held[line.SKU] += most - r.tallies[i].restocked
			if o.Status == order.Fulfilled && o.DispatchMode == purchase.OnReport {
				committed[line.SKU] += line.Quantity - r.tallies[i].shipped - r.tallies[i].short
			}
		}
	}
	for _, sku := range skus {
		got := [2]int64{w.onSale(sku), w.database("inventory").cell("products", sku, "committed").Int}
		want := [2]int64{w.shop.supplied[sku] - held[sku], committed[sku]}
		if !(span{0, w.shortThroughLateParcels(sku)}).has(got[0]-want[0]) || got[1] != want[1] {
			w.fail("%s has %v on sale and committed, but should have %v", sku, got, want)
		}
	}
}

func (w *world) onSale(sku string) int64 {
	stock := w.database("inventory")
	return stock.cell("products", sku, "available").Int - stock.cell("products", sku, "short").Int
}
