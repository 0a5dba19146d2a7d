package order_test

import (
	"iter"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
)

var now = time.Unix(1e9, 0)

type history struct {
	name      string
	cancelled bool
	facts     []message.Type
	status    order.Status
	reason    message.Reason
	flagged   bool
}

var histories = []history{
	{name: "fulfilled", facts: []message.Type{message.StockReserved, message.PaymentApproved, message.ShipmentBooked}, status: order.Fulfilled},
	{name: "no stock", facts: []message.Type{message.StockRejected}, status: order.Cancelled, reason: message.OutOfStock},
	{name: "declined", facts: []message.Type{message.StockReserved, message.PaymentFailed, message.StockReleased}, status: order.Cancelled, reason: message.PaymentDeclined},
	{name: "not shipped", status: order.Cancelled, reason: message.ShippingRefused, facts: []message.Type{
		message.StockReserved, message.PaymentApproved, message.ShipmentRefused, message.PaymentRefunded, message.StockReleased}},
	{name: "cancelled late", cancelled: true, status: order.Cancelled, reason: message.Requested, facts: []message.Type{
		message.StockReserved, message.PaymentApproved, message.ShipmentBooked, message.ShipmentCancelled, message.PaymentRefunded, message.StockReleased}},
	{name: "cancelled too late", cancelled: true, status: order.Fulfilled, reason: message.Requested, flagged: true, facts: []message.Type{
		message.StockReserved, message.PaymentApproved, message.ShipmentBooked, message.ShipmentCancelRefused}},
	{name: "refund failed later", status: order.Cancelling, reason: message.ShippingRefused, flagged: true, facts: []message.Type{
		message.StockReserved, message.PaymentApproved, message.ShipmentRefused, message.PaymentRefunded, message.StockReleased, message.RefundFailed}},
}

func (h history) messages() []message.Message {
	var messages []message.Message
	seqs := map[message.Step]int{}
	for _, kind := range h.facts {
		fact := message.Fact{Type: kind}
		if saga.KindOf(&fact).Result == message.Refused {
			fact.Reason = h.reason
		}
		seqs[saga.KindOf(&fact).Step]++
		messages = append(messages, message.Message{Fact: fact, Seq: seqs[saga.KindOf(&fact).Step]})
	}
	return messages
}

func (h history) play(t rapid.TB, flow message.Flow, arrivals []message.Message) {
	o, effect := order.Place("o", purchase.Purchase{}, flow, saga.ReserveFirst(), now)
	sent := effect.Messages
	if h.cancelled {
		sent = append(sent, o.Cancel(message.Requested, "", now).Messages...)
	}
	for _, m := range arrivals {
		sent = append(sent, o.Receive(&m, now).Messages...)
		if o.Status == order.Fulfilled && h.status != order.Fulfilled {
			t.Fatalf("%s in %s: fulfilled on the way, by %v", h.name, flow, arrivals)
		}
	}
	if o.Status != h.status || o.Reason != h.reason || (o.Attention != "") != h.flagged || !o.Consistent() {
		t.Fatalf("%s in %s: ended %s, %q, %q after %v", h.name, flow, o.Status, o.Reason, o.Attention, arrivals)
	}
	ends := slices.DeleteFunc(sent, func(m message.Message) bool {
		return m.Type != message.OrderFulfilled && m.Type != message.OrderCancelled
	})
	if len(ends) > 1 || len(ends) == 0 && h.status.Final() {
		t.Fatalf("%s in %s: published %v", h.name, flow, ends)
	}
}

func permutations[T any](items []T) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		if len(items) == 0 {
			yield(nil)
		}
		for i, first := range items {
			for rest := range permutations(slices.Concat(items[:i], items[i+1:])) {
				if !yield(append(rest, first)) {
					return
				}
			}
		}
	}
}

var flows = []message.Flow{message.Choreography, message.Orchestration}

func TestEventsInEveryOrderEachTwiceGiveTheSameOrder(t *testing.T) {
	for _, h := range histories {
		for _, flow := range flows {
			for arrivals := range permutations(h.messages()) {
				h.play(t, flow, slices.Concat(arrivals, arrivals))
			}
		}
	}
}

func TestDuplicatesAnywhereChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := rapid.SampledFrom(histories).Draw(t, "history")
		arrivals := rapid.Permutation(slices.Repeat(h.messages(), 3)).Draw(t, "arrivals")
		h.play(t, rapid.SampledFrom(flows).Draw(t, "flow"), arrivals)
	})
}

const timeout = time.Minute

// expire applies the deadline of a service that has never been down.
func expire(o *order.Order, at time.Time) order.Effect {
	return o.Expire(timeout, at.Add(-timeout), at)
}

func TestTheDeadlineCancelsThenFlagsAndBacksOff(t *testing.T) {
	o, _ := order.Place("o", purchase.Purchase{}, message.Choreography, nil, now)
	if expire(o, now.Add(timeout-1)).Changed {
		t.Fatal("it expired early")
	}
	effect := expire(o, now.Add(timeout))
	if o.Reason != message.Timeout || o.Attention != "" || effect.Messages[0].Type != message.CancellationRequested {
		t.Fatalf("got %+v after %v", o, effect.Messages)
	}
	if expire(o, now.Add(2*timeout)); o.Attention == "" || o.Redrives != 2 {
		t.Fatalf("a stuck undo was not flagged and driven again: %+v", o)
	}
	if expire(o, now.Add(3*timeout)).Changed || !expire(o, now.Add(4*timeout)).Changed {
		t.Fatal("the third redrive should come two timeouts after the second")
	}
}

func TestABookingThatLandsAfterItWasCalledOffNeverFulfilsTheOrder(t *testing.T) {
	o, _ := order.Place("o", purchase.Purchase{}, message.Choreography, nil, now)
	o.Cancel(message.Requested, "", now)
	for _, m := range (history{facts: []message.Type{message.StockReserved, message.PaymentApproved, message.ShipmentCancelled, message.ShipmentCancelRefused}}).messages() {
		o.Receive(&m, now)
	}
	if o.Status != order.Cancelling || o.Attention == "" {
		t.Errorf("the order is %s, with attention %q, while its refund is under way", o.Status, o.Attention)
	}
}

func TestAnOrderIsCancellingWhileTheCarrierIsAskedAgain(t *testing.T) {
	tooLate := []message.Type{message.StockReserved, message.PaymentApproved, message.ShipmentBooked, message.ShipmentCancelRefused}
	for answer, want := range map[message.Type]order.Status{message.ShipmentCancelRefused: order.Fulfilled, message.ShipmentCancelled: order.Cancelling} {
		o, _ := order.Place("o", purchase.Purchase{}, message.Choreography, saga.ReserveFirst(), now)
		o.Cancel(message.Requested, "", now)
		facts := history{facts: slices.Concat(tooLate, []message.Type{answer})}.messages()
		for i := range tooLate {
			o.Receive(&facts[i], now)
		}
		for range 2 { // The first retry may be lost on its way.
			asks := slices.ContainsFunc(o.Retry("", now).Messages, func(m message.Message) bool { return m.RetryRefused })
			if !asks || o.Status != order.Cancelling || !o.Consistent() {
				t.Fatalf("after a retry the order is %s, and the carrier is asked: %v", o.Status, asks)
			}
		}
		if o.Receive(&facts[len(tooLate)], now); o.Status != want || (o.Attention != "") != (want == order.Fulfilled) {
			t.Errorf("after %s the order is %s, with the flag %q", answer, o.Status, o.Attention)
		}
	}
}
