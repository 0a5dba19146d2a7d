package saga

import (
	"maps"
	"slices"
	"strings"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
)

// Step is all that the product knows of one step. Topics, subscriptions, both flows, statuses and resolutions derive from it.
type Step struct {
	Name message.Step
	// Service runs the step, and keeps one Record, such as a "reservation", for each order.
	Service, Record  string
	Events, Commands message.Topic
	// Status is the order's status while this is its next built-in step. It is empty for a declared step.
	Status string
	// Local marks a step that calls no provider: its effects are in its service's own database.
	Local  bool
	Action Action
	Undo   Undo
	// WithPurchase lists the step's events whose readers need the order's lines and total.
	WithPurchase []message.Type
	// Choreography is how the step reacts to the other services' events in that flow. A step starts when the one before
	// it is done, and is undone when the one after it holds nothing, which makes the undo run in reverse.
	Choreography map[message.Type]Signal
	Resolutions  []Resolution
	Explanations map[Trouble]string
}

// Action is a step's way forward.
type Action struct {
	Operation call.Operation
	// Command is what the orchestrator sends on entering State.
	Command message.Type
	State   State
	// Done and Refused are the events that report the result. Reason is a refusal's, unless the provider gives another.
	Done, Refused message.Type
	Reason        message.Reason
	// Pending, if set, reports that the step has taken the order on and will finish later. The order's deadline then
	// stands still, a callback may end the step, and a cancellation goes straight to the undo.
	Pending message.Type
}

// Undo is a step's way back.
type Undo struct {
	// Operation is empty for the payment, whose undo is as many operations as its balance calls for. See package cashier.
	Operation call.Operation
	Command   message.Type
	State     State
	// Skipped is the event in place of Done when the action never happened. Refused is empty if the undo cannot fail.
	Done, Skipped, Refused message.Type
	// RefusalFulfils says that a refused undo ends the order as fulfilled. Otherwise the order waits for a person.
	RefusalFulfils bool
}

// StepNamed returns a built-in step, or else the declared step of that name.
func StepNamed(name message.Step) *Step {
	for _, step := range BuiltIn {
		if step.Name == name {
			return step
		}
	}
	step := declared
	step.Name = name
	return &step
}

// Declared reports a step of the shop's own.
func (s *Step) Declared() bool { return s.Service == declared.Service }

// DeclaredName is the step's name if it is declared, or else "". Built-in steps are told apart by their types and tables.
func (s *Step) DeclaredName() message.Step {
	if s.Declared() {
		return s.Name
	}
	return ""
}

// OperationID identifies the step's operation on an order.
func (s *Step) OperationID(orderID string) call.ID {
	return call.ID{OrderID: orderID, Step: s.DeclaredName()}
}

// MaxNameBytes keeps an idempotency key, which holds a step's name, within the 255 bytes that providers allow.
const MaxNameBytes = 64

// ValidName reports whether text can name a step or a plan.
func ValidName[T ~string](name T) bool {
	return name != "" && len(name) <= MaxNameBytes && strings.Trim(string(name), "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// Signal is what a message asks of a step.
type Signal int

// The signals.
const (
	SignalNone Signal = iota
	SignalDo
	// SignalForbid stops a step that has not started. One that has started waits for SignalUndo.
	SignalForbid
	SignalUndo
)

// Interpret tells what a message asks of the step. For an orchestrated order only commands count.
func (s *Step) Interpret(m *message.Message) Signal {
	switch {
	case m.Flow == message.Choreography:
		return s.Choreography[m.Type]
	case m.Type == s.Action.Command:
		return SignalDo
	case m.Type == s.Undo.Command:
		return SignalUndo
	}
	return SignalNone
}

// Signals lists the types that may ask something of the step, in either flow.
func (s *Step) Signals() []message.Type {
	return append(slices.Sorted(maps.Keys(s.Choreography)), s.Action.Command, s.Undo.Command)
}
