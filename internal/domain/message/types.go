package message

import "strings"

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
	StepAnswered          Type = "StepAnswered"
	OrderFulfilled        Type = "OrderFulfilled"
	OrderCancelled        Type = "OrderCancelled"
	CancellationRefused   Type = "CancellationRefused"
	FraudDetected         Type = "FraudDetected"
	// FraudFlagged says that the order goes on, and waits for a person to cancel or clear it.
	FraudFlagged Type = "FraudFlagged"
	NoteAdded    Type = "NoteAdded"
	// DispatchBlocked says that the order's units must not leave, and DispatchUnblocked that a person lets them.
	DispatchBlocked   Type = "DispatchBlocked"
	DispatchUnblocked Type = "DispatchUnblocked"
	// ParcelReported is a shipment that was refused because the order is cancelled or blocked.
	// ParcelResolved is a person's word on whether that parcel has left.
	ParcelReported Type = "ParcelReported"
	ParcelResolved Type = "ParcelResolved"
	// LostMovementsAccepted is a person's word that the money which moved between a backup and its restore is to be recorded.
	LostMovementsAccepted Type = "LostMovementsAccepted"
)

// What the order service publishes after checkout. Each has a Part and an Entry. The first four say that a request
// was admitted, and OrderRefunded that its money has gone back.
const (
	OrderShipped     Type = "OrderShipped"
	ShortageReported Type = "ShortageReported"
	OrderReturned    Type = "OrderReturned"
	RefundRequested  Type = "RefundRequested"
	OrderRefunded    Type = "OrderRefunded"
	CaptureRequested Type = "CaptureRequested"
	// These three record what has happened at the provider.
	RefundRecorded  Type = "RefundRecorded"
	OrderDisputed   Type = "OrderDisputed"
	DisputeReversed Type = "DisputeReversed"
)

// What the order service asks of inventory and payment after checkout, and their answers. Each has a Part.
const (
	MoveStock          Type = "MoveStock"
	StockMoved         Type = "StockMoved"
	RefundPart         Type = "RefundPart"
	PartRefunded       Type = "PartRefunded"
	PartRefundFailed   Type = "PartRefundFailed"
	PartRefundRepeated Type = "PartRefundRepeated"
	// PartRefundCovered says that a refund is not needed, because the money was never captured or the order's cancellation pays it.
	PartRefundCovered Type = "PartRefundCovered"
	CapturePayment    Type = "CapturePayment"
	PaymentCaptured   Type = "PaymentCaptured"
	CaptureFailed     Type = "CaptureFailed"
	// CaptureSkipped says that the order's cancellation came first, and releases the hold.
	CaptureSkipped      Type = "CaptureSkipped"
	RecordTransaction   Type = "RecordTransaction"
	TransactionRecorded Type = "TransactionRecorded"
)

// An erasure is announced on two topics, because no topic is read by every service.
const (
	OrderErased Type = "OrderErased"
	EraseOrder  Type = "EraseOrder"
)

// CommitStock tells inventory that an order of the first release has yet to be dispatched.
const CommitStock Type = "CommitStock"

// What the built-in steps publish.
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
)

// HoldEnded says that a hold has been released at the provider, without ordersaga's asking.
const HoldEnded Type = "HoldEnded"

// PaymentChanged brings the order the operations that have changed, when no other event does. It has no place in the audit trail.
const PaymentChanged Type = "PaymentChanged"

// What declared steps publish.
const (
	StepPending     Type = "StepPending"
	StepDone        Type = "StepDone"
	StepRefused     Type = "StepRefused"
	StepSkipped     Type = "StepSkipped"
	StepUndone      Type = "StepUndone"
	StepUndoRefused Type = "StepUndoRefused"
)

// What every step that calls a provider publishes about a call that has no result.
const (
	StepWaiting   Type = "StepWaiting"
	StepStalled   Type = "StepStalled"
	StepConfirmed Type = "StepConfirmed"
)

// What the orchestrator sends.
const (
	ReserveStock   Type = "ReserveStock"
	ReleaseStock   Type = "ReleaseStock"
	ChargePayment  Type = "ChargePayment"
	RefundPayment  Type = "RefundPayment"
	BookShipment   Type = "BookShipment"
	CancelShipment Type = "CancelShipment"
	DoStep         Type = "DoStep"
	UndoStep       Type = "UndoStep"
)

// Result is what a step's fact says became of the step.
type Result string

// The results. A step whose undo came before its action reports Undone too.
const (
	Done        Result = "done"
	Refused     Result = "refused"
	Undone      Result = "undone"
	UndoRefused Result = "undoRefused"
)

// NamesStep reports a type that several steps share, so that its messages say which step they are about.
func (t Type) NamesStep() bool {
	return strings.HasPrefix(string(t), "Step") || t == DoStep || t == UndoStep
}
