// Package posting owns the double-entry view of the books. Each document, row of the money journal and line of a provider's balance is one
// entry, whose postings add up to zero in each currency. A debit is positive.
package posting

import (
	"cmp"
	"slices"
	"time"

	"ordersaga/internal/domain/cashier"
	"ordersaga/internal/domain/invoice"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/settlement"
)

// The accounts. A colon separates an account from its parent.
const (
	// Receivable is what customers owe. It is negative while the shop owes them.
	Receivable = "assets:receivable"
	// Provider has an account for each payment provider, and Manual has the money that people have recorded by hand.
	Provider = "assets:provider"
	Manual   = "assets:manual-payments"
	Bank     = "assets:bank"
	// Unallocated has the other side of what a provider's balance shows for none of this shop's orders.
	Unallocated = "assets:unallocated"
	// Tax has an account for each country and rate.
	Tax      = "liabilities:tax"
	Fees     = "expenses:provider-fees"
	Revenue  = "revenue"
	Exchange = "equity:conversion"
)

// Posting is one amount in one account.
type Posting struct {
	Account string
	Amount  money.Money
}

// Entry is postings that belong together.
type Entry struct {
	// Name is a document's number, a transaction's id, or the provider's name and its id for a line. The second and later entries of
	// one line end in their count, as in stripe/txn_1#2.
	Name                    string
	Time                    time.Time
	OrderID, OrderReference string
	Postings                []Posting
}

// post adds to the entry's posting for an account and currency.
func (e *Entry) post(account string, minor int64, currency money.Currency) {
	for i := range e.Postings {
		if p := &e.Postings[i]; p.Account == account && p.Amount.Currency == currency {
			p.Amount.Minor += minor
			return
		}
	}
	if minor != 0 {
		e.Postings = append(e.Postings, Posting{account, money.Money{Minor: minor, Currency: currency}})
	}
}

// move debits one account and credits another.
func (e *Entry) move(amount money.Money, debit, credit string) {
	e.post(debit, amount.Minor, amount.Currency)
	e.post(credit, -amount.Minor, amount.Currency)
}

// OfDocument posts an invoice as money that the customer owes, against revenue and tax. A credit note is the reverse.
func OfDocument(d *invoice.Document) Entry {
	e := Entry{Name: d.Number, Time: d.IssuedAt, OrderID: d.OrderID, OrderReference: d.OrderReference}
	signed := func(amount money.Decimal) money.Money {
		if d.Kind == invoice.CreditNote {
			amount.Units = -amount.Units
		}
		return money.Money{Minor: amount.Units, Currency: money.Currency{Code: d.Currency, Digits: d.Total.Scale}}
	}
	for _, line := range d.Lines {
		e.move(signed(line.Net), Receivable, Revenue+":"+string(line.Kind))
	}
	for _, at := range d.Taxes {
		e.move(signed(at.Tax), Receivable, Tax+":"+cmp.Or(d.TaxCountry, "no-country")+":"+cmp.Or(string(at.Rate), "no-rate"))
	}
	return e
}

// OfTransaction posts a movement of an order's money, which changes what the customer owes. A tax correction moves nothing, and so has no
// postings.
func OfTransaction(t *cashier.Transaction) Entry {
	e := Entry{Name: t.ID(), Time: t.Time, OrderID: t.OrderID, OrderReference: t.OrderReference}
	account := Provider + ":" + t.Provider
	if t.Provider == cashier.ByHand {
		account = Manual
	}
	e.move(t.Money(), account, Receivable)
	return e
}

// OfAmendment posts how a line of a provider's balance has changed. Before is nil for a new line, and after for a line that the provider has
// withdrawn. The entry has no postings if the change moves no money between accounts.
func OfAmendment(before, after *settlement.Line, provider string) Entry {
	e := OfLine(cmp.Or(after, before), provider)
	if after == nil {
		e.Postings = nil
	}
	if before != nil {
		for _, p := range OfLine(before, provider).Postings {
			e.post(p.Account, -p.Amount.Minor, p.Amount.Currency)
		}
	}
	e.Postings = slices.DeleteFunc(e.Postings, func(p Posting) bool { return p.Amount.Minor == 0 })
	return e
}

// OfLine posts what a line of a provider's balance adds to the money journal: its fee, and its conversion, payout or unknown money. The
// provider's name must be the one that the journal has.
func OfLine(l *settlement.Line, provider string) Entry {
	e, account := Entry{Name: provider + "/" + l.ID, Time: l.Time, OrderID: l.OrderID}, Provider+":"+provider
	switch {
	case l.Kind == settlement.KindPayout || l.Kind == settlement.KindPayoutFailed:
		e.move(l.Settled, account, Bank)
	case l.OrderID == "":
		e.move(l.Settled, account, Unallocated)
	case l.Amount.Currency != l.Settled.Currency:
		e.move(l.Amount, Exchange, account)
		e.move(l.Settled, account, Exchange)
	}
	e.move(money.Money{Minor: l.Fee, Currency: l.Settled.Currency}, Fees, account)
	return e
}
