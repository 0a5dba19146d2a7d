package ledger

import (
	"slices"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/participant"
)

// When a refund fails, a person makes it at the provider and resolves the order, and the provider reports it as a
// refund that nobody asked for. This file tells that it is the same refund, so that it counts once.

// HandRefund is a refund of ordersaga's that a refund made at the provider may stand for.
type HandRefund struct {
	// Part is empty for the cancellation's refund.
	Part  string `json:"part,omitempty"`
	Minor int64  `json:"minor"`
	// Reference is set once the provider has reported a refund of this amount, and Failed once that has failed.
	Reference string `json:"reference,omitempty"`
	Failed    bool   `json:"failed,omitempty"`
}

func (b *Balance) expectByHand(part string, minor int64) {
	if !slices.ContainsFunc(b.ByHand, func(r HandRefund) bool { return r.Part == part && !r.Failed }) {
		b.ByHand = append(b.ByHand, HandRefund{Part: part, Minor: minor})
	}
}

func (p Payment) followByHand(f FollowUp) {
	if f.State == participant.UndoRefused || f.UndoneByPerson() {
		p.expectByHand(f.Part, f.Amount.Minor)
		return
	}
	p.ByHand = slices.DeleteFunc(p.ByHand, func(r HandRefund) bool { return r.Part == f.Part && r.Reference == "" })
}

// MatchByHand returns the refund of ordersaga's that a movement at the provider stands for, or nil.
// News is false if the movement has been matched before.
func (p Payment) MatchByHand(movement call.Movement) (refund *HandRefund, news bool) {
	b := p.Balance
	endedCancellation := slices.ContainsFunc(p.Journal, func(f message.Fact) bool {
		return f.Type == message.PaymentRefunded && f.ProviderReference == movement.Reference
	})
	if endedCancellation && !b.hasRefundAtProvider(movement.Reference) && !slices.ContainsFunc(b.ByHand, matchedTo(movement)) {
		b.ByHand = append(b.ByHand, HandRefund{Minor: movement.Amount.Minor, Reference: movement.Reference})
	}
	known := slices.IndexFunc(b.ByHand, matchedTo(movement))
	switch {
	case movement.Kind == call.MovementRefundFailed && known >= 0:
		news, b.ByHand[known].Failed = !b.ByHand[known].Failed, true
		return &b.ByHand[known], news
	case movement.Kind != call.MovementRefund || b.hasRefundAtProvider(movement.Reference):
		return nil, false
	case known >= 0:
		return &b.ByHand[known], false
	}
	for i, expected := range b.ByHand {
		if expected.Reference == "" && expected.Minor == movement.Amount.Minor {
			b.ByHand[i].Reference = movement.Reference
			return &b.ByHand[i], true
		}
	}
	return nil, false
}

func matchedTo(movement call.Movement) func(HandRefund) bool {
	return func(r HandRefund) bool { return r.Reference == movement.Reference }
}

func (b *Balance) hasRefundAtProvider(reference string) bool {
	return reference != "" && slices.ContainsFunc(b.Deductions, func(d Deduction) bool { return d.Reference == reference })
}
