package step

import (
	"context"
	"fmt"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/deployment"
	"ordersaga/internal/engine"
)

// Simulated is the kind of provider that has no effect outside the process.
const Simulated = deployment.Simulated

// Provider wraps a provider, and passes it only the calls of orders that began with the same kind of provider. Otherwise, after a restart
// without the provider's flag, the simulated provider would report real money as refunded.
type Provider struct {
	// Kind names the type of provider, such as "http". It is stored with each order, so it must not include a URL or other settings.
	Kind string
	engine.Provider
}

// Call implements engine.Provider.
func (p Provider) Call(ctx context.Context, request call.Request) call.Outcome {
	if request.Provider == p.Kind {
		return p.Provider.Call(ctx, request)
	}
	outcome := p.standIn(request)
	outcome.Local = true
	return outcome
}

// standIn answers a call for an order that began with another kind of provider than the server has now. If that provider was real, the
// outcome is unknown, so the call is retried until the provider is back. Simulated and manual calls are settled here.
func (p Provider) standIn(request call.Request) call.Outcome {
	switch {
	case request.Provider != Simulated && request.Provider != deployment.Manual:
		detail := fmt.Sprintf("the order began with the %s provider, but the server runs with the %s provider", request.Provider, p.Kind)
		return call.Outcome{Status: call.Unknown, Unsent: true, Detail: detail}
	case request.Intent == call.Void:
		return call.Outcome{Status: call.Abandoned}
	case request.Provider == deployment.Manual:
		return call.Outcome{Status: call.Done}
	case request.Operation == call.Charge || request.Operation == call.Authorize || request.Operation == call.Book:
		return call.Outcome{Status: call.Refused, Detail: "the order began with the simulated provider, which is no longer in use"}
	}
	return call.Outcome{Status: call.Done, Detail: "it was only simulated"}
}
