package upgrade

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/store"
)

// This file converts the order service's database.

func convertOrders(ctx context.Context, page *engine.Conversion) error {
	table, ids := orders.Orders, make([]string, len(page.Rows))
	progress, afterSale, activeSince := table.Position("progress"), table.Position("after_sale"), table.Position("active_since")
	for i, row := range page.Rows {
		ids[i] = row[0].Text
	}
	sagas, err := orders.Sagas.Find(ctx, page.Reader, ids...)
	if err != nil {
		return err
	}
	sagaOf := make(map[string]*saga.Saga, len(sagas))
	for _, s := range sagas {
		sagaOf[s.OrderID] = s
	}
	var recount orders.Recount
	for _, stored := range page.Rows {
		old, oldErr := oldOrders.Decode([]store.Row{{stored[0], stored[progress], stored[afterSale]}})
		stored = slices.Clone(stored)
		stored[progress] = store.Value{}
		decoded, err := table.Decode([]store.Row{stored})
		if err := cmp.Or(oldErr, err); err != nil {
			page.Skip(err)
			continue
		}
		o := convertedOrder{Order: decoded[0], old: old[0], now: page.Now, wasIndexed: stored[activeSince].Int != 0}
		o.Saga = sagaOf[o.ID]
		recount.Add(o.Status, o.wasIndexed, -1)
		status := o.Status
		page.Publish(o.convert()...)
		recount.Add(o.Status, o.Settling(), +1)
		engine.Update(page, table, o.Order)
		if o.Saga != nil && o.Status != status {
			engine.Update(page, orders.Sagas, o.Saga)
		}
	}
	recount.Store(page, "upgrade from "+ids[0])
	return nil
}

// convertedOrder is an order that is being given its ledger, from what format 2 kept of it.
type convertedOrder struct {
	*order.Order
	old *oldOrder
	now time.Time
	// wasIndexed says that the order was in the index of active orders, which format 1 did not have.
	wasIndexed bool
}

// convert returns the messages that must be published with the order.
func (o convertedOrder) convert() (messages []message.Message) {
	oldFlag := o.Attention
	o.Progress = saga.Progress{}
	for step, report := range o.old.Progress {
		o.Progress[step] = report.today()
	}
	o.readCheckout()
	paidTwice := mayBePaidTwice(o.old.Progress[message.Payment])
	for i, old := range o.old.AfterSales {
		o.readAfterSale(&o.AfterSales[i], old)
		paidTwice = paidTwice || mayBePaidTwice(old.Payment)
	}
	o.readCancellation()
	if len(o.AfterSales) > 0 {
		o.nameRefundedCharges()
		messages = o.creditWhatWasMissed()
	}
	if capture := o.Ledger.CaptureOf(payment.First); capture != nil && capture.Stated != nil {
		o.AcceptedShortfall = o.Balance().Shortfall()
	}
	if !o.Status.Final() && !o.wasIndexed { // Inventory takes a reservation of format 1 for dispatched, unless it is told otherwise.
		subject := saga.Subject{OrderID: o.ID, Flow: o.Flow, Purchase: &o.Purchase}
		messages = append(messages, subject.Message(message.Fact{Type: message.CommitStock, Time: o.now}, 1))
	}
	if o.Status == order.Fulfilled && o.Progress[message.Shipping].Retrying() {
		// The carrier has been asked again to cancel the parcel. Such an order is now CANCELLING, so that it cannot ship meanwhile.
		messages = append(messages, o.Reconsider(o.now).Messages...)
	}
	if o.Status == order.Fulfilled { // Neither format blocked an order that was unpaid.
		messages = append(messages, o.RecordBlocks(o.now).Messages...)
	}
	if paidTwice { // The books count that refund once, so no flag follows from them.
		effect, _ := o.AddNote("Before the upgrade, this order was flagged: "+oldFlag, o.now)
		messages = append(messages, effect.Messages...)
	}
	return append(messages, o.Unacknowledged(o.now)...)
}

func mayBePaidTwice(report oldReport) bool {
	repeated := report.Notice != nil && (report.Notice.Type == message.RefundRepeated || report.Notice.Type == message.PartRefundRepeated)
	return repeated && !report.Accepted
}

