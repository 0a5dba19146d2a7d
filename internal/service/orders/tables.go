package orders

import (
	"encoding/json"
	"strings"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/booking"
	"ordersaga/internal/domain/document"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// Orders has a row for each accepted order. An order's Saga is stored separately, in Sagas.
var Orders = store.NewTable("orders",
	store.Text("order_id", func(o *order.Order) *string { return &o.ID }),
	store.Text("status", func(o *order.Order) *order.Status { return &o.Status }),
	store.Text("reason", func(o *order.Order) *message.Reason { return &o.Reason }).Optional(),
	store.Text("customer_id", func(o *order.Order) *string { return &o.CustomerID }).Fixed(),
	store.Text("reference", func(o *order.Order) *string { return &o.Reference }).Fixed().Optional(),
	store.Text("currency", func(o *order.Order) *string { return &o.Currency }).Fixed(),
	store.Int("total_minor", func(o *order.Order) *int64 { return &o.Total.Units }).Fixed().NonNegative(),
	store.Int("currency_digits", func(o *order.Order) *int { return &o.Total.Scale }).Fixed(),
	store.Text("flow", func(o *order.Order) *message.Flow { return &o.Flow }).Fixed(),
	store.Time("placed_at", func(o *order.Order) *time.Time { return &o.PlacedAt }).Fixed(),
	store.Time("finished_at", func(o *order.Order) *time.Time { return &o.FinishedAt }),
	store.Time("timed_from", func(o *order.Order) *time.Time { return &o.TimedFrom }),
	store.Flag("overdue", func(o *order.Order) *bool { return &o.Overdue }),
	store.Int("attempt", func(o *order.Order) *int { return &o.Redrives }),
	store.Time("flagged_at", func(o *order.Order) *time.Time { return &o.FlaggedAt }),
	store.Text("attention", func(o *order.Order) *string { return &o.Attention }).Optional(),
	store.Text("channel", func(o *order.Order) *string { return &o.Channel }).Fixed().Optional(),
	store.Text("email", func(o *order.Order) *string { return &o.Email }).Fixed().Optional(),
	store.Text("payment_method", func(o *order.Order) *string { return &o.PaymentMethod }).Fixed().Optional(),
	store.Text("payment_customer", func(o *order.Order) *string { return &o.PaymentCustomer }).Fixed().Optional(),
	store.Bytes("shipping_address", func(o *order.Order) *json.RawMessage { return &o.ShippingAddress }).Fixed().Optional(),
	store.Text("plan", func(o *order.Order) *string { return &o.Plan }).Fixed().Optional().AddedBy(2),
	store.Text("metadata", func(o *order.Order) *document.Object { return &o.Metadata }).Fixed().Optional().AddedBy(2),
	store.Flag("tax_included", func(o *order.Order) *bool { return &o.TaxIncluded }).Fixed().AddedBy(2),
	store.Bytes("billing_address", func(o *order.Order) *json.RawMessage { return &o.BillingAddress }).Fixed().Optional().AddedBy(2),
	store.Rare("charges", func(o *order.Order) *[]purchase.Charge { return &o.Charges }).Fixed().AddedBy(2).ReshapedBy(3),
	store.Text("dispatch_mode", func(o *order.Order) *purchase.DispatchMode { return &o.DispatchMode }).Fixed().Optional().AddedBy(2),
	store.Text("capture_mode", func(o *order.Order) *purchase.CaptureMode { return &o.CaptureMode }).Fixed().Optional().AddedBy(2),
	store.Flag("erased", func(o *order.Order) *bool { return &o.Erased }).Fixed().AddedBy(2),
	store.Derived((*order.Order).CaptureDueAt, store.Time("capture_due_at", store.Itself[time.Time])).AddedBy(2),
	store.Derived(awaitedDispatch, store.Text("awaited_dispatch", store.Itself[aftersale.Dispatch]).Optional()).AddedBy(2),
	store.Rare("receipts", func(o *order.Order) *[]order.Receipt { return &o.Receipts }).AddedBy(2),
	store.Rare("after_sale", func(o *order.Order) *[]order.AfterSale { return &o.AfterSales }).AddedBy(2).ReshapedBy(3),
	store.Derived(activeSince, store.Time("active_since", store.Itself[time.Time])).AddedBy(2),
	store.Time("waiting_since", func(o *order.Order) *time.Time { return &o.WaitingSince }).AddedBy(2),
	store.Text("at_step", func(o *order.Order) *message.Step { return &o.AtStep }).Optional().AddedBy(2),
	store.Time("at_step_since", func(o *order.Order) *time.Time { return &o.AtStepSince }).AddedBy(2),
	store.Sparse("deferred_cancel", func(o *order.Order) **order.DeferredCancel { return &o.DeferredCancel },
		func(deferred *order.DeferredCancel) bool { return deferred == nil }).AddedBy(2),
	store.Rare("refused_parcels", func(o *order.Order) *[]order.RefusedParcel { return &o.RefusedParcels }).AddedBy(3),
	store.Rare("lost_movements", func(o *order.Order) *[]order.LostMovement { return &o.LostMovements }).AddedBy(3),
	store.Rare("operations", func(o *order.Order) *payment.Ledger { return &o.Ledger }).AddedBy(3),
	store.Int("accepted_shortfall", func(o *order.Order) *int64 { return &o.AcceptedShortfall }).Optional().AddedBy(3),
	store.Flag("stable_keys", func(o *order.Order) *bool { return &o.StableKeys }).Fixed().AddedBy(3),
	store.Rare("payments", func(o *order.Order) *[]purchase.ListedPayment { return &o.Draft.Payments }).Fixed().AddedBy(3),
	store.Text("return_url", func(o *order.Order) *string { return &o.ReturnURL }).Fixed().Optional().AddedBy(3),
	store.Text("pay_within", func(o *order.Order) *purchase.Period { return &o.PayWithin }).Fixed().Optional().AddedBy(3),
	store.Text("terms", func(o *order.Order) *purchase.Period { return &o.Terms }).Fixed().Optional().AddedBy(3),
	store.Derived((*order.Order).PaymentDeadline, store.Time("payment_deadline", store.Itself[time.Time])).AddedBy(3),
	store.Derived((*order.Order).DueAt, store.Time("due_at", store.Itself[time.Time])).AddedBy(3),
	store.Derived((*order.Order).RefundByHandSince, store.Time("refund_by_hand_since", store.Itself[time.Time])).AddedBy(3),
	store.Rare("bookings", func(o *order.Order) *booking.Calls { return &o.Bookings }).AddedBy(3),
	store.Derived((*order.Order).AdditionDeadline, store.Time("addition_deadline", store.Itself[time.Time])).AddedBy(3),
	store.Derived((*order.Order).ReturnExpectedSince, store.Time("return_expected_since", store.Itself[time.Time])).AddedBy(3),
	store.Sparse("history", func(o *order.Order) **purchase.History { return &o.History },
		func(history *purchase.History) bool { return history == nil }).Fixed().AddedBy(3),
	store.Text("tax_country", func(o *order.Order) *string { return &o.TaxCountry }).Fixed().Optional().AddedBy(3),
	store.Text("buyer_tax_id", func(o *order.Order) *string { return &o.BuyerTaxID }).Fixed().Optional().AddedBy(3),
	store.Flag("invoiced", func(o *order.Order) *bool { return &o.Invoiced }).Fixed().AddedBy(3),
	store.JSON("progress", func(o *order.Order) *saga.Progress { return &o.Progress }).ReshapedBy(3),
	store.JSON("journal", func(o *order.Order) *message.Facts { return &o.Facts }).ReshapedBy(3),
	store.JSON("items", func(o *order.Order) *[]purchase.Line { return &o.Items }).Fixed().ReshapedBy(3),
)

var (
	byTime      = Orders.Index("placed_at").ShortenedBy(2)
	byStatus    = Orders.Index("status", "placed_at").ShortenedBy(2)
	byCustomer  = Orders.Index("customer_id", "placed_at").ShortenedBy(2)
	byReference = Orders.Index("reference", "placed_at").ShortenedBy(2)
	byFlag      = Orders.Index("flagged_at")
	// These indexes, like byFlag, are partial: they leave out the orders whose first column is empty.
	byActivity   = Orders.Index("active_since").AddedBy(2)
	byStep       = Orders.Index("at_step", "at_step_since").AddedBy(2)
	byCaptureDue = Orders.Index("capture_due_at").AddedBy(2)
	byDispatch   = Orders.Index("awaited_dispatch", "placed_at").AddedBy(2)
	byEmail      = Orders.Index("email", "placed_at").AddedBy(2).ShortenedBy(2)

	byPaymentDeadline = Orders.Index("payment_deadline").AddedBy(3)
	byDueDate         = Orders.Index("due_at").AddedBy(3)
	byRefundByHand    = Orders.Index("refund_by_hand_since").AddedBy(3)

	byAdditionDeadline = Orders.Index("addition_deadline").AddedBy(3)
	byExpectedReturn   = Orders.Index("return_expected_since").AddedBy(3)
)

// activeSince is the time since which the services have been working on an order. It is zero, which keeps the order out of byActivity, if
// the order is finished, or waits for a declared step or its customer. So the sweep for timeouts never reads such orders.
func activeSince(o *order.Order) time.Time {
	switch {
	case !o.Active():
		return time.Time{}
	case o.Status.Final():
		return o.SettlingSince()
	}
	return o.PlacedAt
}

// nothingToDispatch is the awaitedDispatch of a fulfilled order whose units were all short or cancelled before any had left.
const nothingToDispatch aftersale.Dispatch = "NOTHING"

// awaitedDispatch is NONE, PARTIAL or PICKING for a fulfilled order that waits for the warehouse's report, BLOCKED for any order
// that is blocked, and otherwise nothingToDispatch or empty.
func awaitedDispatch(o *order.Order) aftersale.Dispatch {
	if !o.HasUnitsToDispatch() {
		if o.Status == order.Fulfilled && len(o.AfterSales) > 0 && o.Dispatch() == aftersale.None {
			return nothingToDispatch
		}
		return ""
	}
	if dispatch := o.Dispatch(); dispatch == aftersale.Blocked || o.Status == order.Fulfilled {
		return dispatch
	}
	return ""
}

// Sagas has a row for each orchestrated order.
var Sagas = store.NewTable("sagas",
	store.Text("order_id", func(s *saga.Saga) *string { return &s.OrderID }),
	store.Text("state", func(s *saga.Saga) *saga.State { return &s.State }),
	store.Text("failure_step", func(s *saga.Saga) *message.Step { return &s.FailureStep }).Optional(),
	store.Text("failure_reason", func(s *saga.Saga) *message.Reason { return &s.FailureReason }).Optional(),
	store.JSON("steps", func(s *saga.Saga) *saga.Plan { return &s.Plan }).Fixed(),
	store.Text("step", func(s *saga.Saga) *message.Step { return &s.DeclaredStep }).Optional().AddedBy(2),
)

type keyRow struct{ Key, OrderID string }

var idempotencyKeys = store.NewTable("idempotency_keys",
	store.Text("key", func(k *keyRow) *string { return &k.Key }),
	store.Text("order_id", func(k *keyRow) *string { return &k.OrderID }),
)

// tally is one row of the counters of orders by status. Each instance updates the row of its own slot, so instances do not wait for one
// lock. Only the sum of all rows is meaningful: a count is negative if this instance finished orders that another instance placed.
type tally struct {
	Slot   string
	Counts [len(order.Statuses)]int64
	// Waiting counts the open orders that wait for a declared step's callback, or for their customer's money.
	Waiting int64
	// Settling counts the finished orders that still have a refund, a capture or a stock movement under way.
	Settling int64
	// MarkingCommits counts the slot's commits that have marked orders for the search index. The field numbered is not stored. It says that
	// the commit which has loaded this row is counted already.
	MarkingCommits int64
	numbered       bool
}

var tallies = func() *store.Table[tally] {
	fields := []store.Field[tally]{store.Text("slot", func(t *tally) *string { return &t.Slot })}
	for i, status := range order.Statuses {
		fields = append(fields, store.Int(strings.ToLower(string(status)), func(t *tally) *int64 { return &t.Counts[i] }))
	}
	fields = append(fields, store.Int("waiting", func(t *tally) *int64 { return &t.Waiting }).AddedBy(2))
	fields = append(fields, store.Int("settling", func(t *tally) *int64 { return &t.Settling }).AddedBy(2))
	fields = append(fields, store.Int("marking_commits", func(t *tally) *int64 { return &t.MarkingCommits }).AddedBy(3))
	return store.NewTable("order_counts", fields...)
}()

// Recount collects what a conversion changes in the counts of orders.
type Recount struct{ change tally }

// Add adds delta to the count of a status. If settling is set, a finished order also counts as settling.
func (r *Recount) Add(status order.Status, settling bool, delta int64) {
	r.change.add(countClass{status: status, settling: status.Final() && settling}, delta)
}

// Store stores the changes, if there are any. The slot must be new, and not used by any instance.
func (r *Recount) Store(page *engine.Conversion, slot string) {
	if r.change != (tally{}) {
		r.change.Slot = slot
		engine.Append(page, tallies, &r.change)
	}
}

type uptimeRow struct {
	Key string
	order.Uptime
}

// uptime stores the order service's heartbeat and outages, in a single row that all instances share.
var uptime = store.NewTable("uptime",
	store.Text("key", func(u *uptimeRow) *string { return &u.Key }),
	store.Time("last_beat", func(u *uptimeRow) *time.Time { return &u.LastBeat }),
	store.JSON("outages", func(u *uptimeRow) *[]order.Outage { return &u.Outages }),
).AddedBy(2)

// Schema is the service's database.
var Schema = engine.NewSchema("orders", idempotencyKeys.Spec, Orders.Spec, Sagas.Spec, tallies.Spec, uptime.Spec,
	refusals.Spec, lostOrders.Spec, earlyOrders.Spec, recoveries.Spec, editions.Spec, segments.Spec, shards.Spec, marks.Spec)
