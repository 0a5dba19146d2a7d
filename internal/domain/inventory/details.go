package inventory

import "errors"

// Details are what a person may edit of a product without counting it.
type Details struct {
	Name      string
	Untracked bool
}

// DetailsEdited is the Reason of the movement that records switching tracking on or off. Its Kind is Count, although nobody counted.
const DetailsEdited = "the details were edited"

// ErrRenamed refuses a new name if somebody else has renamed the product since the person loaded the form.
var ErrRenamed = errors.New("somebody else has renamed the product")

// Edit applies only the details that differ between shown and wanted, so that a colleague's change to another detail is not overwritten.
//
// Tracking is switched back on only if the product's last count is still valid. Otherwise the product stays untracked until it is counted.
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
