package aftersale

import (
	"fmt"
	"slices"

	"ordersaga/internal/domain/validate"
)

// This file counts an order's units, for the actions that name some of them.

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

// Dispatch says how much of an order has left the warehouse.
type Dispatch string

// The states of dispatch. Complete means that some units have shipped and none is left to ship. An order whose units are all short is
// None.
const (
	None     Dispatch = "NONE"
	Partial  Dispatch = "PARTIAL"
	Complete Dispatch = "COMPLETE"
	// Blocked says that the remaining units must not be shipped. Blocks are kept by the order, so Account.Dispatch never returns this.
	Blocked Dispatch = "BLOCKED"
)

// Dispatch returns how much of the order has been shipped, over all of its lines.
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

// Finishes reports that an entry uses up all that is left: every unit to ship or to return on its lines, or for a refund all the
// refundable money. An order can have only a few such entries, so they are accepted even after it has reached its limit of entries.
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
	return entry.Kind != Refund || entry.Minor() == a.Refundable().Minor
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

// unitsIn validates a request's lines, and returns them with their SKUs. The function left says how many units of a line are available to
// the action, and verb names the action in errors. A line may be listed twice, as when only some returned units are restocked.
func (a *Account) unitsIn(request Request, left func(LineCount) int64, verb string) ([]Units, error) {
	var faults validate.Faults
	lines := slices.Clone(request.Lines)
	if len(lines) == 0 {
		faults.Add("lines", "must have at least one line")
	}
	for i := range lines {
		switch units := &lines[i]; {
		case units.Line < 1 || units.Line > len(a.Lines):
			faults.Add(fmt.Sprintf("lines[%d].line", i), a.noSuchLine(units.Line))
		case units.Quantity < 1:
			faults.Add(fmt.Sprintf("lines[%d].quantity", i), fmt.Sprintf("must be 1 or more, not %d", units.Quantity))
		default:
			units.SKU, units.Restock = a.Lines[units.Line-1].SKU, units.Restock && request.Kind == Return
		}
	}
	if len(faults) > 0 {
		return nil, faults
	}
	asked := map[int]int64{}
	for _, units := range lines {
		line := a.Lines[units.Line-1]
		if units.Quantity > left(line)-asked[units.Line] {
			return nil, fmt.Errorf("%w: line %d (%s) has %d left to %s", ErrExceeds, line.Line, line.SKU, left(line), verb)
		}
		asked[units.Line] += units.Quantity
	}
	return lines, nil
}

func (a *Account) noSuchLine(line int) string {
	return fmt.Sprintf("must be from 1 to %d, the order's lines, not %d", len(a.Lines), line)
}
