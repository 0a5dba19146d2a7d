package inventory

import (
	"context"
	"fmt"
	"time"

	"ordersaga/internal/domain/inventory"
	"ordersaga/internal/store"
)

// past reads a product's stock totals at and before the time of a stock count. Set needs them to allow for units that have moved since.
// History does not change, so it is read without locking the product.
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

// totalsAt returns a product's totals as they were at a moment. Old history moves from the product's row to historyPages, so p must be read
// before the pages are. Any line that p.History lacks is then sure to be in a page.
func (s *Service) totalsAt(ctx context.Context, p *inventory.Product, moment time.Time) (inventory.Totals, error) {
	if !p.ChangedAt.After(moment) {
		return p.Totals(), nil
	}
	justAfter := historyKey(&inventory.HistoryPage{SKU: p.SKU, Until: moment.Add(time.Microsecond)})
	pages, err := historyPages.Page(ctx, s.engine.Reader(), store.Query{Limit: 1, Where: []store.Condition{
		store.TextIs("key", store.AtLeast, justAfter),
		// ":" sorts after every digit, so this bound is above all of the SKU's pages.
		store.TextIs("key", store.Below, store.Key(p.SKU, ":")),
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
