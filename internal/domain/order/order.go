// Package order owns an order's life as its shop sees it: status, cancellation, deadline and attention.
package order

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"ordersaga/internal/domain/booking"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
)

// Status is how far an order has got, as the API shows it.
type Status string

// The statuses.
const (
	PendingStock   Status = "PENDING_STOCK"
	PendingPayment Status = "PENDING_PAYMENT"
	Paid           Status = "PAID"
	Fulfilled      Status = "FULFILLED"
	Cancelling     Status = "CANCELLING"
	Cancelled      Status = "CANCELLED"
)

// Statuses lists every status.
var Statuses = [...]Status{PendingStock, PendingPayment, Paid, Fulfilled, Cancelling, Cancelled}

// OpenStatuses lists the statuses that are not final.
func OpenStatuses() []Status { return []Status{PendingStock, PendingPayment, Paid, Cancelling} }

// Final reports whether the status is FULFILLED or CANCELLED. An order can still leave a final status: a fulfilled order can be cancelled,
// and a cancelled order reopens if its refund fails later.
func (s Status) Final() bool { return s == Fulfilled || s == Cancelled }

// Order is the order service's record of one order.
type Order struct {
	ID string
	purchase.Purchase
	Flow message.Flow
	// Saga is nil in choreography.
	Saga     *saga.Saga
	Status   Status
	Reason   message.Reason
	Progress saga.Progress
	Facts    message.Facts
	// AfterSales has the entries of the order's account, oldest first. They say what the order is worth.
	AfterSales []AfterSale
	// Ledger is the order's copy of the operations on its payments. It says what has been paid.
	Ledger payment.Ledger
	// Bookings is the order's copy of its calls to the carrier after checkout.
	Bookings booking.Calls
	// AcceptedShortfall is how much the customer has underpaid, in minor units, that a person has agreed to write off.
	AcceptedShortfall int64
	// Receipts has the idempotency keys of the requests that reported a movement at the provider, or that changed nothing. Other requests
	// need no receipt, because their Part is derived from their key.
	Receipts []Receipt
	// RefusedParcels has the shipments that were reported while the order was cancelled or blocked, until a person resolves them.
	RefusedParcels []RefusedParcel
	// Attention says why the order needs a person, or is empty. FlaggedAt is when the order was flagged.
	Attention  string
	FlaggedAt  time.Time
	FinishedAt time.Time
	// TimedFrom is when the order's timeout started. Overdue is set if the timeout ran out but the order was not cancelled, as when it is
	// paid.
	TimedFrom time.Time
	Overdue   bool
	// WaitingSince is set while a declared step is pending, or the customer has time to pay. The order's timeout is paused meanwhile.
	WaitingSince time.Time
	// AtStep is the declared step that the order is at. That step has its own timeout, which started at AtStepSince.
	AtStep      message.Step
	AtStepSince time.Time
	Redrives    int
	// Restored says that a restore may have lost provider calls about this order. Uncompared says that the provider's records have not yet
	// been checked for such calls. Neither field is stored.
	Restored, Uncompared bool
	// LostMovements has the money that moved at the provider between a backup and its restore, until the ledger has recorded it.
	LostMovements  []LostMovement
	DeferredCancel *DeferredCancel
	// actor is the name to put on new facts. It is set only during a call of ActAs.
	actor string
}

// Clone returns a copy that later changes to the order do not affect.
func (o *Order) Clone() Order {
	clone := *o
	clone.AfterSales, clone.RefusedParcels = slices.Clone(o.AfterSales), slices.Clone(o.RefusedParcels)
	clone.LostMovements, clone.Ledger, clone.Receipts = slices.Clone(o.LostMovements), o.Ledger.Clone(), slices.Clone(o.Receipts)
	clone.Bookings = slices.Clone(o.Bookings)
	if clone.Progress = maps.Clone(o.Progress); o.Saga != nil {
		clone.Saga = new(*o.Saga)
	}
	return clone
}

// Effect is what follows from a decision on an order.
type Effect struct {
	Changed  bool
	Messages []message.Message
}

