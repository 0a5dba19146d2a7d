// Package inventory is the service that keeps stock, and reserves it for orders.
package inventory

import (
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/inventory"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/step"
)

// Service is the inventory service.
type Service struct {
	engine      *engine.Engine
	failureRate float64
}

// New binds the service to its engine. It refuses the given share of orders, for drills.
func New(e *engine.Engine, failureRate float64) *Service {
	s := &Service{engine: e, failureRate: failureRate}
	e.Read(participant.Reads(saga.Inventory), s.handle)
	return s
}

func (s *Service) handle(m *message.Message) *engine.Task {
	if !participant.Concerns(saga.Inventory, m) {
		return nil
	}
	return &engine.Task{
		Need: func(b *engine.Batch) {
			if !Reservations.Need(b.Rows, m.OrderID) {
				return
			}
			bought := m.Purchase
			if row := Reservations.Get(b.Rows, m.OrderID); row != nil {
				bought = row.Purchase
			}
			if bought != nil {
				for _, line := range bought.Items {
					Products.Need(b.Rows, line.SKU)
				}
			}
		},
		Decide: func(b *engine.Batch) {
			row := step.Load(b, Reservations, m.OrderID)
			decision := participant.Begin(saga.Inventory, &row.Record, b.Now)
			if err := decision.Receive(m); err != nil {
				b.Reject(err)
				return
			}
			// The stock is in this database, so the step's call is answered on the spot.
			if request := row.Request(saga.Inventory); request.Key != "" {
				decision.Report(request, s.move(b, request))
			}
			if decision.Changed() {
				Reservations.Put(b.Rows, row)
				b.Publish(decision.Messages()...)
			}
		},
	}
}

func (s *Service) move(b *engine.Batch, request call.Request) call.Outcome {
	shelf := func(sku string) *inventory.Product { return Products.Get(b.Rows, sku) }
	move := inventory.Release
	if request.Operation == call.Reserve {
		if request.Drilled(s.failureRate) {
			return call.Drill()
		}
		move = inventory.Reserve
	}
	outcome := move(shelf, request.Purchase.Items)
	if outcome.Status == call.Done {
		for _, line := range request.Purchase.Items {
			Products.Put(b.Rows, shelf(line.SKU))
		}
	}
	return outcome
}
