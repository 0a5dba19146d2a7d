package order

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/payment"
)

// This file keeps the order's copy of its ledger: it asks the payment service for operations, and follows what becomes of them.

// Worth is what the customer should pay in the end. It is 0 if the order is being cancelled, or has been.
func (o *Order) Worth() int64 {
	if o.cancelling() {
		return 0
	} else if len(o.AfterSales) == 0 {
		return o.Total.Units
	}
	return o.Account().Worth().Total()
}

// Balance compares the order's worth with its payments. Nothing is ever due for an order whose plan has no payment step.
func (o *Order) Balance() payment.Balance {
	b := o.countedLedger().Balance(o.Worth())
	if !slices.Contains(o.Steps(), message.Payment) {
		b.Due = 0
	}
	return b
}

// countedLedger is the ledger without the payments of a pending addition. See aftersale.Account.SetAside.
func (o *Order) countedLedger() payment.Ledger {
	if addition := o.pending(aftersale.Addition); addition != nil {
		return o.Ledger.Without(addition.Part)
	}
	return o.Ledger
}

func (o *Order) cancelling() bool { return o.Status == Cancelling || o.Status == Cancelled }

func (o *Order) money(minor int64) money.Money {
	return money.Money{Minor: minor, Currency: o.Amount().Currency}
}

// requestOperations adds new operations to the order's ledger, and returns the commands that send them to the payment service. For an
// operation that the ledger already has, it stores and sends only the outcome that a person has Stated.
func (o *Order) requestOperations(now time.Time, operations ...payment.Operation) (commands []message.Message) {
	o.restartTimeoutIfIdle(now)
	for _, op := range operations {
		if known := o.Ledger.Find(op.ID()); known != nil {
			known.Stated = op.Stated
		} else {
			o.Ledger = append(o.Ledger, op)
		}
		commands = append(commands, o.commandFor(o.Ledger.Find(op.ID()), now))
	}
	return commands
}

// stateOutcome stores an outcome that a person has stated for an operation, and returns the command that sends it to the payment service.
func (o *Order) stateOutcome(op *payment.Operation, stated payment.Outcome, now time.Time) []message.Message {
	withStated := op.Clone()
	stated.Time, withStated.Stated = now, &stated
	return o.requestOperations(now, withStated)
}

// commandFor returns the command that sends an operation to the payment service, which ignores a repeat of the command.
func (o *Order) commandFor(op *payment.Operation, now time.Time) message.Message {
	command := message.Fact{Type: message.RefundPart, Time: now}
	switch {
	case op.Kind == payment.Capture:
		command.Type = message.CapturePayment
	case op.Opens():
		command.Type = message.TakePayment
	case op.Origin == payment.Reported || op.Kind == payment.TaxCorrection || op.Kind == payment.Charge:
		command.Type = message.RecordTransaction
	}
	subject := o.subject()
	subject.Part = op.Part
	m := subject.Message(command, op.Attempt+1)
	if sale := o.AfterSale(op.Part); sale != nil {
		m.Entry = sale.Entry
	}
	// The command that began the payment may have been lost. Without it, the payment service would not know the payment's provider.
	if opening := o.Ledger.Opening(op.Payment); !op.Opens() && opening != nil && opening.Unacknowledged() {
		m.Carry(payment.Ledger{*opening, *op})
	} else {
		m.Carry(payment.Ledger{*op})
	}
	return m
}

// Unacknowledged returns the commands that the payment service has yet to answer.
func (o *Order) Unacknowledged(now time.Time) (commands []message.Message) {
	for i := range o.Ledger {
		if op := &o.Ledger[i]; op.Unacknowledged() {
			commands = append(commands, o.commandFor(op, now))
		}
	}
	return commands
}

// mergeOperations merges operations from the payment service into the order's ledger, and reports whether the ledger changed.
func (o *Order) mergeOperations(incoming payment.Ledger) (changed bool) {
	for i := range incoming {
		changed = o.Ledger.Merge(&incoming[i]) || changed
	}
	return changed
}

// followOperations brings the order's account in line with its ledger. It adds an entry for each movement made at the provider, and
// publishes OrderRefunded for each paid refund, each only once. The reason is set if the shop reported the movement itself.
func (o *Order) followOperations(reason string, now time.Time) (messages []message.Message) {
	known := len(o.AfterSales)
	for i := range o.Ledger { // The loop skips operations that it appends itself, which have no outcome yet.
		op := o.Ledger[i].Clone()
		switch {
		case op.Part == payment.CheckoutPart || !op.Has(payment.Succeeded) || op.Kind == payment.Release:
			continue
		case op.Part == payment.HistoryRefundPart: // The customer has been told of this refund by the shop's former system.
			messages = append(messages, o.followMovement(&op, reason, now)...)
			continue
		case op.Origin == payment.Reported && o.countedLedger().Find(op.ID()) == nil:
			continue // It is followed when its addition ends.
		case op.Origin == payment.Reported && op.Kind == payment.Capture:
			messages = append(messages, o.followCaptureAtProvider(&op, now)...)
		case op.Origin == payment.Reported:
			messages = append(messages, o.followMovement(&op, reason, now)...)
		}
		sale := o.AfterSale(op.Part)
		paid := op.Kind == payment.Refund && op.State() == payment.Succeeded && (op.Version > 0 || op.Origin == payment.Reported)
		if paid && sale != nil && !sale.Facts.Has(message.OrderRefunded) && !o.refundsOtherPayments(&op) {
			messages = append(messages, o.publishAbout(sale, message.Fact{Type: message.OrderRefunded, ProviderReference: op.Reference()}, now)...)
		}
	}
	o.cancelIfEmptyAndRefunded(o.AfterSales[known:])
	return messages
}

