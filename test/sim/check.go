package sim

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/engine"
	"ordersaga/internal/reconcile"
	"ordersaga/internal/service"
	"ordersaga/internal/service/sales"
	"ordersaga/internal/store"
)

// check holds the promises that must be true at every instant. It reads the provider's ledger and
// two columns of the tables, and shares no rule with the product.
func (w *world) check() {
	orders, stock := w.database("orders"), w.database("inventory")
	w.checkDeadlines(orders)
	if w.catchingUp {
		return
	}
	held := map[string]int64{}
	unanswered := false
	for _, r := range w.shop.requests {
		if unanswered = unanswered || r.id == ""; r.id == "" {
			continue
		}
		a, status := w.outside.account(r.id), orders.cell("orders", r.id, "status").Text
		reserved := stock.cell("reservations", r.id, "state").Text == "DONE"
		flagged := orders.cell("orders", r.id, "attention").Text != ""
		// What was done although an operator said it was not may stand for a while, but never unflagged.
		excused := a.overruled && flagged
		switch {
		case status == "":
			w.fail("%s was accepted and is lost", r.id)
		case a.charges > 1 || a.bookings > 1:
			w.fail("%s was charged %d times and booked %d times", r.id, a.charges, a.bookings)
		case a.refunds > a.charges || a.cancellations > a.bookings:
			w.fail("%s was undone more often than it was done", r.id)
		case a.charges > 0 && a.amount != r.bought.Total.Units:
			w.fail("%s was charged the wrong amount", r.id)
		case a.shipped() && ((r.has(message.Payment) && !a.paid()) || (r.has(message.Inventory) && !reserved)) && !a.overruled:
			w.fail("%s is on its way, but paid is %t and reserved is %t", r.id, a.paid(), reserved)
		case status == "CANCELLED" && (reserved || (a.paid() && !a.refundFailed || a.shipped()) && !excused):
			w.fail("%s is cancelled and not flagged, but paid is %t, shipped is %t and reserved is %t", r.id, a.paid(), a.shipped(), reserved)
		case status == "FULFILLED" && r.has(message.Shipping) && a.bookings == 0:
			w.fail("%s is fulfilled, but was never shipped", r.id)
		}
		w.checkSteps(r, status, excused)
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

// checkDeadlines holds that no order loses its life to time in which all hosts were down, or in which it was allowed to wait.
func (w *world) checkDeadlines(orders *database) {
	for _, r := range w.shop.requests {
		least, step := orderTimeout, message.Step(orders.cell("orders", r.id, "at_step").Text)
		if r.waitedAt != "" {
			least = cmp.Or(stepTimeouts[r.waitedAt], math.MaxInt64)
		} else if r.has("mixed") {
			least = stepTimeouts["mixed"]
		}
		if up := w.now.Add(-w.downtime).Sub(r.sentAt); up < least && orders.cell("orders", r.id, "reason").Text == "TIMEOUT" {
			w.fail("%s timed out after only %s in which the service was up", r.id, up)
		}
		if r.waitedAt = ""; orders.cell("orders", r.id, "waiting_since").Int != 0 {
			r.waitedAt = step
		}
	}
}

// checkCall holds that no call begins which its row has stopped wanting. Only a change that another
// host has just made may come too late for a call that is leased already.
func (w *world) checkCall(p *process, request call.Request) {
	table, id := rowOf(request).table, rowOf(request).key
	asked := undo
	switch {
	case table == "", request.Intent == call.Void, request.Intent == call.Recheck:
		return
	case request.Intent == call.Abandon:
		asked = abandonedAction
	case request.Operation == call.Charge, request.Operation == call.Book, request.Operation == call.Do:
		asked = action
	}
	history, wanted := p.db.calls[id], wantOf(func(column string) store.Value { return p.db.cell(table, id, column) })
	switch {
	case asked != undo && history.needless:
		w.fail("%s was sent, although it was called off before any request had left", request.Key)
	case asked != wanted && history.endedBy[asked] == p.life:
		w.fail("%s was sent for a row that no longer wants it", request.Key)
	}
}

// checkEnding holds the promises that must be true once everything has settled.
func (w *world) checkEnding() {
	var net, sold int64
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
		case a.paid() != (fulfilled && r.has(message.Payment)) || a.shipped() != (fulfilled && r.has(message.Shipping)):
			w.fail("%s is %s, but paid is %t and shipped is %t", o.ID, o.Status, a.paid(), a.shipped())
		case a.refunds+a.byHand > a.charges:
			w.fail("%s was refunded twice, and nobody was told", o.ID)
		case o.CancelRefused() && a.notices[call.NotifyCancellationRefused] == "":
			w.fail("%s could not be cancelled, and the shop was never told", o.ID)
		case !fulfilled && o.Reason == "":
			w.fail("%s is cancelled without a reason", o.ID)
		case a.notices[news] == "":
			w.fail("%s is %s, and the shop was never told", o.ID, o.Status)
		case fulfilled:
			net, sold = net+a.amount, sold+r.bought.Total.Units
		}
		w.checkStepsEnding(r, o)
	}
	if stored := len(w.database("orders").rows["orders"]); stored != len(placed) {
		w.fail("%d keys made %d orders", len(placed), stored)
	}
	w.checkFraud(placed)
	w.checkBooks(dollars(net), dollars(sold), len(placed))
}

