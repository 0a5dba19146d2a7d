package call_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"ordersaga/internal/domain/call"
)

const usualLatency = 200 * time.Millisecond

var (
	answered  = call.Outcome{Status: call.Done}
	failed    = call.Outcome{Status: call.Unknown}
	throttled = call.Outcome{Status: call.Unknown, Throttled: true}
)

// provider says how a call ends that finds so many calls in flight, itself included.
type provider func(inFlight int, now time.Time) (time.Duration, call.Outcome)

func unlimited(int, time.Time) (time.Duration, call.Outcome) { return usualLatency, answered }

// queueing serves so many calls at once, and has the others wait their turn.
func queueing(places int) provider {
	free, next := make([]time.Time, places), 0
	return func(_ int, now time.Time) (time.Duration, call.Outcome) {
		next = (next + 1) % places
		free[next] = slices.MaxFunc([]time.Time{now, free[next]}, time.Time.Compare).Add(usualLatency)
		return free[next].Sub(now), answered
	}
}

// backlog always has calls waiting, on a clock of its own.
type backlog struct {
	call.Concurrency
	now     time.Time
	flights []flight
}

type flight struct {
	ticket  call.Ticket
	ends    time.Time
	outcome call.Outcome
}

type tally struct{ answers, failures, peak int }

func newBacklog(most int) *backlog {
	return &backlog{Concurrency: call.NewConcurrency(most), now: time.Unix(1e9, 0)}
}

func (b *backlog) run(period time.Duration, p provider) (t tally) {
	for end := b.now.Add(period); b.now.Before(end); b.now = b.now.Add(5 * time.Millisecond) {
		b.flights = slices.DeleteFunc(b.flights, func(f flight) bool {
			if f.ends.After(b.now) {
				return false
			}
			if b.End(f.ticket, f.outcome, true, b.now); f.outcome.Status == call.Done {
				t.answers++
			} else {
				t.failures++
			}
			return true
		})
		for len(b.flights) < b.Limit(b.now) {
			latency, outcome := p(len(b.flights)+1, b.now)
			b.flights = append(b.flights, flight{b.Begin(len(b.flights)+1, b.now), b.now.Add(latency), outcome})
			t.peak = max(t.peak, len(b.flights))
		}
	}
	return t
}

func TestTheLimitRisesToItsCeilingWhileLatencyHolds(t *testing.T) {
	for _, most := range []int{1, 5, 1000} {
		if got := newBacklog(most).run(8*time.Second, unlimited).peak; got != most {
			t.Errorf("%d calls were in flight, and the ceiling is %d", got, most)
		}
	}
}

func TestAProviderThatTakesTwentyAtOnceIsKeptBusyAndNotOverrun(t *testing.T) {
	refusing := func(refusal call.Outcome) provider {
		return func(inFlight int, _ time.Time) (time.Duration, call.Outcome) {
			if inFlight > 20 {
				return 5 * time.Millisecond, refusal
			}
			return usualLatency, answered
		}
	}
	for name, p := range map[string]provider{
		"answers 429": refusing(throttled), "fails": refusing(failed),
		"queues": queueing(20),
	} {
		// In five minutes the provider can answer 30,000 calls.
		if got := newBacklog(1000).run(5*time.Minute, p); got.answers < 28_000 || got.failures > 150 || got.peak > 32 {
			t.Errorf("a provider that %s: %+v", name, got)
		}
	}
}

func TestTheLimitFallsAtOnceAndComesBack(t *testing.T) {
	for name, trouble := range map[string]provider{
		"answers 429": func(int, time.Time) (time.Duration, call.Outcome) { return 5 * time.Millisecond, throttled },
		"fails":       func(int, time.Time) (time.Duration, call.Outcome) { return 5 * time.Millisecond, failed },
		"queues":      queueing(100),
	} {
		b := newBacklog(400)
		b.run(10*time.Second, unlimited)
		if b.run(2*time.Second, trouble); b.Limit(b.now) > 200 {
			t.Errorf("a provider that %s still gets %d calls", name, b.Limit(b.now))
		}
		b.run(3*time.Second, trouble)
		if b.run(30*time.Second, unlimited); b.Limit(b.now) != 400 {
			t.Errorf("a provider that no longer %s gets %d calls", name, b.Limit(b.now))
		}
	}
}

func TestOne429AtMostHalvesTheCallsAndManyLeaveOne(t *testing.T) {
	for burst, want := range map[int]int{1: call.FirstLimit / 2, 400: 200} {
		b := newBacklog(400)
		b.run(10*time.Second, unlimited)
		for range 500 { // Single calls end the busy round.
			b.End(b.Begin(1, b.now), answered, true, b.now.Add(usualLatency))
		}
		first := b.Begin(1, b.now)
		b.Begin(burst, b.now)
		if b.End(first, throttled, true, b.now); b.Limit(b.now) != want {
			t.Errorf("a 429 to the first of %d calls leaves a limit of %d, want %d", burst, b.Limit(b.now), want)
		}
		for range 8 {
			b.End(b.Begin(1, b.now), throttled, true, b.now)
		}
		if b.Limit(b.now) != 1 {
			t.Errorf("nine 429s in a row leave a limit of %d", b.Limit(b.now))
		}
	}
}

func TestSlownessAndFailuresThatTheCallsDoNotCauseLeaveTheLimitHigh(t *testing.T) {
	for seed := range uint64(20) {
		rng, median := rand.New(rand.NewPCG(seed, 0)), usualLatency
		uneven := func(int, time.Time) (time.Duration, call.Outcome) {
			return time.Duration(float64(median) * math.Exp(rng.NormFloat64()/2)), []call.Outcome{failed, answered}[min(rng.IntN(50), 1)]
		}
		b := newBacklog(300)
		b.run(30*time.Second, uneven)
		median *= 3
		// 300 calls that take 680 ms on average make 13,200 in 30 seconds.
		if got := b.run(30*time.Second, uneven); got.answers < 10_000 {
			t.Errorf("seed %d: %+v", seed, got)
		}
	}
}
