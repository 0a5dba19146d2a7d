package console

import (
	"context"
	"net/http"
)

func (c *console) reconciliation(context.Context, *http.Request) (view, error) {
	return show("reconciliation", "reconciliation", "Reconciliation", c.server.Reconciler.Last()), nil
}

func (c *console) reconcile(ctx context.Context, _ *http.Request) (string, error) {
	_, err := c.server.Reconcile(ctx)
	return "/console/reconciliation", err
}
