package sim

import (
	"slices"
	"time"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/engine"
	"ordersaga/internal/reconcile"
	"ordersaga/internal/service"
	"ordersaga/internal/service/payment"
	"ordersaga/internal/service/sales"
	"ordersaga/internal/store"
)

// checkBooks has the product's own reconciliation, sales figures and counts agree with the ledger.
func (w *world) checkBooks(fulfilled money.Sum, orders int) {
	var engines []*engine.Engine
	for _, p := range w.processes {
		if p.number == 1 {
			engines = append(engines, p.engine)
		}
	}
	set := service.NewSet(service.Settings{}, engines...)
	net, reconciler := dollars(w.checkJournal(set)), reconcile.New(set)
	reconciler.Provider.Statement, reconciler.Provider.Settle = w.outside.statement, 0
	report, err := reconciler.RunWithProvider(w.ctx, time.Time{})
	if err == nil && !report.Balanced && !slices.ContainsFunc(report.Violations, w.unexplained) {
		return
	}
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
	w.checkPlantedDifference(reconciler)
	w.checkPlantedError(set)
}

// unexplained is false for the one difference that only reconciliation can find: an operator's word closed a refund
// before the news of its failure had been read, and no webhook reopens what a person has settled.
func (w *world) unexplained(v books.Violation) bool {
	a := w.outside.account(v.OrderID)
	return v.Rule != "provider-unknown" || !a.paidByHand || !a.refundFailed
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
		for _, sale := range w.shop.read(r.id).AfterSales {
			if key := store.Key(r.id, sale.Part); w.database("payment").cell("refunds", key, "state").Text == "UNDO_REFUSED" {
				plants = append(plants, plant{"payment", "refunds", key, "state", "wrong-refund"})
			}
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

// checkJournal holds each order's rows against the provider's ledger, to the cent, and returns their sum.
func (w *world) checkJournal(set *service.Set) (net int64) {
	for _, r := range w.shop.requests {
		page, err := set.Payment.List(w.ctx, payment.Filter{OrderID: r.id}, nil, 1000)
		var sum int64
		for _, transaction := range page.Items {
			sum += transaction.Minor
		}
		a := w.outside.account(r.id)
		kept := a.net() - a.transferred
		if a.byHand > 0 {
			kept = 0
		}
		if net += sum; err != nil || sum != kept {
			w.fail("the shop has kept %d of %s, but its journal adds up to %d (error: %v)", kept, r.id, sum, err)
		}
	}
	return net
}

// checkPlantedDifference changes the provider's ledger, which the comparison with it must then name.
func (w *world) checkPlantedDifference(reconciler *reconcile.Reconciler) {
	if len(w.shop.requests) == 0 {
		return
	}
	r := pick(w, w.shop.requests)
	a, rule := w.outside.account(r.id), "provider-unknown"
	before := slices.Clone(a.movements)
	defer func() { a.movements = before }()
	switch roll := w.rng.IntN(3); {
	case len(a.movements) == 0 || roll == 0:
		w.outside.move(r.id, call.MovementChargeback, "planted", 1)
	case roll == 1:
		a.movements, rule = a.movements[1:], "provider-missing"
	default:
		a.movements[0].Amount.Minor++
		rule = "provider-amount"
	}
	report := books.NewReport()
	_, err := reconciler.Provider.Compare(w.ctx, time.Time{}, w.tick(), report)
	if err != nil || len(report.Violations) != 1 || report.Violations[0].OrderID != r.id || report.Violations[0].Rule != rule {
		w.fail("%s was planted for %s, and the comparison says %+v (error: %v)", rule, r.id, report.Violations, err)
	}
}
