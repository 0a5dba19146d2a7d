// Package message owns the vocabulary that services share: facts, commands and their topics.
package message

import (
	"strconv"
	"time"

	"ordersaga/internal/domain/purchase"
)

// Flow is how an order's steps are coordinated.
type Flow string

// The flows.
const (
	Choreography  Flow = "choreography"
	Orchestration Flow = "orchestration"
)

// Step is one thing that an order needs done, named after the service that does it.
type Step string

// The steps.
const (
	Inventory Step = "inventory"
	Payment   Step = "payment"
	Shipping  Step = "shipping"
)

// Reason is why an order was cancelled.
type Reason string

// The reasons.
const (
	OutOfStock      Reason = "OUT_OF_STOCK"
	UnknownProduct  Reason = "UNKNOWN_PRODUCT"
	PaymentDeclined Reason = "PAYMENT_DECLINED"
	ShippingRefused Reason = "SHIPPING_REFUSED"
	Fraud           Reason = "FRAUD"
	Requested       Reason = "REQUESTED"
	Timeout         Reason = "TIMEOUT"
	// AmountNotSupported is a total that the payment provider has no way to express.
	AmountNotSupported Reason = "AMOUNT_NOT_SUPPORTED"
)

// Disputed is why a refund is refused when the customer's bank has taken the money back. It cancels no order.
const Disputed Reason = "DISPUTED"

// Format is the newest format of messages that this release can act on. A release raises it, and sets
// Message.Format, only on messages that an older one would get wrong by leaving out what it does not know.
const Format = 1

// Action is what the customer must do before a payment can go on, such as 3-D Secure.
type Action struct {
	Type         string `json:"type"`
	ClientSecret string `json:"clientSecret,omitempty"`
	RedirectURL  string `json:"redirectUrl,omitempty"`
}

// Fact is the part of a message that its publisher remembers.
type Fact struct {
	Type   Type      `json:"type"`
	Time   time.Time `json:"time"`
	Reason Reason    `json:"reason,omitempty"`
	// Detail is for people: a provider's explanation or an operator's note.
	Detail string `json:"detail,omitempty"`
	// Step is set on the types that all steps share.
	Step Step `json:"step,omitempty"`
	// Settled is what a person says became of Step, on OrderResolved and on an undo that it stands for.
	Settled Result `json:"settled,omitempty"`
	// InDoubt is the result that a call with an unknown outcome may yet turn out to have had, although a
	// person has settled the step. An OrderResolved that has it is that person's answer to the doubt.
	InDoubt Result  `json:"inDoubt,omitempty"`
	Action  *Action `json:"action,omitempty"`
}

// Message is a fact or a command about one order.
type Message struct {
	Fact
	OrderID string `json:"orderId"`
	// Seq counts the publisher's facts about this order from 1, so a reader can tell the newer of two.
	Seq  int  `json:"seq"`
	Flow Flow `json:"flow"`
	// Attempt and RetryRefused belong to OrderRedriven. Only an operator's retry repeats a refused undo.
	Attempt      int        `json:"attempt,omitempty"`
	RetryRefused bool       `json:"retryRefused,omitempty"`
	FulfilledAt  *time.Time `json:"fulfilledAt,omitempty"`
	// Reached has the Seq of each step's latest fact that the order service has heard, on messages that cancel
	// an order or drive it again. Such a step must have a row for the order, or else its database has lost one.
	Reached map[Step]int `json:"reached,omitempty"`
	// Simulated marks the facts of a step that no real provider is behind.
	Simulated bool `json:"simulated,omitempty"`
	// Format is absent from messages that every release can act on.
	Format int `json:"format,omitempty"`
	// Trace is the W3C traceparent of the work that published the message.
	Trace string `json:"traceparent,omitempty"`
	// Purchase is nil unless the type carries it. In JSON its fields stand beside the others.
	*purchase.Purchase `json:"-"`
}

// ID is the same however often the message is published.
func (m *Message) ID() string { return m.OrderID + "/" + m.Name() + "/" + strconv.Itoa(m.Seq) }

// Foreign reports that another program wrote the message: ours always have a Seq.
func (m *Message) Foreign() bool { return m.Seq == 0 }
