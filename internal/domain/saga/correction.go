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
	// ActionUnknown and UndoUnknown mean that the call for the action, or for the undo, has had no clear answer for a long time.
	ActionUnknown
	UndoUnknown
	UndoRefused
	// ActionInDoubt means that a person has resolved the action as not done, but a request for it may still reach the provider.
	ActionInDoubt
	// DoneLate means that the provider did the action after a person had resolved it as not done. The action is being undone.
	DoneLate
	// LateUndoRefused means that the provider has refused to undo an action that was DoneLate.
	LateUndoRefused
)

// Resolution is an answer that a person can give for a stuck step, such as "charged", with the result that the answer stands for.
type Resolution struct {
	Name    string
	Settled message.Result
}

// Correction is the change that a person's resolution makes to a step.
type Correction int

// The corrections.
const (
	// NoCorrection means that the resolution does not apply to the step's trouble.
	NoCorrection Correction = iota
	CountAsDone
	GiveUp
	CountAsUndone
	// UndoNow undoes an action that a person had resolved as not done, and has now found to be done.
	UndoNow
	ClearDoubt
	// Accept lets a refused undo stand, and clears the order's flag.
	Accept
)

// corrections says what a resolution does, given the step's trouble and the result that the person states. The order service uses it to
// offer and accept resolutions. The step looks it up again when the resolution arrives, since a call may have ended the trouble meanwhile.
var corrections = map[Trouble]map[message.Result]Correction{
	ActionUnknown:   {message.Done: CountAsDone, message.Refused: GiveUp},
	UndoUnknown:     {message.Undone: CountAsUndone},
	UndoRefused:     {message.Undone: CountAsUndone, message.UndoRefused: Accept},
	LateUndoRefused: {message.Undone: CountAsUndone, message.UndoRefused: Accept},
	ActionInDoubt:   {message.Done: UndoNow, message.Refused: ClearDoubt},
}

// Correct returns the correction to make when a person states a result for a step that has this trouble.
func (t Trouble) Correct(settled message.Result) Correction { return corrections[t][settled] }

// Trouble derives a step's trouble from its report. The argument undoing says that the order is waiting for this step's undo, and overdue
// that the order's deadline has passed.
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
