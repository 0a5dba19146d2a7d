package cli

import (
	"context"

	"ordersaga/internal/api"
	"ordersaga/internal/api/client"
)

type ordersBlockCommand struct{ Action }

func (ordersBlockCommand) Help() string {
	return `For orders that were placed with --dispatch reported. A shipment is refused until the order is unblocked.

Example:

  ordersaga orders block ORDER --note "the customer is checking the address"`
}

func (c *ordersBlockCommand) Run(ctx context.Context, streams Streams) error {
	return c.act(ctx, streams, nil, oneByOne(func(server *client.Client, id string) (api.Order, error) {
		return server.Block(ctx, id, c.Note)
	}))
}

type ordersUnblockCommand struct{ Action }

func (ordersUnblockCommand) Help() string {
	return `"orders show" says why an order is blocked.

Example:

  ordersaga orders list --dispatch blocked
  ordersaga orders unblock ORDER --note "paid by bank transfer"`
}

func (c *ordersUnblockCommand) Run(ctx context.Context, streams Streams) error {
	return c.act(ctx, streams, nil, oneByOne(func(server *client.Client, id string) (api.Order, error) {
		return server.Unblock(ctx, id, c.Note)
	}))
}
