// Package books owns the rules by which the services' separate records must agree.
package books

import (
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/domain/sales"
)

// Violation is a broken rule, about an order, a SKU, or an hour's sales, which has neither.
type Violation struct {
	OrderID string `json:"orderId,omitempty"`
	SKU     string `json:"sku,omitempty"`
	Rule    string `json:"rule"`
	Detail  string `json:"detail"`
}

// Entry is a fact as the audit trail has it.
type Entry struct {
	OrderID string
	Service string
	// Step is set for a fact of a declared step.
	Step message.Step
	Type message.Type
	Seq  int
}

// Records is all that the services hold under one order id. Any part may be missing.
type Records struct {
	OrderID string
	Order   *order.Order
	Saga    *saga.Saga
	Steps   map[message.Step]*participant.Record
	// Charge is the payment's amount as its own columns have it.
	Charge   money.Money
	Audit    []Entry
	Notified []message.Type
	Sale     *sales.Sale
}

// NewRecords returns the records of an order that no service has heard of.
func NewRecords(orderID string) *Records {
	return &Records{OrderID: orderID, Steps: map[message.Step]*participant.Record{}}
}

// WithoutPurchases returns a copy that lacks the purchase, of which each service has its own. A stored
// purchase never changes, so what is left is small and still shows whether anything has happened to the order.
func (r *Records) WithoutPurchases() *Records {
	light := *r
	if r.Order != nil {
		light.Order = new(*r.Order)
		light.Order.Purchase = purchase.Purchase{}
	}
	light.Steps = make(map[message.Step]*participant.Record, len(r.Steps))
	for step, record := range r.Steps {
		light.Steps[step] = new(*record)
		light.Steps[step].Purchase, light.Steps[step].EarlierData = nil, nil
	}
	if r.Sale != nil {
		light.Sale = new(*r.Sale)
		light.Sale.Items = nil
	}
	return &light
}

func (r *Records) state(step message.Step) participant.State {
	if record := r.Steps[step]; record != nil {
		return record.State
	}
	return "absent"
}
