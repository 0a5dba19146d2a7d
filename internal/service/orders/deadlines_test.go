package orders_test

import (
	"testing"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/service"
	"ordersaga/test/rig/inprocess"
)

func TestTheDeadlineCancelsAnUnpaidOrderAndNoYoungerOne(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		s.Provider.Always(call.Charge, inprocess.Pend)
		older := s.Buy(inprocess.Basket)
		s.Advance(inprocess.OrderTimeout - inprocess.Tick)
		younger := s.Buy(inprocess.Basket)
		s.Equal("before the deadline", s.Status(older), "PENDING_PAYMENT")
		s.Advance(2 * inprocess.Tick)
		s.Equal("after it", []string{s.Status(older), s.Status(younger)}, "[CANCELLING TIMEOUT PENDING_PAYMENT]")
	})
}

func TestTheDeadlineFlagsAPaidOrderAndLetsItFinish(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		resume := s.Pause("shipping")
		id := s.Buy(inprocess.Basket)
		s.Advance(inprocess.OrderTimeout + inprocess.Tick)
		s.Equal("after the deadline", s.Status(id), "PAID flagged")
		resume()
		s.Run()
		s.Equal("once shipping is back", []any{s.Status(id), s.Provider.Effects(id)}, "[FULFILLED [charge book]]")
	})
}

func TestTheTimeOfALongStopDoesNotCountTowardsTheDeadline(t *testing.T) {
	s := inprocess.New(t)
	s.Pause("payment")
	id := s.Buy(inprocess.Basket)
	s.Advance(inprocess.Tick)
	s.Jump(24 * time.Hour)
	s.Restart()
	s.Advance(inprocess.OrderTimeout - inprocess.Tick)
	s.Equal("before a whole timeout of uptime", s.Status(id), "PENDING_PAYMENT")
	s.Advance(2 * inprocess.Tick)
	s.Equal("after it", s.Status(id), "CANCELLING TIMEOUT")
}

func TestASweepReadsTheWaitingMessagesBeforeItCancelsAnOrder(t *testing.T) {
	s := inprocess.New(t)
	resume := s.Pause("orders")
	id := s.Buy(inprocess.Basket)
	s.Advance(inprocess.OrderTimeout - inprocess.Tick/2)
	s.Jump(inprocess.Tick)
	resume()
	s.Equal("before the sweep", s.Status(id), "PENDING_STOCK")
	s.Must(s.Orders.Sweep(s.Context()))
	s.Equal("after the sweep", s.Status(id), "FULFILLED")
}

func TestAnOrderThatWaitsAtAStepHasOnlyTheStepsTimeoutAndTakesNoPlaceOfANewOrder(t *testing.T) {
	const stepTimeout = 2 * inprocess.OrderTimeout
	s := inprocess.New(t, inprocess.Plan("", "credit", "payment"), inprocess.Plan("digital", "licence"), func(settings *service.Settings) {
		settings.Orders.MaxOpen, settings.Orders.StepTimeouts = 1, map[message.Step]time.Duration{"licence": stepTimeout}
	})
	s.Provider.Always(call.Do, inprocess.Pend)
	unlimited := s.Buy(inprocess.Basket)
	s.Advance(inprocess.Tick)
	limited := s.Buy(inprocess.BasketWith(`"plan":"digital"`))
	s.Advance(stepTimeout - inprocess.Tick)
	stats, err := s.Orders.Stats(s.Context())
	s.Must(err)
	s.Equal("open and waiting, past the orders' own timeout", []int64{stats.Open, stats.Waiting}, "[2 2]")
	s.Advance(2 * inprocess.Tick)
	s.Equal("past the step's timeout", []string{s.Status(unlimited), s.Status(limited)}, "[PENDING_PAYMENT CANCELLED TIMEOUT]")
}

func TestASweepCapturesAHoldShortlyBeforeItExpires(t *testing.T) {
	s := inprocess.New(t, inprocess.CaptureOnDispatch, inprocess.ReportedDispatch)
	s.Provider.Always(call.Authorize, call.Outcome{Status: call.Done, ExpiresAt: s.Now().Add(order.CaptureMargin + 2*inprocess.Tick)})
	id := s.Buy(inprocess.Basket)
	s.Advance(inprocess.Tick)
	s.Equal("before the margin", s.Journal(id), "[]")
	s.Advance(2 * inprocess.Tick)
	s.Equal("within the margin", s.Journal(id), "[charge 20.00]")
}
