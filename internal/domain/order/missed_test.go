package order_test

import (
	"fmt"
	"slices"
	"testing"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
)

// lateBooking returns what the shipping service publishes when a person resolves a booking as not booked, and the carrier then makes
// that booking. The carrier answers the request to cancel the booking with cancelAnswer.
func lateBooking(t *testing.T, cancelAnswer call.Status) (published []message.Message) {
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
	answer(record.Request(saga.Shipping), cancelAnswer)
	return published
}

// paidOrderAfter returns an order that has its stock and its payment, and has then received the messages.
func paidOrderAfter(flow message.Flow, messages []message.Message) *order.Order {
	o, _ := order.Place("o", purchase.Purchase{}, flow, saga.ReserveFirst(), now)
	paid := history{facts: []message.Type{message.StockReserved, message.PaymentApproved}}.messages()
	for _, m := range slices.Concat(paid, messages) {
		o.Receive(&m, now)
	}
	return o
}

func TestAnOrderThatMissedARefusalIsStillCancelledAfterALateBooking(t *testing.T) {
	for answer, last := range map[call.Status]message.Type{call.Refused: message.ShipmentCancelRefused, call.Done: message.ShipmentCancelled} {
		published := lateBooking(t, answer)
		var types []message.Type
		for _, m := range published {
			types = append(types, m.Type)
		}
		if !slices.Equal(types, []message.Type{message.ShipmentRefused, message.StepWaiting, last}) {
			t.Fatalf("the shipping service published %v", types)
		}
		for _, flow := range []message.Flow{message.Choreography, message.Orchestration} {
			for missed := range published {
				t.Run(fmt.Sprintf("%s/%s/%d missed", last, flow, missed), func(t *testing.T) {
					o := paidOrderAfter(flow, published[missed:])
					if o.Status != order.Cancelling || o.Facts.Has(message.OrderFulfilled) || (o.Attention != "") != (answer == call.Refused) {
						t.Errorf("the order is %s, with attention %q", o.Status, o.Attention)
					}
					if o.Reason != message.ShippingRefused || (o.Saga != nil && o.Saga.FailureReason != o.Reason) {
						t.Errorf("the order's reason is %q, and its saga is %+v", o.Reason, o.Saga)
					}
					if got, want := o.Progress[message.Shipping], paidOrderAfter(flow, published).Progress[message.Shipping]; got != want {
						t.Errorf("the step's report is %+v, but with no fact missed it is %+v", got, want)
					}
				})
			}
		}
	}
}
