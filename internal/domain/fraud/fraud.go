// Package fraud owns the rule against bursts: too many orders of one customer in a sliding window.
// The verdict depends on the orders' own times only, never on when or in what order they are seen.
package fraud

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/message"
)

// Rule says that if one customer places MaxOrders orders within Window, all of those orders are fraud.
type Rule struct {
	MaxOrders int           `json:"maxOrders"`
	Window    time.Duration `json:"window"`
}

// Off reports that the rule finds no order to be fraud.
func (r Rule) Off() bool { return r.MaxOrders == 0 || r.Window == 0 }

// Sighting records one order of a customer, and whether it has been flagged as fraud.
type Sighting struct {
	OrderID  string       `json:"orderId"`
	AtMicros int64        `json:"at"`
	Flow     message.Flow `json:"flow"`
	Flagged  bool         `json:"flagged,omitempty"`
	// Attempt is the number of the latest OrderRedriven event that has been handled for the order, so that a duplicate is ignored.
	Attempt int `json:"attempt,omitempty"`
}

func compare(a, b Sighting) int {
	return cmp.Or(cmp.Compare(a.AtMicros, b.AtMicros), strings.Compare(a.OrderID, b.OrderID))
}

func (r Rule) withinWindow(earlier, later Sighting) bool {
	return later.AtMicros-earlier.AtMicros <= r.Window.Microseconds()
}

// Span is a time bucket: a customer's orders in a fixed interval, oldest first.
type Span struct {
	Start     time.Time
	Sightings []Sighting
}

// windowsPerSpan is the length of a span, in windows. Longer spans hold more orders each, but an order less often needs two spans.
const windowsPerSpan = 4

// Spans returns the start times of the one or two spans that hold every order within one window before or after at. Judging an order reads
// only those spans, however long the customer's history is.
func (r Rule) Spans(at time.Time) []time.Time {
	width := r.Window * windowsPerSpan
	return slices.Compact([]time.Time{at.Add(-r.Window).Truncate(width), at.Add(r.Window).Truncate(width)})
}

// Find returns the order's sighting in the spans, or nil.
func Find(spans []*Span, orderID string, at time.Time) *Sighting {
	for _, span := range spans {
		if i, found := slices.BinarySearchFunc(span.Sightings, Sighting{OrderID: orderID, AtMicros: at.UnixMicro()}, compare); found {
			return &span.Sightings[i]
		}
	}
	return nil
}

// Add inserts a new order into the spans, which must be those that Spans returned for it. It returns the orders that have newly become
// fraud.
func (r Rule) Add(spans []*Span, seen Sighting) []Sighting {
	target := spans[len(spans)-1]
	if seen.AtMicros < target.Start.UnixMicro() {
		target = spans[0]
	}
	i, _ := slices.BinarySearchFunc(target.Sightings, seen, compare)
	target.Sightings = slices.Insert(target.Sightings, i, seen)

	// A new burst of MaxOrders orders must include the new order, so only the MaxOrders-1 orders on each side of it matter.
	var near []*Sighting
	for _, span := range spans {
		i, _ := slices.BinarySearchFunc(span.Sightings, seen, compare)
		for j := max(0, i-r.MaxOrders+1); j < min(len(span.Sightings), i+r.MaxOrders); j++ {
			near = append(near, &span.Sightings[j])
		}
	}
	var flagged []Sighting
	for first := 0; first+r.MaxOrders <= len(near); first++ {
		run := near[first : first+r.MaxOrders]
		oldest, newest := run[0], run[len(run)-1]
		includesNewOrder := compare(*oldest, seen) <= 0 && compare(seen, *newest) <= 0
		if !includesNewOrder || !r.withinWindow(*oldest, *newest) {
			continue
		}
		for _, sighting := range run {
			if !sighting.Flagged {
				sighting.Flagged = true
				flagged = append(flagged, *sighting)
			}
		}
	}
	r.compact(target)
	return flagged
}

// compact drops the orders in the middle of a burst, so that a span stays small however long the burst is.
//
// It drops an order only if MaxOrders others remain on each side of it, all within one window. Any window that contains the dropped order
// then contains all the orders of one side, so no verdict changes. A dropped order that is seen again is found to be fraud again.
func (r Rule) compact(span *Span) {
	kept := span.Sightings[:0]
	for i, sighting := range span.Sightings {
		before, after := len(kept)-r.MaxOrders, i+r.MaxOrders
		surrounded := before >= 0 && after < len(span.Sightings) && r.withinWindow(kept[before], span.Sightings[after])
		if !surrounded {
			kept = append(kept, sighting)
		}
	}
	span.Sightings = kept
}
