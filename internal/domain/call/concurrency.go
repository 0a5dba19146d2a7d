package call

import (
	"slices"
	"time"
)

const (
	// FirstLimit is how many calls a provider gets at once before anything is known of it. Only a 429 lowers the limit further, so a few
	// calls that always hang cannot take every place.
	FirstLimit = 16
	firstStep  = FirstLimit / 4
	// A round has at least leastRound answers, so that chance seldom moves their mean far.
	leastRound = 32
	// A round is slow if its mean exceeds the usual latency by a quarter, and by slack. The slack covers this process's own delays, which
	// are most of the latency of a provider that answers at once.
	slack = 20 * time.Millisecond
	// After an overload the limit stays below the number of calls that caused it. That lasts twice as long each time the same number
	// overloads the provider again.
	shortestHold, longestHold = time.Second, 32 * time.Second
)

// Concurrency works out how many calls one provider can take at once. The limit rises after each round of calls that has used all of it and
// was answered as quickly as usual. It falls when a round is slow, and in the middle of a round after a 429 or many failures.
type Concurrency struct {
	most, limit int
	// step is the next rise of the limit. It doubles with each rise, up to half of the limit.
	step  int
	usual time.Duration
	round round
	// trial is set for one round after a slow round has lowered the limit.
	trial *trial

	// ceiling is the fewest calls that have overloaded the provider, and overloadedAt is when they last did.
	ceiling      int
	overloadedAt time.Time
	hold         time.Duration
	// recovered says that a round has gone well since then.
	recovered bool
}

// round collects the outcomes of the calls that began since the limit was last judged.
type round struct {
	number, peak, failures int
	latencies              []time.Duration
}

// trial follows a slowdown. If fewer calls are no quicker, then the calls were not what slowed the provider, and the limit is put back.
type trial struct {
	// limit is the one from before the slowdown.
	limit int
	// latency is that of the previous round. It is zero for the first slow round, which may have begun before the slowdown.
	latency time.Duration
}

// Ticket is what Concurrency needs to know of a call when it ends.
type Ticket struct {
	round, inFlight int
	began           time.Time
}

// NewConcurrency returns a Concurrency whose limit never exceeds most.
func NewConcurrency(most int) Concurrency {
	return Concurrency{most: most, limit: min(FirstLimit, most), step: firstStep}
}

// Limit is how many calls may be in flight now. A limit below FirstLimit is forgotten once the provider has long stopped refusing.
func (c *Concurrency) Limit(now time.Time) int {
	if now.Sub(c.overloadedAt) > 2*longestHold {
		c.limit = max(c.limit, min(FirstLimit, c.most))
	}
	return c.limit
}

// Begin notes the start of a call. The count inFlight includes that call.
func (c *Concurrency) Begin(inFlight int, now time.Time) Ticket {
	c.round.peak = max(c.round.peak, inFlight)
	return Ticket{c.round.number, inFlight, now}
}

// End notes a call's outcome. As for Health, a 429 counts at once only on a call's first try.
func (c *Concurrency) End(ticket Ticket, outcome Outcome, firstTry bool, now time.Time) {
	r := &c.round
	switch {
	case ticket.round != r.number || outcome.Local:
	case outcome.Throttled && firstTry:
		// A 429 can have causes other than the calls in flight, and can hit the first call of a burst. So one 429 at most halves the calls.
		half := max(1, min(c.limit, max(r.peak, FirstLimit))/2)
		c.cut(ticket.inFlight*3/4, max(ticket.inFlight, half+1), half, now)
	case outcome.Status == Unknown:
		if r.failures++; r.failures > r.size()/8 && r.peak > FirstLimit {
			c.cut(r.peak/2, r.peak, FirstLimit, now)
		}
	default:
		if r.latencies = append(r.latencies, now.Sub(ticket.began)); len(r.latencies) >= r.size() {
			c.judge(r.latency(), now)
		}
	}
}

func (r *round) size() int { return max(leastRound, r.peak) }

// latency is the mean of the round's answers. None counts for more than three times the median, so one straggler does not make a round slow.
// The median alone would hide a queue until half of the calls waited in it.
func (r *round) latency() (mean time.Duration) {
	slices.Sort(r.latencies)
	for _, latency := range r.latencies {
		mean += min(latency, 3*r.latencies[len(r.latencies)/2])
	}
	return mean / time.Duration(len(r.latencies))
}

// judge ends a round whose calls took the given time.
func (c *Concurrency) judge(latency time.Duration, now time.Time) {
	peak, before, tolerance := c.round.peak, c.trial, c.usual/4+slack
	switch slow := latency > c.usual+tolerance; {
	case slow && before != nil && (peak <= FirstLimit || before.latency > 0 && latency > before.latency*9/10):
		c.usual, c.limit, c.ceiling, c.hold = latency, before.limit, 0, 0
	case peak <= FirstLimit && (slow || c.usual == 0):
		c.usual = latency
	case slow:
		next := trial{limit: c.limit}
		if before != nil {
			next = trial{before.limit, latency}
		}
		// A provider that queues its calls takes as much longer as it has too many of them.
		capacity := max(int(time.Duration(peak)*c.usual/latency), peak/2)
		c.cut(capacity, capacity+1, FirstLimit, now)
		c.trial = &next
		return
	case latency > c.usual+tolerance/2:
		c.step = max(1, c.step/4)
	}
	if c.usual, c.recovered = min(c.usual, (c.usual+latency)/2), true; peak >= c.limit {
		c.rise(now)
	}
	c.nextRound()
}

func (c *Concurrency) rise(now time.Time) {
	most := c.most
	if c.ceiling > 0 && now.Sub(c.overloadedAt) < c.hold {
		most = min(most, max(c.ceiling-1, c.limit))
	}
	if c.limit = min(c.limit+c.step, most); c.limit == most {
		c.step = 1
	} else {
		c.step = max(1, min(2*c.step, c.limit/2))
	}
}

// cut lowers the limit, but not below floor. The provider has been overloaded by as many calls as ceiling.
func (c *Concurrency) cut(limit, ceiling, floor int, now time.Time) {
	if sameAgain := c.recovered && 4*max(ceiling-c.ceiling, c.ceiling-ceiling) <= ceiling; sameAgain {
		c.hold = min(2*c.hold, longestHold)
	} else if c.recovered {
		c.hold = 0
	}
	c.limit, c.step, c.hold = min(c.limit, max(limit, floor)), 1, max(c.hold, shortestHold)
	c.ceiling, c.overloadedAt, c.recovered = ceiling, now, false
	c.nextRound()
}

func (c *Concurrency) nextRound() {
	c.round, c.trial = round{number: c.round.number + 1, latencies: c.round.latencies[:0]}, nil
}
