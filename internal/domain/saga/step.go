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
	// Service names the service that runs the step. Record is what that service calls its row for an order, such as "reservation".
	Service, Record  string
	Events, Commands message.Topic
	// Status is the order's status while this step is the next built-in step to be done. It is empty for the shop's own (declared) steps.
	Status string
	// Local marks a step that calls no provider: its effects are in its service's own database.
	Local  bool
	Action Action
	Undo   Undo
	// WithPurchase lists the step's events whose readers need the order's lines and total.
	WithPurchase []message.Type
	// Choreography maps other services' events to what they ask of this step in a choreographed order. A step starts when the previous step
	// is done. It is undone when the next step has refused or has been undone, so the undos run in reverse order.
	Choreography map[message.Type]Signal
	Resolutions  []Resolution
	Explanations map[Trouble]string
}

// Action describes the work that a step does for an order, such as a charge: its call, its command and its events.
type Action struct {
	Operation call.Operation
	// Command is what the orchestrator sends on entering State.
	Command message.Type
	State   State
	// Done and Refused are the events that report the result. Reason is the reason for a refusal, unless the provider gives another.
	Done, Refused message.Type
	Reason        message.Reason
	// Pending, if set, is the event which says that the step has accepted the order and will finish later. While the step is pending, the
	// order's timeout is paused, a callback may end the step, and a cancellation calls the undo without waiting.
	Pending message.Type
}

// Undo describes how a step's action is reversed, such as by a refund: its call, its command and its events.
type Undo struct {
	// Operation is empty for the payment step, whose undo may need several refunds and releases. See package cashier.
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

// Declared reports whether the step is one of the shop's own, declared with --step, and not a built-in step.
func (s *Step) Declared() bool { return s.Service == declared.Service }

// DeclaredName returns the name of a declared step, or "" for a built-in step, which its message types and table already identify.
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
	// SignalForbid keeps a step from starting. A step that has already started is not undone until it gets SignalUndo.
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
