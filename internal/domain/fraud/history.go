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
	// InheritedAt is set if the rule was already in use before it was first recorded, at this time. Since is then only an estimate.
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

// At returns the period in which an order was placed. If the order is older than every period, the returned rule is Off.
func (h History) At(placedAt time.Time) Period {
	for _, period := range slices.Backward(h) {
		if !placedAt.Before(period.Since) {
			return period
		}
	}
	return Period{}
}
