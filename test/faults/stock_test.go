package faults

import (
	"fmt"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
)

func TestOnlyTenOfTwoHundredBuyersGetTheTenUnits(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		s.Start()
		s.Stock("A", 10)
		ids := s.Rush(200, oneA, instances(s)...)
		s.Equal("orders", s.Settled().Orders, "map[CANCELLED:190 FULFILLED:10]")
		asked := 0
		for _, id := range ids {
			asked += min(1, len(s.Provider.Calls(id, call.Charge)))
		}
		s.Equal("orders that reached the provider, and stock", []int64{int64(asked), s.Available("A")}, "[10 0]")
	}, everywhere...)
}

func TestBasketsWithTheirLinesInOppositeOrderDoNotDeadlock(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s)
		s.Stock("B", 1000)
		s.Rush(300, func(n int) purchase.Draft { return rig.Basket("bob", [][]string{{"A", "B"}, {"B", "A"}}[n/2%2]...) }, instances(s)...)
		s.Equal("paid", s.Settled().Payments.Paid, "300")
	}, everywhere...)
}

func TestAReleaseBeforeItsReserveHoldsNoStock(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		s.Use(s.Launch([]string{"orders", "payment", "shipping", "notification", "fraud", "audit", "sales", "ops"}).Ready())
		s.Stock("A", 5)
		id := s.Buy(oneA(1))
		s.Regret(id)
		s.AwaitEvent(id, message.PaymentCancelled)

		// Inventory has read nothing yet. Its input is written again, the wrong way round.
		topic := map[message.Flow]message.Topic{message.Choreography: message.Orders, message.Orchestration: message.InventoryCommands}[s.Flow]
		s.Until("records", func() any { return len(s.Topics().Read(topic)) }, "2")
		records := s.Topics().Read(topic)
		s.Topics().Wipe()
		s.Main.Says("topics were created again")
		s.Topics().Write(topic, id, string(records[1].Value), string(records[0].Value))
		s.Launch([]string{"inventory"}).Ready()
		s.AwaitEvent(id, message.StockReleased)
		s.CLI(0, "orders", "retry", id)
		s.Ends(id, "CANCELLED REQUESTED")
		s.Settled()
		s.Equal("inventory's events", s.Topics().Events(message.InventoryEvents)[id][0], "StockReleased")
		s.Equal("stock", s.Available("A"), "5")
	}, rig.Servers)
}

func TestARefusedOrderStaysRefusedAfterARestock(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		s.Start()
		s.Stock("A", 0)
		id := s.Ends(s.Buy(oneA(1)), "CANCELLED OUT_OF_STOCK").OrderID
		s.Stock("A", 5)
		s.CLI(0, "orders", "retry", id) // This publishes the order again.
		s.AwaitEvent(id, message.OrderRedriven)
		s.Settled()
		s.Ends(id, "CANCELLED OUT_OF_STOCK")
		s.Equal("stock", s.Available("A"), "5")
	}, everywhere...)
}

func TestNoChangeOfStockIsLostWhileOrdersReserveIt(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s)
		s.Stock("B", 1000)
		at := instances(s)
		var operators errgroup.Group
		for n := range 100 {
			operators.Go(func() error {
				// Each delivery is sent twice.
				_, err := at[n%len(at)].Adjust(s.Context(), "A", fmt.Sprint(n/2), api.Adjustment{Delta: 3})
				if err == nil {
					_, err = at[n%len(at)].SetProduct(s.Context(), "B", api.StockLevel{Available: new(int64(500))})
				}
				return err
			})
		}
		s.Rush(200, func(int) purchase.Draft { return rig.Basket("bob", "A", "B") }, at...)
		s.Must(operators.Wait())
		s.Equal("paid", s.Settled().Payments.Paid, "200")
		s.Equal("stock", s.Available("A"), "950")
	}, everywhere...)
}

func TestAStockSyncDuringTrafficNeverOversells(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		// While the carrier books nothing, nothing leaves the warehouse, so its count stays true.
		carrier := s.Provider.Hold(call.Book, providertest.BeforeActing)
		s.Start()
		at := instances(s)
		count := func(n int) error {
			_, err := at[n%len(at)].SetProduct(s.Context(), "A", api.StockLevel{OnHand: new(int64(10))})
			return err
		}
		var ids []string
		for wave := range 10 {
			s.Must(count(wave))
			var syncs errgroup.Group
			for n := range 4 {
				syncs.Go(func() error { return count(n) })
			}
			ids = append(ids, s.Rush(4, oneA, at...)...)
			s.Must(syncs.Wait())
			for _, id := range ids[4*wave:] {
				s.Await(id, "past inventory", func(o api.Order) bool { return o.Status != order.PendingStock })
			}
		}
		s.Equal("the product", s.Levels("A"), "10 on hand, 10 committed, 0 available, 0 short")

		carrier.Open()
		s.Equal("orders", s.Settled().Orders, "map[CANCELLED:30 FULFILLED:10]")
		s.Equal("parcels", len(slices.DeleteFunc(ids, func(id string) bool { return !s.Provider.Had(id, call.Book) })), "10")
		s.Until("the product", func() any { return s.Levels("A") }, "0 on hand, 0 committed, 0 available, 0 short")
	}, everywhere...)
}
