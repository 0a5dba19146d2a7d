package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/validate"
)

// readyTimeout is shorter than a probe's usual patience, so that a hung database reads as "not ready".
const readyTimeout = 2 * time.Second

// Health is the answer of the two probes.
type Health struct {
	Status string `json:"status" enum:"ok"`
}

// Setup is how one process is configured, as far as a tool needs to know.
type Setup struct {
	Version       string   `json:"version"`
	Services      []string `json:"services" nullable:"false" doc:"The services that this process runs."`
	Currency      string   `json:"currency" doc:"For orders that name none."`
	RealProviders bool     `json:"realProviders" doc:"Whether this process is configured with a payment provider, a carrier or a webhook."`

	NeedsPaymentMethod bool `json:"needsPaymentMethod" doc:"Whether the payment provider declines an order without a paymentMethod."`
}

func (s *Server) systemRoutes() {
	answer(s, route{id: "get-setup", method: http.MethodGet, path: "/setup", tag: "system", summary: "How the process is configured"},
		func(context.Context, *struct{}) (Setup, error) {
			setup := s.Setup
			setup.NeedsPaymentMethod = s.StripeNotice != nil
			return setup, nil
		})
	answer(s, route{id: "get-health", method: http.MethodGet, path: "/health", tag: "system", summary: "Whether the process is alive"},
		func(context.Context, *struct{}) (Health, error) { return Health{Status: "ok"}, nil })
	answer(s, route{
		id: "get-ready", method: http.MethodGet, path: "/ready", tag: "system", summary: "Whether the process can do its work: 503 while a database or the bus does not answer",
	},
		func(ctx context.Context, _ *struct{}) (Health, error) {
			ctx, cancel := context.WithTimeout(ctx, readyTimeout)
			defer cancel()
			err := s.Ready(ctx)
			switch {
			case err == nil:
				return Health{Status: "ok"}, nil
			case s.Roster.Open():
				return Health{}, unavailable(err.Error())
			}
			return Health{}, unavailable("a database or the bus does not answer; the log says which") // The route is public.
		})
}

type reconciliationInput struct {
	Provider bool   `query:"provider" doc:"Also compare the money journal with the payment provider's own records."`
	Since    string `query:"since" doc:"With provider: compare from this RFC 3339 time, or date in UTC. Otherwise all is compared."`
}

func (s *Server) reconciliationRoute() {
	r := report("get-reconciliation", "/reconciliation", "reconciliation", "Check every order and SKU now")
	r.slow = true
	answer(s, r, func(ctx context.Context, in *reconciliationInput) (*books.Report, error) {
		var faults validate.Faults
		since := parseInstant("since", in.Since, time.UTC, &faults)
		if in.Since != "" && !in.Provider {
			faults.Add("query.since", "needs provider=true: the services' own books are always checked in full")
		} else if since.After(s.Services.Now()) {
			faults.Add("query.since", "is in the future, so nothing would be compared")
		}
		switch {
		case len(faults) > 0:
			return nil, faults
		case !in.Provider:
			return s.Reconcile(ctx)
		}
		report, err := s.Reconciler.RunWithProvider(ctx, since)
		if err != nil {
			return nil, unavailable(err.Error())
		}
		return report, nil
	})
	answer(s, report("get-provider-verdict", "/reconciliation/provider", "reconciliation", "Read the open differences with the provider"),
		func(ctx context.Context, _ *struct{}) (*books.Verdict, error) {
			verdict, err := s.Services.Payment.Verdict(ctx)
			if verdict == nil && err == nil {
				err = newProblem(http.StatusNotFound, "the journal has not been compared with the provider's records yet; run `ordersaga reconcile --provider`")
			}
			return verdict, err
		})
}

// Reconcile checks the books. If it cannot, the caller may be shown why.
func (s *Server) Reconcile(ctx context.Context) (*books.Report, error) {
	report, err := s.Reconciler.Run(ctx)
	if err != nil {
		return nil, unavailable(err.Error())
	}
	return report, nil
}

// TakeAnyTime lifts the server's write timeout, for work that grows with the data.
func TakeAnyTime(w http.ResponseWriter) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Time{}) // Where there is no deadline to lift, all is well.
}

func takeAnyTime(ctx huma.Context, next func(huma.Context)) {
	_, w := humago.Unwrap(ctx)
	TakeAnyTime(w)
	next(ctx)
}
