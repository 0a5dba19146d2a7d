package order

import (
	"cmp"
	"slices"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/booking"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
)

// This file takes an addition through its steps: it reserves the units, takes the payment and books the parcel. Only then do the lines
// join the order, so nothing that is added can ship unpaid. If a step refuses, the units go back on sale and the money is refunded.

func (o *Order) followAddition(now time.Time) []message.Message {
	sale := o.pending(aftersale.Addition)
	switch {
	case sale == nil:
		return nil
	case sale.BegunAt.IsZero() && o.DeferredCancel != nil:
		return o.failAddition(sale, nil, o.DeferredCancel.Reason, "the order is being cancelled", now)
	case sale.BegunAt.IsZero() && o.earlierAdditionMovesStock():
		return nil
	case sale.BegunAt.IsZero():
		o.restartTimeoutIfIdle(now)
		if sale.BegunAt = now; o.MovesStock(sale) {
			return o.moveStock(sale, now)
		}
	case o.MovesStock(sale) && !sale.Moved:
		return nil
	}
	parcel, account := o.Bookings.Making(sale.Part), o.Account()
	switch {
	case parcel != nil && parcel.Awaited():
		return nil
	case o.DeferredCancel != nil:
		return o.failAddition(sale, sale.Entry.Added, o.DeferredCancel.Reason, "the order is being cancelled", now)
	case parcel != nil && parcel.Failure() != nil:
		return o.failAddition(sale, sale.Entry.Added, message.ShippingRefused, parcel.Failure().Detail, now)
	case parcel != nil && account.Unpaid().Minor > 0:
		return o.failAddition(sale, sale.Entry.Added, message.PaymentDeclined, "a refund or a chargeback has left it unpaid", now)
	case account.Unpaid().Minor > 0:
		return o.collect(sale, account, now)
	case parcel != nil || !slices.Contains(o.Steps(), message.Shipping):
		return o.completeAddition(sale, account, now)
	case o.pending(aftersale.AddressChange) != nil: // The parcel must go to the address that results.
		return nil
	}
	added := sale.Entry.Added
	call := booking.Call{
		Kind: booking.Book, Booking: sale.Part, Part: sale.Part, Parcel: &booking.Parcel{Items: added.Items, Worth: added.Total, Address: account.Address()},
	}
	for i := range added.Items {
		call.Lines = append(call.Lines, len(account.Lines)+i+1)
	}
	return o.askCarrier(call, now)
}

// earlierAdditionMovesStock reports that inventory has yet to confirm the end of an earlier addition. The next one waits for that, so that
// the reservation and the order give each line the same position.
func (o *Order) earlierAdditionMovesStock() bool {
	return slices.ContainsFunc(o.AfterSales, func(s AfterSale) bool { return s.Entry.Added != nil && o.MovesStock(&s) && !s.Moved })
}

// additionIsBooked reports a pending addition whose parcel has been asked for. A change of address waits until that addition has ended.
func (o *Order) additionIsBooked() bool {
	sale := o.pending(aftersale.Addition)
	return sale != nil && o.Bookings.Making(sale.Part) != nil
}

// collect opens the payments of an addition that lacks money, waits for them or for the customer, or else fails the addition.
func (o *Order) collect(sale *AfterSale, account *aftersale.Account, now time.Time) []message.Message {
	own := o.Ledger.For(sale.Part)
	if len(own) == 0 && len(sale.Paying.Payments) > 0 {
		return o.requestOperations(now, o.adoptLostMovements(account.Charges(sale.Paying), now)...)
	}
	mayArrive := sale.Paying.MayRetry || own.Any((*payment.Operation).UnderWay) || own.ExpectedFor(sale.Part) >= account.Unpaid().Minor
	if deadline := o.AdditionDeadline(); !mayArrive {
		detail := "a refund or a chargeback has left it unpaid"
		if declined := own.Latest((*payment.Operation).Declined); declined != nil {
			detail = cmp.Or(declined.Result().Detail, "the payment was declined")
		}
		return o.failAddition(sale, sale.Entry.Added, message.PaymentDeclined, detail, now)
	} else if !deadline.IsZero() && !deadline.After(now) && !o.Uncompared {
		return o.failAddition(sale, sale.Entry.Added, message.Timeout, "it was not paid in time", now)
	}
	return nil
}

