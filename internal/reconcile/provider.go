package reconcile

import (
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
	"ordersaga/internal/domain/ledger"
	"ordersaga/internal/retry"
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

// Provider holds the money journal against the payment provider's records.
type Provider struct {
	Payments *payment.Service
	// Statement is nil if the provider has none.
	Statement Statement
	Now       func() time.Time
	// Settle is SettleTime, unless a test's clock is not the wall's.
	Settle time.Duration
}

// Compare adds to the report the differences of a period, and returns when the earliest arose.
//
// It first looks for suspects, by counting digests of both sides, which takes a few bytes for each movement.
// It then reads each suspect's whole history from both sides, so neither the period's ends nor traffic raise an alarm.
func (p Provider) Compare(ctx context.Context, from, to time.Time, report *books.Report) (earliest time.Time, err error) {
	if p.Statement == nil {
		return earliest, errNoRecords
	}
	report.Provider = &books.Comparison{From: from, To: to}
	suspects, err := p.findSuspects(ctx, report.Provider)
	if err != nil || len(suspects) == 0 {
		return earliest, err
	}
	if !retry.Sleep(ctx, to.Add(p.Settle).Sub(p.Now())) {
		return earliest, ctx.Err()
	}
	for some := range slices.Chunk(suspects, suspectsPerReading) {
		differences, err := p.lookCloser(ctx, some, from)
		if err != nil {
			return earliest, err
		}
		for _, difference := range differences {
			if at := difference.Time(); report.Provider.Covers(at) {
				report.Violate([]books.Violation{difference.Violation()})
				if earliest.IsZero() || at.Before(earliest) {
					earliest = at
				}
			}
		}
	}
	return earliest, nil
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
	if err := p.Payments.FillJournal(ctx); err != nil {
		return nil, err
	}
	rows, suspects := newDigests(), map[string]bool{}
	visitJournal := func(from, to time.Time, visit func(*ledger.Transaction)) error {
		return visitAll(p.Payments.Between(ctx, from, to), func(t *ledger.Transaction) {
			if p.Payments.Concerns(t) {
				visit(t)
			}
		})
	}
	from, to := before(period.From), period.To.Add(overlap)
	if err := visitJournal(from, to, func(t *ledger.Transaction) { rows.add(t.Movement()) }); err != nil {
		return nil, err
	}
	err := p.read(ctx, from, func(m call.Movement) {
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
	err = visitJournal(period.From, period.To, func(t *ledger.Transaction) {
		if period.Transactions++; rows.unmatched(t.Movement()) && t.Provider != ledger.ByHand {
			suspects[strings.Clone(t.OrderID)] = true
		}
	})
	return slices.Sorted(maps.Keys(suspects)), err
}

func (p Provider) read(ctx context.Context, from time.Time, visit func(call.Movement)) error {
	for movement, err := range p.Statement(ctx, from) {
		if err != nil {
			return fmt.Errorf("reading the provider's records: %w", err)
		}
		visit(movement)
	}
	return nil
}

// lookCloser reads the provider's records before the journal. Whatever they have of ordersaga's doing is then
// in the journal, or is a call that still has no outcome.
func (p Provider) lookCloser(ctx context.Context, orderIDs []string, from time.Time) (differences []books.Difference, _ error) {
	theirs := make(map[string][]call.Movement, len(orderIDs))
	for _, id := range orderIDs {
		_, placedAt, err := p.Payments.Expected(ctx, id)
		if err != nil {
			return nil, err
		}
		if theirs[id] = nil; !placedAt.IsZero() && placedAt.Before(from) {
			from = placedAt
		}
	}
	err := p.read(ctx, before(from), func(m call.Movement) {
		if earlier, suspect := theirs[m.OrderID]; suspect {
			theirs[m.OrderID] = append(earlier, m)
		}
	})
	if err != nil {
		return nil, err
	}
	for _, id := range orderIDs {
		ours, placedAt, err := p.Payments.Expected(ctx, id)
		if err != nil {
			return nil, err
		}
		marked := slices.ContainsFunc(theirs[id], func(m call.Movement) bool { return !m.Unmarked })
		if unknownOrder := placedAt.IsZero(); unknownOrder && !marked {
			continue // It is another deployment's, which shares the provider's account.
		}
		differences = append(differences, books.Compare(ours, theirs[id])...)
	}
	return differences, nil
}
