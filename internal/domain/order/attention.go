package order

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
)

// Resolution is what a person found or settled outside the system. Each step names its own: see saga.Step.
type Resolution string

// offer is a resolution that fits one of the order's steps now.
type offer struct {
	saga.Resolution
	step       message.Step
	correction saga.Correction
}

// offers has resolutions only for steps that are themselves stuck: a step that can go on alone
// would do again what the person did by hand.
func (o *Order) offers() (offers []offer) {
	position := o.position()
	for _, step := range o.Steps() {
		report := o.Progress[step]
		if providerIsBeingAsked := report.Doubt() != "" && !report.DoubtNeedsPerson(); providerIsBeingAsked {
			continue
		}
		trouble := report.Trouble(position == saga.Position{Step: step, Undoing: true}, o.Overdue)
		for _, resolution := range saga.StepNamed(step).Resolutions {
			correction := trouble.Correct(resolution.Settled)
			if correction != saga.NoCorrection && (resolution.Settled != message.UndoRefused || o.canLetGo(report)) {
				offers = append(offers, offer{resolution, step, correction})
			}
		}
	}
	return offers
}

// canLetGo reports that a person may accept a refused undo, because no other step waits for that undo.
func (o *Order) canLetGo(report saga.Report) bool {
	return !report.Accepted && (o.Status == Fulfilled || report.Overruled)
}

// Resolutions lists those that fit the order now.
func (o *Order) Resolutions() (fitting []Resolution) {
	for _, offer := range o.offers() {
		if name := Resolution(offer.Name); !slices.Contains(fitting, name) {
			fitting = append(fitting, name)
		}
	}
	return fitting
}

// ErrUnfitting is an action that does not fit the state that the order is in.
var ErrUnfitting = errors.New("this does not fit the order as it stands")

// Resolve passes a person's word to the step that it concerns. The step may be "" unless the word fits several.
func (o *Order) Resolve(resolution Resolution, step message.Step, note string, now time.Time) (Effect, error) {
	fitting := slices.DeleteFunc(o.offers(), func(f offer) bool { return f.Name != string(resolution) || (step != "" && f.step != step) })
	switch {
	case len(fitting) == 0:
		return Effect{}, o.whyNoResolutionFits()
	case len(fitting) > 1:
		return Effect{}, fmt.Errorf("%w: both %s and %s are stuck, so say which step is meant", ErrUnfitting, fitting[0].step, fitting[1].step)
	}
	chosen := fitting[0]
	report := o.Progress[chosen.step]
	if chosen.correction == saga.Accept {
		report.Accepted = true
		o.Progress[chosen.step] = report
	}
	detail := "resolved as " + chosen.Name
	if note != "" {
		detail += ": " + note
	}
	resolved := message.Fact{Type: message.OrderResolved, Step: chosen.step, Settled: chosen.Settled, InDoubt: report.Doubt(), Detail: detail}
	return o.advance(now, resolved), nil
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
	o.Attention = o.explainTrouble()
	switch {
	case o.Attention == "":
		o.FlaggedAt = time.Time{}
	case o.FlaggedAt.IsZero():
		o.FlaggedAt = now
	}
}

// explainTrouble says why the order needs a person, or returns "".
func (o *Order) explainTrouble() string {
	var explanations []string
	position := o.position()
	for _, step := range o.Steps() {
		undoing := position == saga.Position{Step: step, Undoing: true}
		if explanation := saga.StepNamed(step).Explain(o.Progress[step], undoing, o.Amount()); explanation != "" {
			explanations = append(explanations, explanation)
		}
	}
	switch {
	case len(explanations) > 0 || !o.Overdue:
		return strings.Join(explanations, " ")
	case position.DeclaredStep() != "":
		return fmt.Sprintf("The cancellation is overdue: the step %s has not finished its undo.", position.Step)
	}
	return fmt.Sprintf("The cancellation is overdue: the %s service has not finished its undo.", position.Step)
}
