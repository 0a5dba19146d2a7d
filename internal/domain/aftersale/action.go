package aftersale

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/validate"
)

// ErrExceeds refuses a request for more units or money than are left. The error's text names the remainder.
var ErrExceeds = errors.New("this is more than is left")

// ErrUnfitting refuses an action that does not fit the state that the order is in.
var ErrUnfitting = errors.New("this does not fit the order as it stands")

// Action is one thing that the shop can ask of an order after checkout.
type Action struct {
	// Kinds has the kinds of request that belong to the action.
	Kinds []Kind
	// Possible reports whether the account has anything left that the action can apply to.
	Possible func(*Account) bool
	// plan checks a request and says what it does. The part names the request within its order.
	plan func(a *Account, part string, request Request, now time.Time) (Plan, error)
}

// Actions lists every action.
var Actions = []*Action{Ship, ReportShortage, TakeReturn, RefundMoney, RecordMovement}

// ActionOf returns the action that takes requests of a kind, or nil.
func ActionOf(kind Kind) *Action {
	if i := slices.IndexFunc(Actions, func(action *Action) bool { return slices.Contains(action.Kinds, kind) }); i >= 0 {
		return Actions[i]
	}
	return nil
}

// Request is what the shop asks of an order after checkout.
type Request struct {
	Kind Kind
	// Lines needs only Line, Quantity and Restock. A shipment without any is of all that are left.
	Lines []Units
	// Amount is that of a refund, or of a movement at the provider.
	Amount money.Optional
	// For and Line name the part of the order that a refund is for.
	For  purchase.ChargeKind
	Line int
	// Reference is the provider's, for a kind that is AtProvider.
	Reference string
	// KeepMoney is for a return without a refund, and Fee for one whose refund is less than its worth.
	KeepMoney               bool
	Fee                     money.Optional
	Carrier, TrackingNumber string
}

// Digest stands for a request with its reason, in which 5 and 5.00 are the same amount.
// Digests are stored, so a new field may count only where it is set.
func (r Request) Digest(reason string, currency money.Currency) string {
	exact := func(amount money.Optional) money.Decimal {
		if inCurrency, err := amount.Decimal().In(currency); err == nil {
			return inCurrency.Decimal()
		}
		return amount.Decimal()
	}
	text := fmt.Sprintf("%s %s %q %q %t %q %q %q", r.Kind, exact(r.Amount), r.For, r.Reference, r.KeepMoney, r.Carrier, r.TrackingNumber, reason)
	for _, units := range r.Lines {
		text += fmt.Sprintf(" %d %d %t", units.Line, units.Quantity, units.Restock)
	}
	if r.Line != 0 || r.Fee != "" {
		text += fmt.Sprintf(" line %d fee %s", r.Line, exact(r.Fee))
	}
	return Part(text)
}

// Plan is what a request comes to. Making a plan changes nothing, so a preview shows the very plan that the request then carries out.
type Plan struct {
	// Part names the request within its order.
	Part string
	// Entry is to be appended to the order's account. It is nil for a movement at the provider: see Account.EntryFor.
	Entry *Entry
	// Operations is what the payment service is to be asked for or told. It is empty for a movement that is known already.
	Operations []payment.Operation
}

// Payout is the money that the plan has the provider pay to the customer.
func (p Plan) Payout() (minor int64) {
	for _, op := range p.Operations {
		if op.Kind == payment.Refund && op.State() == payment.Open {
			minor += op.Amount.Minor
		}
	}
	return minor
}

// Plan checks a request and says what it does. Its error is validate.Faults, or wraps ErrExceeds or ErrUnfitting.
func (a *Account) Plan(part string, request Request, now time.Time) (Plan, error) {
	action := ActionOf(request.Kind)
	if action == nil {
		return Plan{}, validate.Faults{{Field: "kind", Problem: "is not a kind of request after checkout"}}
	}
	return action.plan(a, part, request, now)
}

// amountIn reads an amount, which must be more than nothing and at most the limit. What says what the limit is for.
func (a *Account) amountIn(field string, asked money.Optional, limit int64, what string) (int64, error) {
	amount, problem := purchase.AmountProblem(asked.Decimal(), a.money(0).Currency)
	if asked == "" {
		problem = "is required"
	} else if problem == "" && amount.Minor == 0 {
		problem = "must be more than 0"
	}
	switch {
	case problem != "":
		return 0, validate.Faults{{Field: field, Problem: fmt.Sprintf("%s; %s can be %s", problem, a.money(limit), what)}}
	case amount.Minor > limit:
		return 0, fmt.Errorf("%w: %s was asked for, and %s can still be %s", ErrExceeds, amount, a.money(limit), what)
	}
	return amount.Minor, nil
}
