package orders_test

import (
	"slices"
	"testing"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/service/orders"
	"ordersaga/test/rig/inprocess"
)

// lose tells an order of movements that the provider has made since a backup.
func lose(s *inprocess.Shop, id string, movements ...order.LostMovement) {
	s.Must(s.Orders.NoteLostChanges(s.Context(), []orders.LostChanges{{OrderID: id, Movements: movements}}))
	s.Run()
}

func lostCharge(minor int64) order.LostMovement {
	return order.LostMovement{Provider: payment.DefaultProvider, Kind: call.MovementCharge, Reference: "lost charge", Minor: minor}
}

func lostRefund(minor int64) order.LostMovement {
	return order.LostMovement{Provider: payment.DefaultProvider, Kind: call.MovementRefund, Reference: "lost refund", Minor: minor}
}

func TestALostAdditionThatIsEnteredAgainIsNotChargedAgainEvenIfItCostsAsMuchAsTheOrder(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch)
	id := s.Buy(inprocess.Basket)
	lose(s, id, lostCharge(2000))
	refusedWith(s, ask(s, id, add("B", 1, "")), "it would move 7.00 USD again")
	again := add("B", 2, "")
	again.Adding.Items[0].UnitPrice.Units = 10
	s.Report(id, again)
	s.Equal("the order", []any{s.Status(id), additions(s, id), s.Provider.Effects(id), s.Journal(id)}, "[FULFILLED [DONE] 2 [charge book book] [charge 20.00 charge 20.00]]")
}

func TestAChangeCannotRefundWhatALostRefundHasGivenBack(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch)
	id := s.Buy(inprocess.Basket)
	s.Report(id, aftersale.Request{Kind: aftersale.Shipment, Lines: of(1, 1)})
	exchange := add("B", 1, "")
	exchange.Of = s.Report(id, aftersale.Request{Kind: aftersale.Return, Lines: of(1, 1), KeepMoney: true})
	lose(s, id, lostRefund(2000))
	refusedWith(s, ask(s, id, drop(1, 1)), "it would refund 10.00 USD")
	refusedWith(s, ask(s, id, exchange), "it would move 3.00 USD again")
}

func TestTheChargeAndTheRefundOfALostFailedAdditionLeaveTheOrderAsItWas(t *testing.T) {
	s := inprocess.New(t)
	id := s.Buy(inprocess.Basket)
	lose(s, id, lostCharge(700), lostRefund(700))
	refusedWith(s, ask(s, id, add("B", 1, "")), "it would move 7.00 USD again")
	s.Resolve(id, order.Recorded)
	o := s.Order(id)
	s.Equal("the order", []any{s.Status(id), o.Worth(), o.Ledger.Of("2").Balance(0).Refunded, s.Provider.Effects(id)}, "[FULFILLED 2000 700 [charge book]]")
	s.Settled()
}

func TestALostChargeThatIsRecordedPaysTheAdditionWhichWaitsForIt(t *testing.T) {
	for _, options := range [][]inprocess.Option{{inprocess.ReportedDispatch}, {inprocess.ReportedDispatch, inprocess.CaptureOnDispatch}} {
		s := inprocess.New(t, options...)
		id := s.Buy(inprocess.Basket)
		s.Provider.Always(call.Charge, inprocess.Refuse)
		s.Report(id, add("B", 1, ""))
		lose(s, id, lostCharge(700))
		s.Resolve(id, order.Recorded)
		s.Equal("the order", []any{s.Status(id), additions(s, id), s.Provider.Keys(call.Capture), s.Order(id).Balance().Due}, "[FULFILLED [DONE] 2 0 0]")
	}
}

func TestALostRefundCanBeEnteredAgainWhileTheCancellationOfAnEmptiedOrderWaitsForIt(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch)
	id := s.Buy(inprocess.TaxedBasket)
	s.Report(id, drop(1, 3))
	further := lostRefund(100)
	further.Reference = "further refund"
	lose(s, id, lostRefund(611), further)
	s.Report(id, drop(2, 1))
	refusedWith(s, ask(s, id, aftersale.Request{Kind: aftersale.Refund, Amount: "2.00"}), "it would refund 2.00 USD")
	s.Report(id, aftersale.Request{Kind: aftersale.Refund, Amount: "1.00"})
	s.Equal("the order", []any{s.Status(id), s.Journal(id)[2:]}, "[CANCELLED REQUESTED [refund -6.11 refund -1.00 refund -3.80]]")
}

func TestALostRefundThatWasTakenForARefusedCancellationsAnswersItsRequestOnce(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch)
	id := s.Buy(inprocess.TaxedBasket)
	s.Provider.Always(call.Cancel, inprocess.Refuse)
	s.Report(id, drop(1, 3))
	rest := lostRefund(480)
	rest.Reference = "the rest"
	lose(s, id, lostRefund(611), rest)
	s.Report(id, drop(2, 1))
	again := aftersale.Request{Kind: aftersale.Refund, Amount: "4.8"}
	refusedWith(s, ask(s, id, aftersale.Request{Kind: aftersale.Refund, Amount: "4"}), "can still be refunded")
	s.Report(id, again)
	refusedWith(s, ask(s, id, again), "can still be refunded")
	s.Equal("the journal", slices.Sorted(slices.Values(s.Journal(id)[2:])), "[refund -4.80 refund -6.11]")
}

func TestALostRefundThatIsRecordedAfterARefusedCancellationAnswersNoRequest(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch)
	id := s.Buy(inprocess.Basket)
	s.Provider.Always(call.Cancel, inprocess.Refuse)
	s.Act(id, orders.Cancel(""))
	s.Advance(time.Minute)
	lose(s, id, lostRefund(2000))
	s.Resolve(id, order.Recorded)
	refusedWith(s, ask(s, id, aftersale.Request{Kind: aftersale.Refund, Line: 1}), "can still be refunded")
}
