package order

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/saga"
)

// Resolution is what a person found or settled outside the system. Each step names its own: see saga.Step.
type Resolution string

// Acknowledged says that a person has seen what happened at the provider, and clears the flag that it raised.
const Acknowledged Resolution = "acknowledged"

// with is how the audit trail spells a resolution and its note.
func (r Resolution) with(note string) string {
	if note == "" {
		return "resolved as " + string(r)
	}
	return "resolved as " + string(r) + ": " + note
}

// operation is a step of the checkout, or a follow-up, as a person may have to settle it.
type operation struct {
	step   *saga.Step
	report saga.Report
	// undoing says that the order waits for its undo, or for the follow-up.
	undoing bool
	// sale is nil for a step of the checkout.
	sale *AfterSale
}

func (o *Order) operations() []operation {
	position, operations := o.position(), make([]operation, 0, len(o.Steps()))
	for _, name := range o.Steps() {
		step := saga.StepNamed(name)
		if name == message.Payment {
			step = saga.PaymentOf(&o.Purchase, o.moneyIsTaken())
		}
		operations = append(operations, operation{
			step: step, report: o.Progress[name], undoing: position == saga.Position{Step: name, Undoing: true},
		})
	}
	for i := range o.AfterSales {
		if sale := &o.AfterSales[i]; sale.FollowUp() != nil {
			operations = append(operations, operation{
				step: sale.FollowUp(), report: sale.Payment, undoing: o.awaitsPayment(sale), sale: sale,
			})
		}
	}
	return operations
}

// nameOf is what a person calls an operation: a step by its name, and a refund by its id.
func (o *Order) nameOf(op operation) string {
	if op.sale != nil {
		return o.PartID(op.sale.Part)
	}
	return string(op.step.Name)
}

// offer is a resolution that fits one of the order's operations now.
type offer struct {
	saga.Resolution
	operation
	correction saga.Correction
}

// offers has resolutions only for operations that are themselves stuck: one that can go on alone
// would do again what the person did by hand.
func (o *Order) offers() (offers []offer) {
	for _, op := range o.operations() {
		if providerIsBeingAsked := op.report.Doubt() != "" && !op.report.DoubtNeedsPerson(); providerIsBeingAsked {
			continue
		}
		for _, resolution := range op.step.Resolutions {
			correction := op.report.Trouble(op.undoing, o.Overdue).Correct(resolution.Settled)
			if correction != saga.NoCorrection && o.allows(op, resolution.Settled) {
				offers = append(offers, offer{resolution, op, correction})
			}
		}
	}
	if o.explainMovement() != "" {
		seen := operation{step: saga.Payment, sale: o.unseenMovement()}
		offers = append(offers, offer{saga.Resolution{Name: string(Acknowledged)}, seen, saga.Accept})
	} else if o.explainEndedHold() != "" {
		seen := operation{step: saga.Payment, sale: o.AfterSale(saga.CapturePart)}
		offers = append(offers, offer{saga.Resolution{Name: string(Acknowledged)}, seen, saga.Accept})
	}
	return offers
}

// allows has the conditions that lie in the order, and not in the operation's own trouble.
func (o *Order) allows(op operation, settled message.Result) bool {
	switch {
	case settled == message.UndoRefused && op.sale != nil:
		return !op.report.Accepted
	case settled == message.UndoRefused:
		// A person may let a refusal stand only if no other step waits for that undo.
		return !op.report.Accepted && (o.Status == Fulfilled || op.report.Overruled)
	case op.step == saga.Shipping:
		return !o.unitsHaveMoved() || o.Status != Fulfilled
	}
	return true
}

// Resolutions lists those that fit the order now.
func (o *Order) Resolutions() (fitting []Resolution) {
	for _, offer := range o.offers() {
		if name := Resolution(offer.Name); !slices.Contains(fitting, name) {
			fitting = append(fitting, name)
		}
	}
	for _, resolution := range o.parcelResolutions() {
		if !slices.Contains(fitting, resolution) {
			fitting = append(fitting, resolution)
		}
	}
	if o.mayRecordLostMovements() {
		fitting = append(fitting, Recorded)
	}
	if o.Suspect() {
		fitting = append(fitting, Cleared)
	}
	return fitting
}

// Choice is a resolution, with the step or refund that it is about if it fits several.
type Choice struct {
	Resolution Resolution
	Which      string
	// Stake is the money that Which moves.
	Stake money.Money
}

// Choices lists each call of Resolve that would be accepted now.
func (o *Order) Choices() (choices []Choice) {
	for _, resolution := range o.Resolutions() {
		fitting := slices.DeleteFunc(o.offers(), func(f offer) bool { return f.Name != string(resolution) })
		if len(fitting) <= 1 {
			choices = append(choices, Choice{Resolution: resolution})
			continue
		}
		for _, f := range fitting {
			choices = append(choices, Choice{resolution, o.nameOf(f.operation), o.atStake(f.operation)})
		}
	}
	return choices
}

// ErrUnfitting is an action that does not fit the state that the order is in.
var ErrUnfitting = errors.New("this does not fit the order as it stands")

