package payment

import (
	"context"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/engine"
)

// unlessFree keeps an amount of zero from the provider, which would refuse it.
type unlessFree struct{ provider engine.Provider }

func (u unlessFree) Call(ctx context.Context, request call.Request) call.Outcome {
	switch {
	case request.Money().Minor != 0:
		return u.provider.Call(ctx, request)
	case request.Intent == call.Void:
		return call.Outcome{Status: call.Abandoned, Local: true}
	case request.Operation == call.Capture: // Capturing nothing gives up the hold.
		request.Operation, request.Amount, request.PartID = call.Release, "", ""
		return u.provider.Call(ctx, request)
	}
	return call.Outcome{Status: call.Done, Local: true, Detail: "the total is zero"}
}
