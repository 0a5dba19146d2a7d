package cli

import (
	"context"

	"ordersaga/internal/api"
	"ordersaga/internal/api/client"
)

type exportCommand struct {
	Transactions exportTransactionsCommand `cmd:"" help:"Write the money journal as CSV, oldest first."`
	Documents    exportDocumentsCommand    `cmd:"" help:"Write invoices and credit notes as CSV, with a row for each tax rate of each."`
	Tax          exportTaxCommand          `cmd:"" help:"Write the tax report as CSV: invoices less credit notes, by country, rate and currency."`
	Payouts      exportPayoutsCommand      `cmd:"" help:"Write the providers' payouts as CSV, with their fees and what is unexplained."`
	Postings     exportPostingsCommand     `cmd:"" help:"Write double-entry postings as CSV, for an accounting system."`
}

func (exportCommand) Help() string {
	return `With --json each export writes one object on each line instead.

Example:

  ordersaga export transactions --from 2026-01-01 --to 2026-02-01 --timezone Europe/London > january.csv`
}

// ExportFlags are those of every export.
type ExportFlags struct {
	Remote
	From     string `placeholder:"TIME" help:"From this time or date on."`
	To       string `placeholder:"TIME" help:"Up to this time or date, which is not included."`
	Timezone string `placeholder:"ZONE" help:"The IANA name of the zone that dates are in, such as Europe/London. Otherwise the server's, or UTC for transactions."`
}

// write writes an export of the flags' days, as CSV or as JSON. The query has any other filters.
func (f *ExportFlags) write(ctx context.Context, streams Streams, export api.Export, query api.JournalQuery) error {
	query.Days = api.Days{Period: api.Period{From: f.From, To: f.To}, Zone: api.Zone{Timezone: f.Timezone}}
	return f.connect(func(server *client.Client) error {
		if f.JSON {
			return export.Each(ctx, server, query, func(item any) error { return printJSON(streams.Out, item, "") })
		}
		return export.WriteCSV(ctx, server, query, streams.Out)
	})
}

type exportTransactionsCommand struct {
	ExportFlags
	Currency string `placeholder:"CODE" help:"Only this currency."`
	Order    string `aliases:"order-id" placeholder:"ID" help:"Only this order."`
}

func (c *exportTransactionsCommand) Run(ctx context.Context, streams Streams) error {
	return c.write(ctx, streams, api.JournalExport, api.JournalQuery{OrderID: c.Order, Currency: c.Currency})
}

type exportDocumentsCommand struct {
	ExportFlags
	Order string `aliases:"order-id" placeholder:"ID" help:"Only this order."`
}

func (c *exportDocumentsCommand) Run(ctx context.Context, streams Streams) error {
	return c.write(ctx, streams, api.DocumentExport, api.JournalQuery{OrderID: c.Order})
}

type exportTaxCommand struct{ ExportFlags }

func (c *exportTaxCommand) Run(ctx context.Context, streams Streams) error {
	return c.write(ctx, streams, api.TaxExport, api.JournalQuery{})
}

type exportPayoutsCommand struct {
	ExportFlags
	Movements bool `help:"Write a row for each movement that makes up a payout."`
}

func (c *exportPayoutsCommand) Run(ctx context.Context, streams Streams) error {
	if c.Movements {
		return c.write(ctx, streams, api.PayoutMovementExport, api.JournalQuery{})
	}
	return c.write(ctx, streams, api.PayoutExport, api.JournalQuery{})
}

type exportPostingsCommand struct{ ExportFlags }

func (c *exportPostingsCommand) Run(ctx context.Context, streams Streams) error {
	return c.write(ctx, streams, api.PostingExport, api.JournalQuery{})
}
