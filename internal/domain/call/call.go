// Package call owns what is asked of the outside world, and what its answers mean.
package call

import (
	"errors"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/document"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
)

// Operation is what a call asks for.
type Operation string

// The operations. Those of the inventory service never leave it.
const (
	Reserve Operation = "reserve"
	Release Operation = "release"
	Charge  Operation = "charge"
	Refund  Operation = "refund"
	Book    Operation = "book"
	Cancel  Operation = "cancel"
	// Authorize holds the money that Capture later takes. Release gives up a hold.
	Authorize Operation = "authorize"
	Capture   Operation = "capture"
	// Do and Undo are the operations of every declared step.
	Do   Operation = "do"
	Undo Operation = "undo"

	NotifyFulfilled Operation = "order.fulfilled"
	NotifyCancelled Operation = "order.cancelled"
	// NotifyCancellationRefused tells the shop that an order stays fulfilled although it was to be cancelled.
	NotifyCancellationRefused Operation = "order.cancellation_refused"
	NotifyShipped             Operation = "order.shipped"
	NotifyReturned            Operation = "order.returned"
	NotifyRefunded            Operation = "order.refunded"
	NotifyDisputed            Operation = "order.disputed"
)

// Intent is what the caller wants to become of an operation.
type Intent string

// The intents. Only the first two may ever cause the operation's effect.
const (
	// Perform wants the operation done.
	Perform Intent = ""
	// Abandon is for an action that may have arrived and is no longer wanted. A provider that can call
	// it off does. Any other is asked to finish it, so that it can be undone.
	Abandon Intent = "abandon"
	// Void is for an operation that a person has settled in the provider's place. It is called off, or
	// reported Done if it is too late for that.
	Void Intent = "void"
	// Recheck asks whether an undo that was reported Done still stands.
	Recheck Intent = "recheck"
)

// Request is one operation. Its zero value means that nothing is to be asked.
type Request struct {
	Operation Operation
	// Key is the same on every attempt, and safe in an HTTP header.
	Key      string
	OrderID  string
	Purchase *purchase.Purchase
	// Amount is set if the call is for another amount than the purchase's total: a partial refund or capture.
	// In the notification of a dispute, it is what the bank has taken.
	Amount money.Optional
	// PartID names an operation after checkout, as the order shows it. Entry is what a notification says of it.
	PartID string
	Entry  *aftersale.Entry
	// Step is set for a declared step. StepData has the data of the steps before it, and on an undo its own too.
	Step     message.Step
	StepData map[message.Step]document.Object
	// Provider is the kind of provider that the step began with.
	Provider string
	// Reference is what the provider called the action that an undo reverses.
	Reference string
	// Checkpoint is the one from this operation's last Pending outcome. It is durable by now.
	Checkpoint string
	Intent     Intent
	// Repeat says that an earlier request with this key may have left, so only the provider can refuse it.
	Repeat bool
	// Restored says that the order is older than a restore, so the original database may have made the call, even if this
	// is no Repeat, and may have stored and acted on a checkpoint that the row lacks.
	Restored bool
	// Prompt counts the reasons so far to ask the provider again, such as its webhooks. An answer covers
	// only those that came before its request.
	Prompt int
	// Reason, Detail and Time describe the event that a notification reports.
	Reason message.Reason
	Detail string
	Time   time.Time
	// Simulated has, for a notification, the order's steps that no real provider was behind.
	Simulated []message.Step
}

// Money is the amount that the call is for.
func (r Request) Money() money.Money {
	amount := r.Purchase.Amount()
	if r.Amount != "" {
		amount.Minor = r.Amount.Decimal().Units
	}
	return amount
}

// Same reports whether two requests about one order ask the same thing.
func (r Request) Same(other Request) bool {
	return r.Key == other.Key && r.Checkpoint == other.Checkpoint && r.Intent == other.Intent && r.Prompt == other.Prompt
}

// Status is how a call ended.
type Status string

// The statuses. Only a provider's own clear word is Done, Refused or Abandoned.
const (
	// Unknown may or may not have had its effect. It is asked again with the same key.
	Unknown Status = "unknown"
	// Pending is known to be unfinished. It is asked again, at once if its Checkpoint is new.
	Pending Status = "pending"
	Done    Status = "done"
	// Refused was not done and never will be.
	Refused Status = "refused"
	// Abandoned was called off, as asked, before it had any effect.
	Abandoned Status = "abandoned"
	// Unsupported means that the provider has no way to do what a Void or a Recheck asks.
	Unsupported Status = "unsupported"
)

// Outcome is the answer to a Request.
type Outcome struct {
	Status    Status
	Reference string
	// Reason overrides the step's usual reason for a refusal.
	Reason message.Reason
	// Detail explains a refusal or an unknown to a person.
	Detail     string
	Checkpoint string
	Action     *message.Action
	Data       document.Object
	// Amount is set on a Done refund or capture that moved another amount than was asked: the rest had gone back already,
	// a person had made it at the provider, or the original of a restored database had asked for that under the same key.
	Amount money.Optional
	// ExpiresAt is when a hold lapses, if the provider says so. On a Pending payment that cannot be called off,
	// such as a direct debit, it is how long the order waits for the outcome, whatever its timeout.
	ExpiresAt time.Time
	// RetryAfter is the least time to wait before asking again.
	RetryAfter time.Duration
	// Unsent marks an Unknown whose request certainly never left, as when no connection could be made.
	Unsent bool
	// Throttled marks an Unknown that only asks for fewer calls, such as HTTP 429.
	Throttled bool
	// Local marks an outcome that was reached without asking the provider, so it says nothing of its health.
	Local bool
}

// Notice is word from a provider that nobody asked for, such as a webhook. Notices repeat, come in
// any order and may be about another deployment's payment, so one only prompts a call that finds out.
type Notice struct {
	OrderID string
	// Operation and Status are what the notice claims.
	Operation Operation
	Status    Status
	// Part is set if the notice is about an operation after checkout.
	Part string
	// Reference is the provider's name for the action that the notice is about.
	Reference string
	// FailedRefund is the provider's name for a refund that ordersaga asked for, if the notice says that this refund has failed.
	FailedRefund string
	// Movements has all that has happened to that payment without ordersaga asking. It is no claim, but is read
	// from the provider's current records, so a later notice repeats it.
	Movements []Movement
	// Captured is set if the payment was a hold that has ended, and is zero if all of it was released. It is no claim either.
	Captured *money.Money
}

// ErrForgedNotice is a notice that the provider has not signed.
var ErrForgedNotice = errors.New("the notice is not the provider's")

// ErrUnusableNotice is a notice that the provider has signed, but that is about nothing which ordersaga can look up.
// Sending it again would not help.
var ErrUnusableNotice = errors.New("the notice cannot be used")
