package order

import (
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/domain/account"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
)

// This file takes in what has happened at the provider without ordersaga's doing: refunds made there, and chargebacks.

// admitMovement takes the shop's word for a movement. One that the order knows already counts once.
func (o *Order) admitMovement(sale AfterSale, request account.Request, reason string, now time.Time) (Admission, Effect, error) {
	sale.Part, sale.Digest = account.PartAtProvider(request.Kind, request.Reference), sale.Digest+" "+sale.Part
	if part, minor, known := o.findMovement(sale.Part, request); known && o.inOwnDigits(request).Amount == o.Decimal(minor) {
		return Admission{Part: part, Replayed: true}, Effect{}, nil
	} else if known {
		return Admission{}, Effect{}, fmt.Errorf("%w: %s has been recorded already, for %s", ErrUnfitting, request.Reference, o.money(minor))
	}
	payment := o.Payment()
	limit, verb := payment.Captured.Units-payment.Disputed.Units, "charged back"
	switch request.Kind {
	case account.ProviderRefund:
		limit, verb = o.refundableAtProvider(payment), "refunded"
	case account.ChargebackReversed:
		limit, verb = payment.Disputed.Units, "reversed"
	}
	amount, err := account.CheckAmount(request.Amount, o.money(max(limit, 0)), verb)
	if err != nil {
		return Admission{}, Effect{}, err
	}
	sale.Entry = &account.Entry{Kind: request.Kind, Amount: money.Given(amount.Decimal()), Reference: request.Reference}
	if err := o.checkRoom(sale.Entry); err != nil {
		return Admission{}, Effect{}, err
	}
	messages := o.addMovement(sale, reason, now)
	return Admission{Part: sale.Part}, o.advance(now).after(messages), nil
}

// findMovement also knows the refunds that ordersaga made itself.
func (o *Order) findMovement(part string, request account.Request) (_ string, minor int64, known bool) {
	if sale := o.AfterSale(part); sale != nil {
		return part, sale.Minor(), true
	}
	for _, refund := range o.Refunds() {
		if request.Kind == account.ProviderRefund && refund.Reference == request.Reference {
			return refund.part, refund.Amount.Units, true
		}
	}
	return "", 0, false
}

// refundableAtProvider leaves out the refunds that are on their way. One that has failed may well have been made by hand instead.
func (o *Order) refundableAtProvider(payment Payment) int64 {
	left := payment.Captured.Units - payment.Disputed.Units
	for _, refund := range o.Refunds() {
		if refund.Status != RefundFailed {
			left -= refund.Amount.Units
		}
	}
	return left
}

// learnMovement takes the provider's own word, which no limit can refuse.
func (o *Order) learnMovement(m *message.Message, now time.Time) []message.Message {
	if m.Entry == nil || !m.Entry.Kind.AtProvider() {
		return nil
	}
	var messages []message.Message
	entry := account.Entry{Kind: m.Entry.Kind, Amount: m.Entry.Amount, Reference: m.Entry.Reference}
	if part := account.PartAtProvider(account.ProviderRefund, entry.Reference); entry.Kind == account.ProviderRefundFailed && o.AfterSale(part) == nil {
		refund := entry
		refund.Kind = account.ProviderRefund
		messages = o.addMovement(AfterSale{Part: part, Entry: &refund}, "", now)
	}
	return append(messages, o.addMovement(AfterSale{Part: m.Part, Entry: &entry, Acknowledged: true}, "", now)...)
}

// addMovement says what a refund was for, so that it lowers the sales and what is left to refund.
func (o *Order) addMovement(sale AfterSale, reason string, now time.Time) []message.Message {
	switch entry := sale.Entry; entry.Kind {
	case account.ProviderRefund:
		entry.Refund = account.AmountsOf(o.Account().Portion(sale.Minor()), &o.Purchase)
		entry.Tax = money.Given(o.Decimal(entry.Refund.Split().Tax))
	case account.ProviderRefundFailed:
		refund := o.AfterSale(account.PartAtProvider(account.ProviderRefund, entry.Reference))
		entry.Refund = account.AmountsOf(purchase.Split{}.Minus(refund.Entry.Refund.Split()), &o.Purchase)
	}
	messages := o.add(sale, reason, now)
	if sale.Entry.Kind == account.ProviderRefund {
		refunded := message.Fact{Type: message.OrderRefunded, ProviderReference: sale.Entry.Reference}
		messages = append(messages, o.publishAbout(o.AfterSale(sale.Part), refunded, now)...)
	}
	return messages
}

// unseenMovement returns the newest chargeback, reversal or failed refund that no person has acknowledged, or nil.
func (o *Order) unseenMovement() *AfterSale {
	for i, sale := range slices.Backward(o.AfterSales) {
		if sale.Entry.Kind.AtProvider() && sale.Payment.Accepted {
			return nil
		} else if sale.Entry.Kind.AtProvider() && sale.Entry.Kind != account.ProviderRefund {
			return &o.AfterSales[i]
		}
	}
	return nil
}

// explainMovement says why what has happened at the provider needs a person, or returns "".
func (o *Order) explainMovement() string {
	unseen := o.unseenMovement()
	if unseen == nil {
		return ""
	}
	payment := o.Payment()
	kept := payment.Captured.Units - payment.Refunded.Units
	switch {
	case payment.Disputed.Units > 0:
		return fmt.Sprintf("The payment is disputed: the bank has taken back %s. Answer the dispute at the provider, and do not refund it.",
			o.money(payment.Disputed.Units))
	case o.Status == Cancelled && kept > 0:
		return fmt.Sprintf("The order is cancelled, but %s has come back to the shop since. Refund it at the provider.", o.money(kept))
	case unseen.Entry.Kind == account.ProviderRefundFailed && o.Status != Cancelling && o.Status != Cancelled:
		return fmt.Sprintf("The refund %s, made at the provider, has failed, so the customer did not get %s.",
			unseen.Entry.Reference, o.money(unseen.Minor()))
	}
	return ""
}
