package sim

import (
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/call"
)

// purse is what really happened to one order's money.
type purse struct {
	// movements is the provider's ledger, and unasked has those of them that ordersaga does not know as its own calls.
	movements, unasked []call.Movement
	// byHand has the refunds that an operator has vouched for.
	byHand []handRefund
	// standing has the amount of each of ordersaga's refunds that has not failed, by its key, which is also its reference.
	standing map[string]int64
	// keys lists the keys of the refunds and captures that have been sent, and amounts has what each asked for.
	keys    []string
	amounts map[string]int64
	// received is the money that the customer has paid past the provider, after a refused capture.
	received int64
	// holdLeftOpen says that the hold can still be captured at the provider, although the customer has paid in another way.
	holdLeftOpen bool
	// promised has what the preview showed for each request, by its part.
	promised map[string]int64
	// deviation sums by how much the provider has moved more or less than it was asked to.
	deviation int64

	// onHold is set from an authorisation until its capture or release.
	onHold, captured, released bool
	// endedAtProvider says that the hold has ended without ordersaga's knowing, and writtenOff that a person has given up its capture.
	endedAtProvider, writtenOff bool
	// capturedByHand says that a person has vouched for the capture, so the provider need not have it.
	capturedByHand bool
	// vouchedCapture says that a person has captured the hold at the provider, and has left out the reference.
	vouchedCapture  bool
	expiresAt       time.Time
	capturesRefused int
	// forgotten is set once a restore has lost a call about the order. The provider must then refuse what is no longer possible.
	forgotten bool
	// strayCharge says that a restore has lost the charge, and that a person has refunded it at the provider.
	strayCharge bool
}

func newPurse() purse {
	return purse{standing: map[string]int64{}, amounts: map[string]int64{}, promised: map[string]int64{}}
}

func (p *purse) sum(kinds ...call.MovementKind) (minor int64) {
	for _, m := range p.movements {
		if slices.Contains(kinds, m.Kind) {
			minor += m.Amount.Minor
		}
	}
	return minor
}

// find returns the zero Movement if there is no such one.
func (p *purse) find(kind call.MovementKind, reference string) call.Movement {
	if i := slices.IndexFunc(p.movements, func(m call.Movement) bool { return m.Kind == kind && m.Reference == reference }); i >= 0 {
		return p.movements[i]
	}
	return call.Movement{}
}

// moved is the amount of a refund, also if it has failed since.
func (p *purse) moved(reference string) int64 {
	return p.find(call.MovementRefund, reference).Amount.Minor
}

func (p *purse) refunded() int64 {
	return p.sum(call.MovementRefund) - p.sum(call.MovementRefundFailed)
}

func (p *purse) disputed() int64 {
	return p.sum(call.MovementChargeback) - p.sum(call.MovementChargebackReversed)
}

// net is what the provider has for the shop.
func (p *purse) net() int64 { return p.sum(call.MovementCharge) - p.refunded() - p.disputed() }

// transferred is what an operator has sent the customer past the provider.
func (p *purse) transferred() (minor int64) {
	for _, refund := range p.byHand {
		if refund.reference == "" {
			minor += refund.minor
		}
	}
	return minor
}

// kept is what the shop has of the customer's money.
func (p *purse) kept() int64 { return p.net() + p.received - p.transferred() }

// untouched reports a hold, or money that nobody has ever asked or tried to give back. No news that is on its way can excuse that.
func (p *purse) untouched() bool {
	left := p.sum(call.MovementCharge) - p.sum(call.MovementRefund, call.MovementChargeback) - p.transferred() - p.deviation
	for _, minor := range p.promised {
		left -= minor
	}
	return p.onHold || (left > 0 && p.received == 0) // A capture after a payment by transfer is news of its own.
}

// lostByOthers is the most that the customer can have got too much through the doing of people and of the provider.
func (a *account) lostByOthers() int64 {
	lost := a.deviation
	for _, refund := range a.byHand {
		lost += refund.minor
	}
	for _, m := range a.unasked {
		if m.Kind == call.MovementRefundFailed { // The worth that it gives back may be gone to a later refund at the provider.
			lost += m.Amount.Minor
		}
	}
	if a.writtenOff {
		lost += a.amount
	}
	return lost
}

// keysOf lists the keys under which the refund of a part has been sent, which the provider's log of requests shows.
func (p *purse) keysOf(part string) []string {
	name := "_refund-" + part + "_"
	if part == "cancellation" {
		name = "_refund_"
	}
	return slices.DeleteFunc(slices.Clone(p.keys), func(key string) bool { return !strings.Contains(key, name) })
}

// paidCall returns the reference under which the provider has paid the latest call for a part's refund, or "".
func (p *purse) paidCall(part string) string {
	if keys := p.keysOf(part); len(keys) > 0 && p.standing[keys[len(keys)-1]] > 0 {
		return keys[len(keys)-1]
	}
	return ""
}

// vouchedFor reports that an operator has taken one of the provider's refunds for their own.
func (p *purse) vouchedFor(reference string) bool {
	return slices.ContainsFunc(p.byHand, func(h handRefund) bool { return h.reference == reference })
}
