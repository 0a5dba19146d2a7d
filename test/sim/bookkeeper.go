package sim

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	entries "ordersaga/internal/domain/account"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/ledger"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/service/orders"
)

// This file has the operator who sees to an order's money. They read what the API shows and the provider's records, and remember
// what they have paid themselves.

// handRefund is a refund that an operator has vouched for.
type handRefund struct {
	which string
	minor int64
	// reference is that of the provider's refund which the operator meant. It is empty for a bank transfer.
	reference string
}

var errDecided = errors.New("the order has changed since the operator looked")

// decide resolves an order once, even if the request must be sent again, and reports whether the order took it.
func (s *shop) decide(verb string, o *order.Order, resolution order.Resolution, which string) bool {
	decisions := len(o.Decisions())
	refusal := s.try(verb, orders.Resolve(resolution, which, "").Unless(func(now *order.Order) error {
		if len(now.Decisions()) > decisions {
			return errDecided
		}
		return nil
	}), o.ID)
	if refusal != nil && !errors.Is(refusal, errDecided) {
		s.world.fail("%s offers %s for %q, and refuses it: %w", o.ID, resolution, which, refusal)
	}
	return s.world.broken == nil
}

// settleMoney sees to one thing that an order asks about its money, and reports whether there was any.
func (s *shop) settleMoney(r *request, o *order.Order) bool {
	w, a := s.world, s.world.outside.account(r.id)
	refunds, captures := choicesOf(o, "refunded"), choicesOf(o, "not-charged")
	switch {
	case len(refunds) > 0 && !a.captured && o.CaptureMode == purchase.OnDispatch:
		a.onHold, a.released = false, true
		s.decide("releases by hand the hold of", o, "refunded", refunds[0].Which)
	case len(refunds) > 0:
		s.settleRefund(r, o, pick(w, refunds))
	case len(captures) > 0 && o.Payment().Authorized.Units > 0 && a.onHold:
		s.apply("retries", orders.Retry(""), r.id)
	case len(captures) > 0 && o.Payment().Authorized.Units > 0 && !a.captured:
		a.writtenOff = s.decide("writes off the capture of", o, "not-charged", captures[0].Which)
		r.accepted = r.bought.Total.Units
	case slices.Contains(o.Resolutions(), order.Acknowledged):
		v := show(o)
		r.accepted, r.disputeSeen = max(r.accepted, r.worthAs(o.Status)-v.paid+v.refunded+v.refunding), r.disputeSeen || v.disputed > 0
		s.decide("acknowledges a dispute of", o, order.Acknowledged, "")
	default:
		return false
	}
	return true
}

// settleRefund sees to money that the order says the shop owes.
func (s *shop) settleRefund(r *request, o *order.Order, choice order.Choice) {
	w, a := s.world, s.world.outside.account(r.id)
	refund, stake := refundNamed(o, choice.Which), choice.Stake.Minor
	paid := a.paidCall(refund)
	mayGiveUp := slices.ContainsFunc(choicesOf(o, "not-refunded"), func(c order.Choice) bool { return c.Which == choice.Which })
	switch roll := w.rng.IntN(10); {
	case refund.Status == order.RefundSucceeded || stake == 0:
		s.confirmRefund(r, o, choice)
	case refund.Status == order.RefundPending && paid != "" && roll < 6:
		s.vouch("finds a refund at the provider for", o, choice, paid)
	case roll < 2 && stake <= a.net():
		made := w.outside.happen(r.id, call.MovementRefund, stake)
		if w.seen["failed refund made at the provider"]++; refund.Status == order.RefundPending || w.chance(0.5) {
			s.vouch("vouches for a refund at the provider of", o, choice, made.Reference)
		}
	case roll < 4 && mayGiveUp:
		if s.decide("gives up a refund of", o, "not-refunded", choice.Which) {
			r.worth.raise(call.PartOf(choice.Which), stake)
		}
	case roll < 7 || refund.Status == order.RefundPending:
		s.vouch("transfers a refund of", o, choice, "")
	default:
		s.apply("retries", orders.Retry(""), r.id)
	}
}

// vouch says that the amount which the order shows has been paid: by the provider's refund with a reference, or else by bank transfer.
func (s *shop) vouch(verb string, o *order.Order, choice order.Choice, reference string) {
	a := s.world.outside.account(o.ID)
	a.byHand = append(a.byHand, handRefund{choice.Which, choice.Stake.Minor, reference})
	s.world.log("the order shows %s for %s", choice.Stake, choice.Which)
	s.decide(verb, o, "refunded", choice.Which)
}

// confirmRefund answers an order that cannot learn whether the provider has paid a call which a person took the place of.
// The operator stops the call at the provider, and records its refund if it is too late for that.
func (s *shop) confirmRefund(r *request, o *order.Order, choice order.Choice) {
	w, a := s.world, s.world.outside.account(r.id)
	refund := refundNamed(o, choice.Which)
	for _, key := range a.keysOf(refund) {
		w.outside.void(key)
	}
	s.decide("squares the refunds of", o, "refunded", choice.Which)
	if paid := a.paidCall(refund); paid != "" && w.broken == nil {
		s.record(r, a.find(call.MovementRefund, paid))
	}
}

// record enters a movement from the provider's records.
func (s *shop) record(r *request, m call.Movement) {
	asked := entries.Request{Kind: ledger.KindAtProvider(m.Kind), Amount: m.Amount.Decimal(), Reference: m.Reference}
	_, _ = s.ask(r, fmt.Sprint("record-", len(s.world.trace)), asked)
}

// keysOf lists the keys under which a refund has been sent, which the provider's log of requests shows.
func (p *purse) keysOf(refund order.Refund) []string {
	name := "_refund-" + call.PartOf(refund.ID) + "_"
	if refund.Cause == "cancellation" {
		name = "_refund_"
	}
	return slices.DeleteFunc(slices.Clone(p.keys), func(key string) bool { return !strings.Contains(key, name) })
}

// paidCall returns the reference under which the provider has paid the latest call for a refund, or "".
func (p *purse) paidCall(refund order.Refund) string {
	if keys := p.keysOf(refund); len(keys) > 0 && p.standing[keys[len(keys)-1]] > 0 {
		return keys[len(keys)-1]
	}
	return ""
}
