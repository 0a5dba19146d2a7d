package console

import (
	"context"
	"net/http"

	"ordersaga/internal/domain/books"
)

type reconciliationPage struct {
	Report *books.Report
	// Provider is the result of --reconcile-every, or nil.
	Provider *books.Verdict
}

func (c *console) reconciliation(ctx context.Context, _ *http.Request) (view, error) {
	verdict, err := c.Payment.Verdict(ctx)
	return show("reconciliation", "reconciliation", "Reconciliation", reconciliationPage{c.server.Reconciler.Last(), verdict}), err
}

func (c *console) reconcile(ctx context.Context, _ *http.Request) (string, error) {
	_, err := c.server.Reconcile(ctx)
	return "/console/reconciliation", err
}
