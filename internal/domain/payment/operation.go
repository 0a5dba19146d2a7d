// Package payment owns the money side of an order: its payments, their operations, and the one balance that follows from them.
//
// Read operation.go for what is stored, and then balance.go for every figure that is worked out from it. The payment service
// appends the outcomes (see package cashier), and the order keeps a copy of each operation, so both work out the same balance.
package payment

import (
	"slices"
	"strconv"
	"time"
)

// Amount is minor units, with the tax that is in them.
type Amount struct {
	Minor int64 `json:"minor"`
	Tax   int64 `json:"tax,omitempty"`
}

// Kind is what an operation does.
type Kind string

// The kinds.
const (
	// Charge takes the money at once. Authorize only holds it, until Capture takes it or Release gives the hold up.
	Charge    Kind = "charge"
	Authorize Kind = "authorize"
	Capture   Kind = "capture"
	Release   Kind = "release"
	Refund    Kind = "refund"
	// Chargeback is money that the customer's bank takes back, and Reversal brings it to the shop again.
	Chargeback Kind = "chargeback"
	Reversal   Kind = "reversal"
	// TaxCorrection moves no money. It changes how much of the money that the shop holds is tax: see Ledger.CorrectTax.
	TaxCorrection Kind = "tax-correction"
)

// Kinds lists every kind.
var Kinds = []Kind{Charge, Authorize, Capture, Release, Refund, Chargeback, Reversal, TaxCorrection}

// Origin says who carries an operation out.
type Origin string

// The origins.
const (
	// Called is an operation that ordersaga asks the provider for, under an idempotency key of its own.
	Called Origin = ""
	// ByHand is an operation that a person says they have carried out, such as a bank transfer.
	ByHand Origin = "by-hand"
	// Reported is an operation that has happened at the provider without ordersaga's asking. Its reference identifies it.
	Reported Origin = "reported"
)

// First is the id of an order's first payment.
const First = "1"

// The parts that are not named after a request of the shop's.
const (
	CheckoutPart     = "checkout"
	CapturePart      = "capture"
	CancellationPart = "cancellation"
	// ReleasePart is a hold that was given up at the provider.
	ReleasePart = "release"
	TaxPart     = "tax"
)

// Operation is one thing that is done to one payment. Only its Outcomes and the fields after them ever change.
type Operation struct {
	Payment string `json:"payment"`
	// Part names what the operation is for, such as a return. A refused operation is never repeated:
	// the next Attempt at its part is an operation of its own, with another key and perhaps another amount.
	Part    string `json:"part"`
	Attempt int    `json:"attempt,omitempty"`
	Origin  Origin `json:"origin,omitempty"`
	Kind    Kind   `json:"kind"`
	// Amount is what was asked for. What really moved is in the outcomes.
	Amount Amount `json:"amount"`
	// VouchedAt is when a person said that they had carried out an operation ByHand. The payment service hears of that later.
	VouchedAt *time.Time `json:"vouchedAt,omitempty"`
	// Outcomes are only appended, oldest first.
	Outcomes []Outcome `json:"outcomes,omitempty"`
	// Version rises with each change that the payment service makes. It is 0 in an operation that the order has asked for
	// and has heard nothing of yet. Such an operation may bring its first outcome along, as a transfer by hand does.
	Version int `json:"version,omitempty"`
	// Stated is an outcome that a person has stated, in the order's copy, until the payment service has appended it.
	Stated *Outcome `json:"stated,omitempty"`
	// Checkpoint is that of a call which the provider is still working on.
	Checkpoint string `json:"checkpoint,omitempty"`
	// Prompts counts the reasons to ask the provider again, such as its webhooks. Answered is how many of them its answers have covered.
	Prompts  int `json:"prompts,omitempty"`
	Answered int `json:"answered,omitempty"`
}

// Status is one thing that has become of an operation.
type Status string

// The results. The latest of them is the operation's State.
const (
	// Open is the State of an operation that has no result yet.
	Open      Status = ""
	Succeeded Status = "succeeded"
	Refused   Status = "refused"
	// FailedLater is a refund whose money has come back to the shop.
	FailedLater Status = "failed-later"
	// Dropped is an operation that was no longer needed, and never reached the provider.
	Dropped Status = "dropped"
	// Replaced is an operation that a person has carried out by hand instead.
	Replaced Status = "replaced"
	// GivenUp is a refused operation that a person has decided to do without.
	GivenUp Status = "given-up"
	// Merged is a refund by hand that has turned out to be one of the provider's refunds, and so no longer counts by itself.
	Merged Status = "merged"
)

// The remarks, which leave the operation's State as it is.
const (
	// Waiting says that the provider is working on the operation, and Stalled that it has long given no clear answer.
	Waiting Status = "waiting"
	Stalled Status = "stalled"
	// Doubted says that a request for a Replaced operation may have reached the provider, and Confirmed that it has not.
	// On an operation by hand, Confirmed gives the reference that the provider has for it.
	Doubted   Status = "doubted"
	Confirmed Status = "confirmed"
	// Covered says that a refund made at the provider has paid some of a refused refund.
	Covered Status = "covered"
	// CapturedToo says that the provider has captured a hold whose money a person had recorded as paid in another way.
	// That capture does not count until a person answers: Confirmed if it is the one that they meant, and Separate if the customer has paid twice.
	CapturedToo Status = "captured-too"
	// Same and Separate are a person's answer to a Question.
	Same     Status = "same"
	Separate Status = "separate"
)

