// Package shipping is the service that books and cancels shipments.
package shipping

import (
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/step"
)

// Shipments has a row for each order that reached the step, or was kept from it.
var Shipments = step.NewRemoteTable("shipments")

// Schema is the service's database.
var Schema = engine.NewSchema("shipping", Shipments.Spec)

// New binds the service to its engine.
func New(e *engine.Engine, carrier step.Provider, limits engine.CallLimits) *step.Remote {
	return step.Serve(e, saga.Shipping, Shipments, carrier, limits)
}
