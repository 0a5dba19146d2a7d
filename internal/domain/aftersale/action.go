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

// Action is one thing that the shop can ask of an order after checkout. It is declared once, in a file of its own.
// The API's route, the command and the console's form are all made from that declaration.
type Action struct {
	// Kinds has the kinds of request that belong to the action. A request has the first, unless one of its fields sets another.
	Kinds []Kind
	// Summary is one line without a full stop, for the OpenAPI document and the list of commands.
	Summary string
	API     Route
	Command Command
	// Form is nil for an action that the console does not offer.
	Form *Form
	// Roles says who may use the action, beside an admin.
	Roles []Role
	// Lines is nil for an action that is not about units. Every action also takes a reason, which need not be declared.
	Lines  *Lines
	Fields []Field[Request]
	// Possible reports whether the account has anything left that the action can apply to.
	Possible func(*Account) bool
	// plan checks a request and says what it does. The part names the request within its order.
	plan func(a *Account, part string, request Request, now time.Time) (Plan, error)
}

// Route is an action in the API, at POST /orders/{id}/ and then Path. Generated clients are named after OperationID and Schema.
type Route struct{ Path, OperationID, Schema string }

// Command is an action on the command line, as "ordersaga orders" and then Name. Help follows the summary in the command's help.
type Command struct{ Name, Help string }

// Form is an action in the console.
type Form struct {
	// Name ends the form's address, and Label is on the button that leads there. Title heads the form, before the order's name.
	Name, Label, Title string
	// Intro, if any, stands above the fields.
	Intro string
	// Submit is on the button of a form that takes effect at once. A form without it leads to a review of the amount first.
	Submit string
	// Deed says afterwards what a person did. Its %s stands for the units, or else for the amount.
	Deed string
}

// Role is the name of a role in package staff, which the domain does not import.
type Role string

// The roles that an action can be open to. Shop is that of the API token.
const (
	Shop      Role = "shop"
	Support   Role = "support"
	Warehouse Role = "warehouse"
)

// Lines declares that an action takes quantities of the order's lines.
type Lines struct {
	// Schema names a line in the OpenAPI document. Two actions may share a name only if their lines have the same Fields.
	Schema string
	Help   string
	// Optional says that a request without lines is for all the units that are left.
	Optional bool
	// Left counts the units of a line that the action can apply to, and Heading stands above those counts in the console.
	Left    func(LineCount) int64
	Heading string
	// Fields has what each line takes beside its quantity. A flag sets such a field for all lines. The console can show only switches.
	Fields []Field[Units]
}

// Actions lists every action, in the order of the commands and of the console's buttons.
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
	// KeepMoney is for a return or a shortage without a refund, and Fee for a return whose refund is less than its worth.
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
func (p Plan) Payout() int64 { return payment.Payout(p.Operations).Minor }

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
