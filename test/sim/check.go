package sim

import (
	"slices"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/engine"
	"ordersaga/internal/reconcile"
	"ordersaga/internal/service"
	"ordersaga/internal/service/sales"
)

// check holds the promises that must be true at every instant. It reads the provider's ledger and
// two columns of the tables, and shares no rule with the product.
func (w *world) check() {
	orders, stock := w.database("orders"), w.database("inventory")
	held := map[string]int64{}
	unanswered := false
	for _, r := range w.shop.requests {
		if unanswered = unanswered || r.id == ""; r.id == "" {
			continue
		}
		a, status := w.outside.account(r.id), orders.cell("orders", r.id, "status").Text
		reserved := stock.cell("reservations", r.id, "state").Text == "DONE"
		switch {
		case status == "":
			w.fail("%s was accepted and is lost", r.id)
		case a.charges > 1 || a.bookings > 1:
			w.fail("%s was charged %d times and booked %d times", r.id, a.charges, a.bookings)
		case a.refunds > a.charges || a.cancellations > a.bookings:
			w.fail("%s was undone more often than it was done", r.id)
		case a.charges > 0 && a.amount != r.bought.Total.Units:
			w.fail("%s was charged the wrong amount", r.id)
		case a.shipped() && (!a.paid() || !reserved):
			w.fail("%s is on its way, but paid is %t and reserved is %t", r.id, a.paid(), reserved)
		case status == "CANCELLED" && (a.paid() && !a.refundFailed || a.shipped() || reserved):
			w.fail("%s is cancelled, but paid is %t, shipped is %t and reserved is %t", r.id, a.paid(), a.shipped(), reserved)
		case status == "FULFILLED" && a.bookings == 0:
			w.fail("%s is fulfilled, but was never shipped", r.id)
		}
		for _, line := range r.bought.Items {
			if reserved {
				held[line.SKU] += line.Quantity
			}
		}
	}
	for _, sku := range skus {
		// An order whose answer was lost may hold units that the shop cannot yet count.
		available, expected := stock.cell("products", sku, "available").Int, w.shop.supplied[sku]-held[sku]
		if available < 0 || available > expected || available < expected && !unanswered {
			w.fail("%s has %d available, but should have %d", sku, available, expected)
		}
	}
}

// checkEnding holds the promises that must be true once everything has settled.
func (w *world) checkEnding() {
	var net int64
	var placed []*order.Order
	for _, r := range w.shop.requests {
		o, a := w.shop.read(r.id), w.outside.account(r.id)
		placed = append(placed, o)
		w.seen[string(o.Flow)+" "+string(o.Status)+" "+string(o.Reason)]++
		fulfilled := o.Status == order.Fulfilled
		news := map[bool]call.Operation{true: call.NotifyFulfilled, false: call.NotifyCancelled}[fulfilled]
		switch {
		case !o.Status.Final() || o.Attention != "":
			w.fail("%s ended as %s, with attention %q", o.ID, o.Status, o.Attention)
		case a.paid() != fulfilled || a.shipped() != fulfilled:
			w.fail("%s is %s, but paid is %t and shipped is %t", o.ID, o.Status, a.paid(), a.shipped())
		case !fulfilled && o.Reason == "":
			w.fail("%s is cancelled without a reason", o.ID)
		case a.notices[news] == "":
			w.fail("%s is %s, and the shop was never told", o.ID, o.Status)
		case fulfilled:
			net += a.amount
		}
	}
	if stored := len(w.database("orders").rows["orders"]); stored != len(placed) {
		w.fail("%d keys made %d orders", len(placed), stored)
	}
	w.checkFraud(placed)
	w.checkBooks(money.SumOf(money.Decimal{Units: net, Scale: 2}), len(placed))
}

// checkFraud finds the bursts by brute force.
func (w *world) checkFraud(placed []*order.Order) {
	within := func(o *order.Order, start time.Time) bool {
		return !o.PlacedAt.Before(start) && o.PlacedAt.Sub(start) <= fraudRule.Window
	}
	for _, o := range placed {
		inBurst := slices.ContainsFunc(placed, func(first *order.Order) bool {
			count := 0
			for _, other := range placed {
				if other.CustomerID == o.CustomerID && within(other, first.PlacedAt) {
					count++
				}
			}
			return within(o, first.PlacedAt) && count >= fraudRule.MaxOrders
		})
		if inBurst && o.Reason == "" || !inBurst && o.Reason == message.Fraud {
			w.fail("%s is in a burst: %t, but is %s with reason %q", o.ID, inBurst, o.Status, o.Reason)
		}
	}
}

// checkBooks has the product's own reconciliation, sales figures and counts agree with the ledger.
func (w *world) checkBooks(net money.Sum, orders int) {
	var engines []*engine.Engine
	for _, db := range w.databases {
		engines = append(engines, w.instance(db.schema.Service).engine)
	}
	set := service.NewSet(service.Settings{}, engines...)
	report, err := reconcile.New(set).Run(w.ctx)
	if err != nil || !report.Balanced || !report.Settled() || report.Net["USD"].Compare(net) != 0 {
		w.fail("the ledger has %s, and the reconciliation says %+v (error: %v)", net, report, err)
		return
	}
	var sold money.Sum
	revenue, err := set.Sales.Revenue(w.ctx, sales.Scope{}, "")
	for _, figure := range revenue {
		sold = sold.Plus(figure.Revenue)
	}
	if err != nil || sold.Compare(net) != 0 {
		w.fail("the ledger has %s, and the sales figures say %s", net, sold)
	}
	stats, err := set.Orders.Stats(w.ctx)
	if err != nil || stats.Open != 0 || stats.Orders[order.Fulfilled]+stats.Orders[order.Cancelled] != int64(orders) {
		w.fail("there are %d orders, and the counts say %+v", orders, stats)
	}
}
