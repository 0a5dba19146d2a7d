package fraud

import (
	"context"
	"slices"
	"time"

	"ordersaga/internal/domain/fraud"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// A span's key has the customer's id, which an erasure does not carry. So spans are found by the time of the order,
// and each is deleted once it has no order left.

func (s *Service) erase(ctx context.Context, erasures map[string]*engine.Erasure) error {
	// Another instance may have adopted a newer rule than this one knows.
	record, err := engine.StoredDeployment(ctx, s.engine.Store, s.engine.Name())
	if err != nil {
		return err
	}
	var heads []string
	for _, erasure := range erasures {
		heads = append(heads, HeadsNear(record.FraudRules, erasure.PlacedAt)...)
	}
	slices.Sort(heads)
	erased := func(sighting fraud.Sighting) bool { return erasures[sighting.OrderID] != nil }
	for _, head := range slices.Compact(heads) {
		if err := s.forgetUnder(ctx, head, erased); err != nil {
			return err
		}
	}
	return nil
}

// HeadsNear returns the heads of all spans that any of the rules may have written for an order.
func HeadsNear(rules fraud.History, placedAt time.Time) (heads []string) {
	for _, period := range rules {
		if period.Off() {
			continue
		}
		for _, start := range period.Spans(placedAt) {
			heads = append(heads, spanHead(period, start))
		}
	}
	return heads
}

func (s *Service) forgetUnder(ctx context.Context, head string, picked func(fraud.Sighting) bool) error {
	var keys []string
	for row, err := range Spans.All(ctx, s.engine.Reader(), store.Query{Where: Spans.Under(head)}) {
		if err != nil {
			return err
		}
		if len(row.Sightings) == 0 || slices.ContainsFunc(row.Sightings, picked) {
			keys = append(keys, row.Key)
		}
	}
	return engine.Edit(ctx, s.engine, "erase an order", Spans, keys, func(b *engine.Batch, _ string, row *SpanRow) {
		forget(b, row, picked)
	})
}

func forget(b *engine.Batch, row *SpanRow, picked func(fraud.Sighting) bool) {
	before := len(row.Sightings)
	switch row.Sightings = slices.DeleteFunc(row.Sightings, picked); {
	case len(row.Sightings) == 0:
		Spans.Delete(b.Rows, row.Key)
	case len(row.Sightings) < before:
		Spans.Put(b.Rows, row)
	}
}
