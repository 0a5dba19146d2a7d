package orders

import (
	"cmp"
	"context"
	"iter"
	"math/bits"
	"slices"

	"ordersaga/internal/store"
)

// narrowing is a Reader whose Scan of Orders skips the spans in which no order can have all the terms. It must read from one snapshot. A
// query must be descending, on an index that ends in placed_at, and must leave its period to the field period.
type narrowing struct {
	store.Reader
	// index reads the search index. It is the snapshot, without the filter of rows that Reader may have.
	index  store.Reader
	terms  []term
	period span
}

func (n narrowing) Scan(ctx context.Context, table *store.Spec, query store.Query) (found []store.Row, _ error) {
	if query.After != nil {
		n.period = n.period.within(span{allTime.From, query.After[len(query.After)-2].Int + 1})
	}
	for candidate, err := range n.candidates(ctx) {
		if err != nil {
			return nil, err
		}
		part := query
		part.Where, part.Limit = slices.Concat(query.Where, candidate.placed()), query.Limit-len(found)
		if candidate.Until < n.period.Until { // A database would seek to the cursor, and read all that lies between it and the span.
			part.After = nil
		}
		if query.MaxBytes > 0 {
			part.MaxBytes -= store.Size(found...)
		}
		rows, err := n.Reader.Scan(ctx, table, part)
		if found = append(found, rows...); err != nil || len(found) == query.Limit || store.Full(store.Size(found...), query.MaxBytes) {
			return found, err
		}
	}
	return found, nil
}

// segmentsAtOnce is how many signatures are consulted together. That saves round trips, and a page that fills early still reads few.
const segmentsAtOnce = 16

// candidates yields the spans of the period that may have a match, newest first: those without a sound segment, and the blocks that their
// signatures let through.
func (n narrowing) candidates(ctx context.Context) iter.Seq2[span, error] {
	return func(yield func(span, error) bool) {
		offer := func(s span) bool { return s.within(n.period).empty() || yield(s.within(n.period), nil) }
		all, err := readSegments(ctx, n.index)
		if err != nil {
			yield(span{}, err)
			return
		}
		sound := slices.DeleteFunc(all, func(s *segment) bool { return s.stale || s.within(n.period).empty() })
		slices.Reverse(sound)
		until, probes := allTime.Until, probesOf(n.terms)
		for some := range slices.Chunk(sound, segmentsAtOnce) {
			blocks, err := n.matchingBlocks(ctx, some, probes)
			if err != nil {
				yield(span{}, err)
				return
			}
			for _, s := range some {
				for _, candidate := range append([]span{{s.Until, until}}, s.spansOf(blocks[s])...) {
					if !offer(candidate) {
						return
					}
				}
				until = s.From
			}
		}
		offer(span{allTime.From, until})
	}
}

// probe is a term of a running search. It counts the shards that were read for it, and the blocks that those have let through.
type probe struct {
	term
	shards, passed int
}

func probesOf(terms []term) (probes []*probe) {
	for _, t := range terms {
		probes = append(probes, &probe{term: t})
	}
	return probes
}

func (p *probe) passedPerShard() float64 { return float64(p.passed) / float64(max(1, p.shards)) }

// matchingBlocks returns, for each segment, a bit for each of its blocks that may have all the terms. It begins with the terms that have
// been rarest so far, such as the digits in "george8893@example.com", since a segment that is ruled out needs no further shard.
func (n narrowing) matchingBlocks(ctx context.Context, some []*segment, probes []*probe) (map[*segment]uint64, error) {
	slices.SortStableFunc(probes, func(a, b *probe) int { return cmp.Compare(a.passedPerShard(), b.passedPerShard()) })
	blocks := map[*segment]uint64{}
	for _, s := range some {
		blocks[s] = ^uint64(0)
	}
	for _, p := range probes {
		var keys []string
		segmentOf := map[string]*segment{}
		for _, s := range some {
			if blocks[s] != 0 {
				key := s.shardKey(p.shardAmong(s.Shards))
				keys, segmentOf[key] = append(keys, key), s
			}
		}
		rows, err := shards.Find(ctx, n.index, keys...)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if len(row.Words) == 8*shardWords { // A shard that is cut short, like one that is missing, rules nothing out.
				passing := shard(row.Words).blocksWith(p.term)
				blocks[segmentOf[row.Key]] &= passing
				p.shards, p.passed = p.shards+1, p.passed+bits.OnesCount64(passing)
			}
		}
	}
	return blocks, nil
}

// spansOf returns the spans of the blocks whose bits are set, newest first. It joins blocks that are neighbours.
func (s *segment) spansOf(blocks uint64) (spans []span) {
	until := s.Until
	for block, from := range slices.Backward(s.BlockStarts) {
		switch last := len(spans) - 1; {
		case blocks>>block&1 == 0:
		case last >= 0 && spans[last].From == until:
			spans[last].From = from
		default:
			spans = append(spans, span{from, until})
		}
		until = from
	}
	return spans
}
