package order

import (
	"slices"
	"time"

	"ordersaga/internal/domain/message"
)

// maxTimeoutDoublings bounds how rarely the deadline drives a stuck order: every 64 timeouts.
const maxTimeoutDoublings = 6

// Expire applies the deadline: it cancels an order that is still going forward, flags one that is
// stuck going back, and drives either again in case its messages were lost. The cutoff is the last
// moment since which the whole timeout has run: see Uptime.
func (o *Order) Expire(timeout time.Duration, cutoff, now time.Time) Effect {
	if o.Status.Final() || o.TimedFrom.After(cutoff) {
		return Effect{}
	}
	if o.Status == Cancelling {
		o.Overdue = true
		o.TimedFrom = now.Add(timeout<<min(o.Attempt, maxTimeoutDoublings) - timeout)
		o.flag(now)
	} else {
		o.Cancel(message.Timeout, "", now) // The redrive publishes what this recorded.
	}
	return o.redrive("the deadline passed", false, now)
}

// Retry drives the order again for an operator, which also repeats an undo that was refused.
func (o *Order) Retry(note string, now time.Time) Effect {
	return o.redrive(note, o.Progress.Payment.Blocked() || o.Progress.Shipping.Blocked(), now)
}

// redrive says everything again, and asks the other services to do the same.
func (o *Order) redrive(note string, retryRefused bool, now time.Time) Effect {
	o.Attempt++
	messages := o.subject().Messages(o.Journal, 0)
	// A step that missed both must hear of the cancellation first, or it would act only to undo.
	if i := slices.IndexFunc(messages, func(m message.Message) bool { return m.Type == message.CancellationRequested }); i > 0 {
		messages[0], messages[i] = messages[i], messages[0]
	}
	redriven := o.subject().Message(message.Fact{Type: message.OrderRedriven, Time: now, Detail: note}, o.Attempt)
	redriven.Attempt, redriven.RetryRefused = o.Attempt, retryRefused
	messages = append(o.withRefusal(messages, now), redriven)
	if o.Saga != nil {
		messages = o.withCommand(messages, o.position().Command(), now)
	}
	o.sayWhatIsReached(messages)
	return Effect{Changed: true, Messages: messages}
}
