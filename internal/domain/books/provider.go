package books

import (
	"slices"
	"time"

	"ordersaga/internal/domain/call"
)

// This file holds the money journal against the payment provider's own records.

// Comparison says what was held against the provider's records.
type Comparison struct {
	// From is inclusive and To is not.
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to"`
	// Transactions counts the journal's rows of the period, and Movements the provider's.
	Transactions int `json:"transactions"`
	Movements    int `json:"movements"`
}

// Covers reports whether a time is in the period.
func (c *Comparison) Covers(at time.Time) bool { return !at.Before(c.From) && at.Before(c.To) }

// Expected is a movement as ordersaga knows it.
type Expected struct {
	call.Movement
	// Optional marks one that the provider need not have: a call that has no outcome yet, or money that a person moved.
	Optional bool
}

// UnderWay reports a call that has no outcome yet, and so no time.
func (e Expected) UnderWay() bool { return e.Optional && e.Time.IsZero() }

// Difference is a movement that only one side has, or that each has for another amount.
type Difference struct {
	Ours, Theirs *call.Movement
}

// Compare matches all of one order's movements, and returns those that are left.
func Compare(ours []Expected, theirs []call.Movement) (differences []Difference) {
	ours, theirs = slices.Clone(ours), slices.Clone(theirs)
	pair := func(fits func(Expected, call.Movement) bool, paired func(Expected, call.Movement)) {
		ours = slices.DeleteFunc(ours, func(own Expected) bool {
			at := slices.IndexFunc(theirs, func(their call.Movement) bool { return own.Kind == their.Kind && fits(own, their) })
			if at >= 0 {
				paired(own, theirs[at])
				theirs = slices.Delete(theirs, at, at+1)
			}
			return at >= 0
		})
	}
	compareAmounts := func(own Expected, their call.Movement) {
		if own.Amount != their.Amount {
			differences = append(differences, Difference{&own.Movement, &their})
		}
	}
	// The first release kept no refund's reference, and a provider's statement may name a movement otherwise than its answer did.
	pair(func(own Expected, their call.Movement) bool {
		return own.Reference != "" && own.Reference == their.Reference
	}, compareAmounts)
	pair(func(own Expected, their call.Movement) bool { return !own.Optional && own.Amount == their.Amount }, compareAmounts)
	theirs = withoutFailedRefunds(theirs)
	// A person's refund may be a bank transfer, so only its reference makes it one of the provider's. See payment.Question.
	pair(func(own Expected, their call.Movement) bool {
		return own.Amount == their.Amount && (own.Kind != call.MovementRefund || own.UnderWay())
	}, compareAmounts)
	pair(func(own Expected, _ call.Movement) bool { return !own.Optional && own.Reference == "" }, compareAmounts)
	var missing []call.Movement
	for _, own := range ours {
		if !own.Optional {
			missing = append(missing, own.Movement)
		}
	}
	for _, own := range withoutFailedRefunds(missing) {
		differences = append(differences, Difference{Ours: &own})
	}
	for _, their := range withoutRefundedCharges(theirs) {
		differences = append(differences, Difference{Theirs: &their})
	}
	return differences
}

// withoutFailedRefunds drops each refund that has failed, with its failure. Together they move no money, and the
// two sides may differ on whether it had succeeded before.
func withoutFailedRefunds(movements []call.Movement) []call.Movement {
	for _, failure := range slices.Clone(movements) {
		refund := slices.IndexFunc(movements, func(m call.Movement) bool {
			return m.Kind == call.MovementRefund && m.Reference == failure.Reference && m.Amount == failure.Amount
		})
		if failure.Kind == call.MovementRefundFailed && refund >= 0 {
			movements = slices.Delete(movements, refund, refund+1)
			at := slices.Index(movements, failure)
			movements = slices.Delete(movements, at, at+1)
		}
	}
	return movements
}

// withoutRefundedCharges drops the charges that only the provider has if its refunds have given all of them back.
// That is how an extra charge is mended, and what "provider check" leaves.
func withoutRefundedCharges(movements []call.Movement) []call.Movement {
	signs, net := map[call.MovementKind]int64{call.MovementCharge: 1, call.MovementRefund: -1}, int64(0)
	for _, m := range movements {
		net += signs[m.Kind] * m.Amount.Minor
	}
	return slices.DeleteFunc(movements, func(m call.Movement) bool { return net == 0 && signs[m.Kind] != 0 })
}

// Time is when the difference arose.
func (d Difference) Time() time.Time {
	if d.Ours != nil {
		return d.Ours.Time
	}
	return d.Theirs.Time
}