func dollars(cents int64) money.Sum { return money.SumOf(money.Decimal{Units: cents, Scale: 2}) }

// checkFraud finds the bursts by brute force, among the orders that were placed under each rule.
func (w *world) checkFraud(placed []*order.Order) {
	periodOf := func(o *order.Order) fraudPeriod {
		return w.fraudPeriods[sort.Search(len(w.fraudPeriods), func(i int) bool { return w.fraudPeriods[i].since.After(o.PlacedAt) })-1]
	}
	for _, o := range placed {
		rule := periodOf(o)
		within := func(other *order.Order, start time.Time) bool {
			return periodOf(other) == rule && !other.PlacedAt.Before(start) && other.PlacedAt.Sub(start) <= rule.Window
		}
		inBurst := slices.ContainsFunc(placed, func(first *order.Order) bool {
			count := 0
			for _, other := range placed {
				if other.CustomerID == o.CustomerID && within(other, first.PlacedAt) {
					count++
				}
			}
			return within(o, first.PlacedAt) && rule.MaxOrders > 0 && count >= rule.MaxOrders
		})
		if inBurst && o.Reason == "" || !inBurst && o.Reason == message.Fraud {
			w.fail("%s is in a burst: %t, but is %s with reason %q", o.ID, inBurst, o.Status, o.Reason)
		}
	}
}

// checkBooks has the product's own reconciliation, sales figures and counts agree with the ledger.
func (w *world) checkBooks(net, fulfilled money.Sum, orders int) {
	var engines []*engine.Engine
	for _, p := range w.processes {
		if p.number == 1 {
			engines = append(engines, p.engine)
		}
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
	if err != nil || sold.Compare(fulfilled) != 0 {
		w.fail("the fulfilled orders make %s, and the sales figures say %s", fulfilled, sold)
	}
	stats, err := set.Orders.Stats(w.ctx)
	if err != nil || stats.Open != 0 || stats.Waiting != 0 || stats.Orders[order.Fulfilled]+stats.Orders[order.Cancelled] != int64(orders) {
		w.fail("there are %d orders, and the counts say %+v", orders, stats)
	}
	w.checkPlantedError(set)
}

// checkPlantedError changes one cell behind the product's back, which reconciliation must then name.
func (w *world) checkPlantedError(set *service.Set) {
	type plant struct{ service, table, key, column, rule string }
	plants := []plant{{"inventory", "products", pick(w, skus), "available", "stock-not-conserved"}}
	for _, r := range w.shop.requests {
		shipped := w.outside.account(r.id).shipped()
		if shipped && r.has(message.Payment) {
			plants = append(plants, plant{"payment", "payments", r.id, "state", "shipped-unpaid"})
		}
		if shipped && r.has(message.Inventory) {
			plants = append(plants, plant{"inventory", "reservations", r.id, "state", "shipped-without-stock"})
		}
		for _, step := range r.plan.DeclaredSteps() {
			if w.outside.holds(w.outside.work(r.id, step)) {
				plants = append(plants, plant{"steps", "steps", store.Key(r.id, string(step)), "state", "wrong-step"})
			}
		}
	}
	p := pick(w, plants)
	db := w.database(p.service)
	table, row := db.spec(p.table), slices.Clone(db.rows[p.table][p.key])
	if cell := &row[table.Position(p.column)]; p.column == "state" {
		cell.Text = "UNDONE"
	} else {
		cell.Int++
	}
	err := db.store.Update(w.ctx, func(tx store.Tx) error {
		return tx.Write(w.ctx, []store.Change{{Table: table, Updates: []store.Row{row}}})
	})
	report, runErr := reconcile.New(set).Run(w.ctx)
	named := func(v books.Violation) bool { return v.Rule == p.rule && v.OrderID+v.SKU == store.KeyHead(p.key) }
	if err != nil || runErr != nil || !slices.ContainsFunc(report.Violations, named) {
		w.fail("%+v was planted, and the reconciliation says %+v (errors: %v, %v)", p, report, err, runErr)
	}
}
