package httpprovider

import (
	"context"
	"slices"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
)

// declaredPayments checks the capabilities that only a payment provider has.
func (c *checker) declaredPayments(ctx context.Context, capabilities []Capability) {
	if slices.Contains(capabilities, PartialRefund) {
		c.partialRefunds(ctx)
	}
}

// refundOf is a refund of some cents of a charge or capture.
func refundOf(paid call.Request, reference, part string, cents int64) call.Request {
	id := call.ID{OrderID: paid.OrderID, Part: part}
	paid.Operation, paid.Key, paid.PartID, paid.Reference = call.Refund, id.Key(call.Refund, 0), id.PartID(), reference
	paid.Amount = money.Given(paid.Purchase.Decimal(cents))
	return paid
}

// partialRefunds tells a provider that ignores the amount by its answer to a refund of more than is left.
func (c *checker) partialRefunds(ctx context.Context) {
	charge := c.newAction()
	charged := c.call(ctx, charge)
	refund := func(part string, cents int64) call.Outcome {
		return c.call(ctx, refundOf(charge, charged.Reference, part, cents))
	}
	first, again := refund("1", 30), refund("1", 30)
	c.find("a refund of 0.30 answers ok, twice with one reference", referenced(first) && again == first, first, again)
	excess := refund("2", 71)
	c.find("a refund of more than is left is refused", excess.Status == call.Refused, excess)
	rest := refund("3", 70)
	c.find("a refund of the other 0.70 answers ok, with another reference", referenced(rest) && rest.Reference != first.Reference, first, rest)
}

func referenced(outcome call.Outcome) bool {
	return outcome.Status == call.Done && outcome.Reference != ""
}
