package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/cashier"
	"ordersaga/internal/process/retry"
	"ordersaga/internal/service/payment"
)

// Statement yields what the payment provider's own records have from a time on, in any order.
type Statement func(ctx context.Context, from time.Time) iter.Seq2[call.Movement, error]

var errNoRecords = errors.New("the payment provider is simulated, and keeps no records; give this process --payment-provider")

const (
	// SettleTime is how old a difference must be before it counts. A webhook, or a statement that lags, has arrived by then.
	SettleTime = 5 * time.Second
	// overlap is read on both sides of a period, since the two clocks differ and a reply takes time. A movement that
	// is further apart than this from its row is no false alarm, but costs a second reading.
	overlap = 10 * time.Minute
	// suspectsPerReading bounds the orders whose movements are held in memory.
	suspectsPerReading = 50_000
)

// Provider holds the money journal against the records of all payment providers.
type Provider struct {
	Payments *payment.Service
	// Statements has the records of each provider that is not simulated, by the provider's name.
	Statements map[string]Statement
	// Balances has the fees and payouts of those providers that report them, by the provider's name.
	Balances map[string]payment.Balance
	Now      func() time.Time
	// Settle is SettleTime, unless a test's clock is not the wall's.
	Settle time.Duration
}

// Compare brings the stored list of differences up to date, and adds all that is open on that list to the report. It looks for new
// differences in a period, and looks again at each listed one, however old. It returns the orders' differences that it saw, accepted or not.
//
// It first looks for suspects, by counting digests of both sides, which takes a few bytes for each movement.
// It then reads each suspect's whole history from both sides, so neither the period's ends nor traffic raise an alarm.
func (p Provider) Compare(ctx context.Context, from, to time.Time, report *books.Report) ([]books.Finding, error) {
	if len(p.Statements) == 0 {
		return nil, errNoRecords
	}
	period, began := &books.Comparison{From: from, To: to}, p.Now()
	p, period.Uncompared = p.withRecords(ctx)
	found, failure := p.updateList(ctx, period, began)
	if failure == nil {
		failure = p.comparePayouts(ctx, period, began)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	err := p.Payments.AmendVerdict(ctx, func(v *books.Verdict) {
		if v.AttemptedAt = began; failure != nil {
			v.Failure = failure.Error()
			return
		}
		v.Comparison, v.CheckedAt, v.Failure = *period, began, ""
		if !from.After(v.Checkpoint) { // The list now has whatever is left of the differences that the verdict itself held.
			v.Violations, v.Unlisted = nil, 0
		}
	})
	if err := cmp.Or(failure, err); err != nil {
		return nil, err
	}
	verdict, err := p.Payments.Verdict(ctx)
	if err != nil {
		return nil, err
	}
	report.Violate(verdict.Violations)
	report.Provider, report.ProviderDifferences, report.Unlisted = period, verdict.Differences(), report.Unlisted+verdict.Unlisted
	return found, nil
}

// withRecords leaves out the providers that turn out to keep no records, and returns their names. It leaves out none if that is all of
// them, so that reading the records then fails.
func (p Provider) withRecords(ctx context.Context) (_ Provider, without []string) {
	if len(p.Statements) < 2 {
		return p, nil
	}
	readable := maps.Clone(p.Statements)
	for _, name := range slices.Sorted(maps.Keys(p.Statements)) {
		if p.keepsNoRecords(ctx, name) {
			without = append(without, name)
			delete(readable, name)
		}
	}
	if len(readable) == 0 {
		return p, nil
	}
	p.Statements = readable
	return p, without
}

func (p Provider) keepsNoRecords(ctx context.Context, name string) bool {
	for _, err := range p.Statements[name](ctx, p.Now()) {
		return errors.Is(err, call.ErrNoStatement)
	}
	return false
}

// reads reports that a provider's records are part of the comparison. The empty name stands for any provider.
func (p Provider) reads(provider string) bool { return provider == "" || p.Statements[provider] != nil }

// visitJournal visits the journal's rows of a period that one of the compared providers may have a record of.
func (p Provider) visitJournal(ctx context.Context, from, to time.Time, visit func(call.Movement)) error {
	return visitAll(p.Payments.Between(ctx, from, to), func(t *cashier.Transaction) {
		if movement, mayBeRecorded := p.Payments.MovementOf(t); mayBeRecorded && p.reads(movement.Provider) {
			visit(movement)
		}
	})
}

func (p Provider) updateList(ctx context.Context, period *books.Comparison, began time.Time) (all []books.Finding, _ error) {
	listed, err := p.Payments.Findings(ctx)
	if err != nil {
		return nil, err
	}
	suspects, err := p.findSuspects(ctx, period)
	if err != nil {
		return nil, err
	}
	if len(suspects) > 0 && !retry.Sleep(ctx, period.To.Add(p.Settle).Sub(p.Now())) {
		return nil, ctx.Err()
	}
	for id, findings := range listed {
		findings = slices.DeleteFunc(findings, func(f books.Finding) bool { return !p.reads(f.Provider) })
		if listed[id] = findings; slices.ContainsFunc(findings, func(f books.Finding) bool { return f.Acceptance == nil }) {
			suspects = append(suspects, id)
		}
	}
	slices.Sort(suspects)
	for some := range slices.Chunk(slices.Compact(suspects), suspectsPerReading) {
		from := period.From
		for _, id := range some {
			for _, f := range listed[id] {
				from = earlier(from, f.Time)
			}
		}
		var found, mended []books.Finding
		err := p.lookCloser(ctx, some, from, listed, func(history books.History) {
			still, gone := sortOut(history, listed[history.OrderID], period.To)
			found, mended = append(found, still...), append(mended, gone...)
		})
		if err == nil {
			err = p.Payments.KeepFindings(ctx, found, mended, began)
		}
		if all = append(all, found...); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// sortOut returns an order's differences, and those of its listed ones that are mended. A difference from after the period's end
// is too young to count, unless a comparison with a later end has listed it.
func sortOut(history books.History, listed []books.Finding, end time.Time) (found, mended []books.Finding) {
	among := func(findings []books.Finding, f books.Finding) bool {
		return slices.ContainsFunc(findings, func(other books.Finding) bool { return other.ID == f.ID })
	}
	found = slices.DeleteFunc(history.Findings(), func(f books.Finding) bool { return !f.Time.Before(end) && !among(listed, f) })
	// A refund of 5.00 that is under way would excuse any refund of 5.00 that the provider has, so it must not mend a listed one.
	if slices.ContainsFunc(history.Ours, books.Expected.UnderWay) {
		return found, nil
	}
	return found, slices.DeleteFunc(slices.Clone(listed), func(f books.Finding) bool { return among(found, f) })
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// before is a little earlier than a time, and no earlier than anything can be.
func before(at time.Time) time.Time {
	if at.Before(time.Unix(0, 0).Add(2 * overlap)) {
		return time.Unix(1, 0).UTC()
	}
	return at.Add(-overlap)
}

// findSuspects returns the orders that have a movement in the period which the other side lacks.
func (p Provider) findSuspects(ctx context.Context, period *books.Comparison) ([]string, error) {
	rows, suspects := newDigests(), map[string]bool{}
	from, to := before(period.From), period.To.Add(overlap)
	err := p.visitJournal(ctx, from, to, func(m call.Movement) {
		if byHand := m.Provider == ""; !byHand { // An equal amount does not make a person's transfer one of the provider's movements.
			rows.add(m)
		}
	})
	if err != nil {
		return nil, err
	}
	err = p.read(ctx, from, func(m call.Movement) {
		covered := period.Covers(m.Time)
		if covered {
			period.Movements++
		}
		// A repeat outside the period is suspect too: the one in the period may have taken its row.
		if matched, repeat := rows.match(m); !matched && (covered || repeat) {
			suspects[strings.Clone(m.OrderID)] = true
		}
	})
	if err != nil {
		return nil, err
	}
	err = p.visitJournal(ctx, period.From, period.To, func(m call.Movement) {
		if period.Transactions++; m.Provider != "" && rows.unmatched(m) {
			suspects[strings.Clone(m.OrderID)] = true
		}
	})
	return slices.Sorted(maps.Keys(suspects)), err
}

func (p Provider) read(ctx context.Context, from time.Time, visit func(call.Movement)) error {
	for _, name := range slices.Sorted(maps.Keys(p.Statements)) {
		for movement, err := range p.Statements[name](ctx, from) {
			if err != nil && len(p.Statements) > 1 {
				return fmt.Errorf("reading the records of the provider %s: %w", name, err)
			} else if err != nil {
				return fmt.Errorf("reading the provider's records: %w", err)
			}
			movement.Provider = name
			visit(movement)
		}
	}
	return nil
}

// movementsOf returns what the provider's records have about some orders, from a time on.
func (p Provider) movementsOf(ctx context.Context, orderIDs []string, from time.Time) (map[string][]call.Movement, error) {
	theirs := make(map[string][]call.Movement, len(orderIDs))
	for _, id := range orderIDs {
		theirs[id] = nil
	}
	return theirs, p.read(ctx, before(from), func(m call.Movement) {
		if movements, wanted := theirs[m.OrderID]; wanted {
			theirs[m.OrderID] = append(movements, m)
		}
	})
}

// lacksItsCharge reports that an order has movements with this deployment's mark, and that none of its movements is a charge.
func lacksItsCharge(movements []call.Movement) bool {
	return slices.ContainsFunc(movements, func(m call.Movement) bool { return !m.Unmarked }) &&
		!slices.ContainsFunc(movements, func(m call.Movement) bool { return m.Kind == call.MovementCharge })
}

// lookCloser reads the provider's records before the journal. Whatever they have of ordersaga's doing is then
// in the journal, or is a call that still has no outcome.
//
// An order that has no payment record and no listed difference has no date from which to read. If the records that were read show no charge
// for such an order, all records are read. Otherwise the refund that mends an old stray charge would itself count as a difference.
func (p Provider) lookCloser(
	ctx context.Context, orderIDs []string, from time.Time, listed map[string][]books.Finding, visit func(books.History),
) error {
	var undated []string
	for _, id := range orderIDs {
		history, placedAt, err := p.Payments.History(ctx, id)
		if err != nil {
			return err
		}
		if history.Known {
			from = earlier(from, placedAt)
		} else if len(listed[id]) == 0 {
			undated = append(undated, id)
		}
	}
	theirs, err := p.movementsOf(ctx, orderIDs, from)
	if err == nil && !from.IsZero() && slices.ContainsFunc(undated, func(id string) bool { return lacksItsCharge(theirs[id]) }) {
		theirs, err = p.movementsOf(ctx, orderIDs, time.Time{})
	}
	if err != nil {
		return err
	}
	for _, id := range orderIDs {
		history, _, err := p.Payments.History(ctx, id)
		if err != nil {
			return err
		}
		history.Ours = slices.DeleteFunc(history.Ours, func(own books.Expected) bool { return !p.reads(own.Provider) })
		// An unknown order without a marked movement is another deployment's, which shares the provider's account.
		if history.Known || slices.ContainsFunc(theirs[id], func(m call.Movement) bool { return !m.Unmarked }) {
			history.Theirs = theirs[id]
		}
		visit(history)
	}
	return nil
}