// Resolve passes a person's word to the operation that it concerns. Which is a step's name or a refund's id,
// and may be "" unless the word fits several.
func (o *Order) Resolve(resolution Resolution, which, note string, now time.Time) (Effect, error) {
	if resolution == Cleared && o.Suspect() { // The fact names no step, so none acts on it.
		return o.advance(now, message.Fact{Type: message.OrderResolved, Detail: resolution.with(note)}), nil
	}
	if resolution == Recorded && o.mayRecordLostMovements() {
		o.acceptLostMovements()
		return o.advance(now, message.Fact{Type: message.LostMovementsAccepted, Detail: resolution.with(note)}), nil
	}
	if slices.Contains(o.parcelResolutions(), resolution) {
		return o.resolveParcels(resolution, note, now), nil
	}
	if which == o.PartID(cancellationPart) {
		which = string(message.Payment)
	}
	fitting := slices.DeleteFunc(o.offers(), func(f offer) bool {
		return f.Name != string(resolution) || (which != "" && o.nameOf(f.operation) != which)
	})
	switch {
	case len(fitting) == 0:
		return Effect{}, o.whyNoResolutionFits()
	case len(fitting) > 1:
		one, other := o.nameOf(fitting[0].operation), o.nameOf(fitting[1].operation)
		return Effect{}, fmt.Errorf("%w: both %s and %s are stuck, so say which step or refund is meant", ErrUnfitting, one, other)
	}
	chosen := fitting[0]
	report, detail := chosen.report, resolution.with(note)
	if resolution == Acknowledged && chosen.sale.Part == saga.CapturePart {
		return o.acknowledgeEndedHold(note, now), nil
	}
	if chosen.correction == saga.GiveUp && report.Pending() { // The step has the order in hand, so it must hear of this by its undo.
		return o.Answer(Answer{Step: chosen.step.Name, Result: message.Refused, Detail: detail, Undo: true}, now)
	}
	report.Accepted = report.Accepted || chosen.correction == saga.Accept
	resolved := message.Fact{
		Type: message.OrderResolved, Step: chosen.step.Name, Settled: chosen.Settled, InDoubt: report.Doubt(), Detail: detail,
	}
	if chosen.sale == nil {
		o.Progress[chosen.step.Name] = report
		return o.advance(now, resolved), nil
	}
	chosen.sale.Payment = report
	messages := o.publishAbout(chosen.sale, resolved, now)
	messages[0].Reached = chosen.sale.reached()
	messages = append(messages, o.correctAccount(chosen.sale.Part, now)...)
	return o.advance(now).after(messages), nil
}

func (o *Order) whyNoResolutionFits() error {
	switch fitting := o.Resolutions(); {
	case len(fitting) > 0:
		return fmt.Errorf("%w: it can be resolved as one of %v", ErrUnfitting, fitting)
	case o.Attention != "":
		return fmt.Errorf("%w: the provider has yet to answer, so wait or retry", ErrUnfitting)
	}
	return fmt.Errorf("%w: none of its steps is stuck", ErrUnfitting)
}

func (o *Order) flag(now time.Time) {
	explanations := []string{o.explainLostMovements(), o.explainTrouble(), o.explainRefusedParcels(), o.explainSuspicion()}
	o.Attention = strings.Join(slices.DeleteFunc(explanations, func(text string) bool { return text == "" }), " ")
	switch {
	case o.Attention == "":
		o.FlaggedAt = time.Time{}
	case o.FlaggedAt.IsZero():
		o.FlaggedAt = now
	}
}

// atStake is the money that an operation moves.
func (o *Order) atStake(op operation) money.Money {
	if op.sale != nil {
		return o.money(op.sale.Minor())
	}
	if refunds := o.Refunds(); len(refunds) > 0 && refunds[len(refunds)-1].part == cancellationPart {
		return o.money(refunds[len(refunds)-1].Amount.Units)
	}
	return o.Amount()
}

// maxExplanations keeps the flag of an order with many failed refunds readable.
const maxExplanations = 5

// explainTrouble says why the order needs a person, or returns "".
func (o *Order) explainTrouble() string {
	if len(o.AfterSales) == 0 && !o.Overdue && o.Progress.Uneventful() {
		return ""
	}
	var explanations []string
	for _, op := range o.operations() {
		if op.report.Trouble(op.undoing, false) != saga.NoTrouble && !op.report.Accepted && len(explanations) < maxExplanations {
			explanations = append(explanations, op.step.Explain(op.report, op.undoing, o.atStake(op)))
		}
	}
	explanations = append(explanations, o.explainMovement(), o.explainEndedHold())
	explanations = slices.DeleteFunc(explanations, func(text string) bool { return text == "" })
	position := o.position()
	switch {
	case len(explanations) > 0 || !o.Overdue:
		return strings.Join(explanations, " ")
	case position.Step == "":
		return "A refund, a capture or a move of stock is overdue: the payment or inventory service has not finished it."
	case !position.Undoing && o.DeferredCancel != nil:
		return fmt.Sprintf("The order is paid and overdue: the step %s has not finished. Its cancellation waits for that step's answer, "+
			"because the step may have acted before the restore.", position.Step)
	case !position.Undoing:
		return fmt.Sprintf("The order is paid and overdue: the step %s has not finished. The order waits for it, unless you cancel.",
			position.Step)
	case position.DeclaredStep() != "":
		return fmt.Sprintf("The cancellation is overdue: the step %s has not finished its undo.", position.Step)
	}
	return fmt.Sprintf("The cancellation is overdue: the %s service has not finished its undo.", position.Step)
}
