package client

import (
	"context"

	"ordersaga/internal/api"
)

// Block keeps an order's units from leaving.
func (c *Client) Block(ctx context.Context, id, note string) (api.Order, error) {
	return post[api.Order](ctx, c, "/orders/"+segment(id)+"/block", api.Note{Note: note})
}

// Unblock lets a blocked order's units leave.
func (c *Client) Unblock(ctx context.Context, id, note string) (api.Order, error) {
	return post[api.Order](ctx, c, "/orders/"+segment(id)+"/unblock", api.Note{Note: note})
}
