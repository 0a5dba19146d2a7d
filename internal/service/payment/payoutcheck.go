package payment

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/settlement"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// This file reads a provider's payouts during a comparison, adds each one up from the copied lines, and stores the results.

const (
	// usualLookBack is read again in every comparison. A provider amends a line for some days, as when a bank debit succeeds.
	usualLookBack = 7 * 24 * time.Hour
	// longestLookBack is the longest time for which a line is expected to wait for its payout.
	longestLookBack = 90 * 24 * time.Hour
)

// firstLine is no later than any line of any provider.
var firstLine = time.Unix(1, 0).UTC()

// payoutCheck is one comparison's work on the payouts of one provider. It holds all of the provider's payouts, but none of their lines.
type payoutCheck struct {
	mirror
	service  *Service
	coverage coverage
	// stored and listed are the payouts and their findings from before the comparison, by the payout's reference and the finding's id.
	stored map[string]*settlement.Payout
	listed map[string]books.Finding
	// answers has what the itemizer has said about each payout in this comparison: nil, ErrPending or ErrNotItemized.
	answers map[string]error
}

// checkedPayout is a payout with its tally. The tally is nil if the payout has not been added up in this comparison.
type checkedPayout struct {
	settlement.Payout
	tally *settlement.Tally
}

// ComparePayouts copies a provider's lines from the start of a period or earlier, adds up its payouts, and brings their findings up to date.
// A remainder of a payout from after the period is too young to be a finding. Call it after the journal has been compared, so that a finding
// can point to a movement that the provider lacks.
func (s *Service) ComparePayouts(ctx context.Context, provider string, balance Balance, period *books.Comparison, began time.Time) error {
	c := &payoutCheck{service: s, mirror: mirror{engine: s.engine, name: s.JournalName(provider), balance: balance, began: began}}
	c.itemizer, _ = balance.(Itemizer)
	if err := c.load(ctx); err != nil {
		return err
	}
	from, err := c.lookBack(ctx, period.From)
	if err != nil {
		return err
	}
	checked, err := c.readAndCheck(ctx, from)
	if further := c.furtherBack(checked); err == nil && further.Before(from) {
		checked, err = c.readAndCheck(ctx, further)
	}
	if err == nil {
		err = c.keepFindings(ctx, checked, period.To)
	}
	if err != nil {
		return err
	}
	return c.keepPayouts(ctx, checked)
}

func (c *payoutCheck) load(ctx context.Context) (err error) {
	c.stored, c.answers, c.coverage = map[string]*settlement.Payout{}, map[string]error{}, coverage{Provider: c.name, From: c.began}
	if c.listed, err = c.service.payoutFindings(ctx, c.name); err != nil {
		return err
	}
	rows, err := coverages.Find(ctx, c.engine.Reader(), c.name)
	if err != nil {
		return err
	} else if len(rows) > 0 {
		c.coverage, c.covered = *rows[0], *rows[0]
	}
	return payouts.Visit(ctx, c.engine.Reader(), store.Query{Where: payouts.Under(c.name)}, func(p *settlement.Payout) { c.stored[p.Reference] = p })
}

// lookBack returns where the reading starts. It leaves no gap after the previous reading, and takes in each payout with an open finding.
func (c *payoutCheck) lookBack(ctx context.Context, from time.Time) (time.Time, error) {
	from = earliest(from, c.began.Add(-usualLookBack))
	if !c.coverage.ReadAt.IsZero() {
		from = earliest(from, c.coverage.ReadAt.Add(-usualLookBack))
	}
	for _, f := range c.listed {
		if f.Open() {
			from = earliest(from, f.Time)
		}
	}
	// A provider may name a payout on a line long after listing the line. One that has never paid out is spared the longer reading.
	if c.itemizer != nil || len(c.stored) == 0 {
		return from, nil
	}
	where := append(store.Period("unpaid_since", c.began.Add(-longestLookBack), from), providerIs(c.name))
	oldest, err := lines.Page(ctx, c.engine.Reader(), store.Query{Index: unpaidLines, Where: where, Limit: 1})
	if len(oldest.Items) > 0 {
		from = oldest.Items[0].Time
	}
	return from, err
}

// furtherBack returns where a second reading must start, so that no payout is blamed for lines that have merely not been read.
func (c *payoutCheck) furtherBack(checked []checkedPayout) time.Time {
	from := c.began
	for _, p := range checked {
		switch unsettled := c.hasUnacceptedRemainder(&p.Payout); {
		case p.Itemized && c.itemizer != nil: // The provider has listed all of its lines, however old.
		case c.coverage.From.After(firstLine) && (unsettled || !p.Itemized): // The running balance, too, is known only from the first line on.
			return firstLine
		case unsettled:
			from = earliest(from, p.Time.Add(-longestLookBack))
		}
	}
	return from
}

func (c *payoutCheck) hasUnacceptedRemainder(p *settlement.Payout) bool {
	remainder, has := p.Remainder("")
	return has && c.listed[remainder.ID].Acceptance == nil
}