// refundsOtherPayments reports that a refund's request also goes back to another payment, and that this other refund has not been paid.
func (o *Order) refundsOtherPayments(refund *payment.Operation) bool {
	return o.Ledger.Any(func(op *payment.Operation) bool {
		unpaid := op.UnderWay() || op.Failed()
		return op.Part == refund.Part && op.Payment != refund.Payment && unpaid && o.Ledger.Current(op)
	})
}

// followMovement adds the entry for a refund, a chargeback or a reversal made at the provider. If such a refund fails, or turns out to be
// a refund that a person had already recorded by hand, a second entry restores the worth that the refund took off the order.
func (o *Order) followMovement(op *payment.Operation, reason string, now time.Time) (messages []message.Message) {
	if o.AfterSale(op.Part) == nil {
		sale := AfterSale{Part: op.Part, Entry: o.Account().EntryFor(op)}
		if op.Kind == payment.Refund && slices.ContainsFunc(o.LostMovements, o.lostRefund(op).same) {
			sale.PaidAs = op.Reference()
		}
		messages = o.add(sale, reason, now)
	}
	if !op.Has(payment.Same) && !op.Has(payment.FailedLater) {
		return messages
	}
	entry, failure := o.AfterSale(op.Part).Entry, aftersale.PartAtProvider(aftersale.ProviderRefundFailed, op.Payment, op.Reference())
	if o.AfterSale(failure) != nil {
		return messages
	}
	corrected := o.AfterSale(correctionPart(op.Part, 0)) != nil
	if op.Has(payment.FailedLater) {
		return append(messages, o.add(AfterSale{Part: failure, Entry: o.Account().FailureOf(entry, corrected)}, "", now)...)
	} else if credit := entry.Credited().Total(); credit > 0 && !corrected {
		return append(messages, o.correct(op.Part, credit, now)...)
	}
	return messages
}

// correct adds a Correction entry, which reverses minor units of the credit of the request that part names. The order's worth rises again.
func (o *Order) correct(part string, minor int64, now time.Time) []message.Message {
	var earlier *aftersale.Entry
	if sale := o.AfterSale(part); sale != nil {
		earlier = sale.Entry
	}
	count := 0
	for o.AfterSale(correctionPart(part, count)) != nil {
		count++
	}
	return o.add(AfterSale{Part: correctionPart(part, count), Entry: o.Account().Correction(part, earlier, minor)}, "", now)
}

func correctionPart(part string, count int) string {
	return aftersale.PartAtProvider(aftersale.Correction, payment.First, part+"/"+strconv.Itoa(count))
}

// correctTax requests a tax correction if a fulfilled order is paid exactly, but its tax in the money journal differs from its worth's
// tax.
func (o *Order) correctTax(now time.Time) []message.Message {
	if o.Status != Fulfilled || len(o.AfterSales) == 0 || len(o.Ledger) == 0 || o.pending(aftersale.Addition) != nil {
		return nil
	}
	if correction := o.Ledger.CorrectTax(aftersale.AmountOf(o.Account().Worth()), now); correction != nil {
		return o.requestOperations(now, *correction)
	}
	return nil
}

// planDebt plans a refund of the money that the shop owes and that no refund has been requested for. The order's worth stays the same.
func (o *Order) planDebt(now time.Time) aftersale.Plan {
	count := 1
	for o.AfterSale("owed"+strconv.Itoa(count)) != nil {
		count++
	}
	account := o.Account()
	request := aftersale.Request{Kind: aftersale.Refund, Amount: money.Given(o.Decimal(account.Balance().Unclaimed))}
	for _, id := range o.countedLedger().Payments() { // A transfer that was too much goes back to the bank, and not to a gift card.
		if o.Ledger.IsManual(id) && o.Ledger.Of(id).Free() >= account.Balance().Unclaimed {
			request.PaymentID = id
		}
	}
	plan, _ := account.Plan("owed"+strconv.Itoa(count), request, now) // The plan is empty if nothing is owed.
	return plan
}

