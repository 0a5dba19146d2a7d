package message

import (
	"maps"
	"slices"
)

// Type names a fact or a command.
type Type string

// What the order service and fraud detection publish. OrderRequested is never published: it is
// how an order that another program wrote to the orders topic is read.
const (
	OrderRequested        Type = "OrderRequested"
	OrderPlaced           Type = "OrderPlaced"
	CancellationRequested Type = "CancellationRequested"
	OrderRedriven         Type = "OrderRedriven"
	OrderResolved         Type = "OrderResolved"
	OrderFulfilled        Type = "OrderFulfilled"
	OrderCancelled        Type = "OrderCancelled"
	CancellationRefused   Type = "CancellationRefused"
	FraudDetected         Type = "FraudDetected"
)

// What the steps publish.
const (
	StockReserved         Type = "StockReserved"
	StockRejected         Type = "StockRejected"
	StockReleased         Type = "StockReleased"
	PaymentApproved       Type = "PaymentApproved"
	PaymentFailed         Type = "PaymentFailed"
	PaymentRefunded       Type = "PaymentRefunded"
	PaymentCancelled      Type = "PaymentCancelled"
	RefundFailed          Type = "RefundFailed"
	RefundRepeated        Type = "RefundRepeated"
	ShipmentBooked        Type = "ShipmentBooked"
	ShipmentRefused       Type = "ShipmentRefused"
	ShipmentCancelled     Type = "ShipmentCancelled"
	ShipmentCancelRefused Type = "ShipmentCancelRefused"
	StepWaiting           Type = "StepWaiting"
	StepStalled           Type = "StepStalled"
	StepConfirmed         Type = "StepConfirmed"
)

// What the orchestrator sends.
const (
	ReserveStock   Type = "ReserveStock"
	ReleaseStock   Type = "ReleaseStock"
	ChargePayment  Type = "ChargePayment"
	RefundPayment  Type = "RefundPayment"
	BookShipment   Type = "BookShipment"
	CancelShipment Type = "CancelShipment"
)

// Result is what a step's fact says became of the step.
type Result string

// The results. A step that was skipped by a tombstone reports Undone.
const (
	Done        Result = "done"
	Refused     Result = "refused"
	Undone      Result = "undone"
	UndoRefused Result = "undoRefused"
)

// Kind is what holds for every message of a type.
type Kind struct {
	// Topic is empty for a type that travels on the event topic of the step it names.
	Topic   Topic
	Step    Step
	Result  Result
	Command bool
	// Carries is set where readers need the purchase.
	Carries bool
}

var catalogue = map[Type]Kind{
	OrderPlaced:           {Topic: Orders, Carries: true},
	CancellationRequested: {Topic: Orders},
	OrderRedriven:         {Topic: Orders, Carries: true},
	OrderResolved:         {Topic: Orders},
	OrderFulfilled:        {Topic: OrderEvents, Carries: true},
	OrderCancelled:        {Topic: OrderEvents, Carries: true},
	CancellationRefused:   {Topic: OrderEvents, Carries: true},
	FraudDetected:         {Topic: FraudEvents},

	StockReserved:         {Topic: InventoryEvents, Step: Inventory, Result: Done, Carries: true},
	StockRejected:         {Topic: InventoryEvents, Step: Inventory, Result: Refused},
	StockReleased:         {Topic: InventoryEvents, Step: Inventory, Result: Undone},
	PaymentApproved:       {Topic: PaymentEvents, Step: Payment, Result: Done, Carries: true},
	PaymentFailed:         {Topic: PaymentEvents, Step: Payment, Result: Refused},
	PaymentRefunded:       {Topic: PaymentEvents, Step: Payment, Result: Undone, Carries: true},
	PaymentCancelled:      {Topic: PaymentEvents, Step: Payment, Result: Undone},
	RefundFailed:          {Topic: PaymentEvents, Step: Payment, Result: UndoRefused, Carries: true},
	RefundRepeated:        {Topic: PaymentEvents, Step: Payment},
	ShipmentBooked:        {Topic: ShippingEvents, Step: Shipping, Result: Done},
	ShipmentRefused:       {Topic: ShippingEvents, Step: Shipping, Result: Refused},
	ShipmentCancelled:     {Topic: ShippingEvents, Step: Shipping, Result: Undone},
	ShipmentCancelRefused: {Topic: ShippingEvents, Step: Shipping, Result: UndoRefused},
	StepWaiting:           {},
	StepStalled:           {},
	StepConfirmed:         {},

	ReserveStock:   {Topic: InventoryCommands, Step: Inventory, Command: true, Carries: true},
	ReleaseStock:   {Topic: InventoryCommands, Step: Inventory, Command: true},
	ChargePayment:  {Topic: PaymentCommands, Step: Payment, Command: true, Carries: true},
	RefundPayment:  {Topic: PaymentCommands, Step: Payment, Command: true},
	BookShipment:   {Topic: ShippingCommands, Step: Shipping, Command: true, Carries: true},
	CancelShipment: {Topic: ShippingCommands, Step: Shipping, Command: true},
}

// Kind describes the fact's type, with the step and topic filled in for the shared types.
// Its Topic is empty if the type, or the step that a shared type needs, is unknown.
func (f *Fact) Kind() Kind {
	kind, known := catalogue[f.Type]
	if known && kind.Topic == "" {
		kind.Step, kind.Topic = f.Step, eventTopics[f.Step]
	}
	return kind
}

// Name is the fact's type, with its step if that is a shared type. Each step counts its own facts,
// so two may publish a shared type with the same Seq.
func (f *Fact) Name() string {
	if catalogue[f.Type].Topic == "" {
		return string(f.Type) + "." + string(f.Step)
	}
	return string(f.Type)
}

// Known reports whether this release has the type.
func (t Type) Known() bool {
	_, known := catalogue[t]
	return known
}

// Topics lists where messages of the type travel.
func (t Type) Topics() []Topic {
	switch {
	case t == OrderRequested:
		return []Topic{Orders}
	case catalogue[t].Topic == "":
		return []Topic{PaymentEvents, ShippingEvents}
	}
	return []Topic{catalogue[t].Topic}
}

// Facts lists every published type that is not a command.
func Facts() []Type {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(catalogue)), func(t Type) bool { return catalogue[t].Command })
}
