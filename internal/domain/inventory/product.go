// Package inventory owns the stock of products: what is on hand, what orders hold of it, and the movements that explain it.
package inventory

import "time"

// MaxUnits bounds a stock level far below where sums of them could overflow.
const MaxUnits int64 = 1_000_000_000_000

// MaxLabelLength bounds the characters of a product's name and of a movement's reason.
const MaxLabelLength = 1000

// Product is the stock of one SKU. Available + Reserved = Supplied, always, and Available or Short is 0.
type Product struct {
	SKU       string
	Name      string
	Available int64
	// Reserved is the units that orders have taken and not given back, dispatched and written-off ones included.
	Reserved int64
	// Supplied is the net of all that operators have put in and taken out.
	Supplied int64
	// Committed is the part of Reserved that has yet to be dispatched.
	Committed int64
	// Short is the units that orders were promised beyond those on hand.
	Short int64
	// Untracked marks a product that never runs out. Orders leave its count alone, but still keep Reserved and Committed,
	// so that a later count knows what is promised.
	Untracked bool

	// LastMovement is the number of the latest stored movement.
	LastMovement int64
	// Sold is the units dispatched since that movement, all on the day of SoldAt. Keeping them here spares each order a row.
	Sold   int64
	SoldAt time.Time

	// Adjusted is the sum of all adjustments. Booked is the units that bookings have taken out of the count, and Missing
	// those that orders were reported short of. Only their changes over time are used: see Totals.
	Adjusted, Booked, Missing int64
	// History is the newest part of the product's history, and ChangedAt the time of its last line.
	History   History
	ChangedAt time.Time
	// CountedAt is when the latest count was taken. It is zero if there is none, or if units have left untracked since.
	CountedAt time.Time
}

// Promised is the part of the count that is committed to orders. An untracked product promises none of it.
func (p *Product) Promised() int64 {
	if p.Untracked {
		return 0
	}
	return p.Committed
}

// OnHand is the units in the warehouse. It is negative if more have been dispatched than the last count found.
func (p *Product) OnHand() int64 { return p.Available + p.Promised() - p.Short }

// add brings units in, which cover a lack before any is available. It takes them out if the number is negative,
// and what is not there is then short.
func (p *Product) add(units int64) {
	free := p.Available - p.Short + units
	p.Supplied += max(0, free) - p.Available
	p.Available, p.Short = max(0, free), max(0, -free)
}

// lend hands units to an order, or takes them back if the number is negative. Units that do not come out of Available,
// because the product is untracked or short, count as supplied.
func (p *Product) lend(units int64) {
	p.Reserved += units
	p.Supplied += units
	if !p.Untracked {
		p.add(-units)
	}
}

// commit promises units to an order. They stay on hand.
func (p *Product) commit(units int64) {
	p.lend(units)
	p.Committed += units
}
