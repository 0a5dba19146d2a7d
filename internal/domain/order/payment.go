package order

import (
	"cmp"
	"time"

	"ordersaga/internal/domain/account"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
)

// Payment is the order's money, as far as the payment service has reported it.
type Payment struct {
	Provider   string         `json:"provider,omitempty"`
	Reference  string         `json:"reference,omitempty" doc:"The provider's name for the charge, or for the hold until it is captured."`
	Authorized money.Decimal  `json:"authorized"`
	Captured   money.Decimal  `json:"captured"`
	Refunded   money.Decimal  `json:"refunded" doc:"The sum of the refunds that have succeeded."`
	Disputed   money.Decimal  `json:"disputed" doc:"What the customer's bank has taken back."`
	Waived     money.Optional `json:"waived,omitempty" doc:"The refunds and shortages that came before a hold's capture, and lower that."`
	ExpiresAt  *time.Time     `json:"expiresAt,omitempty" doc:"When a hold that is not captured lapses."`
}

// RefundStatus is how far a refund has got.
type RefundStatus string

// The statuses of a refund. One that has succeeded can still fail, and one that has failed can be retried.
const (
	RefundPending   RefundStatus = "PENDING"
	RefundSucceeded RefundStatus = "SUCCEEDED"
	RefundFailed    RefundStatus = "FAILED"
)

// Refund is money that goes back to the customer.
type Refund struct {
	ID        string        `json:"id"`
	Amount    money.Decimal `json:"amount"`
	Status    RefundStatus  `json:"status" enum:"PENDING,SUCCEEDED,FAILED"`
	Reference string        `json:"reference,omitempty" doc:"The provider's name for it."`
	Cause     string        `json:"cause" enum:"refund,return,shortage,provider-refund,cancellation"`
	Reason    string        `json:"reason,omitempty"`
	Detail    string        `json:"detail,omitempty" doc:"Why it failed, or what it waits for."`
	part      string
}

const cancellationPart = "cancellation"

// PartID is the id by which the shop knows a request after checkout.
func (o *Order) PartID(part string) string { return call.ID{OrderID: o.ID, Part: part}.PartID() }

// Payment sums up the order's money.
func (o *Order) Payment() Payment {
	report := o.Progress[message.Payment]
	authorized, captured := o.authorizedAndCaptured()
	var refunded, disputed int64
	for _, refund := range o.Refunds() {
		if refund.Status == RefundSucceeded {
			refunded += refund.Amount.Units
		}
	}
	if len(o.AfterSales) > 0 {
		disputed = o.Account().Disputed()
	}
	payment := Payment{
		Provider: report.Provider, Reference: report.Reference,
		Authorized: o.Decimal(authorized), Captured: o.Decimal(captured), Refunded: o.Decimal(refunded), Disputed: o.Decimal(disputed),
	}
	for _, sale := range o.AfterSales {
		if sale.Uncaptured {
			payment.Waived = money.Given(o.Decimal(payment.Waived.Decimal().Units + sale.Minor()))
		}
	}
	if capture := o.AfterSale(saga.CapturePart); capture != nil && capture.Payment.UndoReference != "" {
		payment.Reference = capture.Payment.UndoReference
	} else if captured == 0 && report.Result == message.Done {
		payment.ExpiresAt = report.ExpiresAt
	}
	return payment
}

func (o *Order) authorizedAndCaptured() (authorized, captured int64) {
	switch report := o.Progress[message.Payment]; {
	case report.Result == "" || report.Result == message.Refused || report.NeverActed():
		return 0, 0
	case o.CaptureMode == purchase.Immediately:
		return o.Total.Units, o.Total.Units
	case o.moneyIsTaken():
		return o.Total.Units, o.AfterSale(saga.CapturePart).Minor()
	}
	return o.Total.Units, 0
}

// Refunds lists the refunds after checkout, oldest first, and then that of a cancellation.
func (o *Order) Refunds() []Refund {
	refunds, payment, cancellation := []Refund{}, o.Progress[message.Payment], o.cancellationRefund()
	for i := range o.AfterSales {
		switch sale := &o.AfterSales[i]; {
		case sale.FollowUp() == saga.Refund && sale.Skipped && sale.Minor() <= cancellation: // The cancellation's refund includes it.
			refunds, cancellation = append(refunds, o.refundOf(sale, payment)), cancellation-sale.Minor()
		case sale.FollowUp() == saga.Refund && sale.Skipped:
			report := saga.Report{Result: message.UndoRefused, Detail: "the order's cancellation refunds all that is left of the payment"}
			refunds = append(refunds, o.refundOf(sale, report))
		case sale.FollowUp() == saga.Refund && !o.AsksPayment(sale) && o.neverCaptured(): // There is nothing to give back.
		case sale.FollowUp() == saga.Refund:
			refunds = append(refunds, o.refundOf(sale, sale.Payment))
		case sale.Entry.Kind == account.ProviderRefund:
			report := saga.Report{Result: message.Undone, UndoReference: sale.Entry.Reference}
			if o.AfterSale(account.PartAtProvider(account.ProviderRefundFailed, sale.Entry.Reference)) != nil {
				report.Result = message.UndoRefused
			}
			refunds = append(refunds, o.refundOf(sale, report))
		}
	}
	if cancellation > 0 {
		refund := Refund{ID: o.PartID(cancellationPart), Amount: o.Decimal(cancellation), Cause: cancellationPart, part: cancellationPart}
		refunds = append(refunds, refund.as(payment))
	}
	return refunds
}

// cancellationRefund is what the order's cancellation has refunded, or else what is left for it to refund.
func (o *Order) cancellationRefund() int64 {
	_, left := o.authorizedAndCaptured()
	switch payment := o.Progress[message.Payment]; {
	case left == 0 || (o.Status != Cancelling && o.Status != Cancelled):
		return 0
	case payment.Result == message.Undone:
		return cmp.Or(payment.UndoAmount, money.Given(o.Total)).Decimal().Units
	}
	for i := range o.AfterSales {
		switch sale := &o.AfterSales[i]; {
		case sale.Entry.Kind == account.ProviderRefundFailed, sale.Entry.Kind == account.ChargebackReversed:
			left += sale.Minor()
		case sale.Entry.Kind.AtProvider(), sale.FollowUp() == saga.Refund && !sale.Skipped:
			left -= sale.Minor()
		}
	}
	return left
}

func (o *Order) refundOf(sale *AfterSale, report saga.Report) Refund {
	return Refund{
		ID: o.PartID(sale.Part), Amount: o.Decimal(sale.Minor()), Cause: string(sale.Entry.Kind), Reason: sale.Journal[0].Detail,
		part: sale.Part,
	}.as(report)
}

func (r Refund) as(report saga.Report) Refund {
	r.Status, r.Reference = RefundPending, report.UndoReference
	switch {
	case report.Result == message.Undone:
		r.Status, r.Detail = RefundSucceeded, report.Detail
	case report.Notice != nil:
		r.Detail = report.Notice.Detail
	case report.Result == message.UndoRefused:
		r.Status, r.Detail = RefundFailed, report.Detail
	}
	return r
}

// paymentIsProcessing reports a payment that is with the bank and may take days, such as a direct debit. It cannot be called off,
// so cancelling the order at its deadline would only have the customer debited and then refunded.
func (o *Order) paymentIsProcessing(now time.Time) bool {
	notice := o.Progress[message.Payment].Notice
	return notice != nil && notice.ExpiresAt != nil && now.Before(*notice.ExpiresAt)
}
