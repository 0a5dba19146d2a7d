package payment

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/settlement"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/store"
)

// This file answers questions about payouts and fees, from the copy that the comparisons with the providers have made.

// ErrNoPayout is returned for an id that matches no payout.
var ErrNoPayout = errors.New("no payout has this id; payouts are read in each comparison with the provider")

// JournalName returns the name that a provider has in the money journal, where the default provider goes by its kind.
func (s *Service) JournalName(provider string) string {
	if provider == payment.DefaultProvider {
		return s.defaultKind()
	}
	return provider
}

// providerNamed is the inverse of JournalName.
func (s *Service) providerNamed(journalName string) string {
	if journalName == s.defaultKind() {
		return payment.DefaultProvider
	}
	return journalName
}

// present gives a stored payout the id and the provider's name that callers know it by.
func (s *Service) present(p *settlement.Payout) {
	if p.ID, p.Provider = p.Reference, s.providerNamed(p.Provider); p.Provider != payment.DefaultProvider {
		p.ID = p.Provider + ":" + p.Reference
	}
}

// Payouts returns a page of the payouts of all providers, oldest first. From is inclusive and to is exclusive. A zero time is no bound.
func (s *Service) Payouts(ctx context.Context, from, to time.Time, after store.Cursor, limit int) (store.Page[settlement.Payout], error) {
	query := store.Query{Index: payoutsByTime, Where: store.Period("time", from, to), After: after, Limit: limit}
	page, err := payouts.Page(ctx, s.engine.Reader(), query)
	for _, payout := range page.Items {
		s.present(payout)
	}
	return page, err
}

// Payout returns the payout with the given id, or ErrNoPayout.
func (s *Service) Payout(ctx context.Context, id string) (*settlement.Payout, error) {
	if validate.Clean(id, len(id)) != id {
		return nil, ErrNoPayout
	}
	// A reference of the default provider may have a colon of its own, so the id is tried in both ways.
	keys := []string{store.Key(s.defaultKind(), id)}
	if provider, reference, named := strings.Cut(id, ":"); named && provider != s.defaultKind() {
		keys = slices.Insert(keys, 0, store.Key(provider, reference))
	}
	for _, key := range keys {
		found, err := payouts.Find(ctx, s.engine.Reader(), key)
		if err != nil {
			return nil, err
		} else if len(found) > 0 {
			s.present(found[0])
			return found[0], nil
		}
	}
	return nil, ErrNoPayout
}

// PayoutLines returns a page of the lines that make up a payout, oldest first. For a payout that is not itemized, those are the lines of
// its currency after Payout.Since. The payout's own line is left out, so a page may have one line less than the limit.
func (s *Service) PayoutLines(ctx context.Context, payout *settlement.Payout, after store.Cursor, limit int) (store.Page[settlement.Line], error) {
	query := linesOf(s.JournalName(payout.Provider), payout)
	query.After, query.Limit = after, limit
	page, err := lines.Page(ctx, store.Reporting(s.engine.Store), query)
	page.Items = slices.DeleteFunc(page.Items, payout.IsMadeBy)
	for _, line := range page.Items {
		line.Provider = s.providerNamed(line.Provider)
	}
	return page, err
}

// linesIn picks a provider's lines of a period.
func linesIn(journalName string, from, to time.Time) store.Query {
	return store.Query{Index: linesByTime, Where: append(store.Period("time", from, to), providerIs(journalName))}
}

// linesNaming picks the lines that a provider has put into a payout.
func linesNaming(journalName, payout string) store.Query {
	return store.Query{Index: linesByPayout, Where: []store.Condition{store.TextIs("payout", store.Equal, payout), providerIs(journalName)}}
}

// linesOf picks the lines that a payout is checked against.
func linesOf(journalName string, p *settlement.Payout) store.Query {
	if p.Itemized {
		return linesNaming(journalName, p.Reference)
	}
	// Times are stored to the microsecond, so this period leaves out Since and takes in the payout's own time.
	query := linesIn(journalName, time.Time{}, p.Time.Add(time.Microsecond))
	if !p.Since.IsZero() {
		query.Where = append(query.Where, store.TimeIs("time", store.AtLeast, p.Since.Add(time.Microsecond)))
	}
	query.Where = append(query.Where, store.TextIs("settled_currency", store.Equal, p.Amount.Currency.Code))
	return query
}

func providerIs(journalName string) store.Condition {
	return store.TextIs("provider", store.Equal, journalName)
}

// LinesReadFrom returns the time from which the lines of every provider have been read. It is zero if none have been read.
func (s *Service) LinesReadFrom(ctx context.Context) (from time.Time, _ error) {
	err := coverages.Visit(ctx, s.engine.Reader(), store.Query{}, func(c *coverage) {
		if c.From.After(from) {
			from = c.From
		}
	})
	return from, err
}
