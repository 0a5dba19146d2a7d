package order_test

import (
	"fmt"
	"testing"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
)

// lateBooking returns what the shipping service publishes when a person resolves a booking as not booked, and the carrier then makes
// that booking and refuses to cancel it.
func lateBooking(t *testing.T) (published []message.Message) {
	var record participant.Record
	decide := func(play func(*participant.Decision) error) {
		decision := participant.Begin(saga.Shipping, &record, now)
		if err := play(decision); err != nil {
			t.Fatal(err)
		}
		published = append(published, decision.Messages()...)
	}
	receive := func(fact message.Fact) {
		m := message.Message{Fact: fact, OrderID: "o", Flow: message.Orchestration, Purchase: new(purchase.Purchase)}
		decide(func(d *participant.Decision) error { return d.Receive(&m) })
	}
	answer := func(request call.Request, status call.Status) {
		decide(func(d *participant.Decision) error { d.Report(request, call.Outcome{Status: status}); return nil })
	}
	receive(message.Fact{Type: message.BookShipment})
	booking := record.Request(saga.Shipping)
	receive(message.Fact{Type: message.OrderResolved, Step: message.Shipping, Settled: message.Refused})
	answer(booking, call.Done)
	answer(record.Request(saga.Shipping), call.Refused)
	return published
}

func TestALateBookingNeverFulfilsAnOrderThatHasMissedTheEarlierFacts(t *testing.T) {
	published := lateBooking(t)
	var types []message.Type
	for _, m := range published {
		types = append(types, m.Type)
	}
	if fmt.Sprint(types) != "[ShipmentRefused StepWaiting ShipmentCancelRefused]" {
		t.Fatalf("the shipping service published %v", types)
	}
	paid := history{facts: []message.Type{message.StockReserved, message.PaymentApproved}}.messages()
	for _, flow := range []message.Flow{message.Choreography, message.Orchestration} {
		for missed := range published {
			o, _ := order.Place("o", purchase.Purchase{}, flow, saga.ReserveFirst(), now)
			for _, arrivals := range [][]message.Message{paid, published[missed:]} {
				for _, m := range arrivals {
					o.Receive(&m, now)
				}
			}
			if o.Status != order.Cancelling || o.Attention == "" || o.Facts.Has(message.OrderFulfilled) {
				t.Errorf("in %s, with %d facts missed, the order is %s, with attention %q", flow, missed, o.Status, o.Attention)
			}
		}
	}
}
