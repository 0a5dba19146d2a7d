package saga

import (
	"slices"

	"ordersaga/internal/domain/message"
)

// Trouble is a way in which a step can need a person.
type Trouble int

// The troubles.
const (
	NoTrouble Trouble = iota
	// ActionUnknown and UndoUnknown are calls that have long had no clear answer.
	ActionUnknown
	UndoUnknown
	UndoRefused
	// ActionInDoubt follows a person's word that an action was not done, if a request for it may still reach the provider.
	ActionInDoubt
	// DoneLate is an action that turned out to be done after a person had given it up. It is being undone.
	DoneLate
	// LateUndoRefused is UndoRefused for an action that was DoneLate.
	LateUndoRefused
)

// Resolution is a word that a person may say about a step, and the result that it stands for.
type Resolution struct {
	Name    string
	Settled message.Result
}

// Correction is what a person's word does to a step.
type Correction int

// The corrections.
const (
	// NoCorrection means that the word does not fit.
	NoCorrection Correction = iota
	CountAsDone
	GiveUp
	CountAsUndone
	// UndoNow undoes an action that had been given up.
	UndoNow
	ClearDoubt
	// Accept lets things stand as they are, and clears the order's flag.
	Accept
)

// corrections is the state machine of a person's word. The order service reads it to offer and admit resolutions. The
// step reads it again when the word arrives, since a call may have ended its trouble in the meantime.
var corrections = map[Trouble]map[message.Result]Correction{
	ActionUnknown:   {message.Done: CountAsDone, message.Refused: GiveUp},
	UndoUnknown:     {message.Undone: CountAsUndone},
	UndoRefused:     {message.Undone: CountAsUndone, message.UndoRefused: Accept},
	LateUndoRefused: {message.Undone: CountAsUndone, message.UndoRefused: Accept},
	ActionInDoubt:   {message.Done: UndoNow, message.Refused: ClearDoubt},
}

// Correct returns what follows when a person says that a step in this trouble has had a result.
func (t Trouble) Correct(settled message.Result) Correction { return corrections[t][settled] }

// Trouble tells a step's trouble from its report. Undoing says that the order waits for this step's undo, and
// overdue that it has done so past its deadline.
func (r Report) Trouble(undoing, overdue bool) Trouble {
	stuck := r.Stalled() || (undoing && overdue)
	undoRefused := r.Result == message.UndoRefused && r.Notice == nil
	switch {
	case r.Doubt() == message.Done:
		return ActionInDoubt
	case r.HoldsNothing() && r.noticed(message.StepWaiting):
		return DoneLate
	case undoRefused && r.Overruled:
		return LateUndoRefused
	case undoRefused:
		return UndoRefused
	case !stuck:
		return NoTrouble
	case r.Result != "", r.Pending() && undoing:
		return UndoUnknown
	}
	return ActionUnknown
}

// Resolutions lists the name of every resolution of every step.
func Resolutions() (names []string) {
	for _, step := range allSteps() {
		for _, resolution := range step.Resolutions {
			if !slices.Contains(names, resolution.Name) {
				names = append(names, resolution.Name)
			}
		}
	}
	return names
}
