package inventory

import "errors"

// Details are what a person may edit of a product without counting it.
type Details struct {
	Name      string
	Untracked bool
}

// DetailsEdited is the reason of the movement that a change of tracking leaves. It is a count in kind, though nobody has counted.
const DetailsEdited = "the details were edited"

// ErrRenamed refuses a new name from a person who has not seen the present one.
var ErrRenamed = errors.New("somebody else has renamed the product")

// Edit applies the details that a person has changed from those that were shown, so a colleague's change to the others stays.
//
// Tracking starts again only if the product's last count still holds. Otherwise the product stays untracked until it is counted.
func (s *Shelf) Edit(p *Product, shown, wanted Details, actor string) error {
	if wanted.Name != shown.Name {
		if p.Name != shown.Name && p.Name != wanted.Name {
			return ErrRenamed
		}
		p.Name = wanted.Name
	}
	switches := wanted.Untracked != shown.Untracked && wanted.Untracked != p.Untracked
	if switches && (wanted.Untracked || !p.CountedAt.IsZero()) {
		s.record(p, Cause{Kind: Count, Actor: actor, Reason: DetailsEdited}, 0, func() { p.set(max(0, p.OnHand()), wanted.Untracked) })
	}
	return nil
}
