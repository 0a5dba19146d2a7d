package order

import (
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/payment"
)

// This file says when an order's money needs a person, and what each resolution does. Every amount comes from the order's balance.

// The resolutions that are about money after checkout.
const (
	// Refunded and Charged say that a person has refunded or collected the money by hand.
	Refunded Resolution = "refunded"
	Charged  Resolution = "charged"
	// NotRefunded gives up a refund, which raises the order's worth again. NotCharged writes off a capture.
	NotRefunded Resolution = "not-refunded"
	NotCharged  Resolution = "not-charged"
	// SameRefund and SeparateRefund say whether a refund at the provider is the refund that a person has recorded by hand. See
	// payment.Question.
	SameRefund     Resolution = "same-refund"
	SeparateRefund Resolution = "separate-refund"
	// SamePayment and SeparatePayment say whether a capture at the provider is the payment that a person has recorded by hand.
	SamePayment     Resolution = "same-payment"
	SeparatePayment Resolution = "separate-payment"
	// Acknowledged clears the flag for a dispute, for a failed refund that was made at the provider, or for a customer who has paid too
	// little.
	Acknowledged Resolution = "acknowledged"
)

// moneyTroubles lists the reasons why the order's money needs a person. The usual order, whose ledger has only its charge, has none.
func (o *Order) moneyTroubles() (troubles []trouble) {
	if len(o.Ledger) <= 1 && o.Status != Cancelling {
		return nil
	}
	b := o.Balance()
	for i := range o.Ledger {
		switch op := &o.Ledger[i]; {
		case op.SecondCapture() != nil && op.Stated == nil:
			troubles = append(troubles, o.askWhetherPaidTwice(op))
		case op.Origin != payment.Called || op.Stated != nil || op.Opens():
		case op.InDoubt():
			troubles = append(troubles, o.doubtAbout(op))
		case op.State() == payment.Open && o.Ledger.Current(op) && (op.Last().Status == payment.Stalled || o.Overdue):
			troubles = append(troubles, o.unconfirmed(op, op.Last()))
		case op.Kind == payment.Release && op.Failed() && b.Hold > 0 && o.Ledger.Current(op):
			troubles = append(troubles, o.refusedRelease(op))
		}
	}
	for _, claim := range o.claims(b) {
		troubles = append(troubles, o.refusedRefund(claim))
	}
	for _, retry := range o.planCaptures(o.refusedCaptures()) {
		troubles = append(troubles, o.unpaidCapture(o.Ledger.CaptureOf(retry.Payment), retry.Amount))
	}
	for _, question := range o.Ledger.Questions() {
		troubles = append(troubles, o.askWhetherSame(question))
	}
	if debt := o.unclaimedDebt(); debt > 0 {
		troubles = append(troubles, o.unrequestedRefund(debt))
	}
	if len(troubles) == 0 && o.Progress[message.Payment].Blocked() && !o.Ledger.Any(o.isWorkedOn) {
		troubles = append(troubles, trouble{explanation: "The refund was refused, and the order has not heard what is still owed. Retry the order."})
	}
	return slices.Concat(troubles, o.stuckUndo(), o.unacknowledged(b))
}

// troubleWith builds a trouble about one operation, with an explanation formatted from format and args.
func (o *Order) troubleWith(op *payment.Operation, stake int64, format string, args ...any) trouble {
	name := func() string { return o.refundNamed(op) }
	return trouble{explanation: fmt.Sprintf(format, args...), step: o.stepOf(op), name: name, stake: stake}
}

// stepOf returns the payment step for an operation of a cancellation, so that a person can also select it by that step's name. Otherwise
// "".
func (o *Order) stepOf(op *payment.Operation) message.Step {
	if op.Part == payment.CancellationPart {
		return message.Payment
	}
	return ""
}

func inBrackets(detail string) string {
	if detail == "" {
		return ""
	}
	return " (" + detail + ")"
}

// unconfirmed returns the trouble for an operation that the provider has not answered. If the call has not stalled and the order is only
// overdue, the trouble has no explanation, because an overdue order gets its own flag.
func (o *Order) unconfirmed(op *payment.Operation, last payment.Outcome) trouble {
	what := map[payment.Kind]string{payment.Refund: "the refund of %s", payment.Capture: "the capture of %s", payment.Release: "that the hold of %s is released"}
	t := o.troubleWith(op, op.Amount.Minor, "The payment provider has not confirmed "+what[op.Kind]+"%s.", o.money(op.Amount.Minor), inBrackets(last.Detail))
	if last.Status != payment.Stalled {
		t.explanation = ""
	}
	return t.offering(o.byHand(op, op.Amount))
}

