package payment_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/service"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/service/payment"
	"ordersaga/internal/store"
	"ordersaga/test/rig/inprocess"
)

func refund(amount money.Optional) aftersale.Request {
	return aftersale.Request{Kind: aftersale.Refund, Amount: amount}
}

// asked spells the amount of each request for an operation.
func asked(s *inprocess.Shop, operation call.Operation) (amounts []money.Decimal) {
	for _, request := range s.Provider.Requests(operation) {
		amounts = append(amounts, request.Money().Decimal())
	}
	return amounts
}

// waitingCalls counts the rows of the table "calls".
func waitingCalls(s *inprocess.Shop) int {
	s.Helper()
	count, err := payment.Calls.Count(s.Context(), s.Engine("payment").Reader(), store.Query{})
	s.Must(err)
	return count
}

func TestAChargeIsOneCallAndOneRowOfTheJournal(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		s.Provider.Always(call.Charge, call.Outcome{Status: call.Done, Reference: "ch_1"})
		id := s.Buy(inprocess.TaxedBasket)
		s.Rewind()
		s.Run()
		s.Equal("charges", asked(s, call.Charge), "[39.20]")
		s.Equal("the journal", s.Journal(id), "[charge 39.20]")
		page, err := s.Payment.List(s.Context(), payment.Filter{}, nil, 10)
		s.Must(err)
		row := page.Items[0]
		s.Equal("the journal's row", []any{row.Tax, row.Currency.Code, row.Provider, row.ProviderReference}, "[620 USD http ch_1]")
		paid, err := s.Payment.Of(s.Context(), id)
		s.Must(err)
		s.Equal("the payment's row", []any{paid.State, paid.Amount, paid.Provider, paid.Reference}, "[DONE 39.20 USD http ch_1]")
	})
}

func TestADeclinedChargeLeavesNoRowInTheJournal(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		s.Provider.Always(call.Charge, inprocess.Refuse)
		id := s.Buy(inprocess.Basket)
		s.Equal("the order and its journal", []any{s.Status(id), s.Journal(id)}, "[CANCELLED PAYMENT_DECLINED []]")
		s.Settled()
	})
}

func TestATotalOfZeroNeverReachesTheProvider(t *testing.T) {
	s := inprocess.New(t)
	id := s.Buy(`{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":0}]}`)
	s.Equal("the order", s.Status(id), "FULFILLED")
	s.Act(id, orders.Cancel(""))
	s.Equal("the order and its effects", []any{s.Status(id), s.Provider.Effects(id)}, "[CANCELLED REQUESTED [book cancel]]")
}

func TestAnUnknownOutcomeIsRetriedUnderTheSameKey(t *testing.T) {
	s := inprocess.New(t)
	s.Provider.Always(call.Charge, inprocess.Unknown)
	id := s.Buy(inprocess.Basket)
	s.Equal("while it is unknown", []any{s.Status(id), s.Journal(id)}, "[PENDING_PAYMENT []]")
	s.Restart()
	s.Provider.Always(call.Charge, inprocess.Accept)
	s.Advance(inprocess.Tick)
	charges := s.Provider.Requests(call.Charge)
	s.Equal("requests and keys", []int{len(charges), s.Provider.Keys(call.Charge)}, "[2 1]")
	s.Equal("which request is a repeat", []bool{charges[0].Repeat, charges[1].Repeat}, "[false true]")
	s.Equal("afterwards", []any{s.Status(id), s.Journal(id)}, "[FULFILLED [charge 20.00]]")
}

func TestAnOrderIsFlaggedOnTimeDuringALongRetryAfter(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		s.Provider.Always(call.Charge, call.Outcome{Status: call.Unknown, RetryAfter: time.Hour, Detail: "closed for maintenance"})
		id := s.Buy(inprocess.Basket)
		s.Advance(inprocess.StallAfter)
		s.Equal("the order and its charges", []any{s.Status(id), asked(s, call.Charge)}, "[PENDING_PAYMENT flagged [20.00]]")
		s.Equal("the flag has the provider's words", strings.Contains(s.Order(id).Attention, "closed for maintenance"), "true")
		s.Provider.Always(call.Charge, inprocess.Accept)
		s.Act(id, orders.Retry(""))
		s.Equal("after a retry", []any{s.Status(id), s.Provider.Effects(id)}, "[FULFILLED [charge book]]")
		s.Settled()
	})
}

