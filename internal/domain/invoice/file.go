package invoice

import (
	"slices"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/tax"
)

// Change is news of an order that may need a document: an entry of its account, or its cancellation, which has no Entry.
type Change struct {
	Part  string           `json:"part"`
	Entry *aftersale.Entry `json:"entry,omitempty"`
}

// NeedsDocument reports whether an entry changes what its order is worth.
func NeedsDocument(entry *aftersale.Entry) bool {
	return entry.Kind == aftersale.Added || len(entry.CreditedByRate()) > 0
}

// File keeps track of one order's documents. An order whose worth has never changed needs no File.
type File struct {
	OrderID string
	// Invoices has the numbers of the order's invoices, and Open what is left of each of their lines.
	Invoices []string
	Open     []OpenLine
	// Balance is the invoices less the credit notes.
	Balance tax.ByRate
	// Waiting has the changes that came before the invoice which they lower. That happens when money is refunded at the provider during
	// checkout, or when an event is delivered late.
	Waiting []Change
	// Cancelled says that the last credit note has been issued. Later changes are ignored, since that credit note has covered them.
	Cancelled bool
}

// OpenLine is a line of an invoice, less what credit notes have named of that line.
type OpenLine struct {
	Invoice string `json:"invoice"`
	DocumentLine
}

// Note keeps a change until Follow can issue its document. The caller must know that the change has no document yet.
func (f *File) Note(change Change) {
	if !f.Cancelled && !slices.ContainsFunc(f.Waiting, func(c Change) bool { return c.Part == change.Part }) {
		f.Waiting = append(f.Waiting, change)
	}
}

// Follow makes the documents of all waiting changes that can have one now. First is the order's first invoice, and issue must give each
// new document its number.
func (f *File) Follow(first *Document, issue func(*Document)) {
	if len(f.Invoices) == 0 {
		f.enterInvoice(first)
	}
	for {
		i := slices.IndexFunc(f.Waiting, f.isReady)
		if i < 0 {
			break
		}
		change := f.Waiting[i]
		f.Waiting = slices.Delete(f.Waiting, i, i+1)
		f.follow(first, change, issue)
	}
	if slices.ContainsFunc(f.Waiting, func(c Change) bool { return c.Entry == nil }) {
		if len(f.Balance) > 0 {
			f.credit(first.following(CreditNote, ForCancellation, CancellationPart), f.Balance, f.allThatIsLeft(), Other, issue)
		}
		f.Cancelled, f.Waiting, f.Open = true, nil, nil
	}
}

// isReady reports an entry whose lines and money have all been invoiced.
func (f *File) isReady(change Change) bool {
	entry := change.Entry
	if entry == nil {
		return false
	}
	unknown := func(c claim) bool { return c.open < 0 }
	if slices.ContainsFunc(entry.Lines, func(units aftersale.Units) bool { return f.openLine(units.Line) < 0 }) ||
		(entry.Line > 0 && f.openLine(entry.Line) < 0) || slices.ContainsFunc(f.correctedBy(entry), unknown) {
		return false
	}
	return !f.Balance.Minus(entry.CreditedByRate()).Negative()
}

// openLine returns the index in Open of one of the order's lines, or -1.
func (f *File) openLine(position int) int {
	return slices.IndexFunc(f.Open, func(open OpenLine) bool { return open.Line == position })
}

// follow issues the documents of one change. Each credit note comes after the invoices whose money it needs.
func (f *File) follow(first *Document, change Change, issue func(*Document)) {
	switch entry, credited := change.Entry, change.Entry.NamedByRate(); {
	case entry.Kind == aftersale.Added:
		d := first.following(Invoice, ForAddition, change.Part)
		d.bill(entry.Added.Items, entry.FirstLine, entry.Added.Worth())
		issue(d)
		f.enterInvoice(d)
	case credited.Total().Gross() > 0:
		f.moveRefund(first, change, issue)
		note := first.following(CreditNote, Reason(entry.Kind), change.Part)
		note.Fee = entry.Fee
		f.credit(note, credited, f.claimsOf(entry), kindOfRest(entry), issue)
	default:
		f.correct(first.following(Invoice, ForCorrection, change.Part), credited.Negated(), f.correctedBy(entry), kindOfRest(entry), issue)
		f.moveRefund(first, change, issue)
	}
}

func (f *File) enterInvoice(d *Document) {
	f.Invoices, f.Balance = append(f.Invoices, d.Number), f.Balance.Plus(d.Signed())
	for _, line := range d.Lines {
		line.UnitPrice, line.Discount = "", ""
		if d.Reason == ForCorrection {
			f.adjust(d.Number, line, line.share())
		} else {
			f.Open = append(f.Open, OpenLine{d.Number, line})
		}
	}
}

// adjust adds an amount, which may be negative, to the open line that is for the same thing as the given line. It opens such a line if
// there is none.
func (f *File) adjust(invoice string, line DocumentLine, amount tax.Share) {
	i := slices.IndexFunc(f.Open, func(open OpenLine) bool {
		return open.Kind == line.Kind && open.Line == line.Line && open.Rate == line.Rate
	})
	if i < 0 {
		f.Open = append(f.Open, OpenLine{invoice, line.costing(amount, line.Total.Scale)})
		return
	}
	open := &f.Open[i]
	amount.Net, amount.Tax = amount.Net+open.Net.Units, amount.Tax+open.Tax.Units
	open.DocumentLine = open.costing(amount, line.Total.Scale)
}
