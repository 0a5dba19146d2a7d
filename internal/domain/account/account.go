// Package account owns what is left of an order after checkout: for each line the units that are shipped, short and
// returned, and the money that can still be refunded. It never lets more go back than was taken or shipped.
package account

import (
	"slices"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
)

// LineCount counts the units of one of the order's lines.
type LineCount struct {
	Line     int    `json:"line"`
	SKU      string `json:"sku"`
	Ordered  int64  `json:"ordered"`
	Shipped  int64  `json:"shipped"`
	Short    int64  `json:"short"`
	Returned int64  `json:"returned"`
}

// Unshipped is the units that can still be shipped, or reported short.
func (l LineCount) Unshipped() int64 { return l.Ordered - l.Shipped - l.Short }

// Returnable is the units that the customer has.
func (l LineCount) Returnable() int64 { return l.Shipped - l.Returned }

// Account is the sum of an order's entries.
type Account struct {
	Lines []LineCount

	purchase *purchase.Purchase
	worth    purchase.Worth
	// left is the money that no entry has given back.
	left purchase.Split
	// disputed is what the customer's bank has taken back. It may be more than is left.
	disputed int64
	// repaid counts the units of each line whose worth has been given back.
	repaid []int64
}

// Open returns an account that has no entries yet. Paid says that the order's total was taken, and dispatched
// that all of its units have left.
func Open(p *purchase.Purchase, paid, dispatched bool) *Account {
	a := &Account{Lines: make([]LineCount, len(p.Items)), purchase: p, worth: p.Worth(), repaid: make([]int64, len(p.Items))}
	if paid {
		a.left = a.worth.Sum()
	}
	for i, item := range p.Items {
		if a.Lines[i] = (LineCount{Line: i + 1, SKU: item.SKU, Ordered: item.Quantity}); dispatched {
			a.Lines[i].Shipped = item.Quantity
		}
	}
	return a
}

// Enter adds an entry that Admit has returned.
func (a *Account) Enter(entry *Entry) {
	for _, units := range entry.Lines {
		line := &a.Lines[units.Line-1]
		switch entry.Kind {
		case Shipment:
			line.Shipped += units.Quantity
		case Shortage:
			line.Short += units.Quantity
		case Return:
			line.Returned += units.Quantity
		}
		if units.Refunded != "" {
			a.repaid[units.Line-1] += units.Quantity
		}
	}
	a.left = a.left.Minus(entry.Refund.Split())
	switch entry.Kind {
	case Chargeback:
		a.disputed += entry.Amount.Decimal().Units
	case ChargebackReversed:
		a.disputed -= entry.Amount.Decimal().Units
	}
}

// Overdrawn reports that the entries have given back more than was taken or shipped, which Admit never allows.
func (a *Account) Overdrawn() bool {
	overdrawn := func(line LineCount) bool { return line.Unshipped() < 0 || line.Returnable() < 0 }
	return min(a.left.Goods, a.left.Shipping, a.left.Fees, a.left.Tax) < 0 || slices.ContainsFunc(a.Lines, overdrawn)
}

// Left is the money that no entry has given back, whether or not it is disputed.
func (a *Account) Left() purchase.Split { return a.left }

// Disputed is the minor units that the customer's bank has taken back.
func (a *Account) Disputed() int64 { return a.disputed }

// Portion splits an amount of the money that is left, in proportion. It is all that is left if that is less.
func (a *Account) Portion(amount int64) purchase.Split { return spread(amount, a.left) }

// Refundable is the money that can still be given back: no refund pays what the bank has taken already.
func (a *Account) Refundable() money.Money {
	return money.Money{Minor: max(0, a.left.Total()-max(0, a.disputed)), Currency: a.purchase.Amount().Currency}
}

// Dispatch says how much of an order has left.
type Dispatch string

// The states of dispatch. It is complete once no unit is left to ship, unless all were short.
const (
	None     Dispatch = "NONE"
	Partial  Dispatch = "PARTIAL"
	Complete Dispatch = "COMPLETE"
	// Blocked says that the units which are left must not leave. Only the order knows that, so no Account returns it.
	Blocked Dispatch = "BLOCKED"
)

// Dispatch sums up the lines.
func (a *Account) Dispatch() Dispatch {
	shipped, unshipped := a.count()
	switch {
	case shipped == 0:
		return None
	case unshipped > 0:
		return Partial
	}
	return Complete
}

// Finishes reports that an entry leaves nothing of what it is about: no units to ship or to return on any of its lines,
// or for a refund no money. An order has room for only a few such entries, however many units it has.
func (a *Account) Finishes(entry *Entry) bool {
	left := map[int]int64{}
	for _, units := range entry.Lines {
		if left[units.Line] = a.Lines[units.Line-1].Unshipped(); entry.Kind == Return {
			left[units.Line] = a.Lines[units.Line-1].Returnable()
		}
	}
	for _, units := range entry.Lines {
		left[units.Line] -= units.Quantity
	}
	for _, units := range left {
		if units > 0 {
			return false
		}
	}
	return entry.Kind != Refund || entry.Refund.Split().Total() == a.Refundable().Minor
}

// Unshipped counts the units of all lines that can still be shipped.
func (a *Account) Unshipped() int64 {
	_, unshipped := a.count()
	return unshipped
}

func (a *Account) count() (shipped, unshipped int64) {
	for _, line := range a.Lines {
		shipped, unshipped = shipped+line.Shipped, unshipped+line.Unshipped()
	}
	return shipped, unshipped
}

// worthOfNext returns what the next units of a line to be refunded are worth. Rounding the running sum, and not each
// unit, makes all of a line's units add up to the line exactly.
func (a *Account) worthOfNext(index int, before, quantity int64) purchase.Split {
	line, ordered := a.worth.Lines[index], a.Lines[index].Ordered
	upTo := func(units int64) purchase.Split {
		cost := money.Share(line.Total(), units, ordered)
		tax := money.Share(line.Tax, cost, line.Total())
		return purchase.Split{Goods: cost - tax, Tax: tax}
	}
	return upTo(before + quantity).Minus(upTo(before))
}

// take returns an amount of the money that is left, made of the preferred parts as far as those last, and of the
// others in proportion. It returns all that is left if that is less.
func (a *Account) take(amount int64, preferred purchase.Split) purchase.Split {
	left, amount := a.left, min(amount, a.Refundable().Minor)
	taken := spread(amount, purchase.Split{
		Goods: min(preferred.Goods, left.Goods), Shipping: min(preferred.Shipping, left.Shipping),
		Fees: min(preferred.Fees, left.Fees), Tax: min(preferred.Tax, left.Tax),
	})
	return taken.Plus(spread(amount-taken.Total(), left.Minus(taken)))
}

func spread(amount int64, over purchase.Split) purchase.Split {
	shares := money.Spread(amount, []int64{over.Goods, over.Shipping, over.Fees, over.Tax})
	return purchase.Split{Goods: shares[0], Shipping: shares[1], Fees: shares[2], Tax: shares[3]}
}
