package order_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
)

func atApproval() *order.Order {
	o, _ := order.Place("o", purchase.Purchase{}, message.Orchestration, saga.Plan{"approval", message.Payment}, now)
	return o
}

func approvalSays(o *order.Order, event message.Type, seq int, at time.Time) order.Effect {
	return o.Receive(&message.Message{Fact: message.Fact{Type: event, Step: "approval"}, Seq: seq}, at)
}

func passesOn(effect order.Effect) bool {
	return slices.ContainsFunc(effect.Messages, func(m message.Message) bool { return m.Type == message.DoStep && m.Settled != "" })
}

func TestTheOrdersTimeoutStandsStillWhileItWaits(t *testing.T) {
	o, days := atApproval(), 72*time.Hour
	approvalSays(o, message.StepPending, 1, now.Add(timeout/2))
	if expire(o, now.Add(days)).Changed {
		t.Fatal("it expired while it waited")
	}
	approvalSays(o, message.StepDone, 2, now.Add(days))
	if expire(o, now.Add(days+timeout/2-1)).Changed || !expire(o, now.Add(days+timeout/2)).Changed {
		t.Fatal("it should have had the rest of its timeout")
	}
}

func TestACallbackThatOvertakesThePendingReplyIsKeptAndBeatsTheStepsTimeout(t *testing.T) {
	o := atApproval()
	effect, err := o.Answer(order.Answer{Step: "approval", Result: message.Done}, now)
	if err != nil || passesOn(effect) {
		t.Fatalf("got %v, %v before the step was pending", effect.Messages, err)
	}
	if !passesOn(approvalSays(o, message.StepPending, 1, now)) || !passesOn(o.Retry("", now)) {
		t.Error("the answer was not passed on, or not again")
	}
	if later := now.Add(time.Hour); o.ExpireStep("approval", time.Hour, later, later).Changed {
		t.Error("the step timed out after its answer")
	}
}

func TestACallbackAfterTheStepsTimeoutIsRefused(t *testing.T) {
	o := atApproval()
	approvalSays(o, message.StepPending, 1, now)
	o.ExpireStep("approval", time.Hour, now, now.Add(time.Hour))
	if _, err := o.Answer(order.Answer{Step: "approval", Result: message.Done}, now); !errors.Is(err, order.ErrNotWaiting) {
		t.Errorf("an order that is %s answered %v", o.Status, err)
	}
}

func TestAnAcceptedRefusalStandsAgainstAPollThatSaysOk(t *testing.T) {
	o := atApproval()
	approvalSays(o, message.StepPending, 1, now)
	if _, err := o.Answer(order.Answer{Step: "approval", Result: message.Refused}, now); err != nil {
		t.Fatal(err)
	}
	approvalSays(o, message.StepDone, 2, now)
	if o.Status != order.Cancelling || o.Reason != message.RefusedByStep || o.Saga.FailureStep != "approval" {
		t.Errorf("the order is %s, for %s at %q", o.Status, o.Reason, o.Saga.FailureStep)
	}
}
