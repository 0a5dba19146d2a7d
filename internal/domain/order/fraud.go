package order

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/domain/message"
)

// Cleared says that a person has looked at an order that was flagged as fraud, and lets it stand.
const Cleared Resolution = "cleared"

// FlagFraud flags the order as possible fraud, for a person to cancel or clear. The order's checkout continues meanwhile.
func (o *Order) FlagFraud(finding string, now time.Time) Effect {
	if o.cancellationBegun() || o.DeferredCancel != nil || o.Facts.Has(message.FraudFlagged) {
		return Effect{}
	}
	return o.advance(now, message.Fact{Type: message.FraudFlagged, Detail: finding})
}

// cancelForFraud cancels the order, unless it has been flagged as fraud for a person to decide. The fraud service repeats its finding on
// each retry, and a flagged order must not be cancelled just because the shop has changed --fraud-action since.
func (o *Order) cancelForFraud(finding string, now time.Time) Effect {
	if o.Facts.Has(message.FraudFlagged) {
		return Effect{}
	}
	return o.CancelOnceCaughtUp(message.Fraud, finding, now)
}

// Suspect reports that the order is flagged as fraud, and that nobody has cleared it or begun to cancel it.
func (o *Order) Suspect() bool {
	clears := func(fact message.Fact) bool { return fact.Type == message.OrderResolved && fact.Step == "" }
	return o.Facts.Has(message.FraudFlagged) && !o.cancellationBegun() && !slices.ContainsFunc(o.Facts, clears)
}

func (o *Order) explainSuspicion() string {
	if !o.Suspect() {
		return ""
	}
	i := slices.IndexFunc(o.Facts, func(fact message.Fact) bool { return fact.Type == message.FraudFlagged })
	finding := cmp.Or(o.Facts[i].Detail, "it was one of a burst") // The Detail is empty if the order has been erased.
	if o.unitsHaveMoved() {
		return fmt.Sprintf("This may be fraud: %s. Units of it have left, so it can only be refunded or cleared.", finding)
	}
	return fmt.Sprintf("This may be fraud: %s. Cancel it, or resolve it as cleared.", finding)
}
