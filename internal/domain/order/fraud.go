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

// FlagFraud takes a finding of fraud as a reason to ask a person, and lets the order go on meanwhile.
func (o *Order) FlagFraud(finding string, now time.Time) Effect {
	if o.turningBack() || o.DeferredCancel != nil || o.Facts.Has(message.FraudFlagged) {
		return Effect{}
	}
	return o.advance(now, message.Fact{Type: message.FraudFlagged, Detail: finding})
}

// cancelForFraud leaves an order to the person whom it was flagged for, since a finding is published again on each retry,
// perhaps after the shop has changed its --fraud-action.
func (o *Order) cancelForFraud(finding string, now time.Time) Effect {
	if o.Facts.Has(message.FraudFlagged) {
		return Effect{}
	}
	return o.CancelOnceCaughtUp(message.Fraud, finding, now)
}

// Suspect reports that the order is flagged as fraud, and has been neither cleared nor turned back.
func (o *Order) Suspect() bool {
	clears := func(fact message.Fact) bool { return fact.Type == message.OrderResolved && fact.Step == "" }
	return o.Facts.Has(message.FraudFlagged) && !o.turningBack() && !slices.ContainsFunc(o.Facts, clears)
}

func (o *Order) explainSuspicion() string {
	if !o.Suspect() {
		return ""
	}
	i := slices.IndexFunc(o.Facts, func(fact message.Fact) bool { return fact.Type == message.FraudFlagged })
	finding := cmp.Or(o.Facts[i].Detail, "it was one of a burst") // An erasure removes the words.
	if o.unitsHaveMoved() {
		return fmt.Sprintf("This may be fraud: %s. Units of it have left, so it can only be refunded or cleared.", finding)
	}
	return fmt.Sprintf("This may be fraud: %s. Cancel it, or resolve it as cleared.", finding)
}
