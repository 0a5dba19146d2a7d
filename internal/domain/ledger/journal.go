package ledger

import (
	"strconv"
	"strings"
	"time"

	"ordersaga/internal/domain/account"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/purchase"
)

// ByHand is the provider of money that a person says they have moved themselves.
const ByHand = "manual"

// Transaction is a row of the money journal: one movement, which never changes. Its amount is negative where money left the shop.
type Transaction struct {
	OrderID string
	// Number tells it from the order's others, and is the same however often it is derived.
	Number string
	// Time is when ordersaga learnt of it.
	Time           time.Time
	OrderReference string
	Kind           call.MovementKind
	Amount
	Currency                    money.Currency
	Provider, ProviderReference string
}

// ID is unique among all orders' transactions.
func (t *Transaction) ID() string { return t.OrderID + "/" + t.Number }

// Money is the signed amount.
func (t *Transaction) Money() money.Money { return money.Money{Minor: t.Minor, Currency: t.Currency} }

// Movement is the transaction as a provider would state it.
func (t *Transaction) Movement() call.Movement {
	amount := money.Money{Minor: max(t.Minor, -t.Minor), Currency: t.Currency}
	return call.Movement{Kind: t.Kind, OrderID: t.OrderID, Reference: t.ProviderReference, Amount: amount, Time: t.Time}
}

// Operation is a payment, a refund or a capture, as far as the journal needs to know it.
type Operation struct {
	*participant.Record
	provider string
	amount   Amount
}

// OperationOf describes a record that has its purchase. The amount is a follow-up's own, and is ignored for a payment.
func OperationOf(record *participant.Record, provider string, amount Amount) Operation {
	if record.Part == "" {
		amount = TotalOf(record.Purchase)
	}
	return Operation{Record: record, provider: provider, amount: amount}
}

// Transactions derives the movements of money from an operation's facts, from the given index on.
// It serves new facts as they are committed, and the facts that the first release stored.
func (o Operation) Transactions(from int) []Transaction {
	w := writer{Operation: o}
	onlyHeld := o.Purchase.CaptureMode == purchase.OnDispatch
	for i, fact := range o.Journal {
		w.seq, w.fact, w.wanted = i+1, fact, i >= from
		switch fact.Type {
		case message.PaymentApproved:
			w.charge(onlyHeld)
		case message.PaymentFailed, message.PaymentCancelled:
			w.givenUp = !w.charged
		case message.StepWaiting:
			if w.givenUp { // The charge was done after all.
				w.charge(onlyHeld)
			}
		case message.PaymentCaptured:
			w.write(call.MovementCharge, o.amount, w.mover(), fact.ProviderReference)
		case message.PaymentRefunded:
			w.charge(onlyHeld)
			w.refund()
		case message.PartRefunded:
			w.refund()
		case message.RefundFailed, message.PartRefundFailed:
			w.reverseRefund()
		case message.RefundRepeated, message.PartRefundRepeated:
			w.replaceRefundByHand()
		}
	}
	return w.written
}

// writer walks through an operation's facts.
type writer struct {
	Operation
	seq    int
	fact   message.Fact
	wanted bool

	charged, givenUp bool
	// standing is the refund that has not been reversed, or nil.
	standing *Transaction
	written  []Transaction
}

func (w *writer) write(kind call.MovementKind, amount Amount, provider, reference string) *Transaction {
	t := w.transaction(strconv.Itoa(w.seq)+"-"+string(kind), kind, amount, w.fact.Time)
	if t.Provider, t.ProviderReference = provider, reference; w.wanted && amount.Minor != 0 {
		w.written = append(w.written, t)
	}
	return &t
}

func (o Operation) transaction(number string, kind call.MovementKind, amount Amount, at time.Time) Transaction {
	if o.Part != "" {
		number = o.Part + "-" + number
	}
	return Transaction{
		OrderID: o.OrderID, Number: number, Time: at, OrderReference: o.Purchase.Reference,
		Kind: kind, Amount: amount, Currency: o.Purchase.Amount().Currency, Provider: o.provider,
	}
}

func (w *writer) charge(onlyHeld bool) {
	if !w.charged && !onlyHeld {
		w.write(call.MovementCharge, w.amount, w.provider, w.Reference)
	}
	w.charged, w.givenUp = true, false
}

func (w *writer) refund() {
	amount := w.amount
	if w.fact.RefundAmount != "" {
		amount = Amount{w.fact.RefundAmount.Decimal().Units, w.fact.RefundTax.Decimal().Units}
	}
	w.standing = w.write(call.MovementRefund, amount.Negated(), w.mover(), w.fact.ProviderReference)
}

// mover says who moved the money of the current fact. The first release marked a person's word only in the detail.
func (w *writer) mover() string {
	if w.fact.Settled != "" || strings.HasPrefix(w.fact.Detail, "resolved as ") {
		return ByHand
	}
	return w.provider
}

func (w *writer) reverseRefund() {
	if refund := w.standing; refund != nil {
		w.write(call.MovementRefundFailed, refund.Negated(), refund.Provider, refund.ProviderReference)
	}
	w.standing = nil
}

// replaceRefundByHand counts a refund once, as the provider's, when both it and a person report one. The order is
// flagged, so that a person finds out whether the customer got both.
func (w *writer) replaceRefundByHand() {
	if refund := w.standing; refund != nil && refund.Provider == ByHand {
		w.reverseRefund()
		w.standing = w.write(call.MovementRefund, refund.Amount, w.provider, w.fact.ProviderReference)
	}
}

var movementKinds = map[account.Kind]call.MovementKind{
	account.ProviderRefund: call.MovementRefund, account.ProviderRefundFailed: call.MovementRefundFailed,
	account.Chargeback: call.MovementChargeback, account.ChargebackReversed: call.MovementChargebackReversed,
}

// KindAtProvider returns the kind of entry that records a movement at the provider, or "" for a charge.
func KindAtProvider(movement call.MovementKind) account.Kind {
	for kind, its := range movementKinds {
		if its == movement {
			return kind
		}
	}
	return ""
}

// TransactionsAtProvider returns the rows of a payment's deductions that are movements at the provider.
func (o Operation) TransactionsAtProvider(deductions ...Deduction) (transactions []Transaction) {
	for _, deduction := range deductions {
		if kind := movementKinds[deduction.Kind]; kind != "" {
			t := o.transaction(deduction.Part+"-"+string(kind), kind, deduction.Negated(), *deduction.Time)
			t.ProviderReference = deduction.Reference
			transactions = append(transactions, t)
		}
	}
	return transactions
}
