package sim

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"ordersaga/internal/domain/invoice"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/service"
	"ordersaga/internal/service/invoicing"
	"ordersaga/internal/store"
)

// This file holds the promises about invoices and credit notes.

// readDocuments returns all documents, oldest first. It holds that no number has ever stood on another document, even before a restore,
// and that each series counts from 1 without a gap.
func (w *world) readDocuments() []*invoice.Document {
	db := w.database(invoicing.Schema.Service)
	page, err := invoicing.Documents.Page(w.ctx, store.Latest(db.store), store.Query{Limit: 10_000})
	if err != nil {
		w.fail("the documents cannot be read: %w", err)
	}
	slices.SortFunc(page.Items, func(a, b *invoice.Document) int { return int(a.Position - b.Position) })
	counts := map[string]int{}
	for _, d := range page.Items {
		content := fmt.Sprint(d.OrderID, d.Kind, d.Reason, d.IssuedAt.UnixMicro(), d.Lines, d.Taxes)
		if earlier, known := w.numbered[d.Number]; known && earlier != content {
			w.fail("%s was %s, and is now %s", d.Number, earlier, content)
		}
		w.numbered[d.Number] = content
		dash := strings.LastIndex(d.Number, "-")
		series := d.Number[:dash]
		counts[series]++
		if count, _ := strconv.Atoi(d.Number[dash+1:]); count != counts[series] || strings.HasPrefix(series, "CN-") != (d.Kind == invoice.CreditNote) {
			w.fail("document %d of its series is the %s %s", counts[series], d.Kind, d.Number)
		}
	}
	return page.Items
}

// checkDocuments holds that each order's invoices less its credit notes are its worth, and that the tax report is their sum.
func (w *world) checkDocuments(set *service.Set) {
	var all shares
	documents := w.readDocuments()
	for _, r := range w.shop.requests {
		own := slices.DeleteFunc(slices.Clone(documents), func(d *invoice.Document) bool { return d.OrderID != r.id })
		o, sum := w.shop.read(r.id), w.addUp(own)
		invoiced := o.Status == order.Fulfilled && r.bought.History == nil
		switch {
		case invoiced && (len(own) == 0 || int64(sum.total()) != show(o).worth):
			w.fail("%s is worth %d, and its %d documents come to %v", r.id, show(o).worth, len(own), sum)
		case !invoiced && (sum != shares{} || (len(own) > 0 && r.bought.History != nil)):
			w.fail("%s is %s, and its %d documents come to %v", r.id, o.Status, len(own), sum)
		}
		r.documented, all = sum, all.plus(1, sum)
	}
	var reported shares
	report, err := set.Invoicing.TaxReport(w.ctx, w.now.AddDate(-10, 0, 0), w.now.AddDate(10, 0, 0))
	for _, total := range report {
		cents := func(sum money.Sum) float64 { n, _ := strconv.ParseFloat(sum.String(), 64); return math.Round(100 * n) }
		reported = reported.plus(1, at(total.Rate, cents(total.Net), cents(total.Tax)))
	}
	if err != nil || reported != all {
		w.fail("the documents come to %v, and the tax report says %v (error: %v)", all, reported, err)
	}
}

// addUp returns one order's invoices less its credit notes. It holds that each document adds up, and that a credit note names an invoice
// that came before it and takes off no more than has been invoiced.
func (w *world) addUp(documents []*invoice.Document) (sum shares) {
	var invoices []string
	for _, d := range documents {
		w.seen[fmt.Sprint(d.Kind, " for ", d.Reason)]++
		var lines, taxes shares
		for _, line := range d.Lines {
			if lines = lines.plus(1, at(line.Rate, float64(line.Net.Units), float64(line.Tax.Units))); min(line.Net.Units, line.Tax.Units) < 0 {
				w.fail("%s has the negative line %+v", d.Number, line)
			}
		}
		for _, amounts := range d.Taxes {
			taxes = taxes.plus(1, at(amounts.Rate, float64(amounts.Net.Units), float64(amounts.Tax.Units)))
		}
		if lines != taxes || int64(taxes.total()) != d.Total.Units {
			w.fail("%s has a total of %s, lines of %v and taxes of %v", d.Number, d.Total, lines, taxes)
		}
		w.checkRatesOfGoods(d)
		if d.Kind == invoice.Invoice {
			invoices, sum = append(invoices, d.Number), sum.plus(1, taxes)
		} else if sum = sum.plus(-1, taxes); !slices.Contains(invoices, d.Invoice) || sum.least() < 0 {
			w.fail("%s names %q after the invoices %v, and leaves %v", d.Number, d.Invoice, invoices, sum)
		}
	}
	return sum
}

// checkRatesOfGoods holds that a credit note for units has no rate but those of its goods.
func (w *world) checkRatesOfGoods(d *invoice.Document) {
	if d.Kind != invoice.CreditNote || d.Reason == invoice.ForCancellation || d.Lines[0].Quantity == 0 {
		return
	}
	for _, amounts := range d.Taxes {
		if !slices.ContainsFunc(d.Lines, func(l invoice.DocumentLine) bool { return l.Quantity > 0 && l.Rate == amounts.Rate }) {
			w.fail("%s credits the rate %q for the goods %+v", d.Number, amounts.Rate, d.Lines)
		}
	}
}

// checkRates holds an order's documents against the checker's own figures for each tax rate.
func (w *world) checkRates(r *request, exact shares, rounding float64) {
	if off := r.documented.plus(-1, exact); max(-off.least(), -(shares{}).plus(-1, off).least()) > rounding+1e-6 {
		w.fail("%s is worth %.1f at the rates %q, and its documents come to %v", r.id, exact, rates, r.documented)
	}
}
