package payment

import (
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/posting"
	"ordersaga/internal/domain/settlement"
	"ordersaga/internal/store"
)

// This file declares the copy that the service keeps of each provider's balance. In these tables a provider goes by its JournalName, so
// the rows of a former default provider never mix with those of a default provider of another kind. No row holds personal data.

func lineKey(l *settlement.Line) string { return store.Key(l.Provider, l.ID) }

// lines has a row for each change of the shop's balance at a provider.
var lines = store.NewTable("provider_lines",
	store.Derived(lineKey, store.Text("key", store.Itself[string])),
	store.Text("provider", func(l *settlement.Line) *string { return &l.Provider }),
	store.Text("id", func(l *settlement.Line) *string { return &l.ID }),
	store.Time("time", func(l *settlement.Line) *time.Time { return &l.Time }),
	store.Text("kind", func(l *settlement.Line) *call.MovementKind { return &l.Kind }),
	store.Text("order_id", func(l *settlement.Line) *string { return &l.OrderID }).Optional(),
	store.Text("reference", func(l *settlement.Line) *string { return &l.Reference }).Optional(),
	store.Int("amount_minor", func(l *settlement.Line) *int64 { return &l.Amount.Minor }),
	store.Text("currency", func(l *settlement.Line) *string { return &l.Amount.Currency.Code }),
	store.Int("currency_digits", func(l *settlement.Line) *int { return &l.Amount.Currency.Digits }),
	store.Int("settled_minor", func(l *settlement.Line) *int64 { return &l.Settled.Minor }),
	store.Int("fee_minor", func(l *settlement.Line) *int64 { return &l.Fee }),
	store.Text("settled_currency", func(l *settlement.Line) *string { return &l.Settled.Currency.Code }),
	store.Int("settled_currency_digits", func(l *settlement.Line) *int { return &l.Settled.Currency.Digits }),
	store.Text("payout", func(l *settlement.Line) *string { return &l.Payout }).Optional(),
	store.Derived(transferredAt, store.Time("transferred_at", store.Itself[time.Time])),
	store.Derived(unpaidSince, store.Time("unpaid_since", store.Itself[time.Time])),
).AddedBy(3)

var (
	linesByTime, linesByPayout = lines.Index("time"), lines.Index("payout", "time")
	// transfers lists only the lines that pay money out or bring a payout back. unpaidLines lists only those that wait for a payout.
	transfers, unpaidLines = lines.Index("transferred_at"), lines.Index("unpaid_since")
)

func unpaidSince(l *settlement.Line) (at time.Time) {
	if l.AwaitsPayout() {
		at = l.Time
	}
	return at
}

func transferredAt(l *settlement.Line) (at time.Time) {
	if l.IsTransfer() {
		at = l.Time
	}
	return at
}

// linePosting is an entry of the books for a provider's line: for the line as it was first read, or for one later change.
type linePosting struct {
	// Key is the line's key with a count from 1.
	Key string
	posting.Entry
}

// linePostings only grows, so the postings of a past day stay as they are when a provider amends its records.
var linePostings = store.NewTable("provider_postings",
	store.Text("key", func(p *linePosting) *string { return &p.Key }),
	store.Text("entry", func(p *linePosting) *string { return &p.Name }),
	store.Time("time", func(p *linePosting) *time.Time { return &p.Time }),
	store.Text("order_id", func(p *linePosting) *string { return &p.OrderID }).Optional(),
	store.Text("order_reference", func(p *linePosting) *string { return &p.OrderReference }).Optional(),
	store.JSON("postings", func(p *linePosting) *[]posting.Posting { return &p.Postings }),
).AddedBy(3)

var linePostingsByTime = linePostings.Index("time")

func payoutKey(p *settlement.Payout) string { return store.Key(p.Provider, p.Reference) }

// payouts has a row for each payout, with the sums of its lines.
var payouts = store.NewTable("payouts",
	store.Derived(payoutKey, store.Text("key", store.Itself[string])),
	store.Text("provider", func(p *settlement.Payout) *string { return &p.Provider }),
	store.Text("reference", func(p *settlement.Payout) *string { return &p.Reference }),
	store.Time("time", func(p *settlement.Payout) *time.Time { return &p.Time }),
	store.Text("status", func(p *settlement.Payout) *settlement.Status { return &p.Status }),
	store.Int("amount_minor", func(p *settlement.Payout) *int64 { return &p.Amount.Minor }),
	store.Text("currency", func(p *settlement.Payout) *string { return &p.Amount.Currency.Code }),
	store.Int("currency_digits", func(p *settlement.Payout) *int { return &p.Amount.Currency.Digits }),
	store.Flag("itemized", func(p *settlement.Payout) *bool { return &p.Itemized }),
	store.Int("movements", func(p *settlement.Payout) *int { return &p.Movements }),
	store.Int("gross_minor", func(p *settlement.Payout) *int64 { return &p.Gross }),
	store.Int("fees_minor", func(p *settlement.Payout) *int64 { return &p.Fees }),
	store.Int("unexplained_minor", func(p *settlement.Payout) *int64 { return &p.Unexplained }),
	store.Time("since", func(p *settlement.Payout) *time.Time { return &p.Since }),
	store.Int("left_minor", func(p *settlement.Payout) *int64 { return &p.Left }),
).AddedBy(3)

var payoutsByTime = payouts.Index("time")

// coverage says how much of a provider's records has been copied.
type coverage struct {
	Provider string
	// The lines have been read from From to ReadAt, which is when the latest complete reading began.
	From, ReadAt time.Time
}

// covers reports that a complete reading has taken in a time.
func (c coverage) covers(at time.Time) bool { return !at.Before(c.From) && at.Before(c.ReadAt) }

var coverages = store.NewTable("provider_readings",
	store.Text("provider", func(c *coverage) *string { return &c.Provider }),
	store.Time("read_at", func(c *coverage) *time.Time { return &c.ReadAt }),
	store.Time("read_from", func(c *coverage) *time.Time { return &c.From }),
).AddedBy(3)
