package call

import (
	"crypto/sha256"
	"encoding/binary"
)

// fraction hashes text to a number that is evenly distributed in [0, 1). It replaces a random number, so that runs are reproducible.
func fraction(text string) float64 {
	sum := sha256.Sum256([]byte(text))
	return float64(binary.BigEndian.Uint64(sum[:])>>11) / (1 << 53)
}

// Drilled reports whether a failure drill, which refuses the given share of all calls on purpose, picks this request.
func (r Request) Drilled(rate float64) bool {
	return rate > 0 && fraction(string(r.Operation)+r.OrderID) < rate
}

// Drill returns the refusal that a failure drill gives to a request that it has picked. See Request.Drilled.
func Drill() Outcome { return Outcome{Status: Refused, Detail: "refused by a failure drill"} }