// AdditionDeadline is when an addition that waits for its customer or the bank is given up. It is the zero time if no addition waits.
func (o *Order) AdditionDeadline() time.Time {
	sale := o.pending(aftersale.Addition)
	if sale == nil || sale.BegunAt.IsZero() || (o.MovesStock(sale) && !sale.Moved) {
		return time.Time{}
	}
	own, deadline := o.Ledger.For(sale.Part), sale.BegunAt.Add(sale.Paying.Wait)
	if own.Any(o.isWorkedOn) || o.Account().Unpaid().Minor == 0 {
		return time.Time{}
	} else if next := own.NextCharge(); next != nil && next.OnItsWayUntil().After(deadline) {
		return next.OnItsWayUntil()
	}
	return deadline
}

// ExpireAddition gives up an addition whose AdditionDeadline has passed.
func (o *Order) ExpireAddition(now time.Time) Effect {
	if deadline := o.AdditionDeadline(); deadline.IsZero() || deadline.After(now) || o.Uncompared {
		return Effect{}
	}
	return o.advance(now)
}

func (o *Order) completeAddition(sale *AfterSale, account *aftersale.Account, now time.Time) []message.Message {
	part, asked := sale.Part, sale.Entry
	exchange := account.PlanExchange(partAfter(part, aftersale.Exchange), asked)
	sale.Paying = nil
	messages := o.end(part, &aftersale.Entry{Kind: aftersale.Added, Added: asked.Added, FirstLine: len(account.Lines) + 1}, message.Fact{}, now)
	if exchange.Entry != nil {
		messages = append(messages, o.add(AfterSale{Part: exchange.Part, Entry: exchange.Entry}, "", now)...)
		messages = append(messages, o.requestOperations(now, o.adoptLostMovements(exchange.Operations, now)...)...)
	}
	return append(messages, o.closePayments(part, now)...)
}

// failAddition ends an addition without its lines. Reserved is nil if inventory has not reserved them.
func (o *Order) failAddition(sale *AfterSale, reserved *purchase.Addition, reason message.Reason, detail string, now time.Time) []message.Message {
	part := sale.Part
	sale.Paying = nil
	messages := o.end(part, &aftersale.Entry{Kind: aftersale.AdditionFailed, Added: reserved}, message.Fact{Reason: reason, Detail: detail}, now)
	o.cancelIfEmpty()
	return append(messages, o.closePayments(part, now)...)
}

// closePayments calls off the open charges of an addition that has ended, and enters what has happened to its payments at the provider.
func (o *Order) closePayments(addition string, now time.Time) (messages []message.Message) {
	for _, op := range slices.Clone(o.Ledger.For(addition)) {
		if op.IsCharge() && op.State() == payment.Open && !op.Has(payment.Withdrawn) {
			messages = append(messages, o.stateOutcome(&op, payment.Outcome{Status: payment.Withdrawn}, now)...)
		}
	}
	return append(messages, o.followOperations("", now)...)
}

// claims lists the refused refunds whose money the shop still owes. The balance sets what the shop owes against money that is only held
// or awaited, or whose refused capture can be retried. That would hide the refused refund of a failed addition, which is owed whatever
// becomes of that money.
func (o *Order) claims(b payment.Balance) []payment.Claim {
	claims, mayStillCome := b.Claims, b.Held+b.Awaited > 0 || o.captureFailed()
	for i := range o.AfterSales {
		if entry := o.AfterSales[i].Entry; entry.Kind == aftersale.AdditionFailed && mayStillCome {
			for _, claim := range o.Ledger.For(entry.Of).Balance(0).Claims {
				claims = append(slices.DeleteFunc(claims, func(c payment.Claim) bool { return c.Operation.ID() == claim.Operation.ID() }), claim)
			}
		}
	}
	return claims
}

// refundFailedAdditions gives back the money that was taken for an addition which has failed, however late that money arrives.
func (o *Order) refundFailedAdditions(now time.Time) (messages []message.Message) {
	for i := range o.AfterSales {
		sale := &o.AfterSales[i]
		if sale.Entry.Kind != aftersale.AdditionFailed {
			continue
		}
		ledger := o.Ledger.For(sale.Entry.Of)
		for _, id := range ledger.Payments() {
			own := ledger.Of(id)
			asked := func(op *payment.Operation) bool { return op.Kind == payment.Refund && op.Origin == payment.Called }
			if free := own.Free(); free > 0 && !own.Any(asked) {
				refund := o.Ledger.Next(id, sale.Part, payment.Refund, own.Net().Portion(free))
				messages = append(messages, o.requestOperations(now, o.adoptLostMovements([]payment.Operation{refund}, now)...)...)
			}
		}
	}
	return messages
}
