package message

import (
	"slices"
)

// Facts lists every fact that one service has published about one order. A fact's position in the list, from 1, is its Seq, so a fact that
// is published again keeps its id. A zero Fact is a placeholder for a fact that the service's database has lost.
type Facts []Fact

// Has reports whether a fact of the type was published.
func (j Facts) Has(t Type) bool {
	return slices.ContainsFunc(j, func(f Fact) bool { return f.Type == t })
}

// Count returns how many facts of the type were published.
func (j Facts) Count(t Type) (count int) {
	for _, fact := range j {
		if fact.Type == t {
			count++
		}
	}
	return count
}

// Last returns the newest fact, or the zero Fact.
func (j Facts) Last() Fact {
	if len(j) == 0 {
		return Fact{}
	}
	return j[len(j)-1]
}
