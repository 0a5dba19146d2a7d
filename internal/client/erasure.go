package client

import (
	"context"
	"net/http"

	"ordersaga/internal/api"
)

// Erase removes a customer's personal data.
func (c *Client) Erase(ctx context.Context, customerID string) (api.Erased, error) {
	r := request{method: http.MethodPost, path: "/customers/" + segment(customerID) + "/erase"}
	erased, _, err := exchange[api.Erased](ctx, c, r, nil)
	return erased, err
}
