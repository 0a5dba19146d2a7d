package orders_test

import (
	"fmt"
	"testing"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/service/orders"
	"ordersaga/test/rig/inprocess"
)

// add asks for units of a product at 7.00 each, paid by a method, or by the order's own if that is "".
func add(sku string, quantity int64, method string) aftersale.Request {
	draft := &purchase.AdditionDraft{Items: []purchase.Line{{SKU: sku, Quantity: quantity, UnitPrice: money.Decimal{Units: 7}}}}
	if method != "" {
		draft.Payments = []purchase.ListedPayment{{Method: method}}
	}
	return aftersale.Request{Kind: aftersale.Addition, Adding: draft}
}

// additions spells an order's additions and its number of lines, such as "[DONE FAILED OUT_OF_STOCK] 2".
func additions(s *inprocess.Shop, id string) string {
	var spelt []any
	for _, view := range s.Order(id).Additions() {
		if spelt = append(spelt, view.Status); view.Reason != "" {
			spelt = append(spelt, view.Reason)
		}
	}
	return fmt.Sprint(spelt, " ", len(s.Order(id).Account().Lines))
}

func TestAddedLinesArePaidByTheOrdersOwnMethodAndThenLiveLikeAnyOther(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		id := s.Buy(inprocess.BasketWith(giftAndCard))
		s.Report(id, add("B", 3, ""))
		charges := s.Provider.Requests(call.Charge)
		s.Equal("the addition", []any{additions(s, id), charges[2].PaymentMethod(), charges[2].Money()}, "[[DONE] 2 card 21.00 USD]")
		s.Equal("the parcels", liveParcels(s, id), "[2×A 3×B]")
		s.Report(id, drop(2, 1))
		s.Report(id, shipAll)
		s.Report(id, aftersale.Request{Kind: aftersale.Return, Lines: of(2, 1)})
		s.Equal("in the end", []any{s.Order(id).Total, s.Order(id).BalanceView().Worth, s.Available("B"), s.Settled().Net}, "[20.00 27.00 99 map[USD:27.00]]")
	}, inprocess.ReportedDispatch, inprocess.GiftCards)
}

func TestAnAdditionThatAStepRefusesLeavesTheOrderAsItWas(t *testing.T) {
	for want, refuse := range map[string]func(*inprocess.Shop){
		"[[FAILED OUT_OF_STOCK] 1 [charge book] 1]":                     func(s *inprocess.Shop) { s.Stock("B", 1) },
		"[[FAILED PAYMENT_DECLINED] 1 [charge book] 100]":               func(s *inprocess.Shop) { s.Provider.Always(call.Charge, declined) },
		"[[FAILED SHIPPING_REFUSED] 1 [charge book charge refund] 100]": func(s *inprocess.Shop) { s.Provider.Always(call.Book, inprocess.Refuse) },
	} {
		inprocess.EachFlow(t, func(s *inprocess.Shop) {
			id := s.Buy(inprocess.Basket)
			refuse(s)
			s.Report(id, add("B", 2, "card"))
			s.Equal("the order", []any{additions(s, id), s.Provider.Effects(id), s.Available("B")}, want)
			s.Equal("its money", []any{s.Status(id), s.Order(id).BalanceView().Worth, s.Settled().Net}, "[FULFILLED 20.00 map[USD:20.00]]")
		})
	}
}

func TestTwoAdditionsForTheLastUnitHaveOneWinner(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		one, other := s.Buy(inprocess.Basket), s.Buy(inprocess.Basket)
		s.Stock("B", 1)
		for _, id := range []string{one, one, other} {
			s.Must(ask(s, id, add("B", 1, "")))
		}
		s.Run()
		s.Equal("the additions", []string{additions(s, one), additions(s, other)}, "[[DONE FAILED OUT_OF_STOCK] 2 [FAILED OUT_OF_STOCK] 1]")
		s.Equal("stock and money", []any{s.Available("B"), s.Settled().Net}, "[0 map[USD:47.00]]")
	})
}

func TestTheCustomerIsAskedToPayIfTheOwnMethodFailsAndNothingShipsMeanwhile(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		id := s.Buy(inprocess.BasketWith(`"paymentMethod":"used once"`))
		bank{"used once": declined}.open(s)
		addition := s.Report(id, add("B", 1, ""))
		action := s.Order(id).PaymentAction()
		s.Equal("the action", []any{action.Type, action.Reason, action.AdditionID == addition, s.Order(id).Additions()[0].Due}, "[pay no funds true 7.00]")
		s.Report(id, drop(1, 1))
		s.Report(id, shipAll)
		s.Equal("meanwhile", []any{additions(s, id), s.Available("B"), s.Journal(id)}, "[[PENDING] 1 99 [charge 20.00 refund -10.00]]")
		s.Report(id, try("card"))
		s.Equal("once paid", []any{additions(s, id), s.Order(id).Dispatch(), s.Settled().Net}, "[[DONE] 2 PARTIAL map[USD:17.00]]")
		s.Equal("the notifications", []int{s.Provider.Keys(call.NotifyPaymentRequired), s.Provider.Keys(call.NotifyPaid)}, "[1 0]")
	}, inprocess.ReportedDispatch)
}

