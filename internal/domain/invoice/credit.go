package invoice

import (
	"cmp"
	"slices"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/tax"
)

// This file writes credit notes, and the invoices that correct them. The order has decided how much such a document has at each tax rate,
// so only its lines are left to work out.

// claim is what a document would have for one open line, if the document had that much at the line's rate.
type claim struct {
	// open is an index of File.Open.
	open                 int
	quantity, gross, tax int64
}

// claimOn asks for some units and some money of an open line, with that money's share of the line's tax.
func (f *File) claimOn(open int, quantity, gross int64) claim {
	left := f.Open[open].share()
	leftGross := max(left.Gross(), 0)
	return claim{open, quantity, gross, money.Share(min(max(left.Tax, 0), leftGross), min(gross, leftGross), leftGross)}
}

// claimsOf lists the lines that an entry names. It is empty for a refund of the order as a whole.
func (f *File) claimsOf(entry *aftersale.Entry) (claims []claim) {
	for _, units := range entry.Lines {
		claims = append(claims, f.claimOn(f.openLine(units.Line), units.Quantity, units.Credited().Decimal().Units))
	}
	if entry.Line > 0 {
		claims = append(claims, f.claimOn(f.openLine(entry.Line), 0, entry.Credited().Total()))
	}
	for i, open := range f.Open {
		if open.Kind == LineKind(entry.For) && open.Total.Units > 0 {
			claims = append(claims, f.claimOn(i, 0, open.Total.Units))
		}
	}
	return claims
}

func (f *File) allThatIsLeft() (claims []claim) {
	for i, open := range f.Open {
		if open.Quantity > 0 || open.Total.Units > 0 {
			claims = append(claims, f.claimOn(i, max(open.Quantity, 0), max(open.Total.Units, 0)))
		}
	}
	return claims
}

// kindOfRest is the kind of line for the money of an entry that belongs to no open line.
func kindOfRest(entry *aftersale.Entry) LineKind { return cmp.Or(LineKind(entry.For), Other) }

// correctedBy lists the lines whose credits a correction reverses.
func (f *File) correctedBy(entry *aftersale.Entry) (claims []claim) {
	for _, credit := range entry.Corrected {
		claims = append(claims, claim{open: f.openLine(credit.Line), gross: credit.Amount.Units, tax: credit.Tax.Units})
	}
	return claims
}

// write gives a document its lines, for exactly the given rates. Each rate's money goes to the claims of that rate, and any rest gets a line
// of the kind rest, which comes last. If a rate has less than is claimed, as after a fee, its claims are lowered in proportion. The result
// has the index in Open for each line of a claim.
func (f *File) write(d *Document, rates tax.ByRate, claims []claim, rest LineKind) (opens []int) {
	digits, granted := d.Total.Scale, make([]tax.Share, len(claims))
	var rests []DocumentLine
	for _, share := range rates {
		if left := f.grant(share, claims, granted); left.Gross() > 0 {
			rests = append(rests, DocumentLine{Kind: rest}.costing(left, digits))
		}
	}
	for i, claim := range claims {
		if granted[i].Gross() == 0 && claim.quantity == 0 {
			continue
		}
		line := f.Open[claim.open].DocumentLine
		line.Quantity, granted[i].Rate = claim.quantity, line.Rate
		d.Lines, opens = append(d.Lines, line.costing(granted[i], digits)), append(opens, claim.open)
	}
	d.Lines = append(d.Lines, rests...)
	d.addUp()
	return opens
}

// credit issues a credit note with the lines that write gives it, and lowers the open lines.
func (f *File) credit(note *Document, rates tax.ByRate, claims []claim, rest LineKind, issue func(*Document)) {
	opens, lowered := f.write(note, rates, claims, rest), map[string]bool{}
	for i, index := range opens {
		open, line := &f.Open[index], note.Lines[i]
		left := open.share()
		left.Net, left.Tax, open.Quantity = left.Net-line.Net.Units, left.Tax-line.Tax.Units, open.Quantity-line.Quantity
		open.DocumentLine, lowered[open.Invoice] = open.costing(left, note.Total.Scale), true
	}
	invoices := slices.DeleteFunc(slices.Clone(f.Invoices), func(number string) bool { return len(lowered) > 0 && !lowered[number] })
	if note.Invoice = invoices[0]; len(invoices) > 1 {
		note.OtherInvoices = invoices[1:]
	}
	for _, line := range note.Lines[len(opens):] {
		f.adjust(note.Invoice, line, tax.Share{Rate: line.Rate, Net: -line.Net.Units, Tax: -line.Tax.Units})
	}
	issue(note)
	f.Balance = f.Balance.Plus(note.Signed())
}

// correct issues an invoice that takes back credit notes, with the lines that write gives it.
func (f *File) correct(d *Document, rates tax.ByRate, claims []claim, rest LineKind, issue func(*Document)) {
	f.write(d, rates, claims, rest)
	issue(d)
	f.enterInvoice(d)
}

// moveRefund issues the documents that move some of a refund for the whole order to other tax rates, if the entry of a change needs that.
// An invoice takes the refund back where it was, and a credit note for the same total gives it again.
//
// Say that a refund has taken 12.00 off a lamp of 120.00 at 20%, and that the lamp comes back for its full price. Those 12.00 are then a
// refund on what the customer keeps, so they move to the rates of that, and the lamp can be credited at its own rate.
func (f *File) moveRefund(first *Document, change Change, issue func(*Document)) {
	var from, to tax.ByRate
	for _, share := range change.Entry.NamedByRate().Minus(change.Entry.CreditedByRate()) {
		if share.Gross() > 0 {
			from = append(from, share)
		} else {
			to = append(to, share)
		}
	}
	if len(from) > 0 {
		f.correct(first.following(Invoice, ForCorrection, change.Part+"/moved-from"), from, nil, Other, issue)
		f.credit(first.following(CreditNote, ForCorrection, change.Part+"/moved-to"), to.Negated(), nil, Other, issue)
	}
}

// grant divides one rate's money among the claims of that rate, and adds the results to granted. It returns what the claims do not cover.
func (f *File) grant(share tax.Share, claims []claim, granted []tax.Share) (left tax.Share) {
	grosses, taxes := make([]int64, len(claims)), make([]int64, len(claims))
	for i, claim := range claims {
		if f.Open[claim.open].Rate == share.Rate {
			grosses[i] = claim.gross
		}
	}
	grosses = money.Spread(share.Gross(), grosses)
	uncovered := share.Gross() - sum(grosses)
	left = tax.Share{Rate: share.Rate, Tax: money.Share(share.Tax, uncovered, share.Gross())}
	left.Net = uncovered - left.Tax
	// The tax follows the claims' own taxes, since lines without a rate may be taxed differently. Any more tax goes where there is room.
	for i, claim := range claims {
		taxes[i] = min(claim.tax, grosses[i])
	}
	taxes = money.Spread(share.Tax-left.Tax, taxes)
	room := make([]int64, len(claims))
	for i := range claims {
		room[i] = grosses[i] - taxes[i]
	}
	for i, more := range money.Spread(share.Tax-left.Tax-sum(taxes), room) {
		granted[i].Net, granted[i].Tax = granted[i].Net+room[i]-more, granted[i].Tax+taxes[i]+more
	}
	return left
}

func sum(amounts []int64) (total int64) {
	for _, amount := range amounts {
		total += amount
	}
	return total
}
