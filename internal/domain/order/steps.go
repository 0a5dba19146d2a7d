package order

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/domain/document"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
)

// StepState is how far one step has got with an order, as the API shows it.
type StepState string

// The states of a step.
const (
	StepNotStarted  StepState = "NOT_STARTED"
	StepDoing       StepState = "DOING"
	StepPending     StepState = "PENDING"
	StepDone        StepState = "DONE"
	StepRefused     StepState = "REFUSED"
	StepSkipped     StepState = "SKIPPED"
	StepUndoing     StepState = "UNDOING"
	StepUndone      StepState = "UNDONE"
	StepUndoRefused StepState = "UNDO_REFUSED"
)

// StepStates lists every state of a step.
var StepStates = [...]StepState{
	StepNotStarted, StepDoing, StepPending, StepDone, StepRefused, StepSkipped, StepUndoing, StepUndone, StepUndoRefused,
}

// StepView is what the order shows of one step.
type StepView struct {
	Name      message.Step    `json:"name"`
	State     StepState       `json:"state"`
	Reference string          `json:"reference,omitempty"`
	Data      document.Object `json:"data,omitempty"`
	Detail    string          `json:"detail,omitempty"`
}

// StepViews describes each step of the plan.
func (o *Order) StepViews() []StepView {
	position, views := o.position(), make([]StepView, len(o.Steps()))
	for i, step := range o.Steps() {
		report := o.Progress[step]
		views[i] = StepView{
			Name: step, State: stepState(report, step == position.Step, position.Undoing),
			Reference: report.Reference, Data: report.Data, Detail: report.Detail,
		}
		if report.Notice != nil {
			views[i].Detail = report.Notice.Detail
		}
	}
	return views
}

func stepState(report saga.Report, current, undoing bool) StepState {
	switch {
	case report.Result == message.Refused:
		return StepRefused
	case report.Skipped:
		return StepSkipped
	case report.Result == message.Undone:
		return StepUndone
	case report.Result == message.UndoRefused && report.Notice == nil:
		return StepUndoRefused
	case report.Result == message.UndoRefused, current && undoing:
		return StepUndoing
	case report.Result == message.Done:
		return StepDone
	case report.Pending():
		return StepPending
	case current:
		return StepDoing
	}
	return StepNotStarted
}

// Answer is the result of a pending step, from its callback or from a person.
type Answer struct {
	Step message.Step
	// Result is Done or Refused.
	Result    message.Result
	Detail    string
	Reference string
	Data      document.Object
	// Undo is set with a refusal that did not come from the step itself. The step's undo is then called, so that the step stops its work.
	Undo bool
}

// Why an Answer is refused.
var (
	ErrNoStep     = errors.New("the order's plan has no declared step of this name")
	ErrNotWaiting = errors.New("the order is not waiting at this step")
)

// Answer ends the declared step that the order is waiting at. The first answer counts, and repeating it is harmless.
//
// A callback can arrive before the step's own reply of "pending". The answer is then kept in the order's facts, and passed on to the step
// once that reply has come or the call has stalled. If the step's own reply is a refusal, the refusal wins.
func (o *Order) Answer(answer Answer, now time.Time) (Effect, error) {
	if !slices.Contains(o.Steps().DeclaredSteps(), answer.Step) {
		return Effect{}, ErrNoStep
	}
	switch earlier := o.answerTo(answer.Step).Settled; {
	case earlier == message.Done && o.Progress[answer.Step].Result == message.Refused:
		return Effect{}, fmt.Errorf("%w: the step itself has refused the order", ErrNotWaiting)
	case earlier == answer.Result, earlier == "" && o.Progress[answer.Step].Result == answer.Result && o.statusFits(answer):
		return Effect{}, nil
	case earlier != "":
		return Effect{}, fmt.Errorf("%w: the step has been answered as %s", ErrNotWaiting, earlier)
	case o.position() != saga.Position{Step: answer.Step}:
		state := o.StepViews()[slices.Index(o.Steps(), answer.Step)].State
		return Effect{}, fmt.Errorf("%w: the order is %s and the step is %s", ErrNotWaiting, o.Status, state)
	}
	facts := []message.Fact{{
		Type: message.StepAnswered, Step: answer.Step, Settled: answer.Result,
		Detail: answer.Detail, Data: answer.Data, ProviderReference: answer.Reference,
	}}
	if answer.Result == message.Refused && answer.Undo {
		o.Reason = message.RefusedByStep
		facts = append(facts, message.Fact{Type: message.CancellationRequested, Reason: o.Reason, Detail: answer.Detail})
	}
	return o.advance(now, facts...), nil
}

// statusFits is false for an answer of "done" that arrives after the order's cancellation has begun. The caller then gets an error, and
// not a success for a step that is about to be undone.
func (o *Order) statusFits(answer Answer) bool {
	return answer.Result == message.Refused || !o.cancellationBegun()
}

// answerTo returns the answer that was accepted for a step, or the zero Fact.
func (o *Order) answerTo(step message.Step) message.Fact {
	for _, fact := range o.Facts {
		if fact.Type == message.StepAnswered && fact.Step == step {
			return fact
		}
	}
	return message.Fact{}
}

func (o *Order) hasAnswerToPassOn(position saga.Position) bool {
	report := o.Progress[position.Step]
	waits := report.Pending() || (report.Result == "" && report.Stalled())
	return !position.Undoing && waits && o.answerTo(position.Step).Settled != ""
}

// completeDoStep adds the earlier steps' data to a DoStep command. It also adds the callback's answer, if the step is waiting for that.
func (o *Order) completeDoStep(command *message.Message, position saga.Position) {
	command.EarlierData = map[message.Step]document.Object{}
	for _, earlier := range o.Steps()[:slices.Index(o.Steps(), position.Step)] {
		if data := o.Progress[earlier].Data; data != "" {
			command.EarlierData[earlier] = data
		}
	}
	if o.hasAnswerToPassOn(position) {
		answer := o.answerTo(position.Step)
		// This DoStep carries the callback's answer. It follows the DoStep that began the step, so it needs a message id of its own.
		command.Seq++
		command.Settled, command.Detail, command.Data = answer.Settled, answer.Detail, answer.Data
		command.ProviderReference = answer.ProviderReference
	}
}
