package saga

import "ordersaga/internal/domain/message"

// State is an orchestrated order's position, by name.
type State string

// The states.
const (
	InventoryPending      State = "INVENTORY_PENDING"
	PaymentPending        State = "PAYMENT_PENDING"
	ShippingPending       State = "SHIPPING_PENDING"
	CompensatingShipping  State = "COMPENSATING_SHIPPING"
	CompensatingPayment   State = "COMPENSATING_PAYMENT"
	CompensatingInventory State = "COMPENSATING_INVENTORY"
	Completed             State = "COMPLETED"
	Failed                State = "FAILED"
)

// orchestration gives each step its two states, and the command that is sent on entering each.
var orchestration = map[message.Step]struct {
	doing, undoing State
	do, undo       message.Type
}{
	message.Inventory: {InventoryPending, CompensatingInventory, message.ReserveStock, message.ReleaseStock},
	message.Payment:   {PaymentPending, CompensatingPayment, message.ChargePayment, message.RefundPayment},
	message.Shipping:  {ShippingPending, CompensatingShipping, message.BookShipment, message.CancelShipment},
	"":                {doing: Completed, undoing: Failed},
}

// Saga is the orchestrator's record of one order.
type Saga struct {
	OrderID       string
	Plan          Plan
	State         State
	FailureStep   message.Step
	FailureReason message.Reason
}

// MoveTo enters the state of a position. It returns the command to send, if the state is new and
// has one. The caller must store the saga before the command leaves.
func (s *Saga) MoveTo(position Position, reason message.Reason) message.Type {
	state := position.State()
	if state == s.State {
		return ""
	}
	if position.Undoing && s.FailureReason == "" {
		s.FailureStep, s.FailureReason = s.pendingStep(), reason
	}
	s.State = state
	return position.Command()
}

func (s *Saga) pendingStep() message.Step {
	for _, step := range s.Plan {
		if orchestration[step].doing == s.State {
			return step
		}
	}
	return ""
}

// State names the position.
func (p Position) State() State {
	if p.Undoing {
		return orchestration[p.Step].undoing
	}
	return orchestration[p.Step].doing
}

// Command is what the orchestrator asks for at the position; nothing at an end.
func (p Position) Command() message.Type {
	if p.Undoing {
		return orchestration[p.Step].undo
	}
	return orchestration[p.Step].do
}
