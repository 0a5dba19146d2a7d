package providertest

import (
	"slices"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
)

func (c Call) amount() money.Decimal {
	amount, _ := money.Parse(c.Amount.String()) // A notification has none.
	return amount
}

// objection says why a payment provider would refuse a call that ordersaga had every right to make.
func (a *account) objection(c Call) string {
	expired := !a.holdExpiry.IsZero() && !time.Now().Before(a.holdExpiry)
	amount := c.amount().Units
	switch {
	case c.Operation == call.Capture && !a.has(call.Capture) && (expired || a.has(call.Release)):
		return "the hold has expired, or was released"
	case c.Operation == call.Release && a.has(call.Capture):
		return "the hold has been captured"
	case c.Operation == call.Refund && amount <= a.charged-a.refunded && amount > a.net():
		return "that is more than is left of the charge"
	}
	return ""
}

// move books the money of a call, and fails the test if more is taken than was held, or goes back than was taken.
func (s *Server) move(a *account, c Call, done *answer) {
	amount := c.amount()
	moved := movement{OrderID: c.OrderID, Reference: done.Reference, Amount: amount, Currency: c.Currency}
	switch c.Operation {
	case call.Authorize:
		if a.held = amount.Units; s.holdLife != 0 {
			a.holdExpiry = time.Now().Add(s.holdLife).UTC()
			done.ExpiresAt = a.holdExpiry
		}
	case call.Charge, call.Capture:
		if c.Operation == call.Capture && (amount.Units <= 0 || amount.Units > a.held) {
			s.t.Errorf("order %s had %d minor units captured, of %d held", c.OrderID, amount.Units, a.held)
		}
		a.charged += amount.Units
		s.post(call.MovementCharge, moved)
	case call.Refund:
		if amount.Units < a.charged {
			s.require("partial-refund", c)
		}
		if a.refunded += amount.Units; a.refunded > a.charged {
			s.t.Errorf("order %s had %d minor units refunded, of %d charged", c.OrderID, a.refunded, a.charged)
		}
		s.post(call.MovementRefund, moved)
	}
}

func (a *account) paid() bool {
	return (a.has(call.Charge) || a.has(call.Authorize)) && !a.has(call.Refund) && !a.has(call.Release)
}

// Paid reports that an order was charged or authorised, and that the checkout's payment was neither refunded nor released.
func (s *Server) Paid(orderID string) bool {
	a := s.account(orderID)
	return a.paid()
}

func (a *account) net() (net int64) {
	for _, m := range a.movements {
		if slices.Contains([]call.MovementKind{call.MovementRefund, call.MovementChargeback}, m.Kind) {
			net -= m.Amount.Units
		} else {
			net += m.Amount.Units
		}
	}
	return net
}

// Net is the sum of an order's movements in minor units, those that a test has planted too. A hold counts for nothing.
func (s *Server) Net(orderID string) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a := s.accounts[call.Fingerprint(orderID)]; a != nil {
		return a.net()
	}
	return 0
}

// HoldFor has later holds expire, and say when. Without it they last for ever.
func (s *Server) HoldFor(life time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holdLife = life
}

// ExpireHold has an order's hold lapse now, so that its capture is refused.
func (s *Server) ExpireHold(orderID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open(orderID).holdExpiry = time.Now()
}
