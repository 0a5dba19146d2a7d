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

// Provider keeps each payment or shipment with the kind of provider that it began with. Otherwise a restart with a
// flag forgotten would have a simulation "refund" real money.
type Provider struct {
	// Kind is stored with each order, so it leaves out what may change, such as a URL.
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

// standIn answers for the kind of provider that a step began with, and that the server no longer has.
func (p Provider) standIn(request call.Request) call.Outcome {
	switch {
	case request.Provider != Simulated && request.Provider != deployment.Manual:
		detail := fmt.Sprintf("it began with the %s provider, but the server runs with the %s one", request.Provider, p.Kind)
		return call.Outcome{Status: call.Unknown, Unsent: true, Detail: detail}
	case request.Intent == call.Void:
		return call.Outcome{Status: call.Abandoned}
	case request.Provider == deployment.Manual:
		return call.Outcome{Status: call.Done}
	case request.Operation == call.Charge || request.Operation == call.Authorize || request.Operation == call.Book:
		return call.Outcome{Status: call.Refused, Detail: "it began as a simulation, which has ended"}
	}
	return call.Outcome{Status: call.Done, Detail: "it was only simulated"}
}