// readAndCheck copies the lines from a time on, and returns all of the provider's payouts.
func (c *payoutCheck) readAndCheck(ctx context.Context, from time.Time) (checked []checkedPayout, _ error) {
	// Providers take the time in whole seconds.
	if from = from.Truncate(time.Second); !from.After(firstLine) {
		from = firstLine
	}
	c.coverage.From = earliest(c.coverage.From, from)
	if err := c.copyFrom(ctx, from); err != nil {
		return nil, err
	}
	made, failures, err := c.transfers(ctx)
	if err != nil {
		return nil, err
	}
	// previous has the latest payout of each currency that is not itemized, which carries the running balance.
	previous := map[money.Currency]settlement.Payout{}
	for _, line := range made {
		var p checkedPayout
		if stored := c.stored[line.Reference]; stored != nil && line.Time.Before(from) && stored.Status != settlement.Pending &&
			!c.hasUnacceptedRemainder(stored) {
			p.Payout = *stored
			p.Status = settlement.Paid
		} else if p, err = c.addUp(ctx, line, previous[line.Settled.Currency]); err != nil {
			return nil, fmt.Errorf("the payout %s: %w", line.Reference, err)
		}
		if failures[line.Reference] != nil {
			p.Status = settlement.Failed
			delete(failures, line.Reference)
		}
		if checked = append(checked, p); !p.Itemized {
			previous[p.Amount.Currency] = p.Payout
		}
	}
	for _, failure := range failures {
		checked = append(checked, checkedPayout{Payout: settlement.Returned(failure)})
	}
	return checked, nil
}

// transfers returns the line of each payout, oldest first, and the line of each failure, by the payout's reference.
func (c *payoutCheck) transfers(ctx context.Context) (made []*settlement.Line, failures map[string]*settlement.Line, _ error) {
	failures = map[string]*settlement.Line{}
	query := store.Query{Index: transfers, Where: []store.Condition{providerIs(c.name)}}
	err := lines.Visit(ctx, c.engine.Reader(), query, func(line *settlement.Line) {
		if line.Kind == settlement.KindPayoutFailed {
			failures[line.Reference] = line
		} else {
			made = append(made, line)
		}
	})
	return made, failures, err
}

func (c *payoutCheck) addUp(ctx context.Context, made *settlement.Line, previous settlement.Payout) (checkedPayout, error) {
	tally := settlement.Itemized(made)
	switch err := c.itemize(ctx, made); {
	case errors.Is(err, settlement.ErrPending):
		return checkedPayout{Payout: settlement.Awaited(made)}, nil
	case errors.Is(err, settlement.ErrNotItemized):
		tally = settlement.AgainstBalance(made, previous)
	case err != nil:
		return checkedPayout{}, err
	}
	err := lines.Visit(ctx, store.Reporting(c.engine.Store), linesOf(c.name, new(tally.Payout())), tally.Add)
	return checkedPayout{tally.Payout(), tally}, err
}

// itemize returns nil once the stored lines say which of them make up a payout. Otherwise it says why they do not.
func (c *payoutCheck) itemize(ctx context.Context, made *settlement.Line) error {
	if c.itemizer == nil {
		query := linesNaming(c.name, made.Reference)
		query.Limit = 1
		page, err := lines.Page(ctx, c.engine.Reader(), query)
		if err == nil && len(page.Items) == 0 {
			return settlement.ErrNotItemized
		}
		return err
	}
	// The provider is asked again only while its last answer has left something open.
	switch stored := c.stored[made.Reference]; {
	case stored == nil || !stored.Time.Equal(made.Time):
	case !stored.Itemized:
		return settlement.ErrNotItemized
	case stored.Movements > 0 && stored.Unexplained == 0:
		return nil
	}
	if _, asked := c.answers[made.Reference]; !asked {
		c.answers[made.Reference] = c.copyPayout(ctx, made.Reference)
	}
	return c.answers[made.Reference]
}

// keepPayouts stores the payouts that have changed, and deletes those that the provider no longer has. It stores the coverage last, so a
// comparison that fails earlier is repeated in full.
func (c *payoutCheck) keepPayouts(ctx context.Context, checked []checkedPayout) error {
	var tasks []*engine.Task
	write := func(key string, apply func(*engine.Batch)) {
		tasks = append(tasks, &engine.Task{Need: func(b *engine.Batch) { payouts.Need(b.Rows, key) }, Decide: apply})
	}
	gone := maps.Clone(c.stored)
	for _, p := range checked {
		if delete(gone, p.Reference); c.stored[p.Reference] == nil || *c.stored[p.Reference] != p.Payout {
			write(payoutKey(&p.Payout), func(b *engine.Batch) { payouts.Put(b.Rows, new(p.Payout)) })
		}
	}
	for _, p := range gone {
		write(payoutKey(p), func(b *engine.Batch) { payouts.Delete(b.Rows, payoutKey(p)) })
	}
	for some := range slices.Chunk(tasks, engine.DefaultMaxBatch) {
		if err := c.engine.Do(ctx, "keep the provider's payouts", some...); err != nil {
			return err
		}
	}
	return c.engine.Do(ctx, "note how far the provider's lines have been read", &engine.Task{
		Need: func(b *engine.Batch) { coverages.Need(b.Rows, c.name) },
		Decide: func(b *engine.Batch) {
			coverages.Put(b.Rows, &coverage{Provider: c.name, ReadAt: c.began, From: c.coverage.From})
		},
	})
}