// payDebt requests a refund of the money that the shop owes and that no refund has been requested for yet.
func (o *Order) payDebt(reason string, now time.Time) []message.Message {
	plan := o.planDebt(now)
	if len(plan.Operations) == 0 {
		return nil
	}
	return append(o.add(AfterSale{Part: plan.Part, Entry: plan.Entry}, reason, now), o.requestOperations(now, plan.Operations...)...)
}

// retryRefused retries the refused refunds and a refused capture, and refunds any other money that the shop owes. Each attempt has a new
// idempotency key, and an amount from the current balance. The payment service itself retries the refund of a cancellation.
func (o *Order) retryRefused(now time.Time) (messages []message.Message) {
	var attempts []payment.Operation
	for _, claim := range o.claims(o.Balance()) {
		if op := claim.Operation; op.Part != payment.CancellationPart && !o.Ledger.IsManual(op.Payment) {
			attempts = append(attempts, o.Ledger.Next(op.Payment, op.Part, payment.Refund, op.Amount.Portion(claim.Minor)))
		}
	}
	if o.undecidedTry() == "" { // The try and the capture would both take the same debt.
		attempts = append(attempts, o.planCaptures(o.refusedCaptures())...)
	}
	if o.unclaimedDebt() > 0 {
		messages = o.payDebt("the shop owed this", now)
	}
	if len(attempts) > 0 {
		messages = append(messages, o.requestOperations(now, attempts...)...)
	}
	return messages
}

// unclaimedDebt returns what the shop owes on a fulfilled order beyond the refunds that have been requested. Such a debt arises when units
// are returned during a dispute, and the shop then wins the dispute.
func (o *Order) unclaimedDebt() int64 {
	if o.Status != Fulfilled || o.Ledger.Any((*payment.Operation).Unacknowledged) {
		return 0
	}
	if b := o.Balance(); b.Held == 0 { // The shop owes nothing of a capture that the provider may yet refuse.
		return b.Unclaimed
	}
	return 0
}

// awaitsRefund reports that a refund or a release has not been answered yet, so the order stays CANCELLING although every step has ended.
// That is so for a return's refund from before the cancellation, and for a gift card that goes back after the card was declined.
func (o *Order) awaitsRefund() bool {
	return o.Ledger.Any(func(op *payment.Operation) bool {
		return (op.Kind == payment.Refund || op.Kind == payment.Release) && op.State() == payment.Open && o.Ledger.Current(op)
	})
}

// expectedUndoOperations predicts the refunds and releases that the payment service will make for the order's cancellation. It returns nil
// once that service has reported starting them.
func (o *Order) expectedUndoOperations() []payment.Operation {
	begun := func(op *payment.Operation) bool {
		return op.Part == payment.CancellationPart && (op.UnderWay() || (op.Failed() && o.Ledger.Current(op)))
	}
	if o.Status != Cancelling || o.Progress[message.Payment].Result != message.Done || o.Ledger.Any(begun) {
		return nil
	}
	return o.Ledger.Cancellation()
}

// MovesStock reports whether the request changes stock: it has units, and the order's plan has the inventory step.
func (o *Order) MovesStock(sale *AfterSale) bool {
	entry := sale.Entry
	waitsForItsTurn := entry.Kind == aftersale.Addition && sale.BegunAt.IsZero()
	return (entry.Kind.MovesUnits() || entry.Added != nil) && !waitsForItsTurn && slices.Contains(o.Steps(), message.Inventory)
}

// SettlingSince returns the start time of a stock change, a payment operation or a call to the carrier that is still under way, or the
// zero time if there is none.
func (o *Order) SettlingSince() time.Time {
	for i := range o.AfterSales {
		if sale := &o.AfterSales[i]; sale.Entry != nil && len(sale.Facts) > 0 && !sale.Moved && o.MovesStock(sale) {
			return sale.Facts[0].Time
		}
	}
	if c := o.Bookings.First(isWaitedFor); c != nil {
		return c.AskedAt
	}
	op := o.Ledger.Latest(o.isWorkedOn)
	if op == nil {
		return time.Time{}
	} else if sale := o.AfterSale(op.Part); sale != nil && len(sale.Facts) > 0 {
		return sale.Facts[0].Time
	}
	return cmp.Or(o.FinishedAt, o.PlacedAt)
}

// isWorkedOn reports an operation that is under way, unless it is a charge that waits for the customer, or for another such charge.
func (o *Order) isWorkedOn(op *payment.Operation) bool {
	waits := op.Undecided() && !op.Unacknowledged() && o.Ledger.For(op.Addition).NextCharge().Pending()
	return op.UnderWay() && !waits
}

// Settling reports that a payment operation, a move of stock or a call to the carrier is under way.
func (o *Order) Settling() bool { return !o.SettlingSince().IsZero() }

// restartTimeoutIfIdle restarts the timeout when new work, such as a refund, begins on a finished order that had nothing under way.
func (o *Order) restartTimeoutIfIdle(now time.Time) {
	if o.Status.Final() && !o.Settling() {
		o.TimedFrom = now
	}
}
