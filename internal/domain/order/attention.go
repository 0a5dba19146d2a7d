package order

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/saga"
)

// This file flags an order that needs a person, and takes that person's word.

// Resolution is what a person found or settled outside the system. Each step names its own: see saga.Step.
type Resolution string

// AllResolutions lists every resolution that some order may take.
func AllResolutions() (all []Resolution) {
	for _, name := range saga.Resolutions() {
		all = append(all, Resolution(name))
	}
	return append(all, Refunded, NotRefunded, SameRefund, SeparateRefund, SamePayment, SeparatePayment, Acknowledged, NotShipped, Recorded, Cleared)
}

// with is how the audit trail spells a resolution and its note.
func (r Resolution) with(note string) string {
	return message.ResolutionDetail(string(r), note)
}

// ResolveRequest is a person's resolution of an order.
type ResolveRequest struct {
	Resolution Resolution
	// Which is a step's name or a refund's id. It may be "" unless the resolution fits several.
	Which, Note string
	// Reference is the provider's name for a refund or a capture that the person has made there.
	Reference string
}

func (w ResolveRequest) detail() string { return w.Resolution.with(w.Note) }

// trouble is one reason why the order needs a person.
type trouble struct {
	// explanation is empty for a trouble that takes resolutions but raises no flag of its own.
	explanation string
	// A person names the trouble by its step, or by the refund's id that name returns. Either may be missing.
	step message.Step
	name func() string
	// stake is the minor units that the trouble is about.
	stake  int64
	offers []offer
}

// remedy carries out a resolution, and returns what is to be sent for it.
type remedy func(ResolveRequest, time.Time) []message.Message

type offer struct {
	resolution Resolution
	remedy     remedy
}

func (t trouble) offering(resolution Resolution, r remedy) trouble {
	t.offers = append(t.offers, offer{resolution, r})
	return t
}

func (t trouble) remedyFor(resolution Resolution) remedy {
	if i := slices.IndexFunc(t.offers, func(f offer) bool { return f.resolution == resolution }); i >= 0 {
		return t.offers[i].remedy
	}
	return nil
}

func (t trouble) which() string {
	if t.name == nil {
		return string(t.step)
	}
	return t.name()
}

func (o *Order) troubles() []trouble { return append(o.stepTroubles(), o.moneyTroubles()...) }

// stepTroubles has resolutions only for steps that are themselves stuck: one that can go on alone would do again what the person did by hand.
func (o *Order) stepTroubles() (troubles []trouble) {
	if !o.Overdue && o.Progress.Uneventful() {
		return nil
	}
	position := o.position()
	for _, name := range o.Steps() {
		step, report, undoing := saga.StepNamed(name), o.Progress[name], position == saga.Position{Step: name, Undoing: true}
		if name == message.Payment {
			step = o.paymentStep()
		}
		t := trouble{explanation: step.Explain(report, undoing, o.Amount()), step: name, stake: o.Total.Units}
		providerIsBeingAsked := report.Doubt() != "" && !report.DoubtNeedsPerson()
		for _, resolution := range step.Resolutions {
			correction := report.Trouble(undoing, o.Overdue).Correct(resolution.Settled)
			if correction != saga.NoCorrection && !providerIsBeingAsked && o.allows(step, resolution.Settled) {
				t = t.offering(Resolution(resolution.Name), o.correctStep(name, resolution.Settled, correction))
			}
		}
		troubles = append(troubles, t)
	}
	return troubles
}

// allows has the conditions that lie in the order, and not in the step's own trouble.
func (o *Order) allows(step *saga.Step, settled message.Result) bool {
	switch report := o.Progress[step.Name]; {
	case settled == message.UndoRefused:
		// A person may let a refusal stand only if no other step waits for that undo.
		return !report.Accepted && (o.Status == Fulfilled || report.Overruled)
	case step == saga.Shipping:
		return !o.unitsHaveMoved() || o.Status != Fulfilled
	}
	return true
}

func (o *Order) correctStep(step message.Step, settled message.Result, correction saga.Correction) remedy {
	return func(word ResolveRequest, now time.Time) []message.Message {
		report := o.Progress[step]
		if correction == saga.GiveUp && report.Pending() { // The step has the order in hand, so it must hear of this by its undo.
			effect, _ := o.Answer(Answer{Step: step, Result: message.Refused, Detail: word.detail(), Undo: true}, now)
			return effect.Messages
		}
		report.Accepted = report.Accepted || correction == saga.Accept
		o.Progress[step] = report
		resolved := message.Fact{Type: message.OrderResolved, Step: step, Settled: settled, InDoubt: report.Doubt(), Detail: word.detail()}
		return o.advance(now, resolved).Messages
	}
}

