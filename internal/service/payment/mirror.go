package payment

import (
	"context"
	"hash/maphash"
	"iter"
	"maps"
	"slices"
	"time"

	"ordersaga/internal/domain/settlement"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// This file copies a provider's lines into the table provider_lines. It writes only the lines that have changed.

// linesPerCommit bounds the lines in memory, and keeps a commit short enough not to hold up payments.
const linesPerCommit = 500

// mirror copies the lines of one provider, during one comparison.
type mirror struct {
	engine *engine.Engine
	// name is the provider's JournalName.
	name    string
	balance Balance
	// itemizer is nil if the provider's lines name their own payouts.
	itemizer Itemizer
	began    time.Time
	// covered is what had been read before this comparison.
	covered coverage
}

// listing remembers which lines a provider has listed, in eight bytes each.
type listing struct {
	seed    maphash.Seed
	digests []uint64
	oldest  time.Time
	// payouts has the references of the listed payouts.
	payouts map[string]bool
}

func (l *listing) has(line *settlement.Line) bool {
	_, found := slices.BinarySearch(l.digests, maphash.String(l.seed, line.ID))
	return found
}

// copyFrom copies the lines from a time on, and deletes those that the provider no longer has. A payout that has gone from the provider's
// records stays with all of its lines, because its money has reached the bank, and no remainder would show the loss.
func (m *mirror) copyFrom(ctx context.Context, from time.Time) error {
	listed, err := m.copy(ctx, m.balance.Lines(ctx, from), "")
	if err != nil {
		return err
	}
	// A provider may keep its records for a limited time. So a line that is older than all that the provider has listed stays, unless it
	// is too recent to have expired.
	kept := earliest(listed.oldest, m.began.Add(-usualLookBack))
	if kept.After(from) {
		from = kept
	}
	return m.changeUnlisted(ctx, linesIn(m.name, from, m.began), listed, func(line settlement.Line) *settlement.Line {
		payout := line.Payout
		if line.IsTransfer() {
			payout = line.Reference
		}
		if payout == "" || listed.payouts[payout] {
			return nil
		}
		return &line
	})
}

// copyPayout asks the itemizer for a payout's lines, and marks exactly those as the payout's.
func (m *mirror) copyPayout(ctx context.Context, reference string) error {
	listed, err := m.copy(ctx, m.itemizer.LinesOf(ctx, reference), reference)
	if err != nil {
		return err
	}
	return m.changeUnlisted(ctx, linesNaming(m.name, reference), listed, func(line settlement.Line) *settlement.Line {
		line.Payout = ""
		return &line
	})
}

// copy stores what the provider lists. Payout is the reference of the payout whose lines these are, or empty for a listing by time.
func (m *mirror) copy(ctx context.Context, source iter.Seq2[settlement.Line, error], payout string) (*listing, error) {
	listed := &listing{seed: maphash.MakeSeed(), oldest: m.began, payouts: map[string]bool{}}
	var some []settlement.Line
	for line, err := range source {
		if err != nil {
			return nil, err
		}
		// Neither a payout's own line nor its failure is part of that payout, although a provider may say so.
		if line.IsTransfer() && line.Reference == line.Payout {
			if line.Payout = ""; payout != "" {
				continue
			}
		}
		if line.Kind == settlement.KindPayout {
			if listed.payouts[line.Reference] {
				continue
			}
			listed.payouts[line.Reference] = true
		}
		line.Provider, line.Time = m.name, line.Time.UTC().Truncate(time.Microsecond)
		listed.digests, listed.oldest = append(listed.digests, maphash.String(listed.seed, line.ID)), earliest(listed.oldest, line.Time)
		if some = append(some, line); len(some) == linesPerCommit {
			if err := m.store(ctx, some); err != nil {
				return nil, err
			}
			some = nil
		}
	}
	slices.Sort(listed.digests)
	return listed, m.store(ctx, some)
}

func (m *mirror) store(ctx context.Context, listed []settlement.Line) error {
	// Of a line that is listed twice, the later listing counts.
	byKey := map[string]settlement.Line{}
	for _, line := range listed {
		byKey[lineKey(&line)] = line
	}
	keys := slices.Sorted(maps.Keys(byKey))
	listed = listed[:len(keys)]
	for i, key := range keys {
		listed[i] = byKey[key]
	}
	rows, err := lines.Find(ctx, m.engine.Reader(), keys...)
	if err != nil {
		return err
	}
	stored := map[string]*settlement.Line{}
	for _, row := range rows {
		stored[row.ID] = row
	}
	// Only the changed lines need their orders looked up. A line of an unknown order seems changed until that has been done.
	unchanged := func(line settlement.Line) bool {
		return stored[line.ID] != nil && m.merged(line, stored[line.ID]) == *stored[line.ID]
	}
	listed = slices.DeleteFunc(listed, unchanged)
	references, err := m.referencesOf(ctx, listed)
	if err != nil {
		return err
	}
	for i := range listed {
		if _, known := references[listed[i].OrderID]; !known {
			listed[i].OrderID = ""
		}
	}
	return m.change(ctx, slices.DeleteFunc(listed, unchanged), references, func(line settlement.Line, stored *settlement.Line) *settlement.Line {
		return new(m.merged(line, stored))
	})
}

// merged keeps the payout of a stored line if the provider's listing by time does not name payouts.
func (m *mirror) merged(listed settlement.Line, stored *settlement.Line) settlement.Line {
	if m.itemizer != nil && stored != nil && listed.Payout == "" {
		listed.Payout = stored.Payout
	}
	return listed
}

// changeUnlisted amends each stored line of a query that the provider has not listed. A line for which amend returns nil is deleted.
func (m *mirror) changeUnlisted(ctx context.Context, query store.Query, listed *listing, amend func(settlement.Line) *settlement.Line) error {
	for query.Limit = linesPerCommit; ; {
		page, err := lines.Page(ctx, store.Reporting(m.engine.Store), query)
		if err != nil {
			return err
		}
		var unlisted []settlement.Line
		for _, line := range page.Items {
			if !listed.has(line) {
				unlisted = append(unlisted, *line)
			}
		}
		references, err := m.referencesOf(ctx, unlisted)
		if err != nil {
			return err
		}
		err = m.change(ctx, unlisted, references, func(_ settlement.Line, stored *settlement.Line) *settlement.Line {
			if stored == nil {
				return nil
			}
			return amend(*stored)
		})
		if query.After = page.Next; err != nil || page.Next == nil {
			return err
		}
	}
}

// amendment returns what a line's row is to become, given the stored row. Nil stands for no row.
type amendment func(line settlement.Line, stored *settlement.Line) *settlement.Line

// change amends the rows of some lines and posts the differences, in one commit.
func (m *mirror) change(ctx context.Context, some []settlement.Line, references orderReferences, amend amendment) error {
	if len(some) == 0 {
		return nil
	}
	return m.engine.Do(ctx, "copy the provider's lines", &engine.Task{
		Need: func(b *engine.Batch) {
			for i := range some {
				lines.Need(b.Rows, lineKey(&some[i]))
				nextPosting(b, &some[i])
			}
		},
		Decide: func(b *engine.Batch) {
			for _, line := range some {
				before := lines.Get(b.Rows, lineKey(&line))
				switch after := amend(line, before); {
				case after == nil && before != nil:
					m.post(b, before, nil, references)
					lines.Delete(b.Rows, lineKey(&line))
				case after != nil && (before == nil || *after != *before):
					m.post(b, before, after, references)
					lines.Put(b.Rows, after)
				}
			}
		},
	})
}

func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }
