package payment

import (
	"cmp"
	"slices"
)

// Question is a refund of the provider's that may be the one which a person has vouched for. Equal amounts prove nothing, since the
// customer may have got a bank transfer and a refund on the card as well. So both count until a person says Same or Separate.
//
// The question stands if the provider's refund fails afterwards: if it is the same, the customer has got nothing.
type Question struct {
	Vouched, Other *Operation
}

// Questions lists those that nobody has answered. None is asked until the payment service has the refund that an answer would name.
func (l Ledger) Questions() (questions []Question) {
	for i := range l {
		vouched := &l[i]
		if vouched.Kind != Refund || vouched.Origin != ByHand || vouched.State() != Succeeded || vouched.Unheard() || l.Any(isAnsweredAs(vouched)) {
			continue
		}
		for n := range l {
			if other := &l[n]; l.mayBeSame(vouched, other) {
				questions = append(questions, Question{vouched, other})
				break
			}
		}
	}
	return questions
}

func isAnsweredAs(vouched *Operation) func(*Operation) bool {
	return func(op *Operation) bool { return op.Stated != nil && op.Stated.Other == vouched.ID() }
}

func (l Ledger) mayBeSame(vouched, other *Operation) bool {
	failure := other.Find(FailedLater)
	foundSeparate := func(o Outcome) bool { return o.Status == Separate && cmp.Or(o.Other, vouched.ID()) == vouched.ID() }
	switch {
	case other.Kind != Refund || other.Payment != vouched.Payment || other.Size() == 0 || (!other.Has(Succeeded) && failure == nil):
		return false
	case failure != nil && failure.Time.Before(*cmp.Or(vouched.VouchedAt, &vouched.Outcomes[0].Time)):
		return false // The person has paid because that refund had failed.
	case other.Has(Same) || other.Stated != nil || slices.ContainsFunc(other.Outcomes, foundSeparate):
		return false
	case other.Reference() != "" && l.Any(func(op *Operation) bool { return op.Origin == ByHand && op.Reference() == other.Reference() }):
		return false // A person has named it as theirs, so the payment service counts it once without asking.
	case other.Origin == Called: // The provider has paid the very call that the person took the place of.
		replaced := other.Find(Replaced)
		return other.Part == vouched.Part && (other.Attempt == vouched.Attempt || (replaced != nil && replaced.Other == vouched.ID()))
	}
	return other.Origin == Reported && vouched.Reference() == "" && other.Size() == vouched.Size() && !l.predates(other, vouched)
}

// predates reports a refund that was known before anything had been asked for the part that the person has paid.
func (l Ledger) predates(reported, vouched *Operation) bool {
	first := func(part string) int { return slices.IndexFunc(l, func(op Operation) bool { return op.Part == part }) }
	return first(reported.Part) < first(vouched.Part)
}
