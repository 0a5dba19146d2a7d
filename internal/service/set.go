// Package service lists the services, and builds any set of them on engines that it is given.
package service

import (
	"context"
	"slices"
	"time"

	fraudrule "ordersaga/internal/domain/fraud"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/audit"
	"ordersaga/internal/service/declared"
	"ordersaga/internal/service/fraud"
	"ordersaga/internal/service/inventory"
	"ordersaga/internal/service/notification"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/service/payment"
	"ordersaga/internal/service/sales"
	"ordersaga/internal/service/shipping"
	"ordersaga/internal/service/step"
	"ordersaga/internal/store"
	"ordersaga/internal/upgrade"
)

// Schemas has each service's database, in the order in which an order's news flows through them.
var Schemas = []store.Schema{
	upgrade.WithRetiredTables(orders.Schema), inventory.Schema, upgrade.WithRetiredTables(payment.Schema), shipping.Schema, declared.Schema,
	notification.Schema, upgrade.WithRetiredTables(fraud.Schema), audit.Schema, sales.Schema,
}

// webhookBackoff is the longest wait between tries of a notification, which go on until it is delivered.
const webhookBackoff = time.Hour

// Settings is what the services take from outside.
type Settings struct {
	// Orders' Barrier is filled in if it is nil.
	Orders               orders.Config
	InventoryFailureRate float64
	Fraud                fraudrule.Rule
	Payment, Shipping    step.Provider
	// Steps has the endpoint of each declared step.
	Steps        map[message.Step]engine.Provider
	Notification engine.Provider
	Calls        engine.CallLimits
	// PaymentRate is the Rate of the payment provider's calls.
	PaymentRate float64
}

// Set is the services that one process has open. The others are nil.
type Set struct {
	Orders       *orders.Service
	Inventory    *inventory.Service
	Payment      *payment.Service
	Shipping     *step.Remote
	Steps        *declared.Service
	Notification *notification.Service
	Fraud        *fraud.Service
	Audit        *audit.Service
	Sales        *sales.Service
	Engines      []*engine.Engine
}

// NewSet binds to each engine the service that its schema names.
func NewSet(settings Settings, engines ...*engine.Engine) *Set {
	s := &Set{Engines: engines}
	if settings.Orders.Barrier == nil {
		settings.Orders.Barrier = s.ordersCaughtUp
	}
	settings.Orders.Working = func(ctx context.Context) error { return s.Ready(ctx, InSaga) }
	for _, e := range engines {
		limits := settings.Calls
		switch e.Name() {
		case orders.Schema.Service:
			s.Orders = orders.New(e, settings.Orders)
		case inventory.Schema.Service:
			s.Inventory = inventory.New(e, settings.InventoryFailureRate)
		case payment.Schema.Service:
			limits.Rate = settings.PaymentRate
			s.Payment = payment.New(e, settings.Payment, limits)
		case shipping.Schema.Service:
			s.Shipping = shipping.New(e, settings.Shipping, limits)
		case declared.Schema.Service:
			s.Steps = declared.New(e, settings.Steps, limits)
		case notification.Schema.Service:
			limits.LongestBackoff = webhookBackoff
			s.Notification = notification.New(e, settings.Notification, limits)
		case fraud.Schema.Service:
			s.Fraud = fraud.New(e, settings.Fraud)
		case audit.Schema.Service:
			s.Audit = audit.New(e)
		case sales.Schema.Service:
			s.Sales = sales.New(e)
		}
	}
	return s
}

// Engine returns the engine of a service, or nil if it is not open.
func (s *Set) Engine(name string) *engine.Engine {
	if i := slices.IndexFunc(s.Engines, func(e *engine.Engine) bool { return e.Name() == name }); i >= 0 {
		return s.Engines[i]
	}
	return nil
}

// Now is the time by the services' clock.
func (s *Set) Now() time.Time { return s.Engines[0].Now() }

// HoldsOrders reports whether a service of the saga has a row for any order.
func (s *Set) HoldsOrders(ctx context.Context, name string) (bool, error) {
	table, inSaga := map[string]*store.Spec{
		orders.Schema.Service: orders.Orders.Spec, inventory.Schema.Service: inventory.Reservations.Spec,
		payment.Schema.Service: payment.Payments.Spec, shipping.Schema.Service: shipping.Shipments.Spec,
		declared.Schema.Service: declared.Steps.Spec,
	}[name]
	if !inSaga {
		return false, nil
	}
	rows, err := s.Engine(name).Reader().Scan(ctx, table, store.Query{Limit: 1})
	return len(rows) > 0, err
}

// InSaga tells the services that checkout needs from those that only listen.
func InSaga(name string) bool { return InEverySaga(name) || name == declared.Schema.Service }

// InEverySaga leaves out the service of declared steps, which a deployment may gain at any time.
func InEverySaga(name string) bool {
	return name == saga.OrderService || slices.ContainsFunc(saga.BuiltIn, func(step *saga.Step) bool { return step.Service == name })
}

// Ready returns nil if the bus answers, and so do the databases of the services that are picked.
func (s *Set) Ready(ctx context.Context, picked func(name string) bool) error {
	for _, e := range s.Engines {
		if picked(e.Name()) {
			if err := e.Ready(ctx); err != nil {
				return err
			}
		}
	}
	return s.Engines[0].PingBus(ctx)
}

// ordersCaughtUp covers the bus, and those outboxes that this process can see.
func (s *Set) ordersCaughtUp(ctx context.Context) error {
	return engine.Barrier(ctx, s.Engines, []*engine.Engine{s.Engine(saga.OrderService)})
}
