// Package message owns the vocabulary that services share: facts, commands and their topics.
package message

import (
	"strconv"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/document"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
)

// Flow is how an order's steps are coordinated.
type Flow string

// The flows.
const (
	Choreography  Flow = "choreography"
	Orchestration Flow = "orchestration"
)

// Step names one thing that an order needs done. The saga package defines each.
type Step string

// The built-in steps. A shop may declare more.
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
	// RefusedByStep is the refusal of a declared step.
	RefusedByStep Reason = "STEP_REFUSED"
)

// Disputed is why a refund is refused when the customer's bank has taken the money back. It cancels no order.
const Disputed Reason = "DISPUTED"

// Format is the newest format of messages that this release can act on. A release raises it, and sets
// Message.Format, only on messages that an older one would get wrong by leaving out what it does not know.
const Format = 2

// Action is what the customer must do before a payment can go on, such as 3-D Secure.
type Action struct {
	Type         string `json:"type"`
	ClientSecret string `json:"clientSecret,omitempty"`
	RedirectURL  string `json:"redirectUrl,omitempty"`
}

// MaxDataBytes bounds what a declared step may attach to its result.
const MaxDataBytes = 4 << 10

// Fact is an event as its publisher stores it: the part of a message that cannot be derived again.
type Fact struct {
	Type   Type      `json:"type"`
	Time   time.Time `json:"time"`
	Reason Reason    `json:"reason,omitempty"`
	// Detail is for people: a provider's explanation or an operator's note.
	Detail string `json:"detail,omitempty"`
	// Actor is the person or token whose request caused the fact.
	Actor string `json:"actor,omitempty"`
	// Step is set on the types that several steps share, and on OrderResolved.
	Step Step `json:"step,omitempty"`
	// Settled is what a person or a callback says became of Step. It is also set on an undo that a person did by hand.
	Settled Result `json:"settled,omitempty"`
	// InDoubt is the result that a call with an unknown outcome may yet turn out to have had, although a
	// person has settled the step. An OrderResolved that has it is that person's answer to the doubt.
	InDoubt Result  `json:"inDoubt,omitempty"`
	Action  *Action `json:"action,omitempty"`
	// Data is what a declared step attached to its result.
	Data document.Object `json:"data,omitempty"`
	// ProviderReference is the provider's name for the action or the undo that the fact reports.
	ProviderReference string `json:"providerReference,omitempty"`
	// RefundAmount and RefundTax are set on a PaymentRefunded for less than the total.
	RefundAmount money.Optional `json:"refundAmount,omitempty"`
	RefundTax    money.Optional `json:"refundTax,omitempty"`
	// ExpiresAt is when the hold lapses that a PaymentApproved reports.
	ExpiresAt *time.Time `json:"expiresAt,omitempty"`
}

// Name is the fact's type, with its step if several share the type. Each step numbers its own facts,
// so without the step two of them could have the same id.
func (f *Fact) Name() string {
	if f.Type.NamesStep() {
		return string(f.Type) + "." + string(f.Step)
	}
	return string(f.Type)
}

// Message is a fact or a command about one order.
type Message struct {
	Fact
	OrderID string `json:"orderId"`
	// Part names the request after checkout that the message is about. It is empty for the checkout itself.
	Part string `json:"part,omitempty"`
	// Entry is what the order's account has recorded for that part.
	Entry *aftersale.Entry `json:"entry,omitempty"`
	// Operations has those of the order's ledger that the order asks for, or that the payment service has changed.
	Operations payment.Ledger `json:"operations,omitempty"`
	// Seq counts the publisher's facts about this order and part from 1, so a reader can tell the newer of two.
	Seq  int  `json:"seq"`
	Flow Flow `json:"flow"`
	// Redrive numbers an order's OrderRedriven messages. Only an operator's retry sets RetryRefused, which repeats a refused undo.
	Redrive      int        `json:"attempt,omitempty"`
	RetryRefused bool       `json:"retryRefused,omitempty"`
	FulfilledAt  *time.Time `json:"fulfilledAt,omitempty"`
	// Reached has the Seq of each step's latest fact that the order service has heard, on messages that cancel
	// an order or drive it again. Such a step must have a row for the order, or else its database has lost one.
	Reached map[Step]int `json:"reached,omitempty"`
	// DeclaredSteps goes with Reached, and tells the service that runs those steps which of its rows are meant.
	DeclaredSteps []Step `json:"declaredSteps,omitempty"`
	// EarlierData has the Data of the steps before the one that DoStep asks for.
	EarlierData map[Step]document.Object `json:"earlierData,omitempty"`
	// Provider is the kind of provider that took a payment.
	Provider string `json:"provider,omitempty"`
	// Simulated marks the facts of a step that no real provider is behind.
	Simulated bool `json:"simulated,omitempty"`
	// SimulatedSteps has the order's steps that no real provider was behind, on the events that carry an order to its listeners.
	SimulatedSteps []Step `json:"simulatedSteps,omitempty"`
	// Format is absent from messages that every release can act on.
	Format int `json:"format,omitempty"`
	// Trace is the W3C traceparent of the work that published the message.
	Trace string `json:"traceparent,omitempty"`
	// Purchase is nil unless the type carries it. In JSON its fields stand beside the others.
	*purchase.Purchase `json:"-"`
}

// Carry adds copies of some operations to the message. A release that lacks them would lose money that has moved, so the message gets
// this release's Format, unless it has only the checkout's charge or hold, which every release learns of from the message's type.
func (m *Message) Carry(operations payment.Ledger) {
	m.Operations = operations.Clone()
	if operations.Any(func(op *payment.Operation) bool { return op.Part != payment.CheckoutPart }) {
		m.Format = Format
	}
}

// ID is the same however often the message is published.
func (m *Message) ID() string {
	if m.Part != "" {
		return m.OrderID + "/" + m.Part + "/" + m.Name() + "/" + strconv.Itoa(m.Seq)
	}
	return m.OrderID + "/" + m.Name() + "/" + strconv.Itoa(m.Seq)
}

// Foreign reports that another program wrote the message: ours always have a Seq.
func (m *Message) Foreign() bool { return m.Seq == 0 }
