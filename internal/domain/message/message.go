// Package message owns the vocabulary that services share: facts, commands and their topics.
package message

import (
	"cmp"
	"strconv"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/booking"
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

// The reasons for a cancellation.
const (
	OutOfStock      Reason = "OUT_OF_STOCK"
	UnknownProduct  Reason = "UNKNOWN_PRODUCT"
	PaymentDeclined Reason = "PAYMENT_DECLINED"
	ShippingRefused Reason = "SHIPPING_REFUSED"
	Fraud           Reason = "FRAUD"
	Requested       Reason = "REQUESTED"
	Timeout         Reason = "TIMEOUT"
	// AmountNotSupported means that the payment provider cannot represent the order's total.
	AmountNotSupported Reason = "AMOUNT_NOT_SUPPORTED"
	// RefusedByStep means that one of the shop's own (declared) steps has refused the order.
	RefusedByStep Reason = "STEP_REFUSED"
)

// Disputed is the reason for a refused refund when the customer's bank has already taken the money back. It is never the reason for a
// cancellation.
const Disputed Reason = "DISPUTED"

// Format is the newest version of the message format that this program can act on. Message.Format is set to it only on a message that a
// reader of a lower version would misread by ignoring unknown fields. That reader then refuses the message.
const Format = 2

// MaxDataBytes bounds what a declared step may attach to its result.
const MaxDataBytes = 4 << 10

// Fact is an event as its publisher stores it. It has only those fields of a Message that the publisher cannot derive again.
type Fact struct {
	Type   Type      `json:"type"`
	Time   time.Time `json:"time"`
	Reason Reason    `json:"reason,omitempty"`
	// Detail is for people: a provider's explanation or an operator's note.
	Detail string `json:"detail,omitempty"`
	// Actor is the person or token whose request caused the fact.
	Actor string `json:"actor,omitempty"`
	// Step names the step that the fact is about. It is set on OrderResolved, and on the types that several steps share.
	Step Step `json:"step,omitempty"`
	// Settled is the result that a person or a callback has stated for Step. It is also set on an undo that a person did by hand.
	Settled Result `json:"settled,omitempty"`
	// InDoubt is set if a person has resolved the step while a call's outcome was unknown. It is the result that the call may still turn out
	// to have had. On OrderResolved it means that the person has checked again, and now answers that open question.
	InDoubt Result `json:"inDoubt,omitempty"`
	// PaymentID names the payment that the fact is about. On a fact about an order that has only one payment, it may be absent.
	PaymentID string          `json:"paymentId,omitempty"`
	Action    *payment.Action `json:"action,omitempty"`
	// Data is what a declared step attached to its result.
	Data document.Object `json:"data,omitempty"`
	// ProviderReference is the provider's id for the action or the undo that the fact reports.
	ProviderReference string `json:"providerReference,omitempty"`
	// RefundAmount and RefundTax are set on a PaymentRefunded that refunds less than the order's total.
	RefundAmount money.Optional `json:"refundAmount,omitempty"`
	RefundTax    money.Optional `json:"refundTax,omitempty"`
	// ExpiresAt is when the hold expires, on a PaymentApproved. On a fact about a payment that the bank is still processing, it is the time
	// until which the order waits for the outcome.
	ExpiresAt *time.Time `json:"expiresAt,omitempty"`
}

// Name returns the fact's type, followed by its step if several steps share the type, as in "StepDone.engrave". Each step numbers its own
// facts, so without the step's name, facts of two steps could get the same message id.
func (f *Fact) Name() string {
	if f.Type.NamesStep() {
		return string(f.Type) + "." + string(f.Step)
	}
	return string(f.Type)
}

// Message is a fact or a command about one order, or the news that a product has changed.
type Message struct {
	Fact
	OrderID string `json:"orderId,omitempty"`
	// SKU takes the place of OrderID on StockChanged, whose Seq is the product's version.
	SKU string `json:"sku,omitempty"`
	// Part identifies the request after checkout, such as one return, that the message is about. It is empty for the checkout itself.
	Part string `json:"part,omitempty"`
	// Entry is the change of units and worth that the order has recorded for the request that Part names.
	Entry *aftersale.Entry `json:"entry,omitempty"`
	// Operations has the payment operations that the order asks for, on a command, or that the payment service has changed, on an event.
	Operations payment.Ledger `json:"operations,omitempty"`
	// Booking is the call to the carrier that the order asks for, on a command, or that has a new outcome, on an event.
	Booking *booking.Call `json:"booking,omitempty"`
	// Seq counts the publisher's facts about this order and part from 1, so a reader can tell the newer of two.
	Seq  int  `json:"seq"`
	Flow Flow `json:"flow,omitempty"`
	// Redrive counts how often the order has been driven again, from 1. RetryRefused asks the steps to repeat an undo that was refused, and
	// only an operator's retry sets it.
	Redrive      int        `json:"attempt,omitempty"`
	RetryRefused bool       `json:"retryRefused,omitempty"`
	FulfilledAt  *time.Time `json:"fulfilledAt,omitempty"`
	// Reached gives, for each step, the Seq of the latest fact that the order service has received from it. It is set on messages that
	// cancel an order or drive it again. A step that is listed but has no row for the order knows that its database has lost the row.
	Reached map[Step]int `json:"reached,omitempty"`
	// DeclaredSteps lists the shop's own steps in the order's plan. It is sent with Reached, so that the steps service knows which rows to
	// load.
	DeclaredSteps []Step `json:"declaredSteps,omitempty"`
	// EarlierData is set on DoStep. It has the Data that each earlier step of the plan attached to its result.
	EarlierData map[Step]document.Object `json:"earlierData,omitempty"`
	// Overruled marks a step's result that follows one which is normally the step's last, as when a carrier books a parcel that a person
	// had resolved as not booked. A reader that has missed the earlier result then still knows that the order is being cancelled.
	Overruled bool `json:"overruled,omitempty"`
	// OverruledReason is set if this result overrules the step's earlier refusal of the order. It repeats that refusal's Reason.
	OverruledReason Reason `json:"overruledReason,omitempty"`
	// Provider is the kind of provider that took a payment.
	Provider string `json:"provider,omitempty"`
	// Simulated marks the facts of a step that ran against a simulated provider.
	Simulated bool `json:"simulated,omitempty"`
	// SimulatedSteps lists the order's steps that ran against a simulated provider. It is set on the order events that include the order.
	SimulatedSteps []Step `json:"simulatedSteps,omitempty"`
	// Format is the lowest version of the message format that a reader must understand. It is absent if any reader can act on the message.
	Format int `json:"format,omitempty"`
	// Trace is the W3C traceparent of the work that published the message.
	Trace string `json:"traceparent,omitempty"`
	// Purchase is nil unless the message's type carries the order. In JSON, its fields are at the top level of the message.
	*purchase.Purchase `json:"-"`
}

// Carry attaches copies of payment operations to the message. A reader that ignored them would lose track of money, so Carry also sets
// Format. The checkout's charge or hold alone needs no Format, because the message's type already reports that operation.
func (m *Message) Carry(operations payment.Ledger) {
	m.Operations = operations.Clone()
	if operations.Any(func(op *payment.Operation) bool {
		return op.Part != payment.CheckoutPart || op.Payment != payment.First
	}) {
		m.Format = Format
	}
}

// ID returns the message's id, which is the same however often the message is published.
func (m *Message) ID() string {
	if m.Part != "" {
		return m.OrderID + "/" + m.Part + "/" + m.Name() + "/" + strconv.Itoa(m.Seq)
	}
	return m.Key() + "/" + m.Name() + "/" + strconv.Itoa(m.Seq)
}

// Key returns the id of the order or the SKU that the message is about.
func (m *Message) Key() string { return cmp.Or(m.OrderID, m.SKU) }

// Foreign reports that another program wrote the message. Every message from ordersaga has a Seq.
func (m *Message) Foreign() bool { return m.Seq == 0 }
