package orders

import (
	"context"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/order"
	"ordersaga/internal/store"
)

// This file has the searches whose time does not grow with the number of orders.

func mention(text string) *store.Mention {
	return &store.Mention{Columns: []string{"order_id", "reference", "customer_id", "email"}, Text: text}
}

// Named returns the orders, newest first, whose reference, customer or e-mail is the text in any letter case. A status may be empty.
func (s *Service) Named(
	ctx context.Context, text string, status order.Status, after store.Cursor, limit int,
) (store.Page[order.Order], error) {
	ranges, err := s.spelt(ctx, text, Filter{Status: status}.query(), byReference, byCustomer, byEmail)
	if err != nil {
		return store.Page[order.Order]{}, err
	}
	return s.merge(ctx, ranges, nil, after, limit)
}

// WithIDFrom returns some of the orders whose id begins with the text, as it is or in lower case. An id that is the text comes first.
func (s *Service) WithIDFrom(ctx context.Context, text string, limit int) (found []*order.Order, _ error) {
	for _, start := range slices.Compact([]string{text, strings.ToLower(text)}) {
		within := []store.Condition{
			store.TextIs("order_id", store.AtLeast, start), store.TextIs("order_id", store.Below, start+"\U0010FFFF"),
		}
		page, err := s.page(ctx, store.Query{Where: within, Limit: limit}, nil)
		if err != nil {
			return nil, err
		}
		found = append(found, page.Items...)
	}
	return found, nil
}

// StartOfNewest returns when the earliest of the newest orders was placed, or the zero time if there are no more than that many.
// As a Filter's From it bounds the work of a search for part of a text.
func (s *Service) StartOfNewest(ctx context.Context, count int) (time.Time, error) {
	query := store.Query{Index: byTime, Descending: true, Skip: count, Limit: 1, Omit: "items"}
	rows, err := s.engine.Reader().Scan(ctx, Orders.Spec, query)
	if len(rows) == 0 {
		return time.Time{}, err
	}
	return time.UnixMicro(rows[0][Orders.Position("placed_at")].Int).UTC(), nil
}

// span is the orders that have one value in the first column of an index whose second is the time of placing.
type span struct {
	store.Query
	value string
}

func spanOf(query store.Query, index *store.Index, value string) span {
	query.Index, query.Where = index, append(slices.Clone(query.Where), store.TextIs(index.Columns[0], store.Equal, value))
	return span{query, value}
}

// spelt narrows a query to each spelling of a text that the indexes have.
func (s *Service) spelt(ctx context.Context, text string, query store.Query, indexes ...*store.Index) (spans []span, _ error) {
	for _, index := range indexes {
		spellings, err := Orders.Spellings(ctx, s.engine.Reader(), index, text)
		if err != nil {
			return nil, err
		}
		for _, spelling := range spellings {
			spans = append(spans, spanOf(query, index, spelling))
		}
	}
	return spans, nil
}

func placeOf(o *order.Order) store.Cursor {
	return store.Cursor{{Int: o.PlacedAt.UnixMicro()}, {Text: o.ID}}
}

// merge pages through spans as through one list. They all run in the same direction.
func (s *Service) merge(
	ctx context.Context, spans []span, sieve func(store.Row) bool, after store.Cursor, limit int,
) (merged store.Page[order.Order], _ error) {
	compare := func(a, b store.Cursor) int {
		if spans[0].Descending {
			return b.Compare(a)
		}
		return a.Compare(b)
	}
	for _, span := range spans {
		if span.Limit = limit; after != nil {
			span.After = append(store.Cursor{{Text: span.value}}, after...)
		}
		page, err := s.page(ctx, span.Query, sieve)
		if err != nil {
			return page, err
		}
		// The page must end where the first span was cut short, or the rest of that span would be passed over.
		if page.Next != nil && (merged.Next == nil || compare(page.Next[1:], merged.Next) < 0) {
			merged.Next = page.Next[1:]
		}
		merged.Items = append(merged.Items, page.Items...)
	}
	slices.SortFunc(merged.Items, func(a, b *order.Order) int { return compare(placeOf(a), placeOf(b)) })
	merged.Items = slices.CompactFunc(merged.Items, func(a, b *order.Order) bool { return a.ID == b.ID })
	if len(merged.Items) > limit && (merged.Next == nil || compare(placeOf(merged.Items[limit-1]), merged.Next) < 0) {
		merged.Next = placeOf(merged.Items[limit-1])
	}
	merged.Items = slices.DeleteFunc(merged.Items, func(o *order.Order) bool {
		return merged.Next != nil && compare(placeOf(o), merged.Next) > 0
	})
	return merged, nil
}
