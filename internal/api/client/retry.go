package client

import (
	"context"

	"ordersaga/internal/api"
)

// RetryOne drives one order again. Unlike Retry, it also asks again for a refund that the provider has refused.
func (c *Client) RetryOne(ctx context.Context, id, note string) (api.Order, error) {
	return post[api.Order](ctx, c, "/orders/"+segment(id)+"/retry", api.Note{Note: note})
}
