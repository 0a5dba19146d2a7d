package client

import (
	"context"

	"ordersaga/internal/api"
)

// AcceptDifference takes a difference with the provider that cannot be mended off the list.
func (c *Client) AcceptDifference(ctx context.Context, id, note string) (api.AcceptedDifference, error) {
	return post[api.AcceptedDifference](ctx, c, "/reconciliation/differences/"+segment(id)+"/resolve", api.AcceptanceNote{Note: note})
}
