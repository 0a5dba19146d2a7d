package client

import (
	"context"
	"io"
	"net/http"
)

// Backup returns an archive of all services as it arrives. The caller closes it.
func (c *Client) Backup(ctx context.Context) (io.ReadCloser, error) {
	stream, _, err := c.open(ctx, request{method: http.MethodGet, path: "/backup"}, nil)
	return stream, err
}
