package order

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"ordersaga/internal/domain/account"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
)

// This file has the rules for a person's word on a refund that ordersaga was to make, so that it counts once or not at all.

func (o *Order) journalOf(refund Refund) message.Journal {
	if sale := o.AfterSale(refund.part); sale != nil {
		return sale.Journal
	}
	return o.Journal
}

// reported tells whether a result of the refund has been passed on under a reference.
func (o *Order) reported(refund Refund, result message.Result, reference string) bool {
	return slices.ContainsFunc(o.journalOf(refund), func(f message.Fact) bool {
		return f.Type == message.OrderResolved && f.Settled == result && f.ProviderReference == reference
	})
}

// ownRefundMeant finds the refund of ordersaga's that a report is about: the one with its reference, or else one of its
// amount which the provider has not confirmed.
func (o *Order) ownRefundMeant(request account.Request) (Refund, bool) {
	refunds := slices.DeleteFunc(o.Refunds(), func(r Refund) bool { return r.Cause == string(account.ProviderRefund) })
	if request.Kind != account.ProviderRefund && request.Kind != account.ProviderRefundFailed {
		return Refund{}, false
	}
	named := func(r Refund) bool {
		return r.Reference == request.Reference || o.reported(r, message.Undone, request.Reference) ||
			o.reported(r, message.UndoRefused, request.Reference)
	}
	unconfirmed := func(r Refund) bool {
		sale := o.AfterSale(r.part)
		return request.Kind == account.ProviderRefund && r.Amount == request.Amount && sale != nil && !sale.Skipped &&
			(r.Status != RefundSucceeded || (r.Reference == "" && sale.awaitsReference()))
	}
	for _, fits := range []func(Refund) bool{named, unconfirmed} {
		if i := slices.IndexFunc(refunds, fits); i >= 0 {
			return refunds[i], true
		}
	}
	return Refund{}, false
}

// awaitsReference reports a refund that a person has resolved as made, without saying what the provider calls it.
func (s *AfterSale) awaitsReference() bool {
	for _, fact := range slices.Backward(s.Journal) {
		if fact.Type == message.OrderResolved {
			return fact.Settled == message.Undone && fact.ProviderReference == ""
		}
	}
	return false
}

// reportOnOwnRefund passes on to the payment service that a refund has been made by hand, or has failed.
func (o *Order) reportOnOwnRefund(refund Refund, request account.Request, now time.Time) (Effect, error) {
	word := message.Fact{Type: message.OrderResolved, Step: message.Payment, ProviderReference: request.Reference}
	word.Settled, word.Detail = message.Undone, "resolved as refunded: it was made at the provider"
	if request.Kind == account.ProviderRefundFailed {
		word.Settled, word.Detail = message.UndoRefused, "the shop reports that the refund has failed"
	}
	confirmed := refund.Reference == request.Reference || o.reported(refund, message.UndoRefused, request.Reference)
	known := o.reported(refund, word.Settled, request.Reference) || (word.Settled == message.Undone && confirmed)
	switch err := o.sameAmount(request, refund.Amount.Units); {
	case err != nil, known:
		return Effect{}, err
	case refund.Status == RefundPending:
		return Effect{}, fmt.Errorf("%w: the refund %s of that amount is under way and may be the same, so report this once it has ended",
			ErrUnfitting, refund.ID)
	}
	sale := o.AfterSale(refund.part)
	if sale == nil || sale.Skipped {
		return o.advance(now, word), nil
	}
	messages := o.publishAbout(sale, word, now)
	messages[0].Reached = sale.reached()
	return o.advance(now).after(messages), nil
}

// correctAccount takes a refund that a person has given up out of the account and the sales, and puts it back if it is paid after all.
func (o *Order) correctAccount(part string, now time.Time) []message.Message {
	sale := o.AfterSale(part)
	if sale.FollowUp() != saga.Refund {
		return nil
	}
	corrections, standing := 0, sale.Entry.Refund.Split()
	for _, other := range o.AfterSales {
		if other.Entry.Kind == account.Correction && other.Entry.Reference == part {
			corrections, standing = corrections+1, standing.Plus(other.Entry.Refund.Split())
		}
	}
	var change purchase.Split
	switch givenUp, takenOut := sale.givenUp(), corrections%2 == 1; {
	case givenUp && !takenOut:
		change = change.Minus(standing)
	case takenOut && sale.Payment.Result == message.Undone && !sale.Skipped:
		change = o.Account().Portion(sale.Minor())
	default:
		return nil
	}
	entry := &account.Entry{Kind: account.Correction, Reference: part, Refund: account.AmountsOf(change, &o.Purchase)}
	return o.add(AfterSale{Part: account.PartAtProvider(account.Correction, part+"/"+strconv.Itoa(corrections)), Entry: entry}, "", now)
}

func (s *AfterSale) givenUp() bool { return s.failed() && s.Payment.Accepted }
