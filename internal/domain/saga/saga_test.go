package saga_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
)

var declared = []message.Step{"a", "b", "c"}

func anyPlan(t *rapid.T) saga.Plan {
	return rapid.Custom(func(t *rapid.T) saga.Plan {
		return rapid.Permutation(slices.Concat(saga.ReserveFirst(), declared)).Draw(t, "steps")[:rapid.IntRange(1, 6).Draw(t, "length")]
	}).Filter(func(plan saga.Plan) bool { return plan.Check(declared) == nil }).Draw(t, "plan")
}

func TestAPlanIsDoneInOrderAndWhatCameBeforeARefusalIsUndoneInReverse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan, progress := anyPlan(t), saga.Progress{}
		refuser := rapid.IntRange(0, len(plan)).Draw(t, "refuser")
		var done, undone saga.Plan
		position := plan.Locate(progress, false)
		for ; position.Step != ""; position = plan.Locate(progress, false) {
			step := saga.StepNamed(position.Step)
			m := message.Message{Fact: message.Fact{Type: step.Action.Done, Step: step.DeclaredName()}, Seq: progress[step.Name].Seq + 1}
			switch {
			case position.Undoing:
				m.Type, undone = step.Undo.Done, append(undone, step.Name)
			case len(done) == refuser:
				m.Type = step.Action.Refused
			default:
				done = append(done, step.Name)
			}
			if !progress.Record(&m) || progress.Record(&m) {
				t.Fatalf("%s was not news exactly once", m.Name())
			}
		}
		slices.Reverse(undone)
		if refused := refuser < len(plan); position.Undoing != refused || !slices.Equal(done, plan[:refuser]) ||
			(refused && !slices.Equal(undone, done)) {
			t.Fatalf("did %v, undid %v backwards, and ended at %+v", done, undone, position)
		}
	})
}

func TestEveryEventOfAStepTravelsOnItsTopicAndNamesIt(t *testing.T) {
	for _, step := range append(slices.Clone(saga.BuiltIn), saga.StepNamed("a")) {
		for _, event := range []message.Type{step.Action.Done, step.Action.Refused, step.Undo.Done, step.Undo.Skipped, message.StepStalled} {
			kind := saga.KindOf(&message.Fact{Type: event, Step: step.Name})
			if kind.Topic != step.Events || kind.Step != step.Name || saga.Publisher(kind.Topic) != step.Service {
				t.Errorf("%s of %s is %+v", event, step.Name, kind)
			}
		}
	}
	for _, name := range []message.Step{"", "Upper", message.Payment} {
		if kind := saga.KindOf(&message.Fact{Type: message.StepDone, Step: name}); kind.Topic != "" {
			t.Errorf("StepDone of %q is %+v", name, kind)
		}
	}
}
