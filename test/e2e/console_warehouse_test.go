package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/service/orders"
	"ordersaga/test/rig"
)

func TestTheWarehouseAndSupportDoADaysWorkInTheConsole(t *testing.T) {
	s := alone(t).With("--dispatch=reported", "--payment-provider=simulated", "--fraud-max-orders=0")
	c := counter{Shop: s, b: s.Browse()}
	s.Start()
	s.LedgerAside()
	s.Provider.PaidElsewhere(func(string) bool { return true })
	for sku, name := range map[string]string{"A": "Linen shirt, M", "B": "Linen shirt, L", "C": "Tea towel"} {
		_, err := s.SetProduct(s.Context(), sku, api.StockLevel{Name: name, Available: new(int64(1000))})
		s.Must(err)
	}
	for _, width := range []int64{rig.Laptop, rig.Phone} {
		c.b.Resize(width)
		c.sixtyOrdersLeaveWithoutTheirPagesBeingOpened(width)
		c.aSizeIsExchanged(width)
	}
	c.b.Resize(rig.Laptop)
	c.supportChangesTheAddressAndRemovesItems()
	c.ordersWithANoteOrWithoutStockDoNotLeaveInBulk()
	s.Settled()
}

func parcelFor(reference string, skus ...string) purchase.Draft {
	draft := rig.Basket("customer of "+reference, skus...)
	draft.Reference, draft.ShippingAddress = reference, []byte(`{"name":"<b>A. Reader</b>","street":"12 Mill Lane","city":"Leeds","postcode":"LS1 4DY"}`)
	draft.Charges = []purchase.Charge{{Kind: purchase.Shipping, Code: "next-day", Amount: draft.Items[0].UnitPrice}}
	return draft
}

func (c counter) count(dispatch aftersale.Dispatch) int {
	list, err := c.Orders(c.Context(), orders.Filter{Status: order.Fulfilled, Dispatch: dispatch}, api.Paging{Limit: 1000})
	c.Must(err)
	return len(list.Items)
}

// onAll ticks all rows of the dispatch list and presses one of its buttons.
func (c counter) onAll(button string) {
	c.Helper()
	c.b.Open("/console/dispatch")
	c.b.Tick("Select all")
	c.b.Press(button)
}

func (c counter) sixtyOrdersLeaveWithoutTheirPagesBeingOpened(width int64) {
	before := c.count(aftersale.Complete)
	ids := c.Rush(60, func(n int) purchase.Draft {
		return parcelFor(fmt.Sprint("WEB-", width, "-", n), "A", []string{"B", "C"}[n%2])
	})
	c.Until("orders that wait", func() any { return c.count(aftersale.None) }, "60")
	for _, batch := range []int{50, 10} {
		c.onAll("Start picking")
		c.b.PressDistant(fmt.Sprintf("Start picking %d orders", batch))
		c.b.Shows(fmt.Sprintf("You began to pick %d orders.", batch), "<b>A. Reader</b>, 12 Mill Lane", "next-day", "Linen shirt, M", "Being picked")
		c.b.Fits("dispatch-list")

		c.onAll("Pick list")
		c.Equal("the units of the first product", c.b.Value(`document.querySelector("#pick-list tbody .number").innerText`), fmt.Sprint(batch))
		c.b.Fits("pick-list")
		c.onAll("Packing slips")
		c.b.Shows("12 Mill Lane", "Tea towel")
		c.b.Lacks("Picking has not been started")
		c.b.Fits("packing-slips")
		c.Equal("printed pages", c.b.Print("packing-slips"), fmt.Sprint(batch))

		c.onAll("Dispatch")
		c.b.Reach("parcel")
		c.b.Type("155\r156\r") // A scanner ends each number with Enter.
		c.b.Fits("dispatch-in-bulk")
		c.b.PressDistant(fmt.Sprintf("Dispatch %d orders", batch))
		c.b.Shows(fmt.Sprintf("You dispatched %d orders.", batch))
	}
	c.b.Shows("Nothing to dispatch")
	tracked := map[string]int{}
	for _, id := range ids {
		tracked[c.Ends(id, "FULFILLED").Shipments[0].TrackingNumber]++
	}
	c.Equal("dispatched orders and their tracking numbers", []any{c.count(aftersale.Complete) - before, tracked}, "[60 map[:56 155:2 156:2]]")
}

