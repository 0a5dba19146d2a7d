package aftersale

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/validate"
)

// MaxPayments bounds the payments of one order, with all its tries. It keeps an order from being used to test stolen cards.
const MaxPayments = 30

// Pay makes another try at what is due, as with a second card. An earlier try that is still pending is called off first.
var Pay = &Action{
	Kinds:   []Kind{PaymentTry},
	Summary: "Make another try at paying what is due",
	API:     Route{Path: "payments", OperationID: "pay-order", Schema: "PaymentRequest"},
	Command: Command{Name: "pay", Help: `An earlier try that is still pending is called off first. If that try succeeds all the same, this one is not charged.

Example:

  ordersaga orders pay ORDER --method pm_card_visa`},
	Roles: []Role{Shop, Support, Storefront},
	Fields: []Field[Request]{
		{
			Name: "provider", Help: "The name of a payment provider, or manual. Leave it out for the default provider.",
			Value: textAt(func(r *Request) *string { return &r.Provider }),
		},
		{
			Name: "method", Help: "What the provider charges, such as a card's token or a gift card's code.",
			Value: textAt(func(r *Request) *string { return &r.Method }),
		},
		{
			Name: "amount", Help: "In the order's currency. Leave it out to pay all that is due.",
			Value: amountAt(func(r *Request) *money.Optional { return &r.Amount }),
		},
	},
	Possible: func(a *Account) bool { return a.Balance().Shortfall() > 0 || a.Unpaid().Minor > 0 },
	plan:     (*Account).planPayment,
}

func paymentField(help string) Field[Request] {
	return Field[Request]{
		Name: "paymentId", Label: "Payment", Help: help, Useful: func(a *Account) bool { return len(a.ledger.Payments()) > 1 },
		Value: textAt(func(r *Request) *string { return &r.PaymentID }),
	}
}

func (a *Account) planPayment(part string, request Request, _ time.Time) (Plan, error) {
	if problem := validate.Text(request.Method, validate.MaxTextBytes); problem != "" {
		return Plan{}, validate.Faults{{Field: "method", Problem: problem}}
	}
	addition := a.additionToPay()
	due, awaited := a.Balance().Shortfall(), a.Balance().Awaited
	if addition != "" {
		due, awaited = a.Unpaid().Minor, min(a.Unpaid().Minor, a.all.ExpectedFor(addition))
	}
	number, provider := a.nextPaymentNumber(), cmp.Or(request.Provider, payment.DefaultProvider)
	switch {
	case due == 0:
		return Plan{}, fmt.Errorf("%w: the order is paid, so %s can still be paid", ErrExceeds, a.money(0))
	case number > MaxPayments:
		return Plan{}, fmt.Errorf("%w: an order takes at most %d payments, with all its tries", ErrUnfitting, MaxPayments)
	case request.Amount == "": // What a manual payment is going to bring is left to that payment, unless nothing else is due.
		request.Amount = a.given(cmp.Or(due-awaited, due))
	}
	minor, err := a.amountIn("amount", request.Amount, due, "paid")
	if err != nil {
		return Plan{}, err
	}
	if a.InCheckout && a.purchase.PayWithin == "" {
		if cannotWait := provider == payment.ManualProvider && a.ledger.Expected() == 0; cannotWait || minor < due-awaited {
			return Plan{}, fmt.Errorf("%w: it was placed without payWithin, so a provider must take all of the %s that is due at once",
				ErrUnfitting, a.money(due-awaited))
		}
	}
	op := payment.OpenAt(provider, payment.ID(number), part, a.unpaid(addition, minor), a.InCheckout && a.purchase.CaptureMode == purchase.OnDispatch)
	op.Method, op.Addition, op.Ceiling = request.Method, addition, a.all.For(addition).Balance(0).Authorized+due
	return Plan{Part: part, Entry: &Entry{Kind: PaymentTry, Amount: a.given(minor)}, Operations: []payment.Operation{op}}, nil
}

// PlanOverpayment returns the plan that records a further payment, which was made although that much was not due.
func (a *Account) PlanOverpayment(part, provider string, minor int64) Plan {
	op := payment.OpenAt(provider, payment.ID(a.nextPaymentNumber()), part, payment.Amount{Minor: minor}, false)
	return Plan{Part: part, Entry: &Entry{Kind: PaymentTry, Amount: a.given(minor)}, Operations: []payment.Operation{op}}
}

// nextPaymentNumber returns a number that no payment has. The ledger may still lack some of the listed payments, whose numbers come first.
func (a *Account) nextPaymentNumber() int {
	highest := max(len(a.purchase.Payments), 1)
	for _, id := range a.all.Payments() {
		number, _ := strconv.Atoi(id) // Every id is a number.
		highest = max(highest, number)
	}
	return highest + 1
}