func TestAnAdditionThatIsNotPaidInTimeEndsAndLateMoneyGoesBack(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		id := s.Buy(inprocess.Basket)
		s.Provider.Always(call.Charge, redirected)
		request := add("B", 1, "bank")
		request.Adding.PayWithin = "30m"
		s.Report(id, request)
		s.Advance(29 * time.Minute)
		s.Equal("before the deadline", []any{additions(s, id), s.Status(id), s.Order(id).PaymentAction().Type}, "[[PENDING] 1 FULFILLED redirect]")
		s.Advance(2 * time.Minute)
		s.Equal("after it", []any{additions(s, id), s.Available("B"), s.Order(id).PaymentAction()}, "[[FAILED TIMEOUT] 1 100 <nil>]")
		s.Provider.Always(call.Charge, inprocess.Accept)
		s.Act(id, orders.RefreshPayments())
		s.Equal("the journal", []any{s.Journal(id), s.Settled().Net}, "[[charge 20.00 charge 7.00 refund -7.00] map[USD:20.00]]")
	})
}

func TestAnAdditionToAnOrderOnTermsWaitsForItsOwnTransfer(t *testing.T) {
	s := inprocess.New(t)
	id := s.Buy(inprocess.BasketWith(`"payments":[{"provider":"manual"}],"terms":"720h"`))
	s.Report(id, add("B", 1, ""))
	s.Equal("at first", []any{additions(s, id), payments(s, id)}, "[[PENDING] 1 [manual 20.00 PENDING manual 7.00 PENDING]]")
	s.Report(id, aftersale.Request{Kind: aftersale.MoneyReceived, Amount: "7", PaymentID: "2"})
	s.Equal("once paid", []any{additions(s, id), s.Status(id), s.Order(id).BalanceView().Due}, "[[DONE] 2 FULFILLED 20.00]")
	s.Settled()
}

func TestCancellingAnOrderEndsItsAdditionAndCancelsEveryParcel(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		id := s.Buy(inprocess.Basket)
		bank{"bank": redirected}.open(s)
		s.Report(id, add("B", 1, ""))
		s.Report(id, add("B", 2, "bank"))
		s.Act(id, orders.Cancel(""))
		s.Equal("the order", []any{s.Status(id), additions(s, id), liveParcels(s, id)}, "[CANCELLED REQUESTED [DONE FAILED REQUESTED] 2 []]")
		s.Equal("stock and money", []any{s.Available("A"), s.Available("B"), s.Settled().Net}, "[100 100 map[USD:0.00]]")
	})
}

func TestAParcelWithNothingLeftInItIsCancelled(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch)
	id := s.Buy(inprocess.Basket)
	s.Report(id, add("B", 1, ""))
	s.Report(id, drop(1, 2))
	s.Equal("the order", []any{s.Status(id), liveParcels(s, id), s.Settled().Net}, "[FULFILLED [1×B] map[USD:7.00]]")
}

func TestLinesThatAreAddedDuringPickingDoNotLeaveWithThatParcel(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch)
	id := s.Buy(inprocess.Basket)
	s.Must(ask(s, id, add("B", 1, "")))
	s.Report(id, pick)
	s.Report(id, shipAll)
	s.Equal("what is left", s.Order(id).Account().ToShip()[0].SKU, "B")
}

func TestAnExchangeChargesOrRefundsOnlyTheDifferenceAsPreviewed(t *testing.T) {
	for price, want := range map[int64]string{
		10: "[[ 0.00 10.00] [charge 20.00]]", 14: "[[4.00 0.00 10.00] [charge 20.00 charge 4.00]]", 7: "[[ 3.00 10.00] [charge 20.00 refund -3.00]]",
	} {
		inprocess.EachFlow(t, func(s *inprocess.Shop) {
			id, exchange := s.Buy(inprocess.Basket), add("B", 1, "")
			exchange.Adding.Items[0].UnitPrice.Units = price
			exchange.Of = s.Report(id, aftersale.Request{Kind: aftersale.Return, Lines: of(1, 1), KeepMoney: true})
			p, err := s.Orders.DryRun(s.Order(id), exchange, "")
			s.Must(err)
			s.Report(id, exchange)
			s.Equal("the preview and the journal", []any{[]any{p.Charge, p.Amount, p.Credit}, s.Journal(id)}, want)
			refusedWith(s, ask(s, id, exchange), "exchanged or refunded already")
			s.Report(id, aftersale.Request{Kind: aftersale.Return, Lines: of(1, 1, 2, 1)})
			s.Equal("once all is back", []any{s.Available("A"), s.Available("B"), s.Settled().Net}, "[100 100 map[USD:0.00]]")
		})
	}
}