// Resolutions lists those that fit the order now.
func (o *Order) Resolutions() (fitting []Resolution) {
	add := func(resolutions ...Resolution) {
		for _, resolution := range resolutions {
			if !slices.Contains(fitting, resolution) {
				fitting = append(fitting, resolution)
			}
		}
	}
	for _, t := range o.troubles() {
		for _, f := range t.offers {
			add(f.resolution)
		}
	}
	add(o.parcelResolutions()...)
	if o.mayRecordLostMovements() {
		add(Recorded)
	}
	if o.Suspect() {
		add(Cleared)
	}
	return fitting
}

// Choice is a resolution that the order would accept.
type Choice struct {
	Resolution Resolution
	// About is the step or the refund that the resolution is about. Which repeats it if the resolution fits several, and is empty otherwise.
	About, Which string
	// Stake is the money that the resolution is about. It is zero if there is none.
	Stake money.Money
}

// Choices lists each call of Resolve that would be accepted now.
func (o *Order) Choices() (choices []Choice) {
	troubles := o.troubles()
	for _, resolution := range o.Resolutions() {
		fitting := slices.DeleteFunc(slices.Clone(troubles), func(t trouble) bool { return t.remedyFor(resolution) == nil })
		for _, t := range fitting {
			if choices = append(choices, Choice{Resolution: resolution, About: t.which(), Stake: o.money(t.stake)}); len(fitting) > 1 {
				choices[len(choices)-1].Which = t.which()
			}
		}
		if len(fitting) == 0 {
			choices = append(choices, Choice{Resolution: resolution})
		}
	}
	return choices
}

// ErrUnfitting is an action that does not fit the state that the order is in.
var ErrUnfitting = aftersale.ErrUnfitting

// Resolve passes a person's word to the step or the operation that it concerns.
func (o *Order) Resolve(word ResolveRequest, now time.Time) (Effect, error) {
	switch resolution := word.Resolution; {
	case resolution == Cleared && o.Suspect(): // The fact names no step, so none acts on it.
		return o.advance(now, message.Fact{Type: message.OrderResolved, Detail: word.detail()}), nil
	case resolution == Recorded && o.mayRecordLostMovements():
		o.acceptLostMovements()
		return o.advance(now, message.Fact{Type: message.LostMovementsAccepted, Detail: word.detail()}), nil
	case slices.Contains(o.parcelResolutions(), resolution):
		return o.resolveParcels(resolution, word.Note, now), nil
	}
	fitting := slices.DeleteFunc(o.troubles(), func(t trouble) bool {
		return t.remedyFor(word.Resolution) == nil || (word.Which != "" && word.Which != string(t.step) && word.Which != t.which())
	})
	switch {
	case len(fitting) == 0:
		return Effect{}, o.whyNoResolutionFits()
	case len(fitting) > 1 && fitting[0].which() != fitting[len(fitting)-1].which():
		return Effect{}, fmt.Errorf("%w: both %s and %s are stuck, so say which step or refund is meant", ErrUnfitting,
			fitting[0].which(), fitting[len(fitting)-1].which())
	}
	if err := o.checkReference(word, fitting[0].stake); err != nil {
		return Effect{}, err
	}
	messages := fitting[0].remedyFor(word.Resolution)(word, now)
	if fitting[0].name == nil && fitting[0].step != "" { // A step's remedy has advanced the order.
		return Effect{Changed: true, Messages: messages}, nil
	}
	return o.advance(now).after(messages), nil
}

// checkReference refuses the reference of a refund that the order has already, unless that can be the refund which the person means.
func (o *Order) checkReference(word ResolveRequest, stake int64) error {
	known := o.Ledger.Known(payment.Refund, word.Reference)
	if known == nil || (known.Origin == payment.Reported && known.State() == payment.Succeeded && known.Size() == stake && !known.Has(payment.Same)) {
		return nil
	}
	return fmt.Errorf("%w: the refund %s has been recorded already, for %s", ErrUnfitting, word.Reference, o.money(known.Size()))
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

// flag says anew why the order needs a person, if it does.
func (o *Order) flag(now time.Time) {
	o.Attention = joinSentences(o.explainLostMovements(), o.explainTroubles(), o.explainRefusedParcels(), o.explainSuspicion())
	switch {
	case o.Attention == "":
		o.FlaggedAt = time.Time{}
	case o.FlaggedAt.IsZero():
		o.FlaggedAt = now
	}
}

func joinSentences(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), " ")
}

// maxExplanations keeps the flag of an order with many failed refunds readable.
const maxExplanations = 5

// explainTroubles says why the order's steps or its money need a person, or returns "".
func (o *Order) explainTroubles() string {
	var explanations []string
	for _, t := range o.troubles() {
		if t.explanation != "" && len(explanations) < maxExplanations {
			explanations = append(explanations, t.explanation)
		}
	}
	if len(explanations) > 0 || !o.Overdue {
		return joinSentences(explanations...)
	}
	switch position := o.position(); {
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
	default:
		return fmt.Sprintf("The cancellation is overdue: the %s service has not finished its undo.", position.Step)
	}
}
