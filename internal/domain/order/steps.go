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

// StepState is how far one step has got with an order, in the shop's words.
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

func stepState(report saga.Report, current, turningBack bool) StepState {
	switch {
	case report.Result == message.Refused:
		return StepRefused
	case report.Skipped:
		return StepSkipped
	case report.Result == message.Undone:
		return StepUndone
	case report.Result == message.UndoRefused && report.Notice == nil:
		return StepUndoRefused
	case report.Result == message.UndoRefused, current && turningBack:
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
	// Undo goes with a refusal that the step itself does not know of, and has the step's undo called.
	Undo bool
}

// Why an Answer is refused.
var (
	ErrNoStep     = errors.New("the order's plan has no declared step of this name")
	ErrNotWaiting = errors.New("the order is not waiting at this step")
)

// Answer ends the step that the order waits at. The first answer counts, and repeating it is harmless.
//
// A callback can be quicker than the step's own reply of "pending". It is then kept in the journal,
// and passed on once that reply has come, or has long failed to. A refusal by the step itself wins over it.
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

// statusFits keeps a late "ok" from being welcomed by an order that is about to undo the step.
func (o *Order) statusFits(answer Answer) bool {
	return answer.Result == message.Refused || !o.turningBack()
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

// completeDoStep gives the command the data of the earlier steps, and the step's answer if it waits for one.
func (o *Order) completeDoStep(command *message.Message, position saga.Position) {
	command.EarlierData = map[message.Step]document.Object{}
	for _, earlier := range o.Steps()[:slices.Index(o.Steps(), position.Step)] {
		if data := o.Progress[earlier].Data; data != "" {
			command.EarlierData[earlier] = data
		}
	}
	if o.hasAnswerToPassOn(position) {
		answer := o.answerTo(position.Step)
		command.Seq++ // It is a second command to the step, and needs an id of its own.
		command.Settled, command.Detail, command.Data = answer.Settled, answer.Detail, answer.Data
		command.ProviderReference = answer.ProviderReference
	}
}
