package ledger

import (
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
)

// EndHold takes the provider's word that the payment's hold has ended, and how many minor units were captured of it.
// That is no news if ordersaga's own capture took that amount, or is about to find out that the hold is gone.
func (p Payment) EndHold(decision *participant.Decision, captured int64) {
	if p.State != participant.Done || p.Purchase.CaptureMode != purchase.OnDispatch {
		return
	}
	released := p.Purchase.Total.Units - captured
	if own := p.Find(saga.CapturePart); own == nil || (captured > 0 && own.Minor != released) {
		decision.HoldEnded(money.Given(p.Purchase.Decimal(released)))
	}
}
