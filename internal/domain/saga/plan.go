package saga

import (
	"errors"
	"fmt"
	"slices"

	"ordersaga/internal/domain/message"
)

// Plan is an order's steps, in the sequence they are done. They are undone in reverse.
type Plan []message.Step

// MaxSteps bounds the length of a plan. That also bounds a DoStep message, which carries the data of all earlier steps.
const MaxSteps = 32

// ReserveFirst is the default plan, and the plan of every choreographed order. It reserves stock before it charges, because refusing an
// order for lack of stock costs nothing, while a refund costs a fee.
func ReserveFirst() Plan { return Plan{message.Inventory, message.Payment, message.Shipping} }

// Check says what is wrong with a plan, given the steps that the shop has declared.
func (p Plan) Check(declaredSteps []message.Step) error {
	switch {
	case len(p) == 0:
		return errors.New("it has no steps")
	case len(p) > MaxSteps:
		return fmt.Errorf("it has more than the limit of %d steps", MaxSteps)
	}
	for i, step := range p {
		switch builtIn := !StepNamed(step).Declared(); {
		case !builtIn && !slices.Contains(declaredSteps, step):
			return fmt.Errorf("the step %q is neither built in (inventory, payment, shipping) nor declared with --step", step)
		case slices.Contains(p[:i], step):
			return fmt.Errorf("it has the step %q twice", step)
		case builtIn && slices.Contains(p[:i], message.Shipping):
			return fmt.Errorf("it has shipping before %s, so goods could leave unpaid or unreserved", step)
		}
	}
	return nil
}

// DeclaredSteps returns the plan's steps that are the shop's own.
func (p Plan) DeclaredSteps() (steps []message.Step) {
	for _, step := range p {
		if StepNamed(step).Declared() {
			steps = append(steps, step)
		}
	}
	return steps
}

// NextBuiltIn returns the first built-in step from the given one on, or nil.
func (p Plan) NextBuiltIn(from message.Step) *Step {
	for _, name := range p[slices.Index(p, from):] {
		if step := StepNamed(name); !step.Declared() {
			return step
		}
	}
	return nil
}
