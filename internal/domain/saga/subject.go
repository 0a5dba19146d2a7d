package saga

import (
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
)

// Subject is the order that messages are about, and the part of it: see call.ID.
type Subject struct {
	OrderID, Part string
	Flow          message.Flow
	Purchase      *purchase.Purchase
	// Simulated has the order's steps that no real provider was behind. Only the order service knows them.
	Simulated []message.Step
}

// Message addresses a fact or a command.
func (s Subject) Message(fact message.Fact, seq int) message.Message {
	m := message.Message{Fact: fact, OrderID: s.OrderID, Part: s.Part, Seq: seq, Flow: s.Flow}
	if kind := catalogue[fact.Type]; kind.CarriesPurchase {
		if m.Purchase = s.Purchase; kind.Topic == message.OrderEvents {
			m.SimulatedSteps = s.Simulated
		}
	}
	if fact.Type == message.OrderFulfilled {
		m.FulfilledAt = new(fact.Time)
	}
	return m
}

// Messages addresses the journal's facts from the given index on.
func (s Subject) Messages(journal message.Facts, from int) []message.Message {
	messages := make([]message.Message, 0, len(journal)-from)
	for i := from; i < len(journal); i++ {
		if journal[i].Type != "" {
			messages = append(messages, s.Message(journal[i], i+1))
		}
	}
	return messages
}