func TestAReturnPaysForAnExchangeOnlyIfItHasArrivedAndTheShopHasItsMoney(t *testing.T) {
	s := inprocess.New(t)
	id, exchange := s.Buy(inprocess.Basket), add("B", 1, "")
	exchange.Of = s.Report(id, aftersale.Request{Kind: aftersale.Return, Lines: of(1, 1)})
	refusedWith(s, ask(s, id, exchange), "has 0.00 USD left to pay with")
	exchange.Of = s.Report(id, aftersale.Request{Kind: aftersale.Return, Lines: of(1, 1), KeepMoney: true, Expected: true})
	refusedWith(s, ask(s, id, exchange), "have yet to arrive")
	s.Report(id, aftersale.Request{Kind: aftersale.ReturnReceipt, Of: exchange.Of, Lines: of(1, 1)})
	s.Report(id, aftersale.Request{Kind: aftersale.Chargeback, Amount: "10", Reference: "dp_1"})
	s.Report(id, exchange)
	s.Equal("the journal", s.Journal(id), "[charge 20.00 refund -10.00 chargeback -10.00 charge 7.00]")
}

// Each round stops the services after one more of their steps, loses the answer to any call of that step, and starts them again.
func TestACrashAtEachPointOfAChangeLeavesOneChargeAndOneLiveParcel(t *testing.T) {
	for want, change := range map[string]aftersale.Request{
		`[[charge book charge book] ["Old Road" 2×A "Old Road" 1×B] map[USD:27.00]]`: add("B", 1, ""),
		`[[charge book cancel book] ["New Street" 2×A] map[USD:20.00]]`:              moveTo("New Street"),
	} {
		inprocess.EachFlow(t, func(s *inprocess.Shop) {
			points := 0
			for crashed := true; crashed; points++ {
				shop := s.Another()
				id := shop.Buy(toOld)
				shop.Must(ask(shop, id, change))
				crashed = shop.CrashAfter(points)
				shop.Rewind()
				shop.Advance(inprocess.Tick)
				shop.Equal(fmt.Sprint("after ", points, " steps"), []any{shop.Provider.Effects(id), liveParcels(shop, id), shop.Settled().Net}, want)
			}
			if points < 15 {
				s.Errorf("the change took only %d steps", points)
			}
		}, inprocess.ReportedDispatch)
	}
}

func TestAnAdditionThatWouldSkipADeclaredStepIsRefused(t *testing.T) {
	s := inprocess.New(t, inprocess.Orchestrated, inprocess.Plan("digital", "payment", "licence"))
	refusedWith(s, ask(s, s.Buy(inprocess.BasketWith(`"plan":"digital"`)), add("B", 1, "")), "would skip the step licence")
}

func TestATransferPaysTheOrderOrItsAdditionByItsAmount(t *testing.T) {
	for amount, want := range map[money.Optional]string{"7": "[[DONE] 2 2000]", "20": "[[PENDING] 1 0]", "27": "[[DONE] 2 0]", "10": "[[PENDING] 1 1000]"} {
		s := inprocess.New(t, inprocess.ReportedDispatch)
		id := s.Buy(inprocess.BasketWith(`"payments":[{"provider":"manual"}],"terms":"720h"`))
		s.Report(id, add("B", 1, ""))
		s.Report(id, aftersale.Request{Kind: aftersale.MoneyReceived, Amount: amount})
		s.Equal("after "+string(amount), []any{additions(s, id), s.Order(id).Balance().Due}, want)
		s.Equal("the status", s.Status(id), "FULFILLED")
	}
}

func TestARefundAtTheProviderOfAPendingAdditionsPaymentIsNotPaidAgain(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch, inprocess.GiftCards)
	id := s.Buy(inprocess.Basket)
	bank{"x": redirected}.open(s)
	request := add("B", 1, "")
	request.Adding.Payments = []purchase.ListedPayment{{Provider: "gift", Method: "GC", Amount: "5"}, {Method: "x"}}
	s.Report(id, request)
	refund := aftersale.Request{Kind: aftersale.ProviderRefund, Amount: "5", Reference: "re_1"}
	refusedWith(s, ask(s, id, refund), "is required")
	refund.PaymentID = "2"
	s.Report(id, refund)
	s.Jump(aftersale.AdditionWait)
	s.Advance(2 * time.Minute)
	s.Equal("the order", []any{s.Status(id), additions(s, id), s.Order(id).Worth(), s.Provider.Keys(call.Refund)}, "[FULFILLED [FAILED TIMEOUT] 1 2000 0]")
}