// additionToPay returns the part of the addition that waits for money, or "". Another try goes to that addition before any other debt.
func (a *Account) additionToPay() string {
	if a.Unpaid().Minor == 0 {
		return ""
	}
	return a.paying
}

// unpaid returns minor units of what the customer has yet to pay, with their share of the tax that the shop has yet to get. The addition
// is "" for the order's own debt.
func (a *Account) unpaid(addition string, minor int64) payment.Amount {
	if addition != "" && addition == a.paying {
		return a.Unpaid().Portion(minor)
	}
	return AmountOf(a.worth.Split).Minus(a.ledger.Net()).Portion(minor)
}

// ReceiveMoney is the console's form for money that has arrived for a manual payment. The API and the command line take the same request
// through RecordMovement.
var ReceiveMoney = &Action{
	Kinds: []Kind{MoneyReceived},
	Form: &Form{
		Name: "receive", Label: "Record a payment", Title: "Record a payment for", Submit: "Record the payment",
		Intro: "Enter what has arrived, even if it is less or more than is due.",
	},
	Fields: []Field[Request]{
		{
			Name: "amount", Label: "Amount", Help: "In the order's currency.", Required: true,
			Value: amountAt(func(r *Request) *money.Optional { return &r.Amount }),
		},
		{
			Name: "reference", Label: "Reference", Help: "The bank's id of the transfer, if it has one. One reference counts once.",
			Value: textAt(func(r *Request) *string { return &r.Reference }),
		},
	},
	Possible: func(a *Account) bool { return slices.ContainsFunc(a.all.Payments(), a.all.IsManual) },
}

// maxReceived only keeps the sums of an order from overflowing, since a customer can send any amount.
const maxReceived = 1 << 50

func (a *Account) planReceipt(part string, request Request, now time.Time) (Plan, error) {
	minor, err := a.amountIn("amount", request.Amount, maxReceived, "recorded")
	paymentID := cmp.Or(request.PaymentID, a.manualPaymentToReceive(minor))
	switch {
	case len(a.all) == 0:
		return Plan{}, fmt.Errorf("%w: it ended before its payment began and can record no money, so send the money back", ErrUnfitting)
	case !a.all.IsManual(paymentID):
		return Plan{}, fmt.Errorf("%w: money can be recorded only for a payment whose provider is manual", ErrUnfitting)
	case err != nil:
		return Plan{}, err
	}
	known := a.all.Latest(func(op *payment.Operation) bool {
		return op.Kind == payment.Charge && op.Origin == payment.ByHand && request.Reference != "" && op.Reference() == request.Reference
	})
	if known != nil && known.Size() == minor {
		return Plan{Part: known.Part}, nil
	} else if known != nil {
		return Plan{}, fmt.Errorf("%w: %s has been recorded already, for %s", ErrUnfitting, request.Reference, a.money(known.Size()))
	}
	amount := a.unpaid(a.all.AdditionOf(paymentID), minor)
	op := payment.Operation{Payment: paymentID, Part: part, Origin: payment.ByHand, Kind: payment.Charge, Amount: amount, VouchedAt: &now}
	op.Outcomes = []payment.Outcome{{Status: payment.Succeeded, Time: now, Moved: a.all.Movement(&op, minor), Reference: request.Reference}}
	entry := &Entry{Kind: MoneyReceived, Amount: a.given(minor), Reference: request.Reference}
	return Plan{Part: part, Entry: entry, Operations: []payment.Operation{op}}, nil
}

// manualPaymentToReceive returns the manual payment that a transfer is for, or "". That is the one which lacks just that amount, or else the
// first which lacks more, or else the last which lacks any. Money that an addition has too much pays the rest of the order.
func (a *Account) manualPaymentToReceive(minor int64) string {
	var exact, larger, smaller, last string
	for _, id := range slices.DeleteFunc(a.all.Payments(), func(id string) bool { return !a.all.IsManual(id) }) {
		addition := a.all.AdditionOf(id)
		lacks := min(a.all.Of(id).ExpectedFor(addition), a.Balance().Shortfall())
		if addition != "" && addition == a.paying {
			lacks = a.all.Of(id).ExpectedFor(addition)
		} else if addition != "" {
			lacks = 0
		}
		switch last = id; {
		case lacks == minor:
			exact = cmp.Or(exact, id)
		case lacks > minor:
			larger = cmp.Or(larger, id)
		case lacks > 0:
			smaller = id
		}
	}
	return cmp.Or(exact, larger, smaller, last)
}
