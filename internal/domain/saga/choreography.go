package saga

import (
	"maps"
	"slices"

	"ordersaga/internal/domain/message"
)

// Signal is what a message asks of a step.
type Signal int

// The signals.
const (
	Ignore Signal = iota
	Do
	// Forbid stops a step that has not started. One that has started waits for Undo.
	Forbid
	Undo
)

// choreography is the whole of that flow. A step starts when the one before it is done, and undoes
// when the one after it holds nothing, which makes the undo run in reverse.
var choreography = map[message.Step]map[message.Type]Signal{
	message.Inventory: {
		message.OrderPlaced:           Do,
		message.CancellationRequested: Forbid,
		message.PaymentFailed:         Undo,
		message.PaymentRefunded:       Undo,
		message.PaymentCancelled:      Undo,
	},
	message.Payment: {
		message.StockReserved:         Do,
		message.CancellationRequested: Forbid,
		message.ShipmentRefused:       Undo,
		message.ShipmentCancelled:     Undo,
	},
	message.Shipping: {
		message.PaymentApproved:       Do,
		message.CancellationRequested: Undo,
	},
}

// Interpret tells a step what a message asks of it. For an orchestrated order only commands count.
func Interpret(step message.Step, m *message.Message) Signal {
	switch {
	case m.Flow == message.Choreography:
		return choreography[step][m.Type]
	case m.Type == orchestration[step].do:
		return Do
	case m.Type == orchestration[step].undo:
		return Undo
	}
	return Ignore
}

// Signals lists the types that may ask something of a step, in either flow.
func Signals(step message.Step) []message.Type {
	return append(slices.Sorted(maps.Keys(choreography[step])), orchestration[step].do, orchestration[step].undo)
}