func (o convertedOrder) readCheckout() {
	report, op := o.Progress[message.Payment], checkoutOf(&o.Purchase)
	outcome := payment.Outcome{Status: payment.Succeeded, Time: o.PlacedAt, Moved: movedBy(&op, op.Amount), Reference: report.Reference}
	if report.Result == message.Refused {
		outcome = payment.Outcome{Status: payment.Refused, Time: o.PlacedAt}
	}
	if report.Result != "" && !report.Skipped {
		op.Version, op.Outcomes = orderVersion, []payment.Outcome{outcome}
		o.Ledger = append(o.Ledger, op)
	}
}

func (o convertedOrder) readAfterSale(sale *order.AfterSale, old oldAfterSale) {
	entry := sale.Entry
	sale.Moved, sale.Seen = old.Acknowledged && len(entry.Lines) > 0, entry.Kind.AtProvider() && old.Payment.Accepted
	op := payment.Operation{Payment: payment.First, Part: sale.Part, Kind: payment.Refund, Amount: aftersale.AmountOf(entry.Refund.Split())}
	if entry.Amount != "" {
		op.Amount = payment.Amount{Minor: entry.Amount.Decimal().Units, Tax: entry.Tax.Decimal().Units}
	}
	switch {
	case entry.Kind.AtProvider():
		o.readMovement(sale, op.Amount, old.Acknowledged)
		return
	case entry.Kind == aftersale.Capture:
		op.Kind = payment.Capture
	case entry.Refund == nil || old.Uncaptured || entry.Kind == aftersale.Correction:
		return
	case o.Status == order.Cancelled && old.Payment.Seq == 0:
		// The payment service has reported nothing about this refund, although a cancellation waited for every refund that had been asked
		// for. So the refund was still waiting for the capture when the hold was released, and there is no money to give back.
		return
	}
	if old.Skipped {
		op.Version, op.Outcomes = orderVersion, []payment.Outcome{{Status: payment.Dropped, Time: sale.Facts[0].Time}}
		o.Ledger = append(o.Ledger, op)
		return
	}
	o.readReport(op, old.Payment, sale.Facts)
}

func (o convertedOrder) readMovement(sale *order.AfterSale, amount payment.Amount, recorded bool) {
	op, status := reportedOperation(&o.Ledger, sale.Entry.Kind, sale.Entry.Reference, amount)
	outcome := payment.Outcome{Status: status, Time: sale.Facts[0].Time, Moved: movedBy(op, op.Amount), Reference: sale.Entry.Reference}
	if status == payment.FailedLater {
		outcome.Moved = op.Amount
	}
	if op.Outcomes = append(op.Outcomes, outcome); recorded {
		op.Version = orderVersion
	} else if status == payment.FailedLater {
		op.Stated = &payment.Outcome{Status: status, Time: outcome.Time}
	}
}

// readReport adds an operation as the order last heard of it. A person's last word on it, which is in the journal, is passed on again
// if the report does not show it.
func (o convertedOrder) readReport(op payment.Operation, report oldReport, journal message.Facts) {
	var word message.Fact
	for _, fact := range journal {
		if fact.Type == message.OrderResolved && fact.Step == message.Payment && fact.Settled != message.Done && fact.Settled != message.Refused {
			word = fact
		}
	}
	if max(report.Seq, report.NoticeSeq) > 0 {
		op.Version = orderVersion
	}
	outcome := payment.Outcome{Time: journal[0].Time, Detail: report.Detail}
	switch {
	case report.Result == message.Undone:
		outcome.Status, outcome.Moved, outcome.Reference = payment.Succeeded, movedBy(&op, op.Amount), report.UndoReference
		if word.Settled == message.UndoRefused && word.ProviderReference != "" && word.ProviderReference == report.UndoReference {
			op.Stated = &payment.Outcome{Status: payment.FailedLater, Time: word.Time, Detail: word.Detail}
		}
	case report.Notice != nil && report.Notice.Type == message.StepStalled:
		outcome.Status, outcome.Detail = payment.Stalled, report.Notice.Detail
	case report.Notice != nil:
		outcome.Status, outcome.Detail = payment.Waiting, report.Notice.Detail
	case report.Result == message.UndoRefused:
		if outcome.Status, outcome.Disputed = payment.Refused, report.Disputed; report.Accepted {
			op.Stated = &payment.Outcome{Status: payment.GivenUp, Time: word.Time, Detail: word.Detail}
		}
	}
	if outcome.Status != "" {
		op.Outcomes = []payment.Outcome{outcome}
	}
	if hasBegun := op.Part != payment.CancellationPart || report.Result != message.Done; hasBegun {
		o.Ledger = append(o.Ledger, op)
	}
	failedSince := strings.HasSuffix(report.Detail, " has come back")
	if word.Settled == message.Undone && report.Result != message.Undone && !failedSince {
		op.Origin, op.Version, op.Stated = payment.ByHand, 0, nil
		op.Outcomes = []payment.Outcome{{
			Status: payment.Succeeded, Time: word.Time, Moved: movedBy(&op, op.Amount), Reference: word.ProviderReference, Detail: word.Detail,
		}}
		o.Ledger = append(o.Ledger, op)
	}
}

