package audit_test

import (
	"testing"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/audit"
	"ordersaga/internal/store/memory"
)

func TestTwoStepsFactsOfOneTypeAndNumberAreBothKeptOnce(t *testing.T) {
	e, trail := open(memory.New(audit.Schema))
	ids := map[string]bool{}
	for _, step := range []message.Step{message.Payment, message.Shipping, message.Payment} {
		stalled := saga.Subject{OrderID: "o"}.Message(message.Fact{Type: message.StepStalled, Step: step, Time: engine.Clock()}, 1)
		if err := e.Receive(t.Context(), []bus.Record{{Message: &stalled}}); err != nil {
			t.Fatal(err)
		}
		ids[stalled.ID()] = true
	}
	page, err := trail.List(t.Context(), audit.Filter{OrderID: "o"}, nil, 10)
	if err != nil || len(page.Items) != 2 || len(ids) != 2 {
		t.Errorf("the trail has %d events (%v), and the ids are %v; want two of each", len(page.Items), err, ids)
	}
}
