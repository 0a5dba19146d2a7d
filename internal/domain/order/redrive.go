package order

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/saga"
)

// ErrLeftOut says that a bulk action has skipped an order, because a person must decide on that order separately.
var ErrLeftOut = errors.New("left out")

// Retry is an operator's redrive: every service publishes its facts about the order again. It also retries refused undos, refunds,
// captures and the booking of a missing parcel.
func (o *Order) Retry(note string, now time.Time) Effect {
	blocked := slices.ContainsFunc(o.Steps(), func(step message.Step) bool { return o.Progress[step].Blocked() })
	shipping := o.Progress[message.Shipping]
	retryRefused := (blocked || shipping.Retrying()) && o.mayRetryRefusals()
	cancelsAgain := retryRefused && o.CancelRefused() && shipping.Blocked()
	effect := o.redrive(note, retryRefused, now)
	effect.Messages = append(effect.Messages, o.redriveAfterSales(true, now)...)
	var asked []message.Message
	if cancelsAgain {
		// The carrier may now cancel at any moment, and the refund follows at once, so the order must not stay FULFILLED. This placeholder
		// notice makes it CANCELLING, and the shipping step's next fact replaces the notice.
		shipping.Notice, shipping.NoticeSeq = &message.Fact{Type: message.StepWaiting, Step: message.Shipping, Time: now}, shipping.Seq
		o.Progress[message.Shipping] = shipping
	} else {
		asked = o.rebook(true, now)
	}
	if o.mayRetryRefusals() {
		asked = append(asked, o.retryRefused(now)...)
	}
	if len(asked) > 0 || cancelsAgain {
		effect.Messages = append(effect.Messages, o.advance(now).after(asked).Messages...)
	}
	for i := range effect.Messages { // Mark the events as repeats, since the sales service may have counted them before.
		if m := &effect.Messages[i]; saga.KindOf(&m.Fact).Topic == message.OrderEvents {
			m.Redrive = o.Redrives
		}
	}
	return effect
}

// HasRefusedRefund reports money that the customer is owed, and that a retry would ask the provider to pay.
func (o *Order) HasRefusedRefund() bool {
	return o.Progress[message.Payment].Blocked() || len(o.claims(o.Balance())) > 0 || o.unclaimedDebt() > 0
}

// WhyNotRetryInBulk returns an error if the order has a refused refund, and nil otherwise. A person must check such an order first,
// because somebody may have paid the customer by bank transfer and not yet resolved the order.
func (o *Order) WhyNotRetryInBulk() error {
	if !o.HasRefusedRefund() {
		return nil
	}
	return fmt.Errorf("%w: a retry would send its refused refund again, and someone may have paid that by hand", ErrLeftOut)
}

// mayRetryRefusals is false after a restore, until the provider's records are compared and all lost movements are recorded. A refund that
// the backup shows as refused may have been paid since.
func (o *Order) mayRetryRefusals() bool { return !o.Uncompared && len(o.LostMovements) == 0 }

// redrive publishes all of the order's facts again, and asks the other services to publish theirs again.
func (o *Order) redrive(note string, retryRefused bool, now time.Time) Effect {
	o.Redrives++
	messages := o.subject().Messages(o.Facts, 0)
	// Send the cancellation before OrderPlaced. A step that missed both would otherwise do its action, only to undo it.
	if i := slices.IndexFunc(messages, func(m message.Message) bool { return m.Type == message.CancellationRequested }); i > 0 {
		messages[0], messages[i] = messages[i], messages[0]
	}
	redriven := o.subject().Message(message.Fact{Type: message.OrderRedriven, Time: now, Detail: note, Actor: o.actor}, o.Redrives)
	redriven.Redrive, redriven.RetryRefused = o.Redrives, retryRefused
	messages = append(o.withRefusal(messages, now), redriven)
	if o.Saga != nil {
		messages = o.withCommand(messages, o.position(), now)
	}
	o.attachReached(messages)
	return Effect{Changed: true, Messages: messages}.after(o.eraseCommand())
}

// redriveAfterSales sends the events and commands of the unfinished requests after checkout again. For an operator's retry it sends those
// of finished requests too.
func (o *Order) redriveAfterSales(byOperator bool, now time.Time) (messages []message.Message) {
	for i := range o.AfterSales {
		sale := &o.AfterSales[i]
		awaitsMoney := func(op *payment.Operation) bool { return op.Part == sale.Part && op.UnderWay() }
		if !byOperator && (sale.Moved || !o.MovesStock(sale)) && !o.Ledger.Any(awaitsMoney) {
			continue
		}
		for n, fact := range sale.Facts {
			messages = append(messages, o.afterSaleMessage(sale, fact, n+1))
		}
		messages = append(messages, o.moveStock(sale, now)...)
	}
	return slices.Concat(messages, o.Unacknowledged(now), o.unansweredBookings(now))
}