// readCancellation adds the refund or the release that a cancellation has made, or has been refused.
func (o convertedOrder) readCancellation() {
	if o.Status != order.Cancelling && o.Status != order.Cancelled {
		return
	}
	for i := range o.Ledger {
		leaveToCancellation(&o.Ledger[i])
	}
	if o.Ledger.Balance(0).Held > 0 {
		// The order has not heard the result of its capture, which decides between a refund and a release. The payment service knows
		// the result, and announces its whole ledger when it is upgraded.
		return
	}
	report, rest := o.old.Progress[message.Payment], o.Ledger.Cancellation()
	if b := o.Ledger.Balance(0); report.Result == message.Undone && b.Paid > 0 {
		refund := o.Ledger.Net().Portion(cmp.Or(report.UndoAmount, money.Given(o.Total)).Decimal().Units)
		rest = []payment.Operation{o.Ledger.Next(payment.First, payment.CancellationPart, payment.Refund, refund)}
	}
	if len(rest) > 0 && rest[0].Amount.Minor > 0 {
		o.readReport(rest[0], report, o.Facts)
	}
}

// nameRefundedCharges works out which refunds were for shipping or for fees, which format 2 did not keep. Such a refund
// has nothing of the goods in it, unless it was for more than was left of its charge.
func (o convertedOrder) nameRefundedCharges() {
	left := o.Purchase.Worth().Sum()
	for _, sale := range o.AfterSales {
		refund := sale.Entry.Refund.Split()
		if left = left.Minus(refund); sale.Entry.Kind != aftersale.Refund {
			continue
		}
		switch onlyCharge := refund.Goods == 0; {
		case refund.Shipping > 0 && ((onlyCharge && refund.Fees == 0) || (left.Shipping == 0 && left.Goods > 0)):
			sale.Entry.For = purchase.Shipping
		case refund.Fees > 0 && ((onlyCharge && refund.Shipping == 0) || (left.Fees == 0 && left.Goods > 0)):
			sale.Entry.For = purchase.Fee
		}
	}
}

// withheld is the worth of the units that came back during a dispute and were never refunded. Format 2 took any later refund by amount
// for their refund, and let a person acknowledge the rest once the dispute was won.
func (o convertedOrder) withheld() (minor int64) {
	disputed := o.Ledger.Balance(0).Disputed > 0
	for i, old := range o.old.AfterSales {
		switch minor += old.Entry.Withheld.Decimal().Units; {
		case o.AfterSales[i].Entry.Kind == aftersale.Refund:
			minor = max(0, minor-o.AfterSales[i].Entry.Minor())
		case o.AfterSales[i].Seen && !disputed:
			minor = 0
		}
	}
	return minor
}

// creditWhatWasMissed lowers the order's worth where format 2 had left it too high: by the units that were withheld, and by a refund
// at the provider that took the place of a refused refund, which a person then gave up.
func (o convertedOrder) creditWhatWasMissed() []message.Message {
	minor := o.withheld()
	if b := o.Balance(); o.Status == order.Fulfilled && b.Hold == 0 && b.Paid > 0 {
		minor = max(minor, b.Shortfall())
	}
	credit := aftersale.AmountsOf(o.Account().Portion(minor), &o.Purchase)
	if credit == nil {
		return nil
	}
	fact := message.Fact{Type: message.RefundRecorded, Time: o.now, Detail: "the upgrade has counted units that came back during a dispute, or money that was refunded at the provider"}
	sale := order.AfterSale{Part: "upgrade", Entry: &aftersale.Entry{Kind: aftersale.Correction, Credit: credit}, Facts: message.Facts{fact}}
	o.AfterSales = append(o.AfterSales, sale)
	m := saga.Subject{OrderID: o.ID, Part: sale.Part, Flow: o.Flow, Purchase: &o.Purchase}.Message(fact, 1)
	m.Entry, m.Format = sale.Entry, message.Format
	return []message.Message{m}
}
