package faults

import (
	"testing"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
)

// stallThenHold lets an order's calls fail until it is flagged, and then holds one that will succeed.
func stallThenHold(s *rig.Shop, id string, operation call.Operation, flag string) *providertest.Gate {
	s.Helper()
	s.Flagged(id, flag)
	gate := s.Provider.Hold(operation, providertest.BeforeActing)
	s.Provider.Always(operation, providertest.Accept)
	gate.Await(1)
	return gate
}

func TestAChargeThatLandsAfterAnOperatorGaveItUpIsRefundedAndTheOrderEnds(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s.With("--stall-after=100ms", "--provider-timeout=2m"))
		s.Provider.Always(call.Charge, providertest.Fail)
		id := s.Buy(oneA(1))
		gate := stallThenHold(s, id, call.Charge, "has not said")
		s.CLI(0, "orders", "resolve", id, "--as=not-charged")
		s.Ends(id, "CANCELLED PAYMENT_DECLINED")
		gate.Open()
		s.AwaitEvent(id, message.PaymentRefunded)
		s.Equal("refunded", s.Settled().Payments.Refunded, "1")
		s.Effects(id, "[charge refund]")
	}, rig.Embedded)
}

func TestARefundThatLandsAfterOneByHandIsFlagged(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s.With("--stall-after=100ms", "--provider-timeout=2m"))
		s.Provider.Always(call.Refund, providertest.Fail)
		id := s.Ends(s.Buy(oneA(1)), "FULFILLED").OrderID
		s.Regret(id)
		gate := stallThenHold(s, id, call.Refund, "has not confirmed the refund")
		s.CLI(0, "orders", "resolve", id, "--as=refunded")
		s.Ends(id, "CANCELLED REQUESTED")
		gate.Open()
		s.Flagged(id, "may have got it twice")
		s.CLI(0, "orders", "resolve", id, "--as=refunded")
		s.Equal("the flag", s.Ends(id, "CANCELLED REQUESTED").Attention, "")
		s.Settled()
	}, rig.Embedded)
}

func TestARefundThatIsBeingRetriedCannotBeResolvedByHand(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s.With("--provider-timeout=2m"))
		s.Provider.Always(call.Refund, providertest.Refuse)
		id := s.Ends(s.Buy(oneA(1)), "FULFILLED").OrderID
		s.Regret(id)
		s.Flagged(id, "is owed")
		s.Provider.Always(call.Refund, providertest.Accept)
		gate := s.Provider.Hold(call.Refund, providertest.BeforeActing)
		s.CLI(0, "orders", "retry", id)
		s.Await(id, "free of its flag", func(o api.Order) bool { return o.Attention == "" })
		s.CLI(2, "orders", "resolve", id, "--as=refunded")
		gate.Open()
		s.Equal("refunded", s.Settled().Payments.Refunded, "1")
	}, rig.Embedded)
}

func TestAnOrderStaysWithTheKindOfProviderThatItBeganWith(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		simulated := []string{"--payment-provider=simulated", "--shipping-provider=simulated"}
		open(s.With("--stall-after=100ms"))
		genuine := s.Ends(s.Buy(oneA(1)), "FULFILLED").OrderID
		s.Main.Stop()

		s.Use(s.Launch(simulated).Ready())
		s.Main.Says("the kind of provider has changed")
		pretended := s.Ends(s.Buy(oneA(2)), "FULFILLED").OrderID
		s.Regret(genuine)
		s.Equal("the status", s.Flagged(genuine, "began with the http provider").Status, "CANCELLING")
		s.Main.Stop()

		s.Start()
		s.Regret(pretended)
		s.Equal("cancelled", s.Settled().Orders["CANCELLED"], "2")
		s.Effects(genuine, "[charge book cancel refund]")
		s.Effects(pretended, "[]")
	}, rig.Embedded)
}

func TestADamagedOrderPastItsDeadlineHoldsUpNoOther(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s)
		s.Provider.Always(call.Charge, providertest.Fail)
		ids := s.Rush(2, oneA)
		for _, id := range ids {
			s.Ends(id, "PENDING_PAYMENT")
		}
		s.Main.Stop()
		s.Tamper("orders", "UPDATE orders SET progress = '{' WHERE order_id = '"+ids[0]+"'")
		s.Use(s.Launch([]string{"--order-timeout=1ms"}).Serving()).Says("a task failed because of a bug")
		s.Ends(ids[1], "CANCELLING TIMEOUT")
		s.Main.Ready()
	}, rig.Embedded)
}
