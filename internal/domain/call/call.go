// Package call owns what is asked of the outside world, and what its answers mean.
package call

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
)

// Operation is what a call asks for.
type Operation string

// The operations. Reserve and Release never leave the inventory service.
const (
	Reserve         Operation = "reserve"
	Release         Operation = "release"
	Charge          Operation = "charge"
	Refund          Operation = "refund"
	Book            Operation = "book"
	Cancel          Operation = "cancel"
	NotifyFulfilled Operation = "order.fulfilled"
	NotifyCancelled Operation = "order.cancelled"
)

// Request is one operation. Its zero value means that nothing is to be asked.
type Request struct {
	Operation Operation
	// Key is the same on every attempt, and safe in an HTTP header.
	Key      string
	OrderID  string
	Purchase *purchase.Purchase
	// Provider is the kind of provider that the step began with.
	Provider string
	// Reference is what the provider called the action that an undo reverses.
	Reference string
	// Checkpoint is the one from this operation's last Pending outcome. It is durable by now.
	Checkpoint string
	// Abandon asks for an action that has a Checkpoint to be called off, if it still can be.
	Abandon bool
	// Reason and Time describe the event that a notification reports.
	Reason message.Reason
	Time   time.Time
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
	// RetryAfter is the least time to wait before asking again.
	RetryAfter time.Duration
}

// Notice is word from a provider that nobody asked for, such as a webhook. Notices come in any order
// and repeat, so most only say "ask again now". One with a Key reports an outcome that is final.
type Notice struct {
	OrderID string
	Key     string
	Outcome Outcome
}

// Key names an operation on an order. The round counts the earlier ones that were refused.
// An id that is long, or unsafe in a header, is replaced by its hash.
func Key(orderID string, operation Operation, round int) string {
	unsafe := func(r rune) bool {
		return (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && r != '-' && r != '_'
	}
	if len(orderID) >= 2*sha256.Size || strings.ContainsFunc(orderID, unsafe) {
		sum := sha256.Sum256([]byte(orderID))
		orderID = hex.EncodeToString(sum[:])
	}
	// Standard Webhooks forbids a dot in an id.
	return orderID + "_" + strings.ReplaceAll(string(operation), ".", "-") + "_" + strconv.Itoa(round+1)
}
