package demo

import (
	"context"
	"fmt"

	"ordersaga/internal/api"
	"ordersaga/internal/api/client"
	"ordersaga/internal/bus"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/wire"
)

// This file leaves work on the console's lists for a visitor to do, and clears away what is left of it at the end.

// malformedOrders are what another program might have written to the orders topic. A visitor can correct and replay them.
var malformedOrders = []string{
	`{"orderId":"payments-41","customerId":"walk-in-1","items":[{"sku":"SKU-D","quantity":0,"unitPrice":6.75}]}`,
	`{"orderId":"payments-42","items":[{"sku":"SKU-B","quantity":2,"unitPrice":2.50}]}`,
}

// parkMalformedOrders stores the dead letters itself, since a record that a service parks puts a warning into the demo's output.
func parkMalformedOrders(ctx context.Context, e *engine.Engine) error {
	return e.Do(ctx, "park the demo's malformed orders", &engine.Task{Decide: func(b *engine.Batch) {
		for n, value := range malformedOrders {
			_, problem := wire.ParseMessage(message.Orders, []byte(value), e.Currencies)
			key := wire.OrderIDIn([]byte(value))
			engine.DeadLetters.Put(b.Rows, &engine.DeadLetter{
				ID: fmt.Sprint(e.Name(), "-sample", n+1), Topic: message.Orders, Reason: problem.Error(), Key: key, ParkedAt: b.Now,
				Record: bus.Record{Topic: message.Orders, Key: []byte(key), Value: []byte(value), Time: b.Now},
			})
		}
	}})
}

// placeForApproval places orders on account that nobody in the demo answers.
func placeForApproval(ctx context.Context, server *client.Client) error {
	for n, customer := range []string{"northside-school", "harbour-office", "mill-lane-studio"} {
		draft := purchase.Draft{
			CustomerID: customer, Email: customer + "@example.com", Reference: fmt.Sprint("TRADE-", 101+n), Channel: "demo",
			ShippingAddress: []byte(sampleAddress), Plan: onAccountPlan, Items: []purchase.Line{onSale[n].line(20)},
		}
		if _, err := server.Place(ctx, "", draft); err != nil {
			return err
		}
	}
	return nil
}

// clearLists discards the dead letters and cancels the orders that still wait for approval, so that the books can settle.
func clearLists(ctx context.Context, server *client.Client) error {
	letters, err := client.Collect(func(paging api.Paging) (api.List[api.DeadLetter], error) { return server.DeadLetters(ctx, paging) })
	if err != nil {
		return err
	}
	for _, letter := range letters {
		if _, err := server.Discard(ctx, []string{letter.ID}); err != nil {
			return err
		}
	}
	waiting, err := client.Collect(func(paging api.Paging) (api.List[api.Order], error) {
		return server.Orders(ctx, orders.Filter{AtStep: approvalStep}, paging)
	})
	for _, o := range waiting {
		if _, err := server.Cancel(ctx, o.OrderID, "the demo has ended"); err != nil {
			return err
		}
	}
	return err
}
