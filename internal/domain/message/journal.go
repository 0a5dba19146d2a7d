package message

import (
	"slices"

	"ordersaga/internal/domain/purchase"
)

// Journal is every fact that one service has published about one order. A fact's place in it is
// its Seq, so a fact that is published again keeps its id. A zero Fact holds the place of one that was lost.
type Journal []Fact

// Has reports whether a fact of the type was published.
func (j Journal) Has(t Type) bool {
	return slices.ContainsFunc(j, func(f Fact) bool { return f.Type == t })
}

// Last returns the newest fact, or the zero Fact.
func (j Journal) Last() Fact {
	if len(j) == 0 {
		return Fact{}
	}
	return j[len(j)-1]
}

// Subject is the order that messages are about.
type Subject struct {
	OrderID  string
	Flow     Flow
	Purchase *purchase.Purchase
}

// Message addresses a fact or a command.
func (s Subject) Message(fact Fact, seq int) Message {
	m := Message{Fact: fact, OrderID: s.OrderID, Seq: seq, Flow: s.Flow}
	if fact.Kind().Carries {
		m.Purchase = s.Purchase
	}
	if fact.Type == OrderFulfilled {
		m.FulfilledAt = new(fact.Time)
	}
	return m
}

// Messages addresses the journal's facts from the given index on.
func (s Subject) Messages(journal Journal, from int) []Message {
	messages := make([]Message, 0, len(journal)-from)
	for i := from; i < len(journal); i++ {
		if journal[i].Type != "" {
			messages = append(messages, s.Message(journal[i], i+1))
		}
	}
	return messages
}
