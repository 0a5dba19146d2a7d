package cli

import (
	"context"

	"ordersaga/internal/api"
	"ordersaga/internal/api/client"
)

type exportCommand struct {
	Transactions exportTransactionsCommand `cmd:"" help:"Write the money journal as CSV, oldest first."`
}

type exportTransactionsCommand struct {
	Remote
	From     string `placeholder:"TIME" help:"From this time or date on."`
	To       string `placeholder:"TIME" help:"Up to this time or date, which is not included."`
	Timezone string `placeholder:"ZONE" help:"The IANA name of the zone that dates are in, such as Europe/London. Otherwise UTC."`
	Currency string `placeholder:"CODE" help:"Only this currency."`
	Order    string `aliases:"order-id" placeholder:"ID" help:"Only this order."`
}

func (exportTransactionsCommand) Help() string {
	return `With --json it writes one object on each line instead.

Example:

  ordersaga export transactions --from 2026-01-01 --to 2026-02-01 --timezone Europe/London > january.csv`
}

func (c *exportTransactionsCommand) Run(ctx context.Context, streams Streams) error {
	filter := client.JournalFilter{From: c.From, To: c.To, Timezone: c.Timezone, OrderID: c.Order, Currency: c.Currency}
	return c.connect(func(server *client.Client) error {
		transactions := client.All(func(paging api.Paging) (api.List[api.Transaction], error) {
			return server.Transactions(ctx, filter, paging)
		})
		if !c.JSON {
			return api.WriteJournal(streams.Out, transactions)
		}
		for transaction, err := range transactions {
			if err == nil {
				err = printJSON(streams.Out, transaction, "")
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