func TestCallsGoOutOldestFirst(t *testing.T) {
	s := inprocess.New(t, func(settings *service.Settings) { settings.Calls.Workers = 1 })
	var placed, charged []string
	place := func() {
		// The keys give the orders ids that do not sort by age.
		placement, err := s.Orders.Place(s.Context(), fmt.Sprint(len(placed)), s.Parse(inprocess.BasketOf("bob", "A")))
		s.Must(err)
		placed = append(placed, placement.OrderID)
		s.Deliver()
	}
	for range 10 {
		place()
	}
	s.Provider.Script(call.Charge, func(request call.Request) call.Outcome {
		if charged = append(charged, request.OrderID); len(placed) < 20 {
			place() // This order arrives while older ones wait.
		}
		return inprocess.Accept
	})
	s.Equal("paid", s.Settled().Payments.Paid, "20")
	s.Equal("the orders as they were charged", charged, fmt.Sprint(placed))
}

func TestEachRefundWaitsInARowOfItsOwnUntilItIsSettled(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		id := s.Buy(inprocess.Basket)
		s.Provider.Always(call.Refund, inprocess.Unknown)
		s.Report(id, refund("5"))
		s.Report(id, refund("3"))
		s.Equal("while both are unknown", []any{waitingCalls(s), s.Journal(id)}, "[2 [charge 20.00]]")

		s.Provider.Script(call.Refund, func(request call.Request) call.Outcome {
			if request.Money().Minor == 500 {
				return inprocess.Unknown
			}
			return inprocess.Accept
		})
		s.Advance(inprocess.Tick)
		s.Equal("once the later one is paid", []any{waitingCalls(s), s.Journal(id)}, "[1 [charge 20.00 refund -3.00]]")

		s.Provider.Always(call.Refund, inprocess.Accept)
		s.Advance(inprocess.Tick)
		s.Equal("once both are paid", []any{waitingCalls(s), s.Journal(id)}, "[0 [charge 20.00 refund -3.00 refund -5.00]]")
		s.Equal("keys", s.Provider.Keys(call.Refund), "2")
		s.Settled()
	})
}

func TestARefundWithoutAnAnswerIsFlaggedAndARetryEndsItsBackoff(t *testing.T) {
	s := inprocess.New(t)
	id := s.Buy(inprocess.Basket)
	s.Provider.Always(call.Refund, call.Outcome{Status: call.Unknown, RetryAfter: time.Hour})
	s.Report(id, refund("5"))
	s.Advance(inprocess.StallAfter)
	s.Equal("before the retry", s.Status(id), "FULFILLED flagged")
	s.Provider.Always(call.Refund, inprocess.Accept)
	s.Act(id, orders.Retry(""))
	s.Equal("after the retry", []any{s.Status(id), s.Journal(id), s.Provider.Keys(call.Refund)}, "[FULFILLED [charge 20.00 refund -5.00] 1]")
}

func TestARefusedRefundIsSentAgainOnlyByARetryAndUnderANewKey(t *testing.T) {
	s := inprocess.New(t)
	id := s.Buy(inprocess.Basket)
	s.Provider.Always(call.Refund, inprocess.Refuse)
	s.Report(id, refund("5"))
	s.Provider.Always(call.Refund, inprocess.Accept)
	s.Advance(inprocess.Tick)
	s.Equal("before the retry", []any{s.Status(id), waitingCalls(s), s.Journal(id)}, "[FULFILLED flagged 0 [charge 20.00]]")
	s.Act(id, orders.Retry(""))
	s.Equal("after the retry", []any{s.Status(id), s.Journal(id), s.Provider.Keys(call.Refund)}, "[FULFILLED [charge 20.00 refund -5.00] 2]")
}

func TestACancellationRefundsWhatEarlierRefundsHaveLeft(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		id := s.Buy(inprocess.Basket)
		s.Report(id, refund("5"))
		s.Act(id, orders.Cancel(""))
		s.Rewind()
		s.Equal("net", s.Settled().Net, "map[USD:0.00]")
		s.Equal("refunds", asked(s, call.Refund), "[5.00 15.00]")
	})
}

