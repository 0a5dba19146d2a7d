package payment

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"ordersaga/internal/domain/posting"
	"ordersaga/internal/domain/settlement"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// This file keeps the postings of the providers' lines. Each is stored in the commit that changes its line, and never changes.

// LinePostings returns a page of the postings for the fees, conversions and payouts of all providers, oldest first. From is inclusive and to
// is exclusive. A zero time is no bound.
func (s *Service) LinePostings(ctx context.Context, from, to time.Time, after store.Cursor, limit int) (store.Page[posting.Entry], error) {
	query := store.Query{Index: linePostingsByTime, Where: store.Period("time", from, to), After: after, Limit: limit}
	rows, err := linePostings.Page(ctx, store.Reporting(s.engine.Store), query)
	page := store.Page[posting.Entry]{Next: rows.Next}
	for _, row := range rows.Items {
		page.Items = append(page.Items, &row.Entry)
	}
	return page, err
}

// nextPosting returns the count and the key for a line's next posting. A task must call it in Need, to load the keys that are taken.
func nextPosting(b *engine.Batch, line *settlement.Line) (count int, key string) {
	for count = 1; ; count++ {
		key = store.Key(lineKey(line), strconv.Itoa(count))
		if !linePostings.Need(b.Rows, key) || linePostings.Get(b.Rows, key) == nil {
			return count, key
		}
	}
}

// post stores the posting for a change of a line, if the change has one. Before is nil for a new line, and after for a deleted one.
//
// A new line has the provider's date, unless an earlier reading has covered that date without it. Such a line and every later change are
// posted at the time when they are learnt, since the line's own month may have been closed.
func (m *mirror) post(b *engine.Batch, before, after *settlement.Line, references orderReferences) {
	entry := posting.OfAmendment(before, after, m.name)
	if len(entry.Postings) == 0 {
		return
	}
	count, key := nextPosting(b, cmp.Or(after, before))
	if count > 1 {
		entry.Name += "#" + strconv.Itoa(count)
	}
	if late := before != nil || count > 1 || m.covered.covers(entry.Time); late && b.Now.After(entry.Time) {
		entry.Time = b.Now
	}
	entry.OrderReference = references[entry.OrderID]
	linePostings.Put(b.Rows, &linePosting{key, entry})
}

// orderReferences has the shop's reference for some orders, by their ids.
type orderReferences map[string]string

// referencesOf looks up the lines' orders. It leaves out an order that has no payment here, such as one of another deployment on the same
// account.
func (m *mirror) referencesOf(ctx context.Context, some []settlement.Line) (orderReferences, error) {
	var orderIDs []string
	for _, line := range some {
		if line.OrderID != "" {
			orderIDs = append(orderIDs, line.OrderID)
		}
	}
	references := orderReferences{}
	// A row of Payments has the whole purchase, so only a few are loaded at a time.
	const rowsPerRead = 50
	for ids := range slices.Chunk(orderIDs, rowsPerRead) {
		rows, err := Payments.Find(ctx, m.engine.Reader(), ids...)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if references[row.OrderID] = ""; row.Purchase != nil {
				references[row.OrderID] = row.Purchase.Reference
			}
		}
	}
	return references, nil
}