// stuckUndo returns a trouble for each refund or release of a cancellation that the payment service has failed to begin, because that
// service is down or its database has lost the order.
func (o *Order) stuckUndo() (troubles []trouble) {
	report := o.Progress[message.Payment]
	if position := o.position(); position.Step != message.Payment || (!report.Stalled() && !o.Overdue) {
		return nil
	}
	for _, op := range o.expectedUndoOperations() {
		var last payment.Outcome
		if report.Stalled() {
			last = payment.Outcome{Status: payment.Stalled, Detail: report.Notice.Detail}
		}
		troubles = append(troubles, o.unconfirmed(&op, last))
	}
	return troubles
}

func (o *Order) refusedRelease(op *payment.Operation) trouble {
	return o.troubleWith(op, op.Amount.Minor, "The provider refused to release the hold of %s%s.", o.money(op.Amount.Minor),
		inBrackets(op.Result().Detail)).offering(o.byHand(op, op.Amount))
}

func (o *Order) refusedRefund(claim payment.Claim) trouble {
	op, owed := claim.Operation, o.money(claim.Minor)
	t := o.troubleWith(op, claim.Minor, "The refund was refused%s, so the customer is owed %s.", inBrackets(op.Result().Detail), owed)
	if o.Ledger.IsManual(op.Payment) {
		t.explanation = fmt.Sprintf("The customer is owed %s of a manual payment. Send that money back, and resolve the order as refunded.", owed)
	} else if op.Result().Unsent {
		t.explanation = fmt.Sprintf("The customer is owed %s, and no refund of that has been sent%s.", owed, inBrackets(op.Result().Detail))
	}
	if op.Result().Disputed && o.Balance().Disputed == 0 && !o.Ledger.Any(func(other *payment.Operation) bool { return other.Kind == payment.Reversal }) {
		t.explanation = fmt.Sprintf("The payment is disputed, so the bank has the money and the refund of %s was refused%s. "+
			"Do not pay the customer by hand: that would pay twice.", owed, inBrackets(op.Result().Detail))
	}
	if t = t.offering(o.byHand(op, op.Amount.Portion(claim.Minor))); o.cancelling() {
		return t // Do not offer NotRefunded: the shop cannot keep any money of a cancelled order.
	}
	return t.offering(NotRefunded, func(request ResolveRequest, now time.Time) []message.Message {
		messages := o.publishResolution(op.Part, request, message.UndoRefused, now)
		messages = append(messages, o.stateOutcome(op, payment.Outcome{Status: payment.GivenUp, Detail: request.detail()}, now)...)
		return append(messages, o.correct(op.Part, claim.Minor, now)...)
	})
}

func (o *Order) unpaidCapture(capture *payment.Operation, amount payment.Amount) trouble {
	t := o.troubleWith(capture, amount.Minor, "The capture of %s was refused%s, so the order is not paid.", o.money(amount.Minor),
		inBrackets(capture.Result().Detail))
	if amount.Minor == 0 {
		t.explanation = "Nothing is left to pay, but the customer's money is still on hold. Retry the order to release it."
	}
	if o.undecidedTry() != "" {
		t.explanation += " A new payment is pending, and until it has ended a retry leaves the hold alone."
	}
	return t.offering(o.byHand(capture, amount)).offering(NotCharged, func(request ResolveRequest, now time.Time) []message.Message {
		o.AcceptedShortfall = min(o.Balance().Shortfall(), o.AcceptedShortfall+amount.Minor)
		messages := o.publishResolution(capture.Part, request, message.UndoRefused, now)
		return append(messages, o.stateOutcome(capture, payment.Outcome{Status: payment.GivenUp, Detail: request.detail()}, now)...)
	})
}

// byHand returns the resolution, and its remedy, by which a person says that they have carried out an operation themselves. The remedy
// records the given amount, which is the amount that the order showed to the person.
func (o *Order) byHand(op *payment.Operation, amount payment.Amount) (Resolution, remedy) {
	manual := payment.Operation{Payment: op.Payment, Part: op.Part, Attempt: op.Attempt, Origin: payment.ByHand, Kind: op.Kind, Amount: amount}
	resolution := Refunded
	if op.Kind == payment.Capture {
		resolution = Charged
	}
	return resolution, func(request ResolveRequest, now time.Time) []message.Message {
		manual.VouchedAt = &now
		manual.Outcomes = []payment.Outcome{{
			Status: payment.Succeeded, Time: now, Moved: o.Ledger.Movement(&manual, amount.Minor), Reference: request.Reference, Detail: request.detail(),
		}}
		return append(o.publishResolution(manual.Part, request, message.Undone, now), o.requestOperations(now, manual)...)
	}
}

