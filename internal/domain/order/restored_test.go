package order_test

import (
	"testing"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
)

func TestARestoredOrderIsTurnedBackOnlyOnceItHasCaughtUp(t *testing.T) {
	for name, c := range map[string]struct {
		facts []message.Type
		want  order.Status
	}{
		"nothing has been heard":    {nil, order.PendingStock},
		"it is paid":                {[]message.Type{message.StockReserved, message.PaymentApproved}, order.Paid},
		"it is shipped":             {[]message.Type{message.StockReserved, message.PaymentApproved, message.ShipmentBooked}, order.Cancelling},
		"its provider is down":      {[]message.Type{message.StockReserved, message.StepStalled}, order.PendingPayment},
		"it waits for the customer": {[]message.Type{message.StockReserved, message.StepWaiting}, order.Cancelling},
	} {
		for cause, strike := range map[string]func(*order.Order){
			"a request": func(o *order.Order) { o.CancelOnceCaughtUp(message.Requested, "", now) },
			"fraud": func(o *order.Order) {
				o.Receive(&message.Message{Fact: message.Fact{Type: message.FraudDetected}}, now)
			},
			"the deadline": func(o *order.Order) { o.Expire(time.Minute, now, now) },
		} {
			o, _ := order.Place("o", purchase.Purchase{}, message.Choreography, nil, now)
			o.Restored = true
			strike(o)
			for _, kind := range c.facts {
				o.Receive(&message.Message{Fact: message.Fact{Type: kind, Step: message.Payment}, Seq: 1}, now)
				o.Resume(now)
			}
			want := c.want
			if o.Expire(time.Minute, now, now); cause == "the deadline" && o.Facts.Has(message.OrderFulfilled) {
				want = order.Fulfilled // A deadline is not kept for later.
			}
			if o.Status != want {
				t.Errorf("after %s, if %s, the order is %s and not %s", cause, name, o.Status, want)
			}
		}
	}
}
