package fraud

import (
	"slices"
	"time"
)

// Period is a rule with the time from which it applies.
type Period struct {
	Rule
	// Since is zero for the rule that a deployment began with.
	Since time.Time `json:"since,omitzero"`
	// InheritedAt is when the rule was taken over from the first release, which kept no record of it.
	// That it was in force before then is only inferred.
	InheritedAt time.Time `json:"inheritedAt,omitzero"`
}

// History is the rules that a deployment has had, oldest first. A rule judges only the orders that
// were placed under it, so tightening it never cancels an old order that is retried or replayed.
type History []Period

// Adopt returns the history with a rule in force from now on.
func (h History) Adopt(rule Rule, now time.Time) History {
	if len(h) > 0 && h[len(h)-1].Rule == rule {
		return h
	}
	return append(slices.Clip(h), Period{Rule: rule, Since: now})
}

// At returns the period in which an order was placed. Its rule is Off if the order is older than all.
func (h History) At(placedAt time.Time) Period {
	for _, period := range slices.Backward(h) {
		if !placedAt.Before(period.Since) {
			return period
		}
	}
	return Period{}
}

// Inherit infers the history of a database written by the first release, which stored spans but not its rule.
// If the given rule would have produced the same spans, it is taken to have applied since the oldest of them,
// so that orders which were still on the bus at the upgrade are checked. Otherwise the history is nil.
func Inherit(rule Rule, spans []Span, now time.Time) History {
	if len(spans) == 0 || rule.Off() || slices.ContainsFunc(spans, rule.contradicts) {
		return nil
	}
	oldest := slices.MinFunc(spans, func(a, b Span) int { return a.Start.Compare(b.Start) })
	return History{{Rule: rule, Since: oldest.Start, InheritedAt: now}}
}

// contradicts reports a span that was made under another window, or has a burst that was not flagged.
func (r Rule) contradicts(span Span) bool {
	width := r.Window * windowsPerSpan
	for i, sighting := range span.Sightings {
		first := i - r.MaxOrders + 1
		endsBurst := first >= 0 && r.withinWindow(span.Sightings[first], sighting)
		missedBurst := endsBurst && !sighting.Flagged
		inWrongSpan := !time.UnixMicro(sighting.AtMicros).Truncate(width).Equal(span.Start)
		if missedBurst || inWrongSpan {
			return true
		}
	}
	return !span.Start.Truncate(width).Equal(span.Start)
}
