// Package postings reads the double-entry view of the books from the services that keep them. Its rules are in package posting.
package postings

import (
	"context"
	"slices"
	"time"

	"ordersaga/internal/domain/posting"
	"ordersaga/internal/service"
	"ordersaga/internal/service/invoicing"
	"ordersaga/internal/service/payment"
	"ordersaga/internal/store"
)

// source reads a page of one service's entries.
type source func(after store.Cursor, limit int) (store.Page[posting.Entry], error)

// Page returns entries of a period: first those of the documents, then those of the money journal, and then those of the providers'
// balances, each oldest first. A cursor is the index of its source, followed by that source's own cursor.
func Page(ctx context.Context, set *service.Set, from, to time.Time, after store.Cursor, limit int) (page store.Page[posting.Entry], _ error) {
	sources, index := sourcesOf(ctx, set, from, to), int64(0)
	if after != nil {
		if index, after = after[0].Int, after[1:]; index >= int64(len(sources)) {
			return page, store.ErrBadCursor
		} else if len(after) == 0 {
			after = nil
		}
	}
	for index < int64(len(sources)) && len(page.Items) < limit {
		part, err := sources[index](after, limit-len(page.Items))
		if err != nil {
			return page, err
		}
		if page.Items, after = append(page.Items, part.Items...), part.Next; after == nil {
			index++
		}
	}
	if index < int64(len(sources)) {
		page.Next = slices.Concat(store.Cursor{{Int: index}}, after)
	}
	return page, nil
}

func sourcesOf(ctx context.Context, set *service.Set, from, to time.Time) []source {
	return []source{
		func(after store.Cursor, limit int) (store.Page[posting.Entry], error) {
			documents, err := set.Invoicing.List(ctx, invoicing.Filter{From: from, To: to}, after, limit)
			return post(documents, posting.OfDocument), err
		},
		func(after store.Cursor, limit int) (store.Page[posting.Entry], error) {
			transactions, err := set.Payment.List(ctx, payment.Filter{From: from, To: to}, after, limit)
			return post(transactions, posting.OfTransaction), err
		},
		func(after store.Cursor, limit int) (store.Page[posting.Entry], error) {
			return set.Payment.LinePostings(ctx, from, to, after, limit)
		},
	}
}

// post turns rows into entries, and leaves out those that have nothing to post.
func post[R any](rows store.Page[R], entryOf func(*R) posting.Entry) store.Page[posting.Entry] {
	page := store.Page[posting.Entry]{Next: rows.Next}
	for _, row := range rows.Items {
		if entry := entryOf(row); len(entry.Postings) > 0 {
			page.Items = append(page.Items, &entry)
		}
	}
	return page
}
