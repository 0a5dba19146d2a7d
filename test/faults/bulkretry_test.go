package faults

import (
	"strings"
	"testing"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
)

func TestARetryOfSeveralOrdersLeavesOutRefusedRefundsAndSaysSo(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		openForReturns(s)
		s.Provider.Always(call.Refund, providertest.Refuse)
		cancelled, returned := s.Ends(s.Buy(oneA(1)), "FULFILLED").OrderID, sell(s)
		s.Regret(cancelled)
		s.Report(returned, "returns", oneOfA)
		s.Flagged(cancelled, "owed")
		s.Flagged(returned, "owed")
		s.Provider.Always(call.Refund, providertest.Accept) // Both customers have been paid by bank transfer meanwhile.

		leftOut := func(code int, args ...string) int {
			return strings.Count(s.CLI(code, append([]string{"orders", "retry"}, args...)...).Out, "left out: a retry would send its refused refund")
		}
		s.Equal("left out by --attention", leftOut(0, "--attention"), "2")
		s.Equal("left out by --open", leftOut(0, "--open"), "1")
		s.Equal("left out of those named", leftOut(2, cancelled, returned), "2")
		s.CLI(0, "orders", "resolve", cancelled, "--as=refunded")
		s.Ends(cancelled, "CANCELLED REQUESTED")
		s.Equal("left out as the only one found", leftOut(0, "--attention"), "1")
		_, err := s.Reconcile(s.Context()) // It waits for the messages that are under way.
		s.Must(err)
		s.Effects(cancelled, "[charge book cancel]")
		s.Equal("refunds asked for", len(s.Provider.Calls(returned, call.Refund)), "1")

		s.CLI(0, "orders", "retry", returned)
		s.Until("what the provider has kept", func() any { return s.Provider.Net(returned) }, "2977")
	}, rig.Embedded)
}
