// Package sales owns the arithmetic of sales figures.
package sales

import (
	"time"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
)

// Sale is one order's contribution to the figures. It counts at the time the order was placed.
type Sale struct {
	OrderID  string
	Time     time.Time
	Currency string
	Items    []purchase.Line
	// Cancelled is final, so a fulfilment event that arrives later, or twice, adds nothing.
	Cancelled bool
}

// Figure is a count with the money that goes with it: orders, or units of one product.
type Figure struct {
	Count   int64
	Revenue money.Sum
}

// Plus adds two figures.
func (f Figure) Plus(other Figure) Figure {
	return Figure{Count: f.Count + other.Count, Revenue: f.Revenue.Plus(other.Revenue)}
}

// Equal reports whether two figures are the same.
func (f Figure) Equal(other Figure) bool {
	return f.Count == other.Count && f.Revenue.Compare(other.Revenue) == 0
}

// Total is the stored figure of one hour and currency: for one product, or with no SKU, for whole orders.
type Total struct {
	Hour     time.Time
	Currency string
	SKU      string
	Figure
}

// OfLine returns a line's figure. A sign of -1 negates it, to reverse a sale.
func OfLine(line purchase.Line, sign int64) Figure {
	// The order's total was checked to fit, so each line's does.
	amount := money.Decimal{Units: sign * line.Quantity * line.UnitPrice.Units, Scale: line.UnitPrice.Scale}
	return Figure{Count: sign * line.Quantity, Revenue: money.SumOf(amount)}
}

// Figure returns the whole order's figure. A sign of -1 negates it, to reverse a sale.
func (s *Sale) Figure(sign int64) Figure {
	var total money.Decimal
	for _, line := range s.Items {
		total = money.Decimal{Units: total.Units + sign*line.Quantity*line.UnitPrice.Units, Scale: line.UnitPrice.Scale}
	}
	return Figure{Count: sign, Revenue: money.SumOf(total)}
}

// ChangeFrom compares a sale that an event reports with the stored one, which is nil if there is none. The sign is +1 if the sale
// must be added to the figures, -1 if it must be subtracted, and otherwise 0. If changed is set, the sale must be stored.
func (s *Sale) ChangeFrom(before *Sale) (sign int64, changed bool) {
	switch {
	case before == nil && s.Cancelled:
		return 0, true
	case before == nil:
		return +1, true
	case !before.Cancelled && s.Cancelled:
		return -1, true
	}
	return 0, false
}
