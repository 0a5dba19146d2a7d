package aftersale

import (
	"fmt"
	"math"
	"time"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
)

// RecordMovement takes the shop's word for money that has moved at the provider. It calls nobody, and a reference counts once.
var RecordMovement = &Action{
	Kinds:   []Kind{ProviderRefund, ProviderRefundFailed, Chargeback, ChargebackReversed},
	Summary: "Record a refund or a chargeback that happened at the provider",
	API:     Route{Path: "transactions", OperationID: "record-transaction", Schema: "TransactionReport"},
	Command: Command{Name: "record", Help: `It calls nobody. A refund first pays off what the shop owes, and any rest lowers the order's worth.

Example:

  ordersaga orders record ORDER --kind chargeback --amount 39.20 --reference dp_81`},
	Roles: []Role{Shop},
	Fields: []Field[Request]{
		{
			Name: "kind", Help: "What has happened.", Required: true,
			Value: choiceAt(func(r *Request) *Kind { return &r.Kind }, []choice[Kind]{
				{name: "refund", value: ProviderRefund}, {name: "refund-failed", value: ProviderRefundFailed},
				{name: "chargeback", value: Chargeback}, {name: "chargeback-reversed", value: ChargebackReversed},
			}),
		},
		{
			Name: "amount", Help: "In the order's currency, without a sign.", Required: true,
			Value: amountAt(func(r *Request) *money.Optional { return &r.Amount }),
		},
		{
			Name: "reference", Help: "The provider's name for it. One reference and kind counts once.", Required: true,
			Value: textAt(func(r *Request) *string { return &r.Reference }),
		},
	},
	Possible: func(a *Account) bool { return a.Balance().Paid > 0 },
	plan:     (*Account).planMovement,
}

// OperationKinds has the kind of operation that each kind of movement is about.
var OperationKinds = map[Kind]payment.Kind{
	ProviderRefund: payment.Refund, ProviderRefundFailed: payment.Refund, Chargeback: payment.Chargeback, ChargebackReversed: payment.Reversal,
}

func (a *Account) planMovement(_ string, request Request, now time.Time) (Plan, error) {
	kind, part := OperationKinds[request.Kind], PartAtProvider(request.Kind, request.Reference)
	if known := a.ledger.Known(kind, request.Reference); known != nil {
		return a.planKnownMovement(part, known, request, now)
	} else if request.Kind == ProviderRefundFailed {
		return Plan{}, fmt.Errorf("%w: it has no refund with the reference %s", ErrUnfitting, request.Reference)
	}
	limit, what := a.limitOfMovement(request.Kind)
	minor, err := a.amountIn("amount", request.Amount, max(limit, 0), what)
	if err != nil {
		return Plan{}, err
	}
	mayBeTheSame := func(op *payment.Operation) bool {
		return kind == payment.Refund && op.Kind == kind && op.State() == payment.Open && op.Amount.Minor == minor
	}
	if a.ledger.Any(mayBeTheSame) {
		return Plan{}, fmt.Errorf("%w: a refund of that amount is under way and may be the same, so report this once it has ended", ErrUnfitting)
	}
	op := a.ledger.Report(payment.First, part, kind, minor)
	op.Outcomes = []payment.Outcome{{Status: payment.Succeeded, Time: now, Moved: a.ledger.Movement(&op, minor), Reference: request.Reference}}
	return Plan{Part: part, Operations: []payment.Operation{op}}, nil
}

func (a *Account) limitOfMovement(kind Kind) (limit int64, what string) {
	b := a.Balance()
	switch {
	case kind == ChargebackReversed:
		return b.Disputed, "reversed"
	case kind == Chargeback && b.Paid == 0:
		return 0, "charged back"
	case kind == Chargeback: // A bank can take more than was paid, as after a conversion between currencies. The limit only keeps the sums in range.
		return math.MaxInt64/2 - b.Disputed, "charged back"
	}
	// The provider still has the money of a refund that a person made by bank transfer.
	limit = b.Kept()
	for i := range a.ledger {
		if op := &a.ledger[i]; op.Kind == payment.Refund && op.Origin == payment.ByHand && op.Reference() == "" {
			limit -= op.Moved().Minor
		}
	}
	return limit, "refunded"
}

// planKnownMovement has nothing to do, unless the request says that the known refund has failed.
func (a *Account) planKnownMovement(part string, known *payment.Operation, request Request, now time.Time) (Plan, error) {
	if amount, err := request.Amount.Decimal().In(a.money(0).Currency); err != nil || amount.Minor != known.Size() {
		return Plan{}, fmt.Errorf("%w: %s has been recorded already, for %s", ErrUnfitting, request.Reference, a.money(known.Size()))
	}
	plan := Plan{Part: part}
	if known.Origin != payment.Reported {
		plan.Part = known.Part
	}
	isNews := !known.Has(payment.FailedLater) && (known.Stated == nil || known.Stated.Status != payment.FailedLater)
	switch {
	case request.Kind != ProviderRefundFailed || !isNews:
	case known.Stated != nil:
		return Plan{}, fmt.Errorf("%w: the payment service has yet to take the last word on that refund, so report this in a moment", ErrUnfitting)
	default:
		failed := known.Clone()
		failed.Stated = &payment.Outcome{Status: payment.FailedLater, Time: now, Detail: "the shop reports that the refund has failed"}
		plan.Operations = []payment.Operation{failed}
	}
	return plan, nil
}

// EntryFor returns the entry that records a refund, a chargeback or a reversal which the provider has made by itself.
// The account's ledger must have the operation already.
//
// Such a refund first pays off what the shop owed, and only the rest lowers the order's worth. A chargeback leaves the worth alone.
func (a *Account) EntryFor(op *payment.Operation) *Entry {
	entry := &Entry{Kind: Chargeback, Amount: a.given(op.Size()), Reference: op.Reference()}
	switch op.Kind {
	case payment.Reversal:
		entry.Kind = ChargebackReversed
	case payment.Refund:
		credit := a.Portion(min(-op.Moved().Minor, a.Balance().Shortfall()))
		debt := op.Amount.Portion(op.Size() - credit.Total())
		refund := credit.Plus(purchase.Split{Goods: debt.Minor - debt.Tax, Tax: debt.Tax})
		entry.Kind, entry.Tax = ProviderRefund, a.given(refund.Tax)
		a.spellMoney(entry, refund, credit)
	}
	return entry
}

// FailureOf returns the entry that records the failure of a refund made at the provider. It takes back the given credit.
func (a *Account) FailureOf(refund *Entry, credit purchase.Split) *Entry {
	entry := &Entry{Kind: ProviderRefundFailed, Amount: refund.Amount, Reference: refund.Reference}
	a.spellMoney(entry, purchase.Split{}.Minus(refund.Refund.Split()), purchase.Split{}.Minus(credit))
	return entry
}
