package saga

import (
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
)

// Subject has the fields that all messages about one order share. Part is set if they are about a request after checkout: see call.ID.
type Subject struct {
	OrderID, Part string
	Flow          message.Flow
	Purchase      *purchase.Purchase
	// Simulated lists the order's steps that ran against a simulated provider. Only the order service sets it.
	Simulated []message.Step
}

// Message builds the message for a fact or a command about the subject.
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

// Messages builds a message for each fact from the given index on. It skips the placeholders of lost facts.
func (s Subject) Messages(facts message.Facts, from int) []message.Message {
	messages := make([]message.Message, 0, len(facts)-from)
	for i := from; i < len(facts); i++ {
		if facts[i].Type != "" {
			messages = append(messages, s.Message(facts[i], i+1))
		}
	}
	return messages
}