var results = []Status{Succeeded, Refused, FailedLater, Dropped, Replaced, GivenUp, Merged}

// Outcome is one entry in an operation's history.
type Outcome struct {
	Status Status    `json:"status"`
	Time   time.Time `json:"time"`
	// Moved is the money that came to the shop with this outcome. It is negative where money left. Each outcome that has
	// moved money is a row of the money journal, whose number is Row.
	Moved Amount `json:"moved"`
	Row   string `json:"row,omitempty"`
	// Reference is the provider's name for the operation.
	Reference string `json:"reference,omitempty"`
	// Detail is for people: a provider's explanation or an operator's note.
	Detail string `json:"detail,omitempty"`
	// Disputed marks a refusal whose cause is that the customer's bank has the money.
	Disputed bool `json:"disputed,omitempty"`
	// OnlyInFull marks a refusal by a provider that cannot refund a part of a payment.
	OnlyInFull bool `json:"onlyInFull,omitempty"`
	// Minor is the amount that is Covered or CapturedToo.
	Minor int64 `json:"minor,omitempty"`
	// Other is the id of the other operation, for Replaced, Same, Separate and Merged.
	Other string `json:"other,omitempty"`
	// Unsent marks a refusal that is ordersaga's own, so the provider was never asked.
	Unsent bool `json:"unsent,omitempty"`
}

// ID tells the operation from the order's others.
func (op *Operation) ID() string {
	id := op.Part + "/" + op.Payment + "/" + strconv.Itoa(op.Attempt)
	if op.Origin != Called {
		id += "/" + string(op.Origin)
	}
	return id
}

// Result returns the latest outcome that is a result, or the zero Outcome.
func (op *Operation) Result() Outcome {
	for _, outcome := range slices.Backward(op.Outcomes) {
		if slices.Contains(results, outcome.Status) {
			return outcome
		}
	}
	return Outcome{}
}

// State is the status of the latest result.
func (op *Operation) State() Status { return op.Result().Status }

// Failed reports that the provider has refused the operation, at once or later, and that nobody has seen to that yet.
func (op *Operation) Failed() bool { return op.State() == Refused || op.State() == FailedLater }

// Find returns the first outcome with a status, or nil.
func (op *Operation) Find(status Status) *Outcome {
	if i := slices.IndexFunc(op.Outcomes, func(o Outcome) bool { return o.Status == status }); i >= 0 {
		return &op.Outcomes[i]
	}
	return nil
}

// Has reports whether the operation has had an outcome with the status.
func (op *Operation) Has(status Status) bool { return op.Find(status) != nil }

// HasHeard reports whether a person's word is among the operation's outcomes.
func (op *Operation) HasHeard(word *Outcome) bool {
	return slices.ContainsFunc(op.Outcomes, func(o Outcome) bool { return o.Status == word.Status && o.Other == word.Other })
}

// Last returns the newest outcome, or the zero Outcome.
func (op *Operation) Last() Outcome {
	if len(op.Outcomes) == 0 {
		return Outcome{}
	}
	return op.Outcomes[len(op.Outcomes)-1]
}

// Reference is the provider's name for the operation, or "" if the provider has not made it or has no name for it.
func (op *Operation) Reference() string {
	for _, outcome := range op.Outcomes {
		if (outcome.Status == Succeeded || outcome.Status == Confirmed || outcome.Status == FailedLater) && outcome.Reference != "" {
			return outcome.Reference
		}
	}
	return ""
}

// Size is the minor units that the operation moved when it succeeded, or else those that were asked for.
func (op *Operation) Size() int64 {
	if success := op.Find(Succeeded); success != nil && op.Kind != Authorize && op.Kind != Release {
		return max(success.Moved.Minor, -success.Moved.Minor)
	}
	return op.Amount.Minor
}

// Moved is what the operation has brought to the shop in all. It is negative where money has left.
func (op *Operation) Moved() (sum Amount) {
	for _, outcome := range op.Outcomes {
		sum = sum.Plus(outcome.Moved)
	}
	return sum
}

// InDoubt reports that a person has replaced the operation, and that the provider may have carried it out all the same.
func (op *Operation) InDoubt() bool {
	return op.Has(Doubted) && !op.Has(Confirmed) && op.State() == Replaced
}

// SecondCapture returns the CapturedToo remark while nobody has answered it, or nil.
func (op *Operation) SecondCapture() *Outcome {
	if op.Has(Confirmed) || op.Has(Separate) {
		return nil
	}
	return op.Find(CapturedToo)
}

// Unheard reports that the payment service has yet to answer what the order has said about the operation.
func (op *Operation) Unheard() bool { return op.Version == 0 || op.Stated != nil }

// UnderWay reports that the operation has no result yet, or is Unheard.
func (op *Operation) UnderWay() bool { return op.State() == Open || op.Unheard() }

// Clone returns a copy that shares nothing with the operation that can change.
func (op *Operation) Clone() Operation {
	clone := *op
	clone.Outcomes = slices.Clone(op.Outcomes)
	return clone
}

// Problem says what is wrong with an operation that has come from outside, or returns "".
func (op *Operation) Problem() string {
	switch {
	case op.Payment == "" || op.Part == "" || op.Attempt < 0:
		return "must name its payment, its part and its attempt"
	case !slices.Contains(Kinds, op.Kind):
		return "has an unknown kind"
	case op.Amount.Tax < 0 || op.Amount.Tax > op.Amount.Minor:
		return "has a negative amount, or more tax than money"
	}
	return ""
}
