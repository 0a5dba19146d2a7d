package order

import (
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/domain/account"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
)

// This file takes in what has happened at the provider without ordersaga's doing: refunds made there, and chargebacks.

// admitMovement takes the shop's word for a movement, and keeps its key.
func (o *Order) admitMovement(receipt Receipt, request account.Request, reason string, now time.Time) (Admission, Effect, error) {
	part, effect, err := o.takeReport(o.inOwnDigits(request), reason, now)
	if err != nil {
		return Admission{}, Effect{}, err
	}
	admission := Admission{Part: part, Replayed: !effect.Changed}
	if len(o.Receipts) < MaxAfterSales { // Without its key, a repeat is still known by its reference.
		receipt.Part, effect.Changed = part, true
		o.Receipts = append(o.Receipts, receipt)
	}
	return admission, effect, nil
}

// takeReport changes nothing for a movement that the order knows already.
func (o *Order) takeReport(request account.Request, reason string, now time.Time) (part string, _ Effect, _ error) {
	part = account.PartAtProvider(request.Kind, request.Reference)
	if sale := o.AfterSale(part); sale != nil {
		return part, Effect{}, o.sameAmount(request, sale.Minor())
	}
	if own, found := o.ownRefundMeant(request); found {
		effect, err := o.reportOnOwnRefund(own, request, now)
		return own.part, effect, err
	}
	payment := o.Payment()
	limit, verb := payment.Captured.Units-payment.Disputed.Units, "charged back"
	switch request.Kind {
	case account.ProviderRefund:
		limit, verb = o.refundableAtProvider(payment), "refunded"
	case account.ChargebackReversed:
		limit, verb = payment.Disputed.Units, "reversed"
	case account.ProviderRefundFailed:
		refund := o.AfterSale(account.PartAtProvider(account.ProviderRefund, request.Reference))
		if refund == nil {
			return "", Effect{}, fmt.Errorf("%w: it has no refund with the reference %s", ErrUnfitting, request.Reference)
		} else if err := o.sameAmount(request, refund.Minor()); err != nil {
			return "", Effect{}, err
		}
		limit = refund.Minor()
	}
	amount, err := account.CheckAmount(request.Amount, o.money(max(limit, 0)), verb)
	if err != nil {
		return "", Effect{}, err
	}
	entry := &account.Entry{Kind: request.Kind, Amount: money.Given(amount.Decimal()), Reference: request.Reference}
	if err := o.checkRoom(entry, amount.Minor == limit); err != nil {
		return "", Effect{}, err
	}
	messages := o.addMovement(AfterSale{Part: part, Entry: entry}, reason, now)
	return part, o.advance(now).after(messages), nil
}

func (o *Order) sameAmount(request account.Request, minor int64) error {
	if request.Amount != o.Decimal(minor) {
		return fmt.Errorf("%w: %s has been recorded already, for %s", ErrUnfitting, request.Reference, o.money(minor))
	}
	return nil
}

// refundableAtProvider leaves out the refunds that are on their way. A cancellation's that has failed may have been made by hand instead.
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
	part := account.PartAtProvider(account.ProviderRefund, entry.Reference)
	if overtookItsRefund := entry.Kind == account.ProviderRefundFailed && o.AfterSale(part) == nil; overtookItsRefund {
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
		if slices.ContainsFunc(o.LostMovements, LostMovement{Kind: call.MovementRefund, Reference: entry.Reference}.same) {
			sale.PaidAs = entry.Reference
		}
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
	disputed := fmt.Sprintf("The payment is disputed: the bank has taken back %s. Answer the dispute at the provider",
		o.money(payment.Disputed.Units))
	switch cameBack := kept - payment.Disputed.Units - o.failedInParts(); {
	case payment.Disputed.Units > 0 && o.Status == Cancelled && cameBack > 0:
		return fmt.Sprintf("%s. The order is cancelled, so refund there only the %s that has come back to the shop.",
			disputed, o.money(cameBack))
	case payment.Disputed.Units > 0:
		return disputed + ", and do not refund it."
	case o.Status == Cancelled && kept > 0:
		return fmt.Sprintf("The order is cancelled, but %s has come back to the shop since. Refund it at the provider.", o.money(kept))
	case unseen.Entry.Kind == account.ChargebackReversed && o.Status == Fulfilled && o.withheld() > 0:
		return fmt.Sprintf("The dispute is over. Units worth %s were short or came back meanwhile, and were not refunded.",
			o.money(o.withheld()))
	case unseen.Entry.Kind == account.ProviderRefundFailed && o.Status != Cancelling && o.Status != Cancelled:
		return fmt.Sprintf("The refund %s, made at the provider, has failed, so the customer did not get %s.",
			unseen.Entry.Reference, o.money(unseen.Minor()))
	}
	return ""
}

// failedInParts sums the refunds in part that have failed, each of which has a flag of its own.
func (o *Order) failedInParts() (minor int64) {
	for i := range o.AfterSales {
		if sale := &o.AfterSales[i]; sale.FollowUp() == saga.Refund && sale.failed() {
			minor += sale.Minor()
		}
	}
	return minor
}

// withheld is what shortages and returns have not refunded because of a dispute, less the refunds that were asked for since.
func (o *Order) withheld() (minor int64) {
	for _, sale := range o.AfterSales {
		if minor += sale.Entry.Withheld.Decimal().Units; sale.Entry.Kind == account.Refund {
			minor = max(0, minor-sale.Minor())
		}
	}
	return min(minor, o.Account().Refundable().Minor)
}