func (c counter) aSizeIsExchanged(width int64) {
	id := c.Ends(c.Buy(parcelFor(fmt.Sprint("SIZE-", width), "A")), "FULFILLED").OrderID
	c.Report(id, "shipments", "")
	c.b.Open("/console/orders/" + id)
	c.b.Press("Return")
	c.b.Fill("Quantity of A", "1")
	c.b.Tick("expected")
	c.b.Tick("refund")
	c.b.Fits("announce-a-return")
	c.b.Press("Review")
	c.b.Press("Announce the return")

	c.b.Menu("Expected returns")
	c.b.Shows("1 × A")
	c.b.Fits("expected-returns")
	c.b.Press("Receive")
	c.b.Fits("receive-a-return")
	c.b.Press("Review")
	c.b.Press("Confirm, with no refund")
	c.b.Press("Exchange")
	c.b.Fill("sku", "b")
	c.b.Fits("exchange")
	c.b.Press("Review")
	c.b.Shows("The SKU b is not a product")
	c.b.Fill("sku", "B")
	c.b.Fill("price", "3.50")
	c.b.Press("Review")
	c.b.Shows("The customer pays", "The return is worth")
	c.b.Fits("review-of-an-exchange")
	c.b.Press("Charge 1.00 USD")
	c.Money(id, "6.00 captured, 0.00 refunded, 0.00 disputed")
	c.showsOrder("/console/orders/"+id, "Items added", "Added in exchange", "Linen shirt, L", "1 to dispatch")
	c.b.Fits("order-with-an-exchange")
	c.Report(id, "shipments", "")
}

func (c counter) supportChangesTheAddressAndRemovesItems() {
	id := c.Ends(c.Buy(parcelFor("MOVED", "A", "C")), "FULFILLED").OrderID
	page := "/console/orders/" + id
	c.b.Open(page + "/address")
	c.b.Fill("Street", "14 Mill Lane")
	c.fitsBothWidths("change-the-address")
	c.b.Press("Change the address")
	c.showsOrder(page, "Address changed", "14 Mill Lane", "It was: <b>A. Reader</b>, 12 Mill Lane")
	live := c.Provider.Parcels(id)
	c.Equal("the carrier's parcels", []any{len(live), strings.Contains(live[0].Body, "14 Mill Lane")}, "[1 true]")

	c.b.Open(page + "/drop?units=0&units=1&review=1")
	c.b.Shows("1 × C, put on sale again")
	c.b.Press("Refund 2.50 USD")
	c.b.Open(page + "/drop?units=1&units=0&review=1")
	c.b.Shows("the order is cancelled and its charges go back too")
	c.fitsBothWidths("remove-the-last-item")
	c.b.Press("Refund 5.00 USD")
	c.Ends(id, "CANCELLED REQUESTED")
}

func (c counter) ordersWithANoteOrWithoutStockDoNotLeaveInBulk() {
	c.Stock("RARE", 2)
	ids := map[string]string{}
	for _, reference := range []string{"NOTED", "READ", "SERVED", "UNSERVED"} {
		sku := map[bool]string{true: "RARE", false: "A"}[strings.HasSuffix(reference, "SERVED")]
		ids[reference] = c.Ends(c.Buy(parcelFor(reference, sku)), "FULFILLED").OrderID
	}
	c.Equal("the count", c.HTTP(http.MethodPut, "/products/RARE", `{"onHand":1}`).Status, "200")
	for reference, note := range map[string]string{"NOTED": "Do not ship, the customer rang", "READ": "Gift wrap, please"} {
		_, err := c.AddNote(c.Context(), ids[reference], note)
		c.Must(err)
	}
	c.b.Open("/console/dispatch")
	c.b.Shows("Do not ship, the customer rang", "Short: 1 on hand")
	c.fitsBothWidths("dispatch-list-with-notes")
	c.onAll("Dispatch")
	c.b.Shows("Too few units of RARE are on hand")
	c.b.Value(`document.querySelectorAll("[name=read]")[1].click()`)
	c.fitsBothWidths("dispatch-with-notes")
	c.b.PressDistant("Dispatch 3 orders")
	c.b.Shows("You dispatched 2 orders.", "NOTED: It has a note that you did not tick as read.")
	c.Equal("orders that still wait", c.count(aftersale.None), "2")
	c.b.Open("/console/orders/" + ids["NOTED"])
	c.b.Shows("Next to dispatch: UNSERVED")
}
