package inventory

import (
	"context"
	"fmt"
	"time"

	"ordersaga/internal/domain/inventory"
	"ordersaga/internal/store"
)

// past reads what a count must know of the time before it. The past does not change, so it is read without the product's lock.
func (s *Service) past(ctx context.Context, setting inventory.Setting) (past inventory.Past, _ error) {
	if !setting.NeedsPast() {
		return past, nil
	}
	taken := setting.TakenAt(s.engine.Now())
	found, err := Products.Find(ctx, s.engine.Reader(), setting.SKU)
	if err != nil || len(found) == 0 {
		return past, err
	}
	if past.AtCount, err = s.totalsAt(ctx, found[0], taken); err != nil {
		return past, err
	}
	past.BeforeBookings, err = s.totalsAt(ctx, found[0], taken.Add(-inventory.BookedParcelsStay))
	return past, err
}

// totalsAt returns a product's totals as they were at a moment. The product must have been read before the call,
// so that a line which has left the product's own history is in a page by now.
func (s *Service) totalsAt(ctx context.Context, p *inventory.Product, moment time.Time) (inventory.Totals, error) {
	if !p.ChangedAt.After(moment) {
		return p.Totals(), nil
	}
	justAfter := historyKey(&inventory.HistoryPage{SKU: p.SKU, Until: moment.Add(time.Microsecond)})
	pages, err := historyPages.Page(ctx, s.engine.Reader(), store.Query{Limit: 1, Where: []store.Condition{
		store.TextIs("key", store.AtLeast, justAfter),
		store.TextIs("key", store.Below, store.Key(p.SKU, ":")), // The colon follows the digits.
		store.TextIs("sku", store.Equal, p.SKU),
	}})
	if err != nil {
		return inventory.Totals{}, err
	}
	history := p.History
	if len(pages.Items) > 0 {
		history = pages.Items[0].Lines
	}
	totals, found, err := history.At(moment)
	if err != nil || !found {
		return totals, fmt.Errorf("%w: the history of %q is damaged after %s", store.ErrBadData, p.SKU, moment.Format(time.RFC3339))
	}
	return totals, nil
}
