package books

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/sales"
)

// Recount checks that the hourly totals, which sales reports are made from, are the sums of the sales.
// Give it all the sales and all the totals of some whole hours, from one snapshot.
type Recount struct{ figures map[totalKey]*bothFigures }

type totalKey struct {
	hour          time.Time
	currency, sku string
}

type bothFigures struct{ counted, stored sales.Figure }

func (r *Recount) at(key totalKey) *bothFigures {
	figures := r.figures[key]
	if figures == nil {
		if r.figures == nil {
			r.figures = map[totalKey]*bothFigures{}
		}
		key.sku, figures = strings.Clone(key.sku), new(bothFigures) // The SKU may share its memory with the whole order.
		r.figures[key] = figures
	}
	return figures
}

// Sale counts a sale, unless it was cancelled.
func (r *Recount) Sale(sale *sales.Sale) {
	for _, total := range sale.Totals(+1) {
		figures := r.at(totalKey{total.Hour, total.Currency, total.SKU})
		figures.counted = figures.counted.Plus(total.Figure)
	}
}

// Total takes a stored total.
func (r *Recount) Total(total sales.Total) {
	figures := r.at(totalKey{total.Hour.UTC(), total.Currency, total.SKU})
	figures.stored = figures.stored.Plus(total.Figure)
}

// Len is the number of totals that the recount holds.
func (r *Recount) Len() int { return len(r.figures) }

// Violations ends the recount.
func (r *Recount) Violations() []Violation {
	var wrong []totalKey
	for key, figures := range r.figures {
		if !figures.counted.Equal(figures.stored) {
			wrong = append(wrong, key)
		}
	}
	slices.SortFunc(wrong, func(a, b totalKey) int {
		return cmp.Or(a.hour.Compare(b.hour), strings.Compare(a.currency, b.currency), strings.Compare(a.sku, b.sku))
	})
	violations := make([]Violation, len(wrong))
	for i, key := range wrong {
		figures, things := r.figures[key], "units"
		if key.sku == "" {
			things = "orders"
		}
		violations[i] = Violation{SKU: key.sku, Rule: "wrong-sales-total", Detail: fmt.Sprintf(
			"the sales of the hour from %s make %d %s for %s %s%s, but its total has %d for %s%s",
			key.hour.Format(time.RFC3339), figures.counted.Count, things, figures.counted.Revenue, key.currency,
			figures.counted.Breakdown(),
			figures.stored.Count, figures.stored.Revenue, figures.stored.Breakdown())}
	}
	return violations
}
