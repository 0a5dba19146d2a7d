package message

import (
	"slices"
)

// Facts lists every fact that one service has published about one order. A fact's position in the list, from 1, is its Seq, so a fact that
// is published again keeps its id. A zero Fact is a placeholder for a fact that the service's database has lost.
type Facts []Fact

// Has reports whether a fact of the type was published.
func (facts Facts) Has(t Type) bool {
	return slices.ContainsFunc(facts, func(f Fact) bool { return f.Type == t })
}

// Count returns how many facts of the type were published.
func (facts Facts) Count(t Type) (count int) {
	for _, fact := range facts {
		if fact.Type == t {
			count++
		}
	}
	return count
}

// Last returns the newest fact, or the zero Fact.
func (facts Facts) Last() Fact {
	if len(facts) == 0 {
		return Fact{}
	}
	return facts[len(facts)-1]
}
