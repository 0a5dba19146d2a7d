package stripe

import (
	"fmt"
	"time"

	"github.com/stripe/stripe-go/v85"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/iso4217"
)

// posting is a movement in Stripe's terms. Its amount is in the customer's currency, unlike a balance transaction's.
type posting struct {
	kind      call.MovementKind
	reference string
	amount    int64
	currency  stripe.Currency
	created   int64
}

func (p posting) movement(orderID string) (call.Movement, error) {
	currency, known := iso4217.Find(string(p.currency))
	amount, err := fromStripeAmount(p.amount, currency)
	if !known || err != nil {
		return call.Movement{}, fmt.Errorf("%s is for %d %q, which is no amount in an ISO 4217 currency", p.reference, p.amount, p.currency)
	}
	return call.Movement{Kind: p.kind, OrderID: orderID, Reference: p.reference, Amount: amount, Time: time.Unix(p.created, 0).UTC()}, nil
}

// refundPosting has no kind while the refund is pending. Stripe takes the money from the balance at once,
// but ordersaga counts a refund only when it has ended.
func refundPosting(refund *stripe.Refund, kind call.MovementKind, created int64) posting {
	if refundOutcome(refund).Status == call.Pending {
		return posting{}
	}
	return posting{kind, refund.ID, refund.Amount, refund.Currency, created}
}

// disputePosting reads one of a dispute's balance transactions. An inquiry has none, and one that is only a fee gets no kind.
func disputePosting(dispute *stripe.Dispute, transaction *stripe.BalanceTransaction) posting {
	found := posting{"", dispute.ID, dispute.Amount, dispute.Currency, transaction.Created}
	if transaction.Amount < 0 {
		found.kind = call.MovementChargeback
	} else if transaction.Amount > 0 {
		found.kind = call.MovementChargebackReversed
	}
	return found
}
