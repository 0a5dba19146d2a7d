package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/cashier"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/validate"
)

// AfterSale is the body of a request after checkout.
type AfterSale interface {
	// Route is the last segment of its path.
	Route() string
	// Request returns what is asked of the order's account, and why.
	Request() (request aftersale.Request, reason string)
}

// Why is the part that every request after checkout has.
type Why struct {
	Reason string `json:"reason,omitempty" doc:"Goes into the audit trail. At most 1,000 bytes."`
}

// LineQuantity is a quantity of one of the order's lines.
type LineQuantity struct {
	Line     int   `json:"line" doc:"The position in the order's items, from 1."`
	Quantity int64 `json:"quantity"`
	Why
}

// ReturnedUnits is units that have come back.
type ReturnedUnits struct {
	LineQuantity
	Restock *bool `json:"restock,omitempty" doc:"Whether they can be sold again. True unless given."`
}

// ofLines adds the lines' own reasons to the request's. Lines that are absent stay nil.
func (w Why) ofLines(request aftersale.Request, lines []LineQuantity) (aftersale.Request, string) {
	reasons := []string{w.Reason}
	if lines != nil {
		request.Lines = make([]aftersale.Units, len(lines))
	}
	for i, units := range lines {
		request.Lines[i], reasons = aftersale.Units{Line: units.Line, Quantity: units.Quantity}, append(reasons, units.Reason)
	}
	return request, strings.Join(slices.Compact(slices.DeleteFunc(reasons, func(reason string) bool { return reason == "" })), "; ")
}

// someLines reads null as an empty list, which is refused, and not as an absent one, which would ship everything.
type someLines []LineQuantity

func (l *someLines) UnmarshalJSON(data []byte) error {
	var lines []LineQuantity
	err := json.Unmarshal(data, &lines)
	*l = append(someLines{}, lines...)
	return err
}

// ShipmentReport says that units have left.
type ShipmentReport struct {
	Lines          someLines `json:"lines,omitempty" nullable:"false" doc:"All that are left, if absent."`
	Carrier        string    `json:"carrier,omitempty"`
	TrackingNumber string    `json:"trackingNumber,omitempty"`
	Why
}

// Route implements AfterSale.
func (ShipmentReport) Route() string { return "shipments" }

// Request implements AfterSale.
func (r ShipmentReport) Request() (aftersale.Request, string) {
	return r.ofLines(aftersale.Request{Kind: aftersale.Shipment, Carrier: r.Carrier, TrackingNumber: r.TrackingNumber}, r.Lines)
}

// ShortageReport says that units will not ship.
type ShortageReport struct {
	Lines []LineQuantity `json:"lines" nullable:"false"`
	Why
}

// Route implements AfterSale.
func (ShortageReport) Route() string { return "shortages" }

// Request implements AfterSale.
func (r ShortageReport) Request() (aftersale.Request, string) {
	return r.ofLines(aftersale.Request{Kind: aftersale.Shortage}, r.Lines)
}

// ReturnReport says that dispatched units have come back.
type ReturnReport struct {
	Lines  []ReturnedUnits `json:"lines" nullable:"false"`
	Refund *bool           `json:"refund,omitempty" doc:"Whether their worth goes back to the customer. True unless given."`
	Why
}

// Route implements AfterSale.
func (ReturnReport) Route() string { return "returns" }

// Request implements AfterSale.
func (r ReturnReport) Request() (aftersale.Request, string) {
	lines := make([]LineQuantity, len(r.Lines))
	for i, returned := range r.Lines {
		lines[i] = returned.LineQuantity
	}
	request, reason := r.ofLines(aftersale.Request{Kind: aftersale.Return, KeepMoney: r.Refund != nil && !*r.Refund}, lines)
	for i, returned := range r.Lines {
		request.Lines[i].Restock = returned.Restock == nil || *returned.Restock
	}
	return request, reason
}

// RefundRequest asks for money to go back, with no units.
type RefundRequest struct {
	Amount money.Decimal       `json:"amount"`
	For    purchase.ChargeKind `json:"for,omitempty" enum:"shipping,fee" doc:"The charge that it gives back. Otherwise it is spread over all that is left."`
	Why
}

