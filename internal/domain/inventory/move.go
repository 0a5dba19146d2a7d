package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/domain/aftersale"
)

// AppliedEntry is an entry of an order's account that inventory has applied. Keeping it is the guard against applying it twice.
type AppliedEntry struct {
	OrderID, Part string
	Entry         *aftersale.Entry
	Time          time.Time
}

// ErrNoReservation refuses a move for an order that never took any units.
var ErrNoReservation = errors.New("the order has no reservation whose units could be moved")

// Count adds units of an entry of the given kind.
func (t *Tally) Count(kind aftersale.Kind, units aftersale.Units) {
	switch {
	case kind == aftersale.Shipment:
		t.Shipped += units.Quantity
	case kind == aftersale.Shortage:
		t.Short += units.Quantity
	case units.Restock:
		t.Restocked += units.Quantity
	default:
		t.Discarded += units.Quantity
	}
}

// Move applies a shipment, a shortage or a return. After an error nothing has changed.
func (s *Shelf) Move(r Reservation, entry *aftersale.Entry, reason string) error {
	if err := r.fit(entry); err != nil {
		return err
	}
	for _, units := range entry.Lines {
		p, index := s.Find(units.SKU), units.Line-1
		wasHeld, wasCommitted := r.Held(index), r.Committed(index)
		r.edit(index).Count(entry.Kind, units)
		taken, uncommitted := r.Held(index)-wasHeld, wasCommitted-r.Committed(index)

		if entry.Kind == aftersale.Shortage {
			s.record(p, r.cause(WriteOff, cmp.Or(reason, "short when the order was picked")), units.Quantity, func() {
				p.add(r.absorb(p, units.Quantity))
				p.lend(taken)
				p.Committed -= uncommitted
				p.Missing += units.Quantity
				if p.Untracked {
					p.CountedAt = time.Time{}
				}
			})
			continue
		}
		s.dispatch(p, uncommitted)
		switch {
		case entry.Kind == aftersale.Shipment:
			// A release that overtook the shipment has given these units back, so they are taken again.
			p.commit(taken)
			s.dispatch(p, taken)
		case units.Restock:
			s.record(p, r.cause(Return, reason), units.Quantity, func() { r.giveBack(p, index, -taken) })
		default:
			s.record(p, r.cause(WriteOff, cmp.Or(reason, "returned, and not restocked")), units.Quantity, func() { p.lend(taken) })
		}
	}
	return nil
}

// Attribute names who reported the returns and write-offs that the shelf has collected, if that is known.
func (s *Shelf) Attribute(actor string) {
	for _, movement := range s.Movements {
		if movement.OrderID != "" {
			movement.Actor = cmp.Or(actor, movement.Actor)
		}
	}
}

// absorb returns how many units of a shortage a count has left out already, so that they are not taken out twice.
func (r Reservation) absorb(p *Product, units int64) (absorbed int64) {
	if p.Untracked {
		return 0
	}
	if !r.Released { // A released order has no part in the lack that is left.
		absorbed = min(units, p.Short)
	}
	for i, line := range r.Items {
		if line.SKU == p.SKU {
			covered := min(units-absorbed, r.Lines[i].Covered)
			r.Lines[i].Covered -= covered
			absorbed += covered
		}
	}
	return absorbed
}

// fit says why an entry cannot be about this reservation, or returns nil.
func (r Reservation) fit(entry *aftersale.Entry) error {
	if entry == nil || !slices.Contains([]aftersale.Kind{aftersale.Shipment, aftersale.Shortage, aftersale.Return}, entry.Kind) {
		return errors.New("a move of stock needs the entry of a shipment, a shortage or a return")
	}
	trial := Reservation{Items: r.Items, Progress: &Progress{Lines: slices.Clone(r.Lines)}}
	for _, units := range entry.Lines {
		index := units.Line - 1
		if index < 0 || index >= len(r.Items) || r.Items[index].SKU != units.SKU {
			return fmt.Errorf("the reservation has no line %d with the SKU %q", units.Line, units.SKU)
		}
		ordered := r.Items[index].Quantity
		trial.edit(index).Count(entry.Kind, units)
		if units.Quantity < 1 || units.Quantity > ordered || trial.Tally(index).gone() > ordered {
			return fmt.Errorf("a %s of %d does not fit line %d of the reservation, which took %d units",
				entry.Kind, units.Quantity, units.Line, ordered)
		}
	}
	return nil
}
