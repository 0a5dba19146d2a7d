package call

import (
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"time"
)

// fraction maps text evenly onto [0, 1). It stands in for randomness, and repeats exactly.
func fraction(text string) float64 {
	sum := sha256.Sum256([]byte(text))
	return float64(binary.BigEndian.Uint64(sum[:])>>11) / (1 << 53)
}

// Drilled reports whether the request is among the share that a failure drill refuses.
func (r Request) Drilled(rate float64) bool {
	return rate > 0 && fraction(string(r.Operation)+r.OrderID) < rate
}

// Drill is the answer to a request that is Drilled.
func Drill() Outcome { return Outcome{Status: Refused, Detail: "refused by a failure drill"} }

const (
	firstDelay = 250 * time.Millisecond
	// briskDelay caps the wait early in an outage, so that a short one ends with a short drain.
	briskDelay = 8 * time.Second
	// Later the wait may grow to this part of the outage so far.
	outagePart = 20
)

// Backoff is how long to wait after a number of unsettled tries, the first of them age ago.
// Jitter spreads the delays of different keys over the upper half of the range.
func Backoff(key string, tries int, age, longest time.Duration) time.Duration {
	delay := min(firstDelay<<min(tries-1, 20), max(briskDelay, age/outagePart), longest)
	return delay/2 + time.Duration(fraction(key+strconv.Itoa(tries))*float64(delay/2))
}
