package orders

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"ordersaga/internal/domain/order"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// This file has the tables of the index that serves the search for part of a text and for a SKU.
//
// A segment is a span of time with a signature of the orders that were placed in it. Segments never overlap. The commit that places an
// order, adds lines to it or erases it also writes a mark at the order's time. A segment that has a mark in its span is stale, and a search
// reads every order of that span, as it does where there is no segment. So a result never depends on how far signing has got.

// span is the time from From to just before Until, in Unix microseconds.
type span struct{ From, Until int64 }

// allTime includes the time of every order. It ends with the year 9999, which every database can hold.
var allTime = span{1, 253_402_300_799_999_999}

func (s span) empty() bool { return s.From >= s.Until }

func (s span) within(other span) span {
	return span{max(s.From, other.From), min(s.Until, other.Until)}
}

// placed selects the orders of the span.
func (s span) placed() []store.Condition {
	return store.Period("placed_at", time.UnixMicro(s.From), time.UnixMicro(s.Until))
}

// timeKey spells a time so that keys sort as the times do.
func timeKey(micros int64) string { return fmt.Sprintf("%018d", micros) }

type segment struct {
	span
	// BlockStarts has the time at which each block of the signature begins. A block ends where the next one begins.
	BlockStarts []int64
	Shards      int
	// stale is not stored. It is set by readSegments.
	stale bool
}

func (s *segment) key() string { return timeKey(s.From) }

func (s *segment) shardKey(number int) string { return store.Key(s.key(), strconv.Itoa(number)) }

var segments = store.NewTable("search_segments",
	store.Derived((*segment).key, store.Text("key", store.Itself[string])),
	store.Int("from_micros", func(s *segment) *int64 { return &s.From }),
	store.Int("until_micros", func(s *segment) *int64 { return &s.Until }),
	store.Int("shards", func(s *segment) *int { return &s.Shards }),
	store.JSON("block_starts", func(s *segment) *[]int64 { return &s.BlockStarts }),
).AddedBy(3)

type shardRow struct {
	Key   string
	Words []byte
}

var shards = store.NewTable("search_shards",
	store.Text("key", func(s *shardRow) *string { return &s.Key }),
	store.JSON("words", func(s *shardRow) *[]byte { return &s.Words }),
).AddedBy(3)

// mark says that an order of its time has changed, in a way that no signature has recorded yet.
type mark struct {
	Key      string
	PlacedAt int64
}

var marks = store.NewTable("search_marks",
	store.Text("key", func(m *mark) *string { return &m.Key }),
	store.Int("placed_micros", func(m *mark) *int64 { return &m.PlacedAt }),
).AddedBy(3)

// marked selects the marks of the span.
func (s span) marked() []store.Condition {
	return []store.Condition{store.TextIs("key", store.AtLeast, timeKey(s.From)), store.TextIs("key", store.Below, timeKey(s.Until))}
}

// edition counts the erasures and the commits that have changed the segments. Each such commit locks it, and gives up if it has changed
// since the segments were read. So instances that sign at the same time cannot store segments that overlap.
type edition struct{ Number int64 }

const editionKey = "edition"

var editions = store.NewTable("search_edition",
	store.Derived(func(*edition) string { return editionKey }, store.Text("key", store.Itself[string])),
	store.Int("number", func(e *edition) *int64 { return &e.Number }),
).AddedBy(3)

// editionIn returns the number of the current edition, whose row must have been needed.
func editionIn(b *engine.Batch) int64 {
	return cmp.Or(editions.Get(b.Rows, editionKey), new(edition)).Number
}

func beginEdition(b *engine.Batch) { editions.Put(b.Rows, &edition{editionIn(b) + 1}) }

// markForSearch writes a mark at an order's time. The orders that one commit places have the same time, so they share one mark. The key
// also has the number of the commit, so that signing, which deletes the marks that it has read, cannot delete a later one.
func (s *Service) markForSearch(b *engine.Batch, o *order.Order) {
	share, placedAt := s.tallyIn(b), o.PlacedAt.UnixMicro()
	if !share.numbered {
		share.MarkingCommits, share.numbered = share.MarkingCommits+1, true
		tallies.Put(b.Rows, share)
	}
	key := store.Key(timeKey(placedAt), share.Slot, strconv.FormatInt(share.MarkingCommits, 10))
	marks.Append(b.Rows, &mark{Key: key, PlacedAt: placedAt})
}

// addedLines counts the lines of all additions that were ever asked for.
func addedLines(o *order.Order) (lines int) {
	for i := range o.AfterSales {
		if added := o.AfterSales[i].Entry.Added; added != nil {
			lines += len(added.Items)
		}
	}
	return lines
}

// readSegments returns all segments, oldest first. To find the stale ones it seeks from one marked segment to the next, so it is
// quick even if an import has left a million marks.
func readSegments(ctx context.Context, snapshot store.Reader) (all []*segment, _ error) {
	var nextMark int64
	for s, err := range segments.All(ctx, snapshot, store.Query{}) {
		if err != nil {
			return nil, err
		}
		if nextMark < s.From {
			page, err := marks.Page(ctx, snapshot, store.Query{Where: span{s.From, allTime.Until}.marked(), Limit: 1})
			if err != nil {
				return nil, err
			}
			nextMark = append(page.Items, &mark{PlacedAt: allTime.Until})[0].PlacedAt
		}
		s.stale, all = nextMark < s.Until, append(all, s)
	}
	return all, nil
}
