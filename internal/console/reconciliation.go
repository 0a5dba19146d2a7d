package console

import (
	"cmp"
	"slices"
	"time"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/books"
	"ordersaga/internal/reconcile"
)

// booksState is what is known of the books.
type booksState struct {
	// Report and Failure are this process's latest, and Provider is the result of --reconcile-every. Each may be nil.
	Report   *books.Report
	Failure  *reconcile.Failure
	Provider *books.Verdict
	Checking bool
	// Since is where a comparison with the provider would begin.
	Since string
}

// Verdict is green only if the latest check ran to its end, and found nothing wrong or unfinished.
func (b booksState) Verdict() pill {
	switch {
	case b.Failure != nil:
		return pill{bad, "The last check failed"}
	case b.Report == nil:
		return pill{plain, "Not checked yet"}
	case !b.Report.Balanced:
		return pill{bad, "Not balanced"}
	case !b.Report.Settled():
		return pill{warn, "Balanced so far"}
	}
	return pill{good, "Balanced"}
}

// ProviderVerdict sums up the scheduled comparison.
func (b booksState) ProviderVerdict() pill {
	switch {
	case b.Provider == nil:
		return pill{plain, "Not scheduled"}
	case b.Provider.Failure != "":
		return pill{bad, "Could not be read"}
	case len(b.Provider.Violations) > 0:
		return pill{bad, some(len(b.Provider.Violations)+b.Provider.Unlisted, "difference")}
	}
	return pill{good, "They agree"}
}

func (c *console) books(r *request) (b booksState, err error) {
	b.Checking = c.checking.Load() // Read first, so that a check which has ended is never shown with the report before it.
	b.Report, b.Failure = c.server.Reconciler.Last(), c.server.Reconciler.LastFailure()
	b.Provider, err = c.Payment.Verdict(r.Context())
	return b, err
}

// violations returns those of the latest checks that concern one order or product.
func (c *console) violations(r *request, concerns func(books.Violation) bool) (found []books.Violation, _ error) {
	if !r.may("GET /reconciliation") {
		return nil, nil
	}
	b, err := c.books(r)
	for _, v := range slices.Concat(cmp.Or(b.Report, new(books.Report)).Violations, cmp.Or(b.Provider, new(books.Verdict)).Violations) {
		if concerns(v) && !slices.Contains(found, v) {
			found = append(found, v)
		}
	}
	return found, err
}

func (c *console) reconciliation(r *request) (view, error) {
	b, err := c.books(r)
	b.Since = cmp.Or(r.values.Get("since"), c.Now().In(c.Zone).AddDate(0, -1, 0).Format(time.DateOnly))
	page := show("reconciliation", "reconciliation", "Reconciliation", b)
	if err != nil || !r.posted() {
		return page.live(), err
	}
	withProvider := r.values.Has("provider")
	since, err := api.ParseInstant(b.Since, c.Zone)
	if past := err == nil && !since.After(c.Now()); withProvider && !past {
		return page.refused(c.explain(r, fault("the first day to compare", "must be a date in the past"))), nil
	}
	if !c.checking.CompareAndSwap(false, true) {
		return goTo("/console/reconciliation").saying(warn, "A check was under way already, so no second one was begun."), nil
	}
	go func() { // It outlasts the request, and the reconciler keeps its report or its failure for the page.
		defer c.checking.Store(false)
		if withProvider {
			_, _ = c.server.Reconciler.RunWithProvider(c.server.Serving, since)
		} else {
			_, _ = c.server.Reconciler.Run(c.server.Serving)
		}
	}()
	return goTo("/console/reconciliation"), nil
}
