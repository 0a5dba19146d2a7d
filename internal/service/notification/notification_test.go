package notification_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/notification"
	"ordersaga/internal/store/memory"
)

type recipient struct{ received []call.Request }

func (r *recipient) Call(_ context.Context, request call.Request) call.Outcome {
	r.received = append(r.received, request)
	return call.Outcome{Status: call.Done}
}

func TestAnOrderOfHistoryIsNoNewsButItsReturnIsAndHasItsLines(t *testing.T) {
	e := engine.New(engine.Config{
		Schema: notification.Schema, Store: memory.New(notification.Schema), Now: engine.Clock, Log: slog.New(slog.DiscardHandler),
	})
	shop := new(recipient)
	service := notification.New(e, shop, engine.CallLimits{Timeout: time.Minute, Workers: 4})
	bought := &purchase.Purchase{Draft: purchase.Draft{Items: []purchase.Line{{SKU: "MUG", Quantity: 2}}, History: new(purchase.History)}}
	fulfilled := saga.Subject{OrderID: "o", Purchase: bought}.Message(message.Fact{Type: message.OrderFulfilled}, 1)
	returned := saga.Subject{OrderID: "o", Part: "r1", Purchase: bought.WithoutLines()}.Message(message.Fact{Type: message.OrderReturned}, 1)
	returned.Entry = &aftersale.Entry{Kind: aftersale.Return}
	if err := e.Receive(t.Context(), []bus.Record{{Message: &fulfilled}, {Message: &returned}}); err != nil {
		t.Fatal(err)
	}
	caller := e.Callers()[0]
	if _, err := caller.Claim(t.Context()); err != nil {
		t.Fatal(err)
	}
	for job := caller.Next(); job != nil; job = caller.Next() {
		caller.Perform(t.Context(), job)
	}

	if got := shop.received; len(got) != 1 || got[0].Operation != call.NotifyReturned || len(got[0].Purchase.Items) != 1 {
		t.Errorf("the shop has received %+v", got)
	}
	if listed, err := service.OfOrder(t.Context(), "o"); err != nil || len(listed) != 1 || listed[0].Type != message.OrderReturned {
		t.Errorf("the order's notifications are %+v (%v)", listed, err)
	}
}
