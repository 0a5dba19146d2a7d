package aftersale

import (
	"fmt"
	"time"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/validate"
)

// RefundMoney gives money back without any units: for one line, for shipping, for fees, or for the order as a whole.
var RefundMoney = &Action{
	Kinds:   []Kind{Refund},
	Summary: "Refund an amount, such as goodwill or the shipping fee",
	API:     Route{Path: "refunds", OperationID: "refund-order", Schema: "RefundRequest"},
	Command: Command{Name: "refund", Help: `A refund that names no charge and no line is spread over all that is left of the order.

Examples:

  ordersaga orders refund ORDER --for shipping --reason "it came late"
  ordersaga orders refund ORDER --line 2 --amount 4.50 --dry-run`},
	Form: &Form{
		Name: "refund", Label: "Refund", Title: "Refund", Deed: "asked for a refund of %s",
		Intro: "A refund is for the order as a whole, unless you choose a charge or a line.",
	},
	Roles: []Role{Shop, Support},
	Fields: []Field[Request]{
		{
			Name: "amount", Label: "Amount", Help: "In the order's currency. Leave it out to refund all that is left of the charge or the line.",
			Limit: (*Account).Refundable, Value: amountAt(func(r *Request) *money.Optional { return &r.Amount }),
		},
		{
			Name: "for", Label: "Charge", Help: "The charge that the refund gives back.",
			Value: choiceAt(func(r *Request) *purchase.ChargeKind { return &r.For }, []choice[purchase.ChargeKind]{
				{"shipping", "Shipping", purchase.Shipping}, {"fee", "A fee", purchase.Fee},
			}),
		},
		{
			Name: "line", Label: "Line", Help: "The line that the refund is for. A later return of that line pays that much less.",
			Value: lineAt(func(r *Request) *int { return &r.Line }),
		},
		{
			Name: "returnId", Alias: "return", Label: "Return", Entries: (*Account).Exchangeable, Value: entryID(),
			Help:   "A return that was taken without a refund, and is to be refunded after all. Give no amount, charge or line with it.",
			Useful: func(a *Account) bool { return len(a.Exchangeable()) > 0 },
		},
		refundTarget,
	},
	Possible: func(a *Account) bool { return a.Refundable().Minor > 0 },
	plan:     (*Account).planRefund,
}

// refundTarget is the field that sends a request's money back to one payment.
var refundTarget = paymentField("The payment that the money goes back to. Without it, the payments are refunded in their order.")

// refundTo has all that a plan pays out go back to one payment.
func (a *Account) refundTo(paymentID string, plan Plan) (Plan, error) {
	own, payout := a.ledger.Of(paymentID), payment.Payout(plan.Operations)
	if left := own.Free(); payout.Minor > left {
		return Plan{}, fmt.Errorf("%w: this would refund %s, and %s can still be refunded to payment %s", ErrExceeds,
			a.money(payout.Minor), a.money(left), paymentID)
	}
	plan.Operations = own.Refund(plan.Part, payout)
	return plan, nil
}

// Refundable is the most that a refund for the order as a whole can be. It excludes money that the customer's bank has taken back, and
// money that is set aside for refunds which are under way or were refused.
func (a *Account) Refundable() money.Money {
	b, free := a.Balance(), a.ledger.Free()
	if a.mayStillCapture() {
		free += b.Hold
	}
	if b.Paid > 0 || b.Awaited > 0 { // If the customer has paid too little, a refund first cancels that shortfall, which needs no money.
		free += b.Shortfall()
	}
	return a.money(min(b.Worth+b.Unclaimed, free))
}

// mayStillCapture reports that no capture is under way or has been given up, so a hold can still be captured for a lower amount.
func (a *Account) mayStillCapture() bool {
	return !a.ledger.Any(func(op *payment.Operation) bool {
		return op.Kind == payment.Capture && (op.State() == payment.Open || op.State() == payment.GivenUp)
	})
}

func (a *Account) planRefund(part string, request Request, _ time.Time) (Plan, error) {
	if request.Of != "" {
		return a.planRefundOfReturn(part, request)
	} else if err := a.checkRefundsOnePart(request); err != nil {
		return Plan{}, err
	}
	limit, what := a.Refundable().Minor, "refunded"
	target, named := partNamed(request.For, request.Line)
	if named {
		limit, what = max(0, min(limit, a.leftOf(target), a.worth.Total())), "refunded for "+a.nameOf(target)
		if request.Amount == "" && limit == 0 {
			return Plan{}, fmt.Errorf("%w: %s can still be %s", ErrExceeds, a.money(0), what)
		} else if request.Amount == "" {
			request.Amount = a.given(limit)
		}
	}
	minor, err := a.amountIn("amount", request.Amount, limit, what)
	if err != nil {
		return Plan{}, err
	}
	// A refund for the order as a whole first pays off what the shop owes already, such as a return that came during a dispute.
	b := a.Balance()
	debt := min(minor, b.Unclaimed)
	credit := a.worth.portion(minor - debt)
	wanted := credit
	if named {
		wanted = a.priceOf(target, a.parts[target].credited, minor)
		debt, credit = 0, a.take(wanted)
	}
	refund := credit.Plus(a.debt(debt))
	entry := &Entry{Kind: Refund, For: request.For, Line: request.Line}
	a.setAmounts(entry, refund, credit)
	a.setNamed(entry, credit.rates.Toward(wanted.rates))
	// Pay an explicit refund in full even during a chargeback: treat the disputed money as belonging to another part of the order.
	payout := debt + a.owedFor(b.Worth-b.Disputed, credit.Total())
	return Plan{Part: part, Entry: entry, Operations: a.ledger.Refund(part, AmountOf(refund).Portion(payout))}, nil
}

// debt splits into net and tax some of the money that the shop owes and that no refund has been requested for. The tax is a proportional
// share of the tax that the shop holds in excess of the tax in the order's worth.
func (a *Account) debt(minor int64) purchase.Split {
	b := a.Balance()
	beyond := payment.Amount{Minor: -b.Due, Tax: a.ledger.Net().Tax - a.worth.Tax}.Portion(minor)
	return purchase.Split{Goods: minor - beyond.Tax, Tax: beyond.Tax}
}

func (a *Account) checkRefundsOnePart(request Request) error {
	var faults validate.Faults
	switch {
	case request.For != "" && request.For != purchase.Shipping && request.For != purchase.Fee:
		faults.Add("for", "must be shipping or fee")
	case request.Line != 0 && request.For != "":
		faults.Add("line", "cannot be given together with for, since a refund is for one part of the order")
	case request.Line < 0 || request.Line > len(a.Lines):
		faults.Add("line", a.noSuchLine(request.Line))
	}
	return faults.Err()
}

func (a *Account) nameOf(part int) string {
	switch part {
	case shippingPart:
		return "shipping"
	case feesPart:
		return "fees"
	}
	line := a.Lines[part-firstLinePart]
	return fmt.Sprintf("line %d (%s)", line.Line, line.SKU)
}
