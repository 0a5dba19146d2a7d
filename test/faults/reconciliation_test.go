package faults

import (
	"testing"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
)

func TestAnOrderRefundedTwiceIsAViolationUntilItIsResolved(t *testing.T) {
	rig.EachIn(t, []message.Flow{message.Choreography}, func(s *rig.Shop) {
		open(s.With("--stall-after=100ms", "--provider-timeout=2m"))
		s.Provider.Always(call.Refund, providertest.Fail)
		id := s.Ends(s.Buy(oneA(1)), "FULFILLED").OrderID
		s.Regret(id)
		gate := stallThenHold(s, id, call.Refund, "has not confirmed the refund")
		s.CLI(0, "orders", "resolve", id, "--as=refunded")
		s.AwaitEvent(id, message.PaymentRefunded)
		gate.Open()
		s.Flagged(id, "may have got it twice")
		s.Effects(id, "[charge book cancel refund]")

		report, err := s.Reconcile(s.Context())
		if s.Must(err); report.Balanced || len(report.Violations) != 1 {
			s.Fatalf("the books: %+v", report)
		}
		s.Equal("the violation", report.Violations[0].OrderID+" "+report.Violations[0].Rule, id+" refunded-twice")
		s.CLI(0, "orders", "resolve", id, "--as=refunded")
		s.Settled()
	}, rig.Embedded)
}
