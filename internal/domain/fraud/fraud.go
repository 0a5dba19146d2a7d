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

// Rule says that MaxOrders orders within Window are all fraud.
type Rule struct {
	MaxOrders int
	Window    time.Duration
}

// Sighting is one order of a customer.
type Sighting struct {
	OrderID  string       `json:"orderId"`
	AtMicros int64        `json:"at"`
	Flow     message.Flow `json:"flow"`
	Flagged  bool         `json:"flagged,omitempty"`
	// Attempt is the highest OrderRedriven answered.
	Attempt int `json:"attempt,omitempty"`
}

func compare(a, b Sighting) int {
	return cmp.Or(cmp.Compare(a.AtMicros, b.AtMicros), strings.Compare(a.OrderID, b.OrderID))
}

// Span is a customer's orders in a fixed stretch of time, oldest first.
type Span struct {
	Start     time.Time
	Sightings []Sighting
}

// windowsPerSpan trades the size of a span against how often an order needs two of them.
const windowsPerSpan = 4

// Spans returns the starts of the one or two spans that hold every order within a window of at.
// That is all that a verdict reads, however long the customer's history.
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

// See adds a new order to the spans that Spans named. It returns the orders that are fraud now
// and were not before.
func (r Rule) See(spans []*Span, seen Sighting) []Sighting {
	home := spans[len(spans)-1]
	if seen.AtMicros < home.Start.UnixMicro() {
		home = spans[0]
	}
	i, _ := slices.BinarySearchFunc(home.Sightings, seen, compare)
	home.Sightings = slices.Insert(home.Sightings, i, seen)

	// Any new run of MaxOrders includes the new order, so only its near neighbours matter.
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
		if compare(*oldest, seen) > 0 || compare(*newest, seen) < 0 || newest.AtMicros-oldest.AtMicros > r.Window.Microseconds() {
			continue
		}
		for _, sighting := range run {
			if !sighting.Flagged {
				sighting.Flagged = true
				flagged = append(flagged, *sighting)
			}
		}
	}
	return flagged
}
