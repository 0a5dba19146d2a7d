package saga

import "ordersaga/internal/domain/message"

// State is an orchestrated order's position, by name.
type State string

// The states. All of the shop's own (declared) steps share StepPending and CompensatingStep.
const (
	InventoryPending      State = "INVENTORY_PENDING"
	PaymentPending        State = "PAYMENT_PENDING"
	ShippingPending       State = "SHIPPING_PENDING"
	StepPending           State = "STEP_PENDING"
	CompensatingStep      State = "COMPENSATING_STEP"
	CompensatingShipping  State = "COMPENSATING_SHIPPING"
	CompensatingPayment   State = "COMPENSATING_PAYMENT"
	CompensatingInventory State = "COMPENSATING_INVENTORY"
	Completed             State = "COMPLETED"
	Failed                State = "FAILED"
)

// Saga is the orchestrator's record of one order.
type Saga struct {
	OrderID string
	Plan    Plan
	State   State
	// DeclaredStep names the step that the saga is at while its State is StepPending or CompensatingStep.
	DeclaredStep  message.Step
	FailureStep   message.Step
	FailureReason message.Reason
}

// At reports whether the saga's stored state matches the position.
func (s *Saga) At(position Position) bool {
	return s.State == position.state() && s.DeclaredStep == position.DeclaredStep()
}

// MoveTo sets the saga's state to match the position, and reports whether the state changed. If it did, the caller must send the
// position's command in the transaction that stores the saga.
func (s *Saga) MoveTo(position Position, reason message.Reason) (moved bool) {
	if s.At(position) {
		return false
	}
	if position.Undoing && s.FailureReason == "" {
		s.FailureStep, s.FailureReason = s.stepUnderWay(), reason
	}
	s.State, s.DeclaredStep = position.state(), position.DeclaredStep()
	return true
}

// stepUnderWay returns the step whose action the saga waits for, or "".
func (s *Saga) stepUnderWay() message.Step {
	for _, step := range s.Plan {
		if s.At(Position{Step: step}) {
			return step
		}
	}
	return ""
}

func (p Position) state() State {
	switch {
	case p.Step == "" && p.Undoing:
		return Failed
	case p.Step == "":
		return Completed
	case p.Undoing:
		return StepNamed(p.Step).Undo.State
	}
	return StepNamed(p.Step).Action.State
}

// DeclaredStep returns the position's step if it is one of the shop's own, or else "".
func (p Position) DeclaredStep() message.Step { return StepNamed(p.Step).DeclaredName() }

// Command is what the orchestrator asks for at a position that has a Step.
func (p Position) Command() message.Fact {
	command := message.Fact{Type: StepNamed(p.Step).Action.Command, Step: p.DeclaredStep()}
	if p.Undoing {
		command.Type = StepNamed(p.Step).Undo.Command
	}
	return command
}
