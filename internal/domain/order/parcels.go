package order

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/account"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
)

// This file deals with a parcel that the warehouse reports for an order which is cancelled or blocked. The report is refused,
// but the parcel may have left all the same. So the order keeps the report, and is flagged until a person says what happened.

// The resolutions of a refused parcel.
const (
	// Shipped says that the parcel has left, which takes its units out of stock.
	Shipped Resolution = "shipped"
	// NotShipped says that the parcel was stopped.
	NotShipped Resolution = "not-shipped"
)

// maxRefusedParcels bounds the reports that an order keeps. The first of them has flagged it.
const maxRefusedParcels = 20

// RefusedParcel is a report of a shipment that the order has refused.
type RefusedParcel struct {
	// Part and Digest are those that the shipment would have had. See AfterSale.
	Part   string         `json:"part"`
	Digest string         `json:"digest"`
	Entry  *account.Entry `json:"entry"`
}

// keepRefusedParcel keeps the report of a shipment, if the warehouse has been told to ship the order and has units of it.
func (o *Order) keepRefusedParcel(receipt Receipt, request account.Request, reason string, now time.Time) Effect {
	if request.Kind != account.Shipment || o.DispatchMode != purchase.OnReport || !o.Journal.Has(message.OrderFulfilled) {
		return Effect{}
	}
	entry, err := o.Account().Admit(request)
	sameReport := func(parcel RefusedParcel) bool {
		return parcel.Part == receipt.Key || (parcel.Digest == receipt.Digest && request.TrackingNumber != "")
	}
	if err != nil || len(o.RefusedParcels) >= maxRefusedParcels || slices.ContainsFunc(o.RefusedParcels, sameReport) {
		return Effect{}
	}
	o.RefusedParcels = append(o.RefusedParcels, RefusedParcel{Part: receipt.Key, Digest: receipt.Digest, Entry: entry})
	return o.advance(now, message.Fact{Type: message.ParcelReported, Detail: strings.TrimSpace(describeParcel(entry) + ". " + reason)})
}

// forgetRefusedParcels drops the reports that an admitted shipment repeats, and those whose units are no longer there to ship.
func (o *Order) forgetRefusedParcels(admitted AfterSale) {
	repeated := slices.IndexFunc(o.RefusedParcels, func(parcel RefusedParcel) bool {
		return admitted.Entry.Kind == account.Shipment && slices.Equal(parcel.Entry.Lines, admitted.Entry.Lines)
	})
	if repeated >= 0 {
		o.RefusedParcels = slices.Delete(o.RefusedParcels, repeated, repeated+1)
	}
	o.RefusedParcels = slices.DeleteFunc(o.RefusedParcels, func(parcel RefusedParcel) bool {
		_, err := o.Account().Admit(account.Request{Kind: account.Shipment, Lines: parcel.Entry.Lines})
		return err != nil || parcel.Part == admitted.Part
	})
}

// parcelResolutions is empty while the carrier has yet to answer a cancellation, since a shipment ends the attempt to cancel.
func (o *Order) parcelResolutions() []Resolution {
	if len(o.RefusedParcels) == 0 || (o.Status != Fulfilled && !o.Progress[message.Shipping].HoldsNothing()) {
		return nil
	}
	return []Resolution{Shipped, NotShipped}
}

func (o *Order) resolveParcels(resolution Resolution, note string, now time.Time) Effect {
	var messages []message.Message
	for resolution == Shipped && len(o.RefusedParcels) > 0 {
		parcel := o.RefusedParcels[0]
		messages = append(messages, o.enterRequest(AfterSale{Part: parcel.Part, Digest: parcel.Digest, Entry: parcel.Entry}, note, now)...)
	}
	o.RefusedParcels = nil
	return o.advance(now, message.Fact{Type: message.ParcelResolved, Detail: resolution.with(note)}).after(messages)
}

func (o *Order) explainRefusedParcels() string {
	if len(o.RefusedParcels) == 0 {
		return ""
	}
	parcels, state := describeParcel(o.RefusedParcels[0].Entry), "blocked"
	if more := len(o.RefusedParcels) - 1; more > 0 {
		parcels += fmt.Sprintf(", and %d more", more)
	}
	if o.turningBack() {
		state = "cancelled"
	}
	return fmt.Sprintf("The warehouse reported a parcel (%s) after the order was %s. Resolve it as shipped if the parcel has left, "+
		"which takes its units out of stock, or as not-shipped if it was stopped.", parcels, state)
}

// describeParcel spells a shipment, such as "3 × MUG, DPD 15501234".
func describeParcel(entry *account.Entry) string {
	const linesNamed = 3
	var parts []string
	for _, units := range entry.Lines[:min(len(entry.Lines), linesNamed)] {
		parts = append(parts, fmt.Sprintf("%d × %s", units.Quantity, units.SKU))
	}
	if more := len(entry.Lines) - linesNamed; more > 0 {
		parts = append(parts, fmt.Sprintf("%d more lines", more))
	}
	if tracking := strings.TrimSpace(entry.Carrier + " " + entry.TrackingNumber); tracking != "" {
		parts = append(parts, tracking)
	}
	return strings.Join(parts, ", ")
}
