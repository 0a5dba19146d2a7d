package cli

import (
	"context"
	"fmt"

	"ordersaga/internal/client"
)

type customersCommand struct {
	Erase customersEraseCommand `cmd:"" help:"Remove a customer's personal data from every service, and keep the money."`
}

type customersEraseCommand struct {
	Remote
	ID string `arg:"" name:"id" help:"The customerId of the orders."`
}

func (customersEraseCommand) Help() string {
	return `This cannot be undone. It is refused while an order of the customer is open or awaits dispatch.
If it is cut short, run it again.

Example:

  ordersaga customers erase bob
  ordersaga reconcile`
}

func (c *customersEraseCommand) Run(ctx context.Context, streams Streams) error {
	return c.connect(func(server *client.Client) error {
		erased, err := server.Erase(ctx, c.ID)
		if err != nil {
			return err
		}
		return show(streams.Out, c.JSON, erased, func(t *table) {
			if erased.Orders == 0 {
				t.row("No order has this customer: the id is unknown, or has been erased already.")
			} else {
				t.row(fmt.Sprintf("Orders erased: %d. `ordersaga reconcile` waits until every service has followed.", erased.Orders))
			}
		})
	})
}
