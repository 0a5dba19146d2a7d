package orders_test

import (
	"fmt"
	"slices"
	"testing"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/service/sales"
	"ordersaga/test/rig/inprocess"
)

// shipment is of all the units that are left.
var shipment = aftersale.Request{Kind: aftersale.Shipment}

func refund(amount money.Optional) aftersale.Request {
	return aftersale.Request{Kind: aftersale.Refund, Amount: amount}
}

// ofFirstLine is a shipment, a shortage or a return of some units of an order's first line.
func ofFirstLine(kind aftersale.Kind, quantity int64) aftersale.Request {
	return aftersale.Request{Kind: kind, Lines: []aftersale.Units{{Line: 1, Quantity: quantity}}}
}

func admit(s *inprocess.Shop, id, key string, request aftersale.Request) error {
	_, _, err := s.Orders.Admit(s.Context(), id, key, request, "")
	return err
}

func TestARequestHasOneEffectUnderItsKeyWhichCountsForOneOrder(t *testing.T) {
	s := inprocess.New(t)
	id, other := s.Buy(inprocess.Basket), s.Buy(inprocess.Basket)
	first, replayed, err := s.Orders.Admit(s.Context(), id, "key", refund("5"), "")
	s.Must(err)
	again, replayedAgain, err := s.Orders.Admit(s.Context(), id, "key", refund("5.00"), "")
	s.Must(err)
	s.Equal("the same id, and which is a repeat", []bool{again == first, replayed, replayedAgain}, "[true false true]")
	s.Refused("another amount", admit(s, id, "key", refund("6")), order.ErrKeyReused)
	s.Must(admit(s, other, "key", refund("6")))
	s.Equal("net", s.Settled().Net, "map[USD:29.00]")
}

func TestARefusalIsKeptUnderItsKeyEvenOnceTheRequestWouldFit(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch)
	id, oneUnit := s.Buy(inprocess.Basket), ofFirstLine(aftersale.Return, 1)
	first := admit(s, id, "early", oneUnit)
	s.Refused("a return before the shipment", first, aftersale.ErrExceeds)
	s.Report(id, shipment)
	s.Restart()
	delayed := admit(s, id, "early", oneUnit)
	s.Refused("its delayed copy", delayed, order.ErrUnfitting)
	s.Equal("the copy's answer", delayed, first.Error())
	s.Refused("another request under the key", admit(s, id, "early", refund("1")), order.ErrKeyReused)
	s.Must(admit(s, id, "new", oneUnit))
	s.Equal("net", s.Settled().Net, "map[USD:10.00]")
}

func TestAMalformedRequestLeavesItsKeyFree(t *testing.T) {
	s := inprocess.New(t)
	id := s.Buy(inprocess.Basket)
	s.Equal("the faults", fieldsAtFault(admit(s, id, "key", refund("0.001"))), "[amount]")
	s.Must(admit(s, id, "key", refund("1")))
}

func TestAReturnLowersTheSalesOfAnOrderWhosePlanHasNoPayment(t *testing.T) {
	s := inprocess.New(t, inprocess.Plan("paid", "inventory", "shipping"))
	id := s.Buy(inprocess.BasketWith(`"plan":"paid"`))
	revenue := func() any {
		report, err := s.Sales.Revenue(s.Context(), sales.Scope{}, "")
		s.Must(err)
		return report[0].Revenue
	}
	s.Equal("the revenue before", revenue(), "20.00")
	s.Report(id, ofFirstLine(aftersale.Return, 2))
	o := s.Order(id)
	s.Equal("worth, due, payments and refunds", []any{o.BalanceView().Worth, o.BalanceView().Due, o.Payments(), o.Refunds()}, "[0.00 0.00 [] []]")
	s.Equal("the revenue after, and the effects", []any{revenue(), s.Provider.Effects(id)}, "[0.00 [book]]")
	s.Settled()
}

func TestAnOrderThatHasReachedItsLimitOfRequestsCanStillBeShippedRefundedAndErased(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch)
	const units = order.MaxAfterSaleLines + 200
	s.Stock("A", units)
	id := s.Buy(fmt.Sprintf(`{"customerId":"bob","items":[{"sku":"A","quantity":%d,"unitPrice":1}]}`, units))
	oneUnit, parcel := ofFirstLine(aftersale.Shipment, 1), shipment
	parcel.Lines = slices.Repeat(oneUnit.Lines, purchase.MaxLines)
	for range order.MaxAfterSaleLines / purchase.MaxLines {
		s.Report(id, parcel)
	}
	s.Refused("one more unit", admit(s, id, "key", oneUnit), order.ErrUnfitting)
	s.Report(id, shipment)
	s.Report(id, refund(money.Optional(fmt.Sprint(units))))
	s.Equal("net", s.Settled().Net, "map[USD:0.00]")
	erasure, err := s.Orders.Erase(s.Context(), orders.ByID, "bob")
	s.Must(err)
	s.Equal("erased orders, and effects", []any{erasure.Orders, s.Provider.Effects(id)}, "[1 [charge book refund]]")
	product, err := s.Inventory.Product(s.Context(), "A")
	s.Must(err)
	s.Equal("on hand, committed, available and short", []int64{product.OnHand(), product.Promised(), product.Available, product.Short}, "[0 0 0 0]")
}
