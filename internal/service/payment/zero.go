package payment

import (
	"context"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/engine"
)

// skipZeroAmounts wraps a provider, and answers calls for an amount of zero itself, because the provider would refuse them.
type skipZeroAmounts struct{ provider engine.Provider }

func (s skipZeroAmounts) Call(ctx context.Context, request call.Request) call.Outcome {
	switch {
	case request.Money().Minor != 0:
		return s.provider.Call(ctx, request)
	case request.Intent == call.Void:
		return call.Outcome{Status: call.Abandoned, Local: true}
	case request.Operation == call.Capture: // A capture of zero is sent as a release of the hold.
		request.Operation, request.Amount, request.PartID = call.Release, "", ""
		return s.provider.Call(ctx, request)
	}
	return call.Outcome{Status: call.Done, Local: true, Detail: "the total is zero"}
}