// after returns the effect with the given messages placed before its own.
func (e Effect) after(messages []message.Message) Effect {
	e.Messages = append(messages, e.Messages...)
	return e
}

// Place creates an order from a purchase. The plan is used only in orchestration. A purchase that waited in a queue keeps the PlacedAt at
// which it was sent. Otherwise a backlog would look like a burst of orders, which counts as fraud.
func Place(id string, bought purchase.Purchase, flow message.Flow, plan saga.Plan, now time.Time) (*Order, Effect) {
	if bought.PlacedAt.Unix() <= 0 || bought.PlacedAt.After(now) {
		bought.PlacedAt = now
	}
	if bought.History != nil {
		// Its money comes first, so that it is on record even if a product is unknown. Neither step calls a provider.
		bought.PlacedAt, bought.CaptureMode = bought.History.PlacedAt, purchase.Immediately
		flow, plan = message.Orchestration, saga.Plan{message.Payment, message.Inventory}
	}
	o := &Order{ID: id, Purchase: bought, Flow: flow, Progress: saga.Progress{}, TimedFrom: now}
	if flow == message.Orchestration {
		o.Saga = &saga.Saga{OrderID: id, Plan: plan}
	}
	if bought.History != nil && !bought.History.Dispatched {
		o.DispatchMode = purchase.OnReport
	} else if !slices.Contains(o.Steps(), message.Shipping) {
		o.DispatchMode = purchase.OnBooking // The plan has no shipping step, so there is no parcel to report.
	}
	return o, o.advance(now, message.Fact{Type: message.OrderPlaced})
}

// Reads lists the types that Receive acts on.
func Reads() []message.Type {
	var types []message.Type
	for _, t := range saga.Facts() {
		if saga.Publisher(saga.TopicsOf(t)[0]) != saga.OrderService {
			types = append(types, t)
		}
	}
	return append(types, message.PaymentChanged)
}

// Receive takes in another service's fact.
func (o *Order) Receive(m *message.Message, now time.Time) Effect {
	if o.Erased {
		m = m.Anonymous(o.ErasedAt())
	}
	if m.Type == message.FraudDetected {
		return o.cancelForFraud(m.Detail, now)
	}
	step := saga.KindOf(&m.Fact).Step
	if !slices.Contains(o.Steps(), step) {
		return Effect{}
	}
	try := o.undecidedTry()
	ledgerChanged, stepChanged := o.mergeOperations(m.Operations), m.Part == "" && o.Progress.Record(m)
	stockAnswered := (m.Type == message.StockMoved || m.Type == message.MoveRefused) && o.noteStockMoved(m.Part)
	if !ledgerChanged && !stepChanged && !stockAnswered && (m.Booking == nil || !o.Bookings.Merge(m.Booking)) {
		return Effect{}
	}
	o.clearOverdue(now)
	o.dropChargesOfLostRecord(m)
	var messages []message.Message
	if ledgerChanged {
		messages = append(o.followOperations("", now), o.refundExcessOf(try, now)...)
	} else if m.Type == message.MoveRefused {
		messages = o.failAddition(o.AfterSale(m.Part), nil, m.Reason, m.Detail, now)
	}
	if o.Reason == "" && stepChanged {
		o.Reason = cmp.Or(m.OverruledReason, m.Reason)
	}
	// A callback has refused this step, but the step's own reply of "done" crossed that callback. The accepted refusal wins, so cancel.
	if answer := o.answerTo(step); answer.Settled == message.Refused && o.Progress[step].Result == message.Done && !o.cancellationBegun() {
		return o.Cancel(message.RefusedByStep, answer.Detail, now)
	}
	return o.advance(now).after(messages)
}

// clearOverdue gives an overdue order a new timeout, since it is moving again.
func (o *Order) clearOverdue(now time.Time) {
	if o.Overdue {
		o.Overdue, o.TimedFrom = false, now
	}
}

