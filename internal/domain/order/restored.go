package order

import (
	"time"

	"ordersaga/internal/domain/message"
)

// This file has the rules for an order that was open in a backup. It may have been paid and shipped since, and the
// steps learn that only by making their calls again. An undo that came first would pass over what they have yet to learn.

// DeferredCancel is a cancellation that waits for its order to catch up.
type DeferredCancel struct {
	Reason message.Reason `json:"reason"`
	Note   string         `json:"note,omitempty"`
	Actor  string         `json:"actor,omitempty"`
}

// catchingUp ends with the checkout, or where a provider says that it waits for someone, since the order got no further.
func (o *Order) catchingUp() bool {
	if !o.Restored || o.Status.Final() || o.turningBack() {
		return false
	}
	report := o.Progress[o.position().Step]
	waitsForSomeone := report.Pending() || (report.Notice != nil && report.Notice.Type == message.StepWaiting)
	return !waitsForSomeone || report.Stalled()
}

// CancelOnceCaughtUp is Cancel, which a restored order defers for as long as it is catching up.
func (o *Order) CancelOnceCaughtUp(reason message.Reason, note string, now time.Time) Effect {
	switch {
	case !o.catchingUp():
		return o.Cancel(reason, note, now)
	case o.DeferredCancel != nil:
		return Effect{}
	}
	o.DeferredCancel = &DeferredCancel{Reason: reason, Note: note, Actor: o.actor}
	return Effect{Changed: true}
}

// ResumeCancel follows each change of an order. It returns the messages of a deferred cancellation whose time has come.
func (o *Order) ResumeCancel(now time.Time) []message.Message {
	deferred := o.DeferredCancel
	if deferred == nil || o.catchingUp() {
		return nil
	}
	o.DeferredCancel = nil
	return o.ActAs(deferred.Actor, func() Effect { return o.Cancel(deferred.Reason, deferred.Note, now) }).Messages
}
