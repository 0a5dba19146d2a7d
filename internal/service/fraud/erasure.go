package fraud

import (
	"context"
	"slices"
	"time"

	"ordersaga/internal/domain/fraud"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// erase removes erased orders from their spans, and deletes each span that has no order left, since its key holds the customer's id. An
// erasure does not name the customer, so the spans are found by the time at which the order was placed.

func (s *Service) erase(ctx context.Context, erasures map[string]*engine.Erasure) error {
	// Read the rules from the database, because another instance may have adopted a rule that s.history lacks.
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

// HeadsNear returns the key prefixes (see spanHead) of all spans that may hold an order placed at the given time, under any of the rules.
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
