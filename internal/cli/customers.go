package cli

import (
	"context"
	"errors"
	"fmt"

	"ordersaga/internal/api"
	"ordersaga/internal/api/client"
)

type customersCommand struct {
	Erase customersEraseCommand `cmd:"" help:"Remove a customer's personal data from every service, and keep the money."`
}

type customersEraseCommand struct {
	Remote
	ID    string `arg:"" optional:"" name:"id" help:"The customerId of the orders, in its exact letter case."`
	Email string `placeholder:"ADDRESS" help:"In place of an id: the e-mail address of the orders, in any letter case."`
}

func (customersEraseCommand) Help() string {
	return `This cannot be undone. It is refused while an order of the customer is open, flagged or awaits dispatch.
If it is cut short, run it again. It exits with 1 if no order matches.

Examples:

  ordersaga customers erase bob
  ordersaga customers erase --email bob@example.com`
}

func (c *customersEraseCommand) Run(ctx context.Context, streams Streams) error {
	if (c.ID == "") == (c.Email == "") {
		return errors.New("give either a customer's id or --email (see --help)")
	}
	erase, customer := (*client.Client).Erase, c.ID
	if c.Email != "" {
		erase, customer = (*client.Client).EraseByEmail, c.Email
	}
	return c.connect(func(server *client.Client) error {
		erased, err := erase(server, ctx, customer)
		if err != nil {
			return err
		}
		if err := show(streams.Out, c.JSON, erased, func(t *table) { drawErased(t, erased) }); err != nil || erased.Orders > 0 {
			return err
		}
		return exitFound
	})
}

func drawErased(t *table, erased api.Erased) {
	if erased.Orders == 0 {
		t.row("No order matches, so nothing was erased. The customer is unknown, or has been erased already.")
	} else {
		t.row(fmt.Sprintf("Orders erased: %d. `ordersaga reconcile` waits until every service has erased them.", erased.Orders))
	}
	if len(erased.NearMatches) == 0 {
		return
	}
	t.row()
	t.row("These customers were not erased, but may be the same person. If so, erase each by id or with --email.")
	t.row("CUSTOMER", "EMAIL")
	for _, match := range erased.NearMatches {
		t.row(match.CustomerID, match.Email)
	}
}
