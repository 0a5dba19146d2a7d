package faults

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/provider/providertest"
	"ordersaga/internal/service/orders"
	"ordersaga/test/rig"
)

func listed(s *rig.Shop, dispatch aftersale.Dispatch) (ids []string) {
	s.Helper()
	page, err := s.Orders(s.Context(), orders.Filter{Status: order.Fulfilled, Dispatch: dispatch}, api.Paging{Limit: 100})
	s.Must(err)
	for _, o := range page.Items {
		ids = append(ids, o.OrderID)
	}
	return ids
}

func TestABurstIsFlaggedAndKeptFromTheWarehouseAndNotCancelledByDefault(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		s.Flags = slices.DeleteFunc(s.Flags, func(flag string) bool { return strings.HasPrefix(flag, "--fraud-") })
		open(s.With("--dispatch=reported"))
		for range 10 {
			s.Buy(oneA(1))
		}
		s.Until("the blocked orders", func() any { return len(listed(s, aftersale.Blocked)) }, "10")
		ids := listed(s, aftersale.Blocked)
		s.CLI(0, append([]string{"orders", "resolve", "--as=cleared"}, ids...)...)
		s.Equal("the orders to dispatch", len(listed(s, aftersale.None)), "10")
		s.Settled()
		for _, id := range ids {
			s.Effects(id, "[charge book]")
		}
	}, rig.Embedded)
}

func TestAnOrderThatIsNotPaidForAnyMoreIsNotDispatchedUntilAPersonUnblocksIt(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s.WithAllCapabilities().With("--dispatch=reported"))
		ids := s.Rush(4, oneA)
		refunded, disputed, held, paid := ids[0], ids[1], ids[2], ids[3]
		s.Settled()
		s.Report(refunded, "refunds", `{"amount":2.50}`)
		reference := s.Provider.Plant(call.MovementChargeback, disputed, 250)
		s.Report(disputed, "transactions", `{"kind":"chargeback","amount":2.50,"reference":"`+reference+`"}`)
		s.CLI(0, "orders", "resolve", disputed, "--as=acknowledged")
		s.CLI(0, "orders", "block", held, "--note=wrong address")

		s.Equal("the orders to dispatch", listed(s, aftersale.None), "["+paid+"]")
		s.Equal("the blocked orders", len(listed(s, aftersale.Blocked)), "3")
		for id, why := range map[string]string{refunded: "refunded in full", disputed: "taken money back", held: "A person"} {
			answer := s.Ask(id, "shipments", "")
			s.Equal(answer.Body, []any{answer.Status, strings.Contains(answer.Body, why)}, "[409 true]")
			s.Equal("what the order says", strings.Contains(s.Ends(id, "FULFILLED").DispatchBlocked, why), "true")
		}
		s.CLI(0, "orders", "unblock", held)
		s.Report(held, "shipments", "")
		s.Equal("attention", s.Ends(held, "FULFILLED").Attention, "")
		s.Settled()
		s.Equal("the stock", s.Levels("A"), "999 on hand, 3 committed, 996 available, 0 short")
		s.Equal("the parcels of unpaid orders", []bool{s.Provider.Had(refunded, call.NotifyShipped), s.Provider.Had(disputed, call.NotifyShipped)},
			"[false false]")
	}, everywhere...)
}

func TestAParcelThatIsReportedAfterTheCancellationFlagsTheOrder(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s.WithAllCapabilities().With("--dispatch=reported", "--capture=on-dispatch"))
		ids := s.Rush(2, oneA)
		s.Settled()
		for i, outcome := range []string{"shipped", "not-shipped"} {
			s.Regret(ids[i])
			s.Equal("the report", s.Ask(ids[i], "shipments", `{"carrier":"DPD","trackingNumber":"155"}`).Status, "409")
			s.Ends(ids[i], "CANCELLED REQUESTED")
			s.Equal("the resolutions", s.Flagged(ids[i], "1 × A, DPD 155").Resolutions, "[shipped not-shipped]")
			s.CLI(0, "orders", "resolve", ids[i], "--as="+outcome)
			s.Equal("attention", s.Ends(ids[i], "CANCELLED REQUESTED").Attention, "")
		}
		s.Settled()
		s.Equal("the stock", s.Levels("A"), "999 on hand, 0 committed, 999 available, 0 short")
		s.Effects(ids[0], "[authorize book cancel release]")
	}, everywhere...)
}

func TestAPaidOrderOutlastsACarriersOutage(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s)
		s.Provider.Always(call.Book, providertest.Fail)
		ids := s.Rush(3, oneA)
		for _, id := range ids {
			s.Ends(id, "PAID")
		}
		s.Main.Stop()
		s.With("--order-timeout=200ms").Start()
		for _, id := range ids {
			s.AwaitEvent(id, message.OrderRedriven)
			s.Equal("the status", s.Flagged(id, "paid and overdue").Status, "PAID")
		}
		s.Provider.Always(call.Book, providertest.Accept)
		for _, id := range ids {
			s.Equal("attention", s.Ends(id, "FULFILLED").Attention, "")
			s.Effects(id, "[charge book]")
		}
		s.Settled()
	}, everywhere...)
}

func TestADelayedCopyOfARefusedRequestIsRefusedToo(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s.WithAllCapabilities().With("--dispatch=reported"))
		id := s.Ends(s.Buy(rig.Basket("bob", "A", "A")), "FULFILLED").OrderID
		send := func(line int) rig.Answer {
			return s.HTTP("POST", "/orders/"+id+"/returns", fmt.Sprintf(`{"lines":[{"line":%d,"quantity":1}]}`, line), "Idempotency-Key", "early")
		}
		first := send(1)
		s.Equal("a return before the shipment", first.Status, "409")
		s.Report(id, "shipments", "")
		writeOff := func() int {
			return s.HTTP("POST", "/products/A/adjustments", `{"delta":-1500}`, "Idempotency-Key", "too many").Status
		}
		s.Equal("a write-off of more than there is", writeOff(), "409")
		s.Stock("A", 2000)
		s.Main.Stop()
		s.Start()
		s.Equal("the delayed copy of the write-off", writeOff(), "409")
		s.Equal("the delayed copy of the return", send(1).Body, first.Body)
		s.Equal("another request under its key", send(2).Status, "422")
		s.Settled()
		s.Effects(id, "[charge book]")
	}, everywhere...)
}