func (o *Order) doubtAbout(op *payment.Operation) trouble {
	const doubt = "It was resolved as refunded, but a refund of %s may still have reached the provider. %s"
	if op.Last().Status != payment.Stalled {
		return o.troubleWith(op, op.Amount.Minor, doubt, o.money(op.Amount.Minor), "ordersaga is asking whether the request took effect.")
	}
	next := "That could not be ruled out" + inBrackets(op.Last().Detail) + ": look at its records again, and resolve once more."
	if len(o.Refunds()) > 1 { // "refunded" then may also fit a refund that is still owed, where it would record a payment that nobody made.
		next += " This is about the refund " + o.refundNamed(op) + "."
	}
	t := o.troubleWith(op, op.Amount.Minor, doubt, o.money(op.Amount.Minor), next)
	return t.offering(Refunded, func(request ResolveRequest, now time.Time) []message.Message {
		confirmed := payment.Outcome{Status: payment.Confirmed, Detail: request.detail()}
		return append(o.publishResolution(op.Part, request, "", now), o.stateOutcome(op, confirmed, now)...)
	})
}

func (o *Order) askWhetherSame(q payment.Question) trouble {
	answer := func(status payment.Status) remedy {
		return func(request ResolveRequest, now time.Time) []message.Message {
			// The person confirms that the customer got both refunds, so do not flag the resulting shortfall again.
			if status == payment.Separate && q.Other.State() == payment.Succeeded {
				o.AcceptedShortfall = min(o.Balance().Shortfall(), o.AcceptedShortfall+q.Other.Size())
			}
			stated := payment.Outcome{Status: status, Other: q.Vouched.ID(), Detail: request.detail()}
			return append(o.publishResolution(q.Vouched.Part, request, "", now), o.stateOutcome(q.Other, stated, now)...)
		}
	}
	text := "The provider refunded %s%s and a person recorded a refund too, so the customer may have got it twice. " +
		"Both count until you resolve the order as same-refund or separate-refund."
	if q.Other.Has(payment.FailedLater) {
		text = "The provider refunded %s%s and a person recorded a refund too. The provider's refund has since failed, so if they are the same, " +
			"the customer has got nothing. Resolve the order as same-refund or separate-refund."
	}
	t := o.troubleWith(q.Vouched, q.Other.Size(), text, o.money(q.Other.Size()), inBrackets(q.Other.Reference()))
	if t = t.offering(SameRefund, answer(payment.Same)).offering(SeparateRefund, answer(payment.Separate)); q.Other.Origin == payment.Called {
		// "refunded" counts as "same-refund" here: the customer was refunded once, or has given one of the two refunds back.
		return t.offering(Refunded, answer(payment.Same))
	}
	return t
}

func (o *Order) askWhetherPaidTwice(vouched *payment.Operation) trouble {
	capture := vouched.SecondCapture()
	answer := func(stated payment.Outcome) remedy {
		return func(request ResolveRequest, now time.Time) []message.Message {
			stated.Detail = request.detail()
			return append(o.publishResolution(vouched.Part, request, "", now), o.stateOutcome(vouched, stated, now)...)
		}
	}
	const text = "The provider captured %s%s and a person recorded a payment too, so the customer may have paid twice. " +
		"Resolve the order as same-payment or separate-payment."
	return o.troubleWith(vouched, capture.Minor, text, o.money(capture.Minor), inBrackets(capture.Reference)).
		offering(SamePayment, answer(payment.Outcome{Status: payment.Confirmed, Reference: capture.Reference})).
		offering(SeparatePayment, answer(payment.Outcome{Status: payment.Separate}))
}

// unrequestedRefund returns the trouble for money that the shop owes, and for which no refund has been requested.
func (o *Order) unrequestedRefund(debt int64) trouble {
	t := trouble{
		explanation: fmt.Sprintf("The customer is owed %s, and no refund of that has been asked for. Retry the order to pay it.", o.money(debt)),
		name:        func() string { return o.PartID(o.planDebt(o.PlacedAt).Part) }, stake: debt,
	}
	return t.offering(Refunded, func(request ResolveRequest, now time.Time) (messages []message.Message) {
		plan := o.planDebt(now)
		messages = o.add(AfterSale{Part: plan.Part, Entry: plan.Entry}, "the shop owed this", now)
		for _, op := range plan.Operations {
			_, pay := o.byHand(&op, op.Amount)
			messages = append(messages, pay(request, now)...)
		}
		return messages
	}).offering(NotRefunded, func(request ResolveRequest, now time.Time) []message.Message {
		return append(o.publishResolution("", request, "", now), o.correct("owed", debt, now)...)
	})
}

