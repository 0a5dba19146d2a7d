package call

import (
	"math"
	"time"
)

const (
	// A provider is down once this many calls in a row have failed and none has been answered for
	// downAfter. A few orders whose calls always fail do not make an outage while others get through.
	downFailures = 10
	downAfter    = time.Second
	// probeRate is the calls a second that go to a provider that is down.
	probeRate = 3
	// A provider that is back gets recoveryRate calls a second, doubling every recoveryDoubling, so
	// that the backlog does not knock it over again. After recoveryTime the rate is past any need.
	recoveryRate     = 16
	recoveryDoubling = 500 * time.Millisecond
	recoveryTime     = 12 * recoveryDoubling
)

// Health is the circuit breaker of one provider in one process. Its zero value is a healthy provider.
type Health struct {
	// DownSince is zero while the provider is up.
	DownSince time.Time
	// Throttled says that the provider is down only in that it asks for fewer calls.
	Throttled bool
	// Cause explains the latest failure.
	Cause string

	failures                          int
	answeredAt, failedAt, recoveredAt time.Time
}

// Down reports that only probes may go out.
func (h *Health) Down() bool { return !h.DownSince.IsZero() }

// FailingFor reports that the provider has been down for a given time, and not by its own request.
func (h *Health) FailingFor(duration time.Duration, now time.Time) bool {
	return h.Down() && !h.Throttled && now.Sub(h.DownSince) >= duration
}

// Patchy reports that the provider is down, or that calls have failed again since it came back. The
// oldest calls may then be ones that always fail, so others must be given turns too.
func (h *Health) Patchy(now time.Time) bool {
	return h.Down() || h.recovering(now) && h.failedAt.After(h.recoveredAt)
}

func (h *Health) recovering(now time.Time) bool { return now.Sub(h.recoveredAt) < recoveryTime }

// Observe takes in how a call ended. A 429 counts at once only on a call's first try: one that meets it
// again and again may be limited for reasons of its own.
func (h *Health) Observe(outcome Outcome, firstTry bool, now time.Time) {
	switch {
	case outcome.Local:
	case outcome.Status == Unknown:
		h.failures, h.failedAt, h.Throttled, h.Cause = h.failures+1, now, outcome.Throttled, outcome.Detail
		silent := h.failures >= downFailures && now.Sub(h.answeredAt) >= downAfter
		if !h.Down() && (silent || outcome.Throttled && firstTry) {
			h.DownSince = now
		}
	default:
		if h.Down() {
			h.recoveredAt = now
		}
		*h = Health{answeredAt: now, failedAt: h.failedAt, recoveredAt: h.recoveredAt}
	}
}

// Rate is how many calls a second may begin now. It is infinite for a healthy provider.
func (h *Health) Rate(now time.Time) float64 {
	switch {
	case h.Down():
		return probeRate
	case h.recovering(now):
		return recoveryRate * math.Exp2(float64(now.Sub(h.recoveredAt))/float64(recoveryDoubling))
	}
	return math.Inf(1)
}