// Cancel starts the order's cancellation. It does nothing if a cancellation has been requested before, or if units have been shipped or
// returned. See WhyNotCancel for the reason to give to a caller.
func (o *Order) Cancel(reason message.Reason, note string, now time.Time) Effect {
	if o.cancellationBegun() || o.unitsHaveMoved() {
		return Effect{}
	}
	o.Reason = reason
	return o.advance(now, message.Fact{Type: message.CancellationRequested, Reason: reason, Detail: note})
}

// WhyNotCancel returns nil for an order that can be cancelled, or has been.
func (o *Order) WhyNotCancel() error {
	switch {
	case o.Status == Fulfilled && o.unitsHaveMoved():
		return fmt.Errorf("%w: units of it have been shipped or returned, so report a return, a shortage or a refund instead", ErrUnfitting)
	case o.CancelRefused():
		return fmt.Errorf("%w: the carrier has refused to cancel the shipment, so an operator must retry or resolve the order", ErrUnfitting)
	case o.BeingPicked():
		return o.Account().CheckNotPicked()
	case o.Status == Fulfilled && o.Uncompared:
		return errNotCompared
	case !o.cancellationBegun() && o.mayRecordLostMovements() && o.shopHoldsMoney():
		return fmt.Errorf("%w: %s", ErrUnfitting, o.explainLostMovements())
	}
	return nil
}

func (o *Order) cancellationBegun() bool {
	return o.Status == Cancelling || o.Status == Cancelled || o.CancelRefused() || o.Facts.Has(message.CancellationRequested)
}

// CancelRefused reports that the order stays fulfilled because the carrier would not cancel.
func (o *Order) CancelRefused() bool {
	return o.Status == Fulfilled && o.Steps().CannotBeUndone(o.Progress)
}

// GaveUp reports that the step comes after shipping, in an order that stays fulfilled because the carrier refused to cancel. Such a step
// has been undone or refused, although the order is fulfilled.
func (o *Order) GaveUp(step message.Step) bool {
	return o.CancelRefused() && slices.Index(o.Steps(), step) > slices.Index(o.Steps(), message.Shipping)
}

// Consistent reports whether the stored status and saga state agree with the order's facts and its steps' reports.
func (o *Order) Consistent() bool {
	position := o.position()
	return o.Status == o.statusAt(position) && (o.Saga == nil || o.Saga.At(position))
}

// Reconsider gives the order the status that follows from its facts and its steps' reports, and returns what it must then publish.
func (o *Order) Reconsider(now time.Time) Effect { return o.advance(now) }

// advance appends the facts, and then recomputes the order's status, timeouts, blocks and flag. It returns the messages to send.
func (o *Order) advance(now time.Time, facts ...message.Fact) Effect {
	published, before := len(o.Facts), o.Status
	for _, fact := range facts {
		o.publish(fact, now)
	}
	position := o.position()
	o.updateTimeouts(position, now)
	if status := o.statusAt(position); status != o.Status {
		o.enter(status, now)
	}
	changes := o.followChanges(now)
	o.announcePaying(now)
	commands := slices.Concat(changes, o.captureIfDue(now), o.correctTax(now), o.withdrawTooLargeTry(now))
	o.dropRecordedMovements()
	o.lowerAcceptedShortfall()
	o.recordNewBlocks(now)
	o.updateFlag(now)
	o.confirmCancellation(position, now)
	messages := o.subject().Messages(o.Facts, published)
	if o.Status != before {
		messages = o.withRefusal(messages, now)
	}
	if o.Saga != nil && (o.Saga.MoveTo(position, o.Reason) || o.hasAnswerToPassOn(position)) {
		messages = o.withCommand(messages, position, now)
	}
	if o.Status == Cancelling {
		o.attachReached(messages)
	}
	return Effect{Changed: true, Messages: append(messages, commands...)}
}

// withRefusal appends CancellationRefused if the carrier has refused to cancel the order. That event is derived from the carrier's own
// fact, so it is stored neither in the order's facts nor in the audit trail.
func (o *Order) withRefusal(messages []message.Message, now time.Time) []message.Message {
	if !o.CancelRefused() {
		return messages
	}
	refusal := message.Fact{Type: message.CancellationRefused, Time: now, Reason: o.Reason, Detail: o.Progress[message.Shipping].Detail}
	return append(messages, o.subject().Message(refusal, 1))
}

