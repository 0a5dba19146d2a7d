package inventory

import "time"

// Kind is why a product's count changed.
type Kind string

// The kinds of movement.
const (
	// Opening records stock that no other movement explains: the units that a product had before its first movement, and the units of an
	// Unmarked reservation that turn out to be still in the warehouse.
	Opening    Kind = "opening"
	Count      Kind = "count"
	Import     Kind = "import"
	Adjustment Kind = "adjustment"
	// Sales sums up the units dispatched on one day (in UTC). Any other movement on that day starts a new sum.
	Sales Kind = "sales"
	// Cancellation is the units that a cancelled order gave back after they had counted as dispatched.
	Cancellation Kind = "cancellation"
	Return       Kind = "return"
	// WriteOff is a shortage, or a return that cannot be sold again.
	WriteOff Kind = "write-off"
)

// The actors.
const (
	// ByAdmin is the actor of a manual change of stock on a server that runs without tokens, where the person is unknown.
	ByAdmin   = "admin"
	ByOrder   = "order"
	ByUpgrade = "upgrade"
)

// Cause says why and by whom a count is changed.
type Cause struct {
	Kind          Kind
	Actor, Reason string
	OrderID       string
}

// Movement is one row of a product's stock log: a change of the units on hand, with its cause. It never changes once it is stored.
type Movement struct {
	SKU string
	// Number counts the product's movements from 1, without gaps.
	Number int64
	Time   time.Time
	Cause
	// Delta is the change in the units on hand, and OnHand is their number afterwards.
	Delta, OnHand int64
	// Units is the quantity of a return or a write-off. Delta may be smaller, as when a stock count had already found the units missing.
	Units int64
	// Untracked is the product's setting after the movement.
	Untracked bool
	// CountedAt is set for a count that said when it was taken, and Counted is the units on hand that it found then.
	CountedAt time.Time
	Counted   int64
}

// Pending returns the movement for the change of stock that no stored movement covers yet, or nil. That is usually the latest day's sales.
func (p *Product) Pending(now time.Time) *Movement {
	movement := &Movement{SKU: p.SKU, Number: p.LastMovement + 1, OnHand: p.OnHand(), Untracked: p.Untracked}
	switch {
	case p.Sold != 0:
		movement.Time, movement.Delta, movement.Cause = p.SoldAt, -p.Sold, Cause{Kind: Sales, Actor: ByOrder}
	case p.LastMovement == 0 && p.OnHand() != 0:
		movement.Time, movement.Delta, movement.Cause = now, p.OnHand(), Cause{Kind: Opening, Actor: ByUpgrade}
	default:
		return nil
	}
	return movement
}

// Shelf changes products in place, and collects the movements and pages of history that must be stored with them.
type Shelf struct {
	// Find returns a product, or nil.
	Find      func(sku string) *Product
	Now       time.Time
	Movements []*Movement
	Pages     []*HistoryPage
}

// record runs change, which alters the product's stock, and adds a movement that logs the difference and its cause.
func (s *Shelf) record(p *Product, cause Cause, units int64, change func()) {
	s.appendHistory(p)
	s.storePending(p)
	before := p.OnHand()
	change()
	p.LastMovement++
	s.Movements = append(s.Movements, &Movement{
		SKU: p.SKU, Number: p.LastMovement, Time: s.Now, Cause: cause,
		Delta: p.OnHand() - before, OnHand: p.OnHand(), Units: units, Untracked: p.Untracked,
	})
}

func (s *Shelf) storePending(p *Product) {
	if pending := p.Pending(s.Now); pending != nil {
		s.Movements = append(s.Movements, pending)
		p.LastMovement, p.Sold, p.SoldAt = pending.Number, 0, time.Time{}
	}
}

const day = 24 * time.Hour

// dispatch takes committed units out of the warehouse, and adds them to the day's sales.
func (s *Shelf) dispatch(p *Product, units int64) {
	s.appendHistory(p)
	switch {
	case units == 0:
	case p.Untracked:
		p.CountedAt = time.Time{}
	default:
		if soldToday := p.SoldAt.Truncate(day).Equal(s.Now.Truncate(day)); !soldToday {
			s.storePending(p)
		}
		p.Sold, p.SoldAt = p.Sold+units, s.Now
	}
	p.Committed -= units
}