// Route implements AfterSale.
func (RefundRequest) Route() string { return "refunds" }

// Request implements AfterSale.
func (r RefundRequest) Request() (aftersale.Request, string) {
	return aftersale.Request{Kind: aftersale.Refund, Amount: money.Given(r.Amount), For: r.For}, r.Reason
}

// TransactionReport says what has happened at the payment provider.
type TransactionReport struct {
	Kind      call.MovementKind `json:"kind" enum:"refund,refund-failed,chargeback,chargeback-reversed"`
	Amount    money.Decimal     `json:"amount"`
	Reference string            `json:"reference" doc:"The provider's name for it. One reference and kind counts once."`
	Why
}

// Route implements AfterSale.
func (TransactionReport) Route() string { return "transactions" }

// Request implements AfterSale.
func (r TransactionReport) Request() (aftersale.Request, string) {
	return aftersale.Request{Kind: cashier.KindAtProvider(r.Kind), Amount: money.Given(r.Amount), Reference: r.Reference}, r.Reason
}

// Admitted is the answer to a request after checkout.
type Admitted struct {
	ID string `json:"id" doc:"The order shows the shipment, return or refund under this id. A refund before a capture only adds to payment.waived."`
}

type admittedOutput struct {
	Replayed string `header:"Idempotent-Replayed" doc:"true if an earlier request had this effect."`
	Body     Admitted
}

// AfterSaleTarget is the parameters of every request after checkout.
type AfterSaleTarget struct {
	ID  string `path:"id"`
	Key string `header:"Idempotency-Key" doc:"Required. The same key and body repeat the first answer, a 409 too, and another body is a 422."`
}

func (s *Server) afterSaleRoutes() {
	afterSaleRoute[ShortageReport](s, "report-shortage", "Refund and write off units that will not ship")
	afterSaleRoute[ReturnReport](s, "report-return", "Take back dispatched units")
	afterSaleRoute[RefundRequest](s, "refund-order", "Refund an amount")
	afterSaleRoute[TransactionReport](s, "record-transaction", "Record a refund or a chargeback that happened at the provider")
	// A shipment of all that is left needs no body.
	handle(s, afterSalePost[ShipmentReport]("report-shipment", "Report that units have left"),
		func(ctx context.Context, in *shipmentInput) (*admittedOutput, error) {
			return s.admitAfterSale(ctx, in.AfterSaleTarget, cmp.Or(in.Body, new(ShipmentReport)))
		})
}

type shipmentInput struct {
	AfterSaleTarget
	Body *ShipmentReport
}

type afterSaleInput[B AfterSale] struct {
	AfterSaleTarget
	Body B
}

func afterSalePost[B AfterSale](id, summary string) route {
	var body B
	return route{
		id: id, method: http.MethodPost, path: "/orders/{id}/" + body.Route(), tag: "after checkout", summary: summary,
		status: http.StatusAccepted,
	}
}

func afterSaleRoute[B AfterSale](s *Server, id, summary string) {
	handle(s, afterSalePost[B](id, summary), func(ctx context.Context, in *afterSaleInput[B]) (*admittedOutput, error) {
		return s.admitAfterSale(ctx, in.AfterSaleTarget, in.Body)
	})
}

func (s *Server) admitAfterSale(ctx context.Context, target AfterSaleTarget, body AfterSale) (*admittedOutput, error) {
	var faults validate.Faults
	key := idempotencyKey(target.Key, &faults)
	switch {
	case target.Key == "":
		return nil, newProblem(http.StatusBadRequest,
			"send an Idempotency-Key header, so that a repeat of this request cannot take effect twice")
	case len(faults) > 0:
		return nil, faults
	}
	request, reason := body.Request()
	id, replayed, err := s.Services.Orders.Admit(ctx, target.ID, key, request, reason)
	output := &admittedOutput{Body: Admitted{ID: id}}
	if replayed {
		output.Replayed = "true"
	}
	return output, inBody(err)
}
