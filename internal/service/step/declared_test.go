package step_test

import (
	"slices"
	"testing"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/service"
	"ordersaga/internal/service/orders"
	"ordersaga/test/rig/inprocess"
)

// withSteps returns a shop whose plan has two declared steps, which share one table.
func withSteps(t *testing.T) *inprocess.Shop {
	return inprocess.New(t, inprocess.Plan("", "inventory", "credit", "payment", "licence", "shipping"))
}

// answerAt gives an outcome to one step's requests for an operation, and accepts those of the other step.
func answerAt(s *inprocess.Shop, name message.Step, operation call.Operation, outcome call.Outcome) {
	s.Provider.Script(operation, func(request call.Request) call.Outcome {
		if request.Step == name {
			return outcome
		}
		return inprocess.Accept
	})
}

func TestAStepsRefusalNamesItAndUndoesOnlyWhatCameBefore(t *testing.T) {
	s := withSteps(t)
	answerAt(s, "licence", call.Do, inprocess.Refuse)
	id := s.Buy(inprocess.Basket)
	s.Equal("the order, and the step that failed", []any{s.Status(id), s.Order(id).Saga.FailureStep}, "[CANCELLED STEP_REFUSED licence]")
	var states []string
	for _, view := range s.Order(id).StepViews() {
		states = append(states, string(view.Name)+":"+string(view.State))
	}
	s.Equal("the steps", states, "[inventory:UNDONE credit:UNDONE payment:UNDONE licence:REFUSED shipping:NOT_STARTED]")
	s.Equal("effects", s.Provider.Effects(id), "[do-credit charge refund undo-credit]")
	s.Settled()
}

func TestAStepsDataGoesToLaterStepsAndToItsOwnUndo(t *testing.T) {
	s := withSteps(t)
	answerAt(s, "credit", call.Do, call.Outcome{Status: call.Done, Data: `{"limit":5}`})
	s.Act(s.Buy(inprocess.Basket), orders.Cancel(""))
	actions, undos := s.Provider.Requests(call.Do), s.Provider.Requests(call.Undo)
	s.Equal("what credit gets", actions[0].StepData, "map[]")
	s.Equal("what licence gets", actions[1].StepData, `map[credit:{"limit":5}]`)
	s.Equal("what the last undo gets", []any{undos[1].Step, undos[1].StepData}, `[credit map[credit:{"limit":5}]]`)
	s.Equal("the keys of the two actions", s.Provider.Keys(call.Do), "2")
}

func TestAStepThatIsStuckIsFlaggedRetriedAndResolved(t *testing.T) {
	s := withSteps(t)
	answerAt(s, "credit", call.Do, inprocess.Unknown)
	id := s.Buy(inprocess.Basket)
	s.Advance(inprocess.StallAfter + inprocess.Tick)
	s.Equal("the stalled action", []any{s.Status(id), s.Order(id).Resolutions()}, "[PENDING_PAYMENT flagged [done not-done]]")
	s.Resolve(id, "done")
	s.Equal("after a person's word", s.Status(id), "FULFILLED")

	answerAt(s, "credit", call.Undo, inprocess.Refuse)
	s.Act(id, orders.Cancel(""))
	s.Equal("the refused undo", []any{s.Status(id), s.Order(id).Resolutions()}, "[CANCELLING REQUESTED flagged [undone]]")
	s.Equal("the units, which wait for that undo", s.Available("A"), "98")
	s.Provider.Always(call.Undo, inprocess.Accept)
	s.Act(id, orders.Retry(""))
	s.Equal("after the retry", []any{s.Status(id), s.Available("A")}, "[CANCELLED REQUESTED 100]")
	s.Equal("effects", s.Provider.Effects(id), "[charge do-licence book cancel undo-licence refund undo-credit]")
	s.Settled()
}

func TestACallbackEndsAStepWhoseEndpointKeepsFailing(t *testing.T) {
	s := withSteps(t)
	answerAt(s, "credit", call.Do, inprocess.Unknown)
	id := s.Buy(inprocess.Basket)
	s.Advance(inprocess.StallAfter + inprocess.Tick)
	s.Equal("before the callback", s.Status(id), "PENDING_PAYMENT flagged")
	s.Act(id, orders.Answer(order.Answer{Step: "credit", Result: message.Done}))
	s.Equal("after the callback", []any{s.Status(id), s.Provider.Effects(id)}, "[FULFILLED [charge do-licence book]]")
	s.Settled()
}

func TestAPendingStepThatIsResolvedAsNotDoneIsUndone(t *testing.T) {
	s := withSteps(t)
	answerAt(s, "credit", call.Do, inprocess.Pend)
	id := s.Buy(inprocess.Basket)
	answerAt(s, "credit", call.Do, inprocess.Unknown)
	s.Advance(inprocess.StallAfter + 2*inprocess.Tick)
	s.Equal("before the resolution", s.Status(id), "PENDING_PAYMENT flagged")
	s.Resolve(id, "not-done")
	s.Equal("after the resolution", []any{s.Order(id).Status, s.Provider.Effects(id)}, "[CANCELLED [undo-credit]]")
	s.Settled()
}

func TestAStepThatTheServerNoLongerDeclaresStallsAtOnce(t *testing.T) {
	s := withSteps(t)
	id := s.Buy(inprocess.Basket)
	s.Restart(func(settings *service.Settings) { delete(settings.Steps, "licence") })
	s.Act(id, orders.Cancel(""))
	s.Equal("without the step", []any{s.Status(id), len(s.Provider.Requests(call.Undo))}, "[CANCELLING REQUESTED flagged 0]")
	s.Restart(func(settings *service.Settings) { settings.Steps["licence"] = s.Provider })
	s.Run()
	s.Equal("with the step again", s.Status(id), "CANCELLED REQUESTED")
}

// Were the repeat to queue with the polls, one dropped request would flag its order until every other order had been polled.
func TestAPollThatFailsIsRepeatedAheadOfTheOtherPolls(t *testing.T) {
	const waiting = 160 // The first 100 polls go out at once, and the other 60 at five a second.
	s := inprocess.New(t, inprocess.Plan("", "credit"))
	s.Provider.Always(call.Do, inprocess.Pend)
	for range waiting {
		_, err := s.Orders.Place(s.Context(), "", s.Parse(inprocess.Basket))
		s.Must(err)
	}
	s.Advance(time.Second)

	var polled []string
	s.Provider.Script(call.Do, func(request call.Request) call.Outcome {
		if polled = append(polled, request.OrderID); len(polled) == 1 {
			return inprocess.Unknown
		}
		return inprocess.Pend
	})
	s.Advance(time.Second)
	s.Advance(time.Second)
	s.Equal("polls are held back", len(polled) < 20, "true")
	s.Equal("the failed poll is repeated", slices.Contains(polled[1:], polled[0]), "true")
}
