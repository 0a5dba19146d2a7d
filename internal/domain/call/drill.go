package call

import (
	"crypto/sha256"
	"encoding/binary"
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
