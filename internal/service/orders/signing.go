package orders

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// This file keeps the segments of the search index up to date, apart from checkout.

const (
	// defaultSegmentOrders makes blocks of 64 orders. The newest orders have no segment until there are this many of them, and a change of
	// one order has its whole segment signed again. Either costs some tens of milliseconds.
	defaultSegmentOrders = 64 * blocksInSignature
	// signEvery is the pause between two runs of Sign. Orders younger than this are left for the next run, since others of their time may
	// still be committed.
	signEvery = 5 * time.Second
)

// Sign drops the stale segments, and then signs the orders that have no segment, except the newest. Any number of instances may call it.
func (s *Service) Sign(ctx context.Context) error {
	err := s.dropStaleSegments(ctx)
	// A run only moves forward in time. Otherwise it would sign one span again and again while an import adds orders to that span.
	for from, more := allTime.From, true; more && err == nil; {
		more, err = s.changeSegments(ctx, func(snapshot store.Reader, all []*segment) (*segmentChange, error) {
			next, err := s.nextSpan(ctx, snapshot, all, from)
			if err != nil || next.empty() {
				return nil, err
			}
			from = next.Until
			return signSpan(ctx, snapshot, next)
		})
		if more {
			s.makeWayForCheckout(ctx)
		}
	}
	if errors.Is(err, store.ErrBadData) || errors.Is(err, engine.ErrOverloaded) {
		s.engine.Log.Warn("the search index was not brought up to date", "error", err)
		return nil // Neither a damaged row nor a full queue is an outage.
	}
	return err
}

// segmentChange is one commit's change of the index.
type segmentChange struct {
	// basis is the edition from which the change was worked out.
	basis   int64
	dropped *segment
	// signed has the signature, which accounts for the marks that have markKeys.
	signed    *segment
	signature signature
	markKeys  []string
}

// changeSegments has plan work out a change from one snapshot, and commits it unless another instance has changed the segments meanwhile.
// It reports whether plan found anything to change.
func (s *Service) changeSegments(
	ctx context.Context, plan func(snapshot store.Reader, all []*segment) (*segmentChange, error),
) (found bool, _ error) {
	var change *segmentChange
	err := s.engine.Store.Report(ctx, func(snapshot store.Reader) error {
		stored, editionErr := editions.Find(ctx, snapshot, editionKey)
		all, err := readSegments(ctx, snapshot)
		if err = cmp.Or(editionErr, err); err != nil {
			return err
		}
		if change, err = plan(snapshot, all); change != nil && len(stored) > 0 {
			change.basis = stored[0].Number
		}
		return err
	})
	if err != nil || change == nil {
		return false, err
	}
	return true, s.engine.Do(ctx, "change the search index", &engine.Task{Need: change.need, Decide: change.apply})
}

func (c *segmentChange) need(b *engine.Batch) {
	changed := cmp.Or(c.dropped, c.signed)
	editions.Need(b.Rows, editionKey)
	segments.Need(b.Rows, changed.key())
	for number := range changed.Shards {
		shards.Need(b.Rows, changed.shardKey(number))
	}
	for _, key := range c.markKeys {
		marks.Need(b.Rows, key)
	}
}

func (c *segmentChange) apply(b *engine.Batch) {
	if editionIn(b) != c.basis {
		return
	}
	beginEdition(b)
	if c.dropped != nil {
		segments.Delete(b.Rows, c.dropped.key())
		for number := range c.dropped.Shards {
			shards.Delete(b.Rows, c.dropped.shardKey(number))
		}
		return
	}
	segments.Put(b.Rows, c.signed)
	for number, words := range c.signature {
		shards.Put(b.Rows, &shardRow{Key: c.signed.shardKey(number), Words: words})
	}
	for _, key := range c.markKeys {
		marks.Delete(b.Rows, key)
	}
}

// dropSignaturesOfErased follows an erasure, and deletes the signatures that have hashes of the customer's id and e-mail address. It first
// begins a new edition, so that a signature which is being made from the orders as they were before the erasure is never stored.
func (s *Service) dropSignaturesOfErased(ctx context.Context) error {
	task := &engine.Task{Need: func(b *engine.Batch) { editions.Need(b.Rows, editionKey) }, Decide: beginEdition}
	if err := s.engine.Do(ctx, "begin an edition of the search index", task); err != nil {
		return err
	}
	return s.dropStaleSegments(ctx)
}

// dropStaleSegments deletes each stale segment with its signature.
func (s *Service) dropStaleSegments(ctx context.Context) (err error) {
	for more := true; more && err == nil; {
		more, err = s.changeSegments(ctx, func(_ store.Reader, all []*segment) (*segmentChange, error) {
			if i := slices.IndexFunc(all, func(s *segment) bool { return s.stale }); i >= 0 {
				return &segmentChange{dropped: all[i]}, nil
			}
			return nil, nil
		})
	}
	return err
}

// nextSpan returns the span of the first segment that is missing at or after a time. It is empty if there is none to sign. A gap between
// two segments becomes one segment unless it has half as many orders again as a segment should. So one late order does not split a
// segment into a full one and a tiny one.
func (s *Service) nextSpan(ctx context.Context, snapshot store.Reader, all []*segment, from int64) (span, error) {
	size, gap := cmp.Or(s.config.SegmentOrders, defaultSegmentOrders), span{from, s.engine.Now().Add(-signEvery).UnixMicro()}
	for _, existing := range all {
		if existing.From > gap.From {
			gap.Until = existing.From
			if crowded, err := firstOrders(ctx, snapshot, gap, size+size/2+1); err != nil || crowded.empty() {
				return gap, err
			}
			break
		}
		gap.From = max(gap.From, existing.Until)
	}
	return firstOrders(ctx, snapshot, gap, size)
}

// firstOrders returns the shortest start of a span that has count orders. It is empty if the whole span has fewer.
func firstOrders(ctx context.Context, snapshot store.Reader, of span, count int) (span, error) {
	rows, err := snapshot.Scan(ctx, Orders.Spec, store.Query{Index: byTime, Where: of.placed(), Skip: count - 1, Limit: 1, Omit: "items"})
	if len(rows) == 0 {
		return span{}, err
	}
	return span{of.From, rows[0][Orders.Position("placed_at")].Int + 1}, nil
}

func signSpan(ctx context.Context, snapshot store.Reader, of span) (*segmentChange, error) {
	orders, err := readSearchables(ctx, snapshot, of)
	if err != nil {
		return nil, err
	}
	change := &segmentChange{signed: &segment{span: of}}
	var blocks [][]searchable
	for perBlock := (len(orders) + blocksInSignature - 1) / blocksInSignature; len(orders) > 0; {
		end := min(perBlock, len(orders))
		for end < len(orders) && orders[end].placedAt == orders[end-1].placedAt { // A block is a span, so it cannot part orders of one time.
			end++
		}
		change.signed.BlockStarts = append(change.signed.BlockStarts, orders[0].placedAt)
		blocks, orders = append(blocks, orders[:end]), orders[end:]
	}
	change.signature = signatureOf(blocks)
	change.signed.Shards = len(change.signature)
	return change, marks.Visit(ctx, snapshot, store.Query{Where: of.marked()}, func(m *mark) {
		change.markKeys = append(change.markKeys, m.Key)
	})
}