// attachReached adds to each message the Seq of every step's latest fact. A step that has no row for the order can then tell whether
// its database has lost the row, or whether it never had one.
func (o *Order) attachReached(messages []message.Message) {
	reached := map[message.Step]int{}
	for _, step := range o.Steps() {
		if seq := o.Progress[step].LatestSeq(); seq > 0 {
			reached[step] = seq
		}
	}
	declared := o.Steps().DeclaredSteps()
	for i := range messages {
		messages[i].Reached, messages[i].DeclaredSteps = reached, declared
	}
}

// SimulatedSteps lists the order's steps that ran against a simulated provider.
func (o *Order) SimulatedSteps() (steps []message.Step) {
	for _, step := range o.Steps() {
		if o.Progress[step].Simulated {
			steps = append(steps, step)
		}
	}
	return steps
}

// Detail explains the cancellation's Reason to a person: it is the SKU that was out of stock, the provider's message or an operator's
// note.
func (o *Order) Detail() string {
	for _, fact := range o.Facts {
		if fact.Type == message.CancellationRequested || fact.Type == message.OrderCancelled {
			return fact.Detail
		}
	}
	for _, step := range o.Steps() {
		if report := o.Progress[step]; report.Result == message.Refused {
			return report.Detail
		}
	}
	return ""
}

func (o *Order) enter(status Status, now time.Time) {
	o.Status, o.Overdue, o.FinishedAt = status, false, time.Time{}
	if status.Final() {
		o.FinishedAt = now
	}
	switch {
	case status == Cancelling:
		o.TimedFrom = now
	case status == Fulfilled && !o.Facts.Has(message.OrderFulfilled):
		o.publish(message.Fact{Type: message.OrderFulfilled}, now)
	case status == Cancelled && !o.Facts.Has(message.OrderCancelled):
		o.publish(message.Fact{Type: message.OrderCancelled, Reason: o.Reason, Detail: o.Detail()}, now)
	}
}

func (o *Order) position() saga.Position {
	return o.Steps().Locate(o.Progress, o.Facts.Has(message.CancellationRequested))
}

func (o *Order) statusAt(position saga.Position) Status {
	switch {
	case position.Undoing && (position.Step != "" || o.awaitsRefund()):
		return Cancelling
	case position.Undoing:
		return Cancelled
	case position.Step == "":
		return Fulfilled
	}
	if next := o.Steps().NextBuiltIn(position.Step); next != nil {
		return Status(next.Status)
	}
	return Paid
}

// Steps returns the plan that the order began with.
func (o *Order) Steps() saga.Plan {
	if o.Saga != nil {
		return o.Saga.Plan
	}
	return saga.ReserveFirst()
}

func (o *Order) subject() saga.Subject {
	return saga.Subject{OrderID: o.ID, Flow: o.Flow, Purchase: &o.Purchase, Simulated: o.SimulatedSteps()}
}

func (o *Order) publish(fact message.Fact, now time.Time) {
	fact.Time, fact.Actor = now, o.actor
	o.Facts = append(o.Facts, fact)
}

// withCommand appends the orchestrator's command for the position. It appends nothing if the order has ended.
func (o *Order) withCommand(messages []message.Message, position saga.Position, now time.Time) []message.Message {
	if position.Step == "" {
		return messages
	}
	command := o.subject().Message(position.Command(), 1)
	if command.Time = now; command.Type == message.DoStep {
		o.completeDoStep(&command, position)
	}
	return append(messages, command)
}

// FirstFinishedAt is when the order first became final, or the zero time.
func (o *Order) FirstFinishedAt() time.Time {
	for _, fact := range o.Facts {
		if fact.Type == message.OrderFulfilled || fact.Type == message.OrderCancelled {
			return fact.Time
		}
	}
	return time.Time{}
}