func TestAHoldEntersTheJournalOnlyWhenItIsCaptured(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		shipped, cancelled := s.Buy(inprocess.Basket), s.Buy(inprocess.Basket)
		s.Equal("the journal of a hold", s.Journal(shipped), "[]")
		s.Report(shipped, refund("5"))
		s.Report(shipped, aftersale.Request{Kind: aftersale.Shipment})
		s.Equal("the shipped order", []any{s.Provider.Effects(shipped), s.Journal(shipped)}, "[[authorize book capture] [charge 15.00]]")
		s.Act(cancelled, orders.Cancel(""))
		s.Equal("the cancelled order", []any{s.Provider.Effects(cancelled), s.Journal(cancelled)}, "[[authorize book cancel release] []]")
		s.Settled()
	}, inprocess.CaptureOnDispatch, inprocess.ReportedDispatch)
}

func atProvider(kind aftersale.Kind, amount money.Optional, reference string) aftersale.Request {
	return aftersale.Request{Kind: kind, Amount: amount, Reference: reference}
}

func TestAReportOfARefundThatTheShopAskedForCountsOnce(t *testing.T) {
	s := inprocess.New(t)
	id := s.Buy(inprocess.Basket)
	report := func(key string, request aftersale.Request) error {
		_, _, err := s.Orders.Admit(s.Context(), id, key, request, "")
		return err
	}
	state := func() []any {
		return []any{s.Status(id), s.Order(id).Payment().Refunded, s.Order(id).BalanceView().Due}
	}
	var early error
	s.Provider.Script(call.Refund, func(call.Request) call.Outcome {
		early = report("early", atProvider(aftersale.ProviderRefund, "5", "re_1"))
		return call.Outcome{Status: call.Done, Reference: "re_1"}
	})
	own := s.Report(id, refund("5"))
	s.Refused("a report before the provider's reply", early, order.ErrUnfitting)
	s.Must(report("k", atProvider(aftersale.ProviderRefund, "5", "re_1")))
	s.Refused("another report under that key", report("k", atProvider(aftersale.ProviderRefund, "1", "re_2")), order.ErrKeyReused)
	s.Run()
	s.Equal("after the report", state(), "[FULFILLED 5.00 0.00]")

	s.Equal("the id of its failure", s.Report(id, atProvider(aftersale.ProviderRefundFailed, "5", "re_1")), own)
	s.Equal("after its failure", state(), "[FULFILLED flagged 0.00 -5.00]")
	s.Report(id, atProvider(aftersale.ProviderRefund, "5", "by-hand"))
	s.Equal("after a refund by hand", state(), "[FULFILLED 5.00 0.00]")
	s.Report(id, atProvider(aftersale.ProviderRefundFailed, "5", "by-hand"))
	s.Equal("after that has failed too", state(), "[FULFILLED flagged 0.00 -5.00]")

	s.Provider.Always(call.Refund, inprocess.Refuse)
	s.Act(id, orders.Retry(""))
	s.Equal("refunds asked for", asked(s, call.Refund), "[5.00 5.00]")
	s.Equal("net", s.Settled().Net, "map[USD:20.00]")
}

func TestUnitsThatWereNotRefundedDuringADisputeAreFlaggedOnceItIsWon(t *testing.T) {
	s := inprocess.New(t)
	id := s.Buy(inprocess.TaxedBasket)
	s.Report(id, atProvider(aftersale.Chargeback, "39.20", "dp"))
	s.Report(id, aftersale.Request{Kind: aftersale.Return, Lines: []aftersale.Units{{Line: 1, Quantity: 1}}})
	s.Report(id, atProvider(aftersale.ChargebackReversed, "39.20", "dp"))
	s.Equal("once it is won", []any{s.Status(id), s.Order(id).BalanceView().Due}, "[FULFILLED flagged -9.43]")
	s.Equal("the flag has the amount", strings.Contains(s.Order(id).Attention, "9.43 USD"), "true")
	s.Report(id, refund("9.43"))
	paid := s.Order(id).Payment()
	s.Equal("once it is paid", []any{s.Status(id), paid.Captured, paid.Refunded, paid.Disputed}, "[FULFILLED 39.20 9.43 0.00]")
	s.Equal("refunds asked for", asked(s, call.Refund), "[9.43]")
	s.Settled()
}
