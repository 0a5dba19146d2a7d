package order

import (
	"fmt"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
)

// maxTimeoutDoublings bounds how rarely the deadline drives a stuck order: every 64 timeouts.
const maxTimeoutDoublings = 6

// Waiting reports that the order waits for a declared step's callback, and so needs nothing of the services.
func (o *Order) Waiting() bool { return !o.WaitingSince.IsZero() }

// Active reports that the services are at work on the order, so that its timeout runs.
func (o *Order) Active() bool { return (!o.Status.Final() || o.Settling()) && !o.Waiting() }

// setClocks starts the timeout of a declared step that the order has reached, and stops the order's own while that
// step is pending. An answer ends both at once, so that no deadline can overtake an answer that has been accepted.
func (o *Order) setClocks(position saga.Position, now time.Time) {
	step := position.DeclaredStep()
	if position.Undoing || (step != "" && o.answerTo(step).Settled != "") {
		step = ""
	}
	switch {
	case step == "":
		o.AtStep, o.AtStepSince = "", time.Time{}
	case step != o.AtStep:
		o.AtStep, o.AtStepSince = step, now
	}
	switch waiting := step != "" && o.Progress[step].Pending(); {
	case waiting && !o.Waiting():
		o.WaitingSince = now
	case !waiting && o.Waiting():
		o.TimedFrom, o.WaitingSince = o.TimedFrom.Add(now.Sub(o.WaitingSince)), time.Time{}
	}
}

// paid reports that the customer's money has been taken, or is held.
func (o *Order) paid() bool { return o.Progress[message.Payment].Result == message.Done }

// Expire applies the deadline. It cancels an order that has not been paid. It flags any other order, since a paid order
// that is late waits for a provider or a service that is down, and an outage is no reason to give up a sale. Either way it drives the
// order again, in case its messages were lost. The cutoff is the last moment since which the whole timeout has run: see Uptime.
func (o *Order) Expire(timeout time.Duration, cutoff, now time.Time) Effect {
	if !o.Active() || o.TimedFrom.After(cutoff) {
		return Effect{}
	}
	later := now.Add(timeout<<min(o.Redrives, maxTimeoutDoublings) - timeout)
	switch {
	case o.Status == Cancelling || o.Status.Final() || o.paid():
		o.Overdue, o.TimedFrom = true, later
		o.flag(now)
	case o.catchingUp(), o.paymentIsProcessing(now):
		o.TimedFrom = later
	default:
		o.Cancel(message.Timeout, "", now) // The redrive publishes what this recorded.
	}
	effect := o.redrive("the deadline passed", false, now)
	effect.Messages = append(effect.Messages, o.redriveAfterSales(false, now)...)
	return effect
}

// ExpireStep cancels an order that has been at a declared step since the cutoff of that step's timeout.
// If the order is paid and the step has not even answered that it is pending, the step is down, and its time starts anew.
func (o *Order) ExpireStep(step message.Step, timeout time.Duration, cutoff, now time.Time) Effect {
	if o.AtStep != step || o.AtStepSince.After(cutoff) || o.catchingUp() {
		return Effect{}
	}
	if o.paid() && !o.Waiting() {
		o.AtStepSince = now
		return Effect{Changed: true}
	}
	return o.Cancel(message.Timeout, fmt.Sprintf("the step %s did not finish within %s", step, timeout), now)
}