// unacknowledged returns one trouble for all that a person can only acknowledge: a dispute, a failed refund that was made at the provider,
// and a customer who has paid too little.
func (o *Order) unacknowledged(b payment.Balance) []trouble {
	var t trouble
	unseen := o.unseenMovement()
	switch {
	case unseen == nil:
	case b.Disputed > 0:
		t.explanation = fmt.Sprintf("The payment is disputed: the bank has taken back %s. Answer the dispute at the provider, and do not refund it.",
			o.money(b.Disputed))
		if b.Kept() < 0 {
			t.explanation += fmt.Sprintf(" That is %s more than the shop held of the payment.", o.money(min(b.Disputed, -b.Kept())))
		}
	case unseen.Entry.Kind == aftersale.ProviderRefundFailed && !o.cancelling() && unseen.Entry.Credited().Total() != 0:
		t.explanation = fmt.Sprintf("The refund %s, made at the provider, has failed, so the customer did not get %s.",
			unseen.Entry.Reference, o.money(unseen.Entry.Minor()))
	}
	shortfall := o.unexplainedShortfall(b)
	if shortfall > 0 {
		t.explanation = joinSentences(t.explanation, o.explainShortfall(b, shortfall))
	}
	if t.explanation == "" {
		return nil
	}
	return []trouble{t.offering(Acknowledged, func(request ResolveRequest, now time.Time) []message.Message {
		part := ""
		if o.AcceptedShortfall += shortfall; unseen != nil {
			unseen.Seen, part = true, unseen.Part
		}
		return o.publishResolution(part, request, "", now)
	})}
}

// unseenMovement returns the newest chargeback, reversal or failed refund that no person has acknowledged, or nil.
func (o *Order) unseenMovement() *AfterSale {
	for i, sale := range slices.Backward(o.AfterSales) {
		if sale.Seen && sale.Entry.Kind != aftersale.AddressKept {
			return nil
		} else if sale.Entry.Kind.AtProvider() && sale.Entry.Kind != aftersale.ProviderRefund {
			return &o.AfterSales[i]
		}
	}
	return nil
}

// unexplainedShortfall returns how much the customer has paid too little, beyond what a person has accepted. It returns 0 while a call
// under way or another flag may account for the shortfall.
func (o *Order) unexplainedShortfall(b payment.Balance) int64 {
	if !o.Status.Final() || o.Ledger.Any(o.isWorkedOn) || len(o.refusedCaptures()) > 0 || len(o.Ledger.Questions()) > 0 {
		return 0
	}
	return max(0, b.Shortfall()-b.Awaited-o.AcceptedShortfall)
}

// lowerAcceptedShortfall lowers AcceptedShortfall when the real shortfall has shrunk, so that a later loss is flagged again.
func (o *Order) lowerAcceptedShortfall() {
	if o.AcceptedShortfall > 0 {
		o.AcceptedShortfall = min(o.AcceptedShortfall, o.Balance().Shortfall())
	}
}

func (o *Order) explainShortfall(b payment.Balance, shortfall int64) string {
	if b.Paid < b.Worth {
		return fmt.Sprintf("%s was captured, which is %s less than was due. Report the shortage or refund that this was for: "+
			"up to the missing amount, that report pays nothing to the customer.", o.money(b.Paid), o.money(shortfall))
	}
	return fmt.Sprintf("The customer has got back %s more than was owed. Ask for it back, or resolve the order as acknowledged.", o.money(shortfall))
}

// publishResolution publishes an OrderResolved fact for a resolution about money. The fact goes with the request that part names, or with
// the order itself if there is no such request.
func (o *Order) publishResolution(part string, request ResolveRequest, settled message.Result, now time.Time) []message.Message {
	fact := message.Fact{
		Type: message.OrderResolved, Step: message.Payment, Settled: settled, Detail: request.detail(), ProviderReference: request.Reference,
	}
	if sale := o.AfterSale(part); sale != nil {
		return o.publishAbout(sale, fact, now)
	}
	o.publish(fact, now)
	messages := o.subject().Messages(o.Facts, len(o.Facts)-1)
	o.attachReached(messages)
	return messages
}
