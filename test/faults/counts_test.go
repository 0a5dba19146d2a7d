package faults

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/test/rig"
)

func importFile(s *rig.Shop, file string, args ...string) rig.Output {
	return rig.Run(s, file, slices.Concat([]string{"import"}, args, []string{"-", "--url=" + s.Main.URL})...)
}

func TestACountPutsNoDispatchedUnitOnSaleAgain(t *testing.T) {
	rig.EachIn(t, []message.Flow{message.Choreography}, func(s *rig.Shop) {
		s.Start()
		s.Stock("A", 20)
		var ids []string
		// sell places its orders one by one, so that the product's history fills several pages.
		sell := func(orders, leaving int) {
			for range orders {
				ids = append(ids, s.Ends(s.Buy(rig.Basket(fmt.Sprint("buyer-", len(ids)), "A")), "FULFILLED").OrderID)
			}
			s.Until("the stock", func() any { return s.Levels("A") }, fmt.Sprintf("%d on hand, 0 committed, %[1]d available, 0 short", leaving))
		}
		sell(10, 10)
		countedAt := time.Now().Format(time.RFC3339Nano)
		sell(8, 2)

		withParcels := s.HTTP("PUT", "/products/A", `{"onHand":20}`)
		s.Equal("a count with the booked parcels", []any{withParcels.Status, strings.Contains(withParcels.Body, "took out 18")}, "[409 true]")
		for range 2 {
			s.CLI(0, "products", "set", "A", "--on-hand=9", "--counted-at="+countedAt)
			s.Equal("a count of 9 from before 8 were booked", s.Available("A"), "1")
		}
		const file = "sku,on_hand\nA,11\n"
		refused := importFile(s, file, "products", "--counted-at="+countedAt)
		s.Equal("a count that may include the 10 booked before it", strings.Contains(refused.Err, "took out 10"), "true")
		s.Equal("one that leaves them out", importFile(s, file, "products", "--counted-at="+countedAt, "--excludes-booked").Out,
			"1 accepted, 0 duplicate, 0 refused\n")

		sell(3, 0)
		ids = append(ids, s.Ends(s.Buy(rig.Basket("late", "A")), "CANCELLED OUT_OF_STOCK").OrderID)
		s.Settled()
		s.Equal("the carrier's parcels", len(slices.DeleteFunc(ids, func(id string) bool { return !s.Provider.Had(id, call.Book) })), "21")
	}, rig.Embedded, rig.Platform{Store: "postgres"})
}
