package inventory

import "time"

// Kind is why a product's count changed.
type Kind string

// The kinds of movement.
const (
	// Opening is what a product of the first release had before its first movement, with the units of orders that were open then.
	Opening    Kind = "opening"
	Count      Kind = "count"
	Import     Kind = "import"
	Adjustment Kind = "adjustment"
	// Sales is the units dispatched on one day (in UTC), between two other movements.
	Sales Kind = "sales"
	// Cancellation is the units that a cancelled order gave back after they had counted as dispatched.
	Cancellation Kind = "cancellation"
	Return       Kind = "return"
	// WriteOff is a shortage, or a return that cannot be sold again.
	WriteOff Kind = "write-off"
)

// The actors.
const (
	// ByAdmin is whoever changes stock on a server without tokens.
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

// Movement is one line in the explanation of a product's count. It never changes once it is stored.
type Movement struct {
	SKU string
	// Number counts the product's movements from 1, without gaps.
	Number int64
	Time   time.Time
	Cause
	// Delta is the change of the count, and OnHand the count after it.
	Delta, OnHand int64
	// Units is how many a return or a write-off was about. Delta leaves out those that the count had allowed for already.
	Units int64
	// Untracked is the product's setting after the movement.
	Untracked bool
	// CountedAt is set for a count that said when it was taken, and Counted is the units on hand that it found then.
	CountedAt time.Time
	Counted   int64
}

// Pending returns the movement that explains the rest of the count and is not stored yet, or nil.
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

// record makes a change to a product's count, and explains it with a movement.
func (s *Shelf) record(p *Product, cause Cause, units int64, change func()) {
	s.remember(p)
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
	s.remember(p)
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