func TestTheRefusedRefundOfAFailedAdditionIsFlaggedWhileTheOrdersOwnMoneyIsOnlyHeld(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch, inprocess.CaptureOnDispatch)
	id := s.Buy(inprocess.Basket)
	s.Provider.Always(call.Book, inprocess.Refuse)
	s.Provider.Always(call.Refund, inprocess.Refuse)
	s.Report(id, add("B", 1, ""))
	s.Equal("the resolutions", s.Order(id).Resolutions(), "[refunded not-refunded]")
	s.Provider.Always(call.Refund, inprocess.Accept)
	s.Act(id, orders.Retry(""))
	s.Equal("after a retry", []any{s.Status(id), s.Order(id).Balance().Kept()}, "[FULFILLED 0]")
	s.Settled()
}

func TestARefusedCaptureDoesNotHideTheRefusedRefundOfAFailedAddition(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch, inprocess.CaptureOnDispatch)
	id := s.Buy(inprocess.Basket)
	for _, operation := range []call.Operation{call.Book, call.Refund, call.Capture} {
		s.Provider.Always(operation, inprocess.Refuse)
	}
	s.Report(id, add("B", 1, ""))
	s.Report(id, aftersale.Request{Kind: aftersale.Shipment})
	s.Provider.Always(call.Refund, inprocess.Accept)
	s.Act(id, orders.Retry(""))
	s.Equal("the money after a retry", s.Order(id).Balance().Kept(), "0")
}

func TestAnExchangeGivesTheReturnsWorthBackIfItsRefusedCaptureSucceedsAfterTheAdditionWasCharged(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch, inprocess.CaptureOnDispatch)
	id := s.Buy(inprocess.Basket)
	s.Provider.Always(call.Capture, inprocess.Refuse)
	s.Report(id, aftersale.Request{Kind: aftersale.Shipment})
	exchange := add("B", 2, "")
	exchange.Adding.Payments = []purchase.ListedPayment{{Provider: "manual"}}
	exchange.Of = s.Report(id, aftersale.Request{Kind: aftersale.Return, Lines: of(1, 1), KeepMoney: true})
	s.Report(id, exchange)
	s.Provider.Always(call.Capture, inprocess.Accept)
	s.Act(id, orders.Retry(""))
	s.Report(id, aftersale.Request{Kind: aftersale.MoneyReceived, Amount: "14"})
	s.Equal("the order", []any{s.Order(id).Balance().Due, s.Order(id).Attention, s.Journal(id)}, "[0  [charge 20.00 charge 14.00 refund -10.00]]")
	s.Settled()
}

func TestATransferThatIsTooMuchForAnExchangeDoesNotGoBackToTheCard(t *testing.T) {
	s := inprocess.New(t)
	id := s.Buy(inprocess.Basket)
	exchange := add("B", 2, "")
	exchange.Adding.Payments = []purchase.ListedPayment{{Provider: "manual"}}
	exchange.Of = s.Report(id, aftersale.Request{Kind: aftersale.Return, Lines: of(1, 1), KeepMoney: true})
	s.Report(id, exchange)
	s.Report(id, aftersale.Request{Kind: aftersale.MoneyReceived, Amount: "14"})
	s.Equal("the order", []any{additions(s, id), s.Provider.Keys(call.Refund), s.Order(id).Balance().Owed()}, "[[DONE] 2 0 1000]")
}

func TestAReturnThatIsRefundedAfterAllLeavesTheOtherUnitsTheirWorthAndPaysForNothing(t *testing.T) {
	s := inprocess.New(t)
	id := s.Buy(inprocess.Basket)
	exchange := add("B", 1, "")
	exchange.Of = s.Report(id, aftersale.Request{Kind: aftersale.Return, Lines: of(1, 1), KeepMoney: true})
	s.Report(id, aftersale.Request{Kind: aftersale.Refund, Of: exchange.Of})
	refusedWith(s, ask(s, id, exchange), "exchanged or refunded already")
	refusedWith(s, ask(s, id, aftersale.Request{Kind: aftersale.Refund, Of: exchange.Of}), "exchanged or refunded already")
	s.Report(id, aftersale.Request{Kind: aftersale.Return, Lines: of(1, 1)})
	s.Equal("the journal", s.Journal(id), "[charge 20.00 refund -10.00 refund -10.00]")
	s.Settled()
}
