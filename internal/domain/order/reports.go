package order

import (
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/money"
)

// UnitsReport is a shipment, a shortage or a return as the order shows it.
type UnitsReport struct {
	ID             string            `json:"id" doc:"Also the id of its refund, if it has one."`
	Time           time.Time         `json:"time"`
	Lines          []aftersale.Units `json:"lines"`
	Carrier        string            `json:"carrier,omitempty"`
	TrackingNumber string            `json:"trackingNumber,omitempty"`
	Amount         money.Optional    `json:"amount,omitempty" doc:"What it refunds, or takes off a hold before the capture."`
	Fee            money.Optional    `json:"fee,omitempty" doc:"What the shop has kept of a return's worth."`
	Reason         string            `json:"reason,omitempty"`
}

// Reports lists the order's shipments, shortages or returns, as kind selects, oldest first.
func (o *Order) Reports(kind aftersale.Kind) []UnitsReport {
	reports := []UnitsReport{}
	for _, sale := range o.AfterSales {
		if sale.Entry.Kind != kind {
			continue
		}
		report := UnitsReport{
			ID: o.PartID(sale.Part), Time: sale.Facts[0].Time, Lines: sale.Entry.Lines, Fee: sale.Entry.Fee,
			Carrier: sale.Entry.Carrier, TrackingNumber: sale.Entry.TrackingNumber, Reason: sale.Facts[0].Detail,
		}
		if sale.Entry.Refund != nil {
			report.Amount = money.Given(sale.Entry.Refund.Amount)
		}
		reports = append(reports, report)
	}
	return reports
}
