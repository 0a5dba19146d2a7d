package client

import (
	"context"
	"net/http"
	"net/url"

	"ordersaga/internal/api"
	"ordersaga/internal/service/orders"
)

// Erase removes a customer's personal data.
func (c *Client) Erase(ctx context.Context, customerID string) (api.Erased, error) {
	return c.erase(ctx, customerID, nil)
}

// EraseByEmail removes the personal data from each order that has an e-mail address.
func (c *Client) EraseByEmail(ctx context.Context, address string) (api.Erased, error) {
	return c.erase(ctx, address, url.Values{"by": {string(orders.ByEmail)}})
}

func (c *Client) erase(ctx context.Context, customer string, query url.Values) (api.Erased, error) {
	r := request{method: http.MethodPost, path: "/customers/" + segment(customer) + "/erase", query: query}
	erased, _, err := exchange[api.Erased](ctx, c, r, nil)
	return erased, err
}
