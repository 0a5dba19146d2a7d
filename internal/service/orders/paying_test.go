package orders_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/wire"
	"ordersaga/test/rig/inprocess"
)

// bank answers charges and holds by their payment's method. A method that it does not know is accepted.
type bank map[string]call.Outcome

var (
	declined   = call.Outcome{Status: call.Refused, Detail: "no funds"}
	redirected = call.Outcome{Status: call.Pending, Action: &payment.Action{Type: payment.ActionRedirect, RedirectURL: "https://bank.example/1"}}
)

// open has the bank serve a shop. Like a provider that supports void, it calls off a pending payment when it is asked to.
func (b bank) open(s *inprocess.Shop) bank {
	for _, operation := range []call.Operation{call.Charge, call.Authorize} {
		s.Provider.Script(operation, func(request call.Request) call.Outcome {
			outcome, known := b[request.PaymentMethod()]
			switch {
			case !known:
				return inprocess.Accept
			case outcome.Status == call.Pending && request.Intent != call.Perform && outcome.ExpiresAt.IsZero():
				return call.Outcome{Status: call.Abandoned}
			}
			return outcome
		})
	}
	return b
}

func try(method string) aftersale.Request {
	return aftersale.Request{Kind: aftersale.PaymentTry, Method: method}
}

// payments spells an order's payments, such as "[gift 5.00 PAID default 15.00 DECLINED]".
func payments(s *inprocess.Shop, id string) (spelt []string) {
	for _, view := range s.Order(id).Payments() {
		spelt = append(spelt, fmt.Sprint(view.Provider, " ", view.Amount, " ", view.Status))
	}
	return spelt
}

func countMoney(s *inprocess.Shop, list orders.Money) int {
	count, err := s.Orders.CountMoney(s.Context(), list)
	s.Must(err)
	return count
}

const giftAndCard = `"payments":[{"provider":"gift","amount":5,"method":"GC"},{"method":"card"}]`

func TestARefundGoesBackToTheGiftCardBeforeTheCard(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		id := s.Buy(inprocess.BasketWith(giftAndCard))
		s.Equal("the order", []any{s.Status(id), payments(s, id)}, "[FULFILLED [gift 5.00 PAID default 15.00 PAID]]")
		s.Report(id, aftersale.Request{Kind: aftersale.Refund, Amount: "1.00", PaymentID: "2"})
		s.Report(id, aftersale.Request{Kind: aftersale.Refund, Amount: "8.00"})
		var refunds []string
		for _, request := range s.Provider.Requests(call.Refund) {
			refunds = append(refunds, fmt.Sprint(request.PaymentMethod(), " ", request.Money().Decimal()))
		}
		slices.Sort(refunds)
		s.Equal("the refunds", refunds, "[GC 5.00 card 1.00 card 3.00]")
		s.Equal("net", s.Settled().Net, "map[USD:11.00]")
	}, inprocess.GiftCards)
}

func TestAGiftCardIsGivenBackIfTheCardIsDeclined(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		bank{"card": declined}.open(s)
		id := s.Buy(inprocess.BasketWith(giftAndCard))
		s.Equal("the order", []any{s.Status(id), s.Journal(id), s.Available("A")}, "[CANCELLED PAYMENT_DECLINED [charge 5.00 refund -5.00] 100]")
		s.Settled()
	}, inprocess.GiftCards)
}

func TestAPaymentIsNotSentIfOneThatWasListedBeforeItIsDeclined(t *testing.T) {
	s := inprocess.New(t, inprocess.GiftCards)
	bank{"GC": declined}.open(s)
	id := s.Buy(inprocess.BasketWith(giftAndCard))
	s.Equal("the payments", []any{payments(s, id), s.Provider.Keys(call.Charge)}, "[[gift 5.00 DECLINED default 15.00 CANCELLED] 1]")
	s.Settled()
}

func TestHoldsAtTwoProvidersAreBothCapturedOnDispatch(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		id := s.Buy(inprocess.BasketWith(giftAndCard))
		s.Equal("the payments", payments(s, id), "[gift 5.00 HELD default 15.00 HELD]")
		s.Report(id, aftersale.Request{Kind: aftersale.Shipment})
		s.Equal("after dispatch", []any{payments(s, id), s.Settled().Net}, "[[gift 5.00 PAID default 15.00 PAID] map[USD:20.00]]")
	}, inprocess.GiftCards, inprocess.ReportedDispatch, inprocess.CaptureOnDispatch)
}

func TestADeclinedOrderKeepsItsStockForASecondCardPastTheOrderTimeout(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		bank{"first": declined}.open(s)
		id := s.Buy(inprocess.BasketWith(`"paymentMethod":"first","payWithin":"30m"`))
		s.Advance(2 * inprocess.OrderTimeout)
		action := s.Order(id).PaymentAction()
		s.Equal("while it waits", []any{s.Status(id), action.Type, action.Reason, s.Available("A")}, "[PENDING_PAYMENT pay no funds 98]")
		s.Report(id, try("second"))
		s.Equal("the order", []any{s.Status(id), payments(s, id)}, "[FULFILLED [default 20.00 DECLINED default 20.00 PAID]]")
		s.Equal("the notifications", []int{s.Provider.Keys(call.NotifyPaymentRequired), s.Provider.Keys(call.NotifyPaid)}, "[1 1]")
		s.Settled()
	})
}

func TestAnOrderThatIsNotPaidInTimeGivesBackItsStockAndItsGiftCard(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		bank{"card": redirected}.open(s)
		id := s.Buy(inprocess.BasketWith(giftAndCard + `,"payWithin":"30m"`))
		s.Advance(29 * time.Minute)
		s.Equal("before the deadline", []any{s.Status(id), s.Order(id).PaymentAction().RedirectURL}, "[PENDING_PAYMENT https://bank.example/1]")
		s.Advance(2 * time.Minute)
		s.Equal("afterwards", []any{s.Status(id), s.Journal(id), s.Available("A")}, "[CANCELLED TIMEOUT [charge 5.00 refund -5.00] 100]")
		s.Settled()
	}, inprocess.GiftCards)
}

func TestTenRacingTriesChargeOnce(t *testing.T) {
	for _, callsBetween := range []bool{false, true} {
		inprocess.EachFlow(t, func(s *inprocess.Shop) {
			bank{"first": declined}.open(s)
			id := s.Buy(inprocess.BasketWith(`"paymentMethod":"first","payWithin":"30m"`))
			resume := func() {}
			if callsBetween { // The order does not hear that a try has succeeded, and so accepts the next.
				resume = s.Pause(orders.Schema.Service)
			}
			for n := range 10 {
				_, _, err := s.Orders.Admit(s.Context(), id, rand.Text(), try(fmt.Sprint("card ", n)), "")
				if s.Must(err); callsBetween {
					s.Run()
				}
			}
			resume()
			s.Settled()
			s.Equal("the order", []any{s.Status(id), s.Provider.Effects(id)}, "[FULFILLED [charge book]]")
		})
	}
}

func TestATryIsNotChargedIfThePendingOneSucceedsAsItIsCalledOff(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		b := bank{"ideal": redirected}.open(s)
		id := s.Buy(inprocess.BasketWith(`"paymentMethod":"ideal","payWithin":"30m"`))
		b["ideal"] = inprocess.Accept
		s.Report(id, try("card"))
		s.Equal("the order", []any{s.Status(id), payments(s, id)}, "[FULFILLED [default 20.00 PAID default 20.00 CANCELLED]]")
		s.Equal("net", s.Settled().Net, "map[USD:20.00]")
	})
}

func TestAPaymentThatSucceedsAsItsDeadlinePassesIsGivenBack(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		b := bank{"ideal": redirected}.open(s)
		id := s.Buy(inprocess.BasketWith(`"paymentMethod":"ideal","payWithin":"5m"`))
		s.Jump(6 * time.Minute)
		s.Must(s.Orders.Sweep(s.Context()))
		b["ideal"] = inprocess.Accept
		s.Settled()
		s.Equal("the order", []any{s.Status(id), s.Journal(id)}, "[CANCELLED TIMEOUT [charge 20.00 refund -20.00]]")
	})
}

func TestAPaymentThatCannotBeCalledOffIsRefundedIfItSucceedsAfterTheCancellation(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		s.Provider.Always(call.Charge, redirected)
		id := s.Buy(inprocess.BasketWith(`"payWithin":"5m"`))
		s.Advance(10 * time.Minute)
		s.Equal("after the deadline", []any{s.Status(id), s.Available("A")}, "[CANCELLED TIMEOUT 100]")
		s.Provider.Always(call.Charge, inprocess.Accept)
		s.Advance(time.Hour)
		s.Equal("the order", []any{s.Status(id), s.Journal(id)}, "[CANCELLED TIMEOUT [charge 20.00 refund -20.00]]")
		s.Settled()
	})
}

func TestABankDebitIsWaitedForPastTheDeadlineAndARefreshAsksAtOnce(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		b := bank{"debit": {
			Status: call.Pending, Action: &payment.Action{Type: payment.ActionProcessing}, ExpiresAt: s.Now().Add(call.LongestOnItsWay),
			RetryAfter: time.Hour,
		}}.open(s)
		id := s.Buy(inprocess.BasketWith(`"paymentMethod":"debit","payWithin":"5m"`))
		s.Advance(2 * inprocess.OrderTimeout)
		s.Equal("past both deadlines", s.Status(id), "PENDING_PAYMENT")
		b["debit"] = inprocess.Accept
		s.Act(id, orders.RefreshPayments())
		s.Equal("the order", []any{s.Status(id), s.Provider.Keys(call.Charge), s.Provider.Keys(call.NotifyPaid)}, "[FULFILLED 1 1]")
		s.Settled()
	})
}

func receipt(amount money.Optional, reference string) aftersale.Request {
	return aftersale.Request{Kind: aftersale.MoneyReceived, Amount: amount, Reference: reference}
}

func TestAnOrderPaidInAdvanceShipsOnlyWhenAllItsMoneyHasArrived(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		id := s.Buy(inprocess.BasketWith(`"payments":[{"provider":"manual"}]`))
		s.Advance(2 * inprocess.OrderTimeout)
		s.Report(id, receipt("15.00", "T-1"))
		s.Report(id, receipt("15.00", "T-1"))
		s.Equal("after a part", []any{s.Status(id), s.Journal(id), countMoney(s, orders.Awaited)}, "[PENDING_PAYMENT [charge 15.00] 1]")
		s.Report(id, receipt("5.00", "T-2"))
		s.Equal("after the rest", []any{s.Status(id), s.Provider.Effects(id), countMoney(s, orders.Awaited)}, "[FULFILLED [book] 0]")
		s.Equal("net", s.Settled().Net, "map[USD:20.00]")
	})
}

func TestATransferIsNotRefundedThroughAProviderIfTheCommandForItsPaymentWasLost(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		s.Provider.Always(call.Charge, call.Outcome{Status: call.Refused})
		id := s.Buy(inprocess.BasketWith(`"payWithin":"1h"`))
		resume := s.Pause("payment")
		s.Report(id, aftersale.Request{Kind: aftersale.PaymentTry, Provider: "manual"})
		resume()
		s.Lose("payment")
		s.Report(id, receipt("20.00", "T-1"))
		s.Act(id, orders.Cancel(""))
		s.Equal("the refunds at the provider, and by hand", []int{s.Provider.Keys(call.Refund), countMoney(s, orders.ToRefundByHand)}, "[0 1]")
	})
}

func TestAnOrderOnTermsShipsAtOnceAndBecomesOverdue(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		id := s.Buy(inprocess.BasketWith(`"payments":[{"provider":"manual"}],"terms":"720h"`))
		lists := func() []any { return []any{s.Status(id), countMoney(s, orders.Awaited), countMoney(s, orders.Overdue)} }
		s.Equal("at first", lists(), "[FULFILLED 1 0]")
		s.Jump(721 * time.Hour)
		s.Advance(time.Minute)
		s.Equal("after its terms", lists(), "[FULFILLED 0 1]")
		s.Report(id, receipt("20.00", ""))
		s.Equal("once paid", []any{lists(), s.Provider.Keys(call.NotifyPaid), s.Settled().Net}, "[[FULFILLED 0 0] 1 map[USD:20.00]]")
	})
}

func TestAReturnLowersWhatIsOwedOnTermsAndPaysNothingOut(t *testing.T) {
	s := inprocess.New(t)
	id := s.Buy(inprocess.BasketWith(`"payments":[{"provider":"manual"}],"terms":"720h"`))
	s.Report(id, aftersale.Request{Kind: aftersale.Refund, Amount: "8.00"})
	s.Equal("owed, and to refund by hand", []any{s.Order(id).Balance().Shortfall(), countMoney(s, orders.ToRefundByHand)}, "[1200 0]")
	s.Report(id, try("card"))
	s.Equal("once a card has paid the rest", []any{s.Journal(id), countMoney(s, orders.Awaited)}, "[[charge 12.00] 0]")
	s.Settled()
}

func TestMoneyByHandThatIsTooMuchOrTooLateWaitsForAPersonToRefundIt(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		body := inprocess.BasketWith(`"payments":[{"provider":"manual"}]`)
		overpaid, cancelled := s.Buy(body), s.Buy(body)
		s.Act(cancelled, orders.Cancel(""))
		s.Report(overpaid, receipt("25.00", ""))
		s.Report(cancelled, receipt("20.00", ""))
		s.Equal("the orders", []any{s.Status(overpaid), s.Status(cancelled), countMoney(s, orders.ToRefundByHand)},
			"[FULFILLED flagged CANCELLING REQUESTED flagged 2]")
		s.Resolve(overpaid, order.Refunded)
		s.Resolve(cancelled, order.Refunded)
		s.Equal("once refunded", []any{s.Status(overpaid), s.Status(cancelled), s.Settled().Net}, "[FULFILLED CANCELLED REQUESTED map[USD:20.00]]")
		s.Equal("the calls about money", len(s.Provider.Requests(call.Refund))+len(s.Provider.Requests(call.Charge)), "0")
	})
}

func TestPaymentsThatDoNotFitAreRefusedByTheirField(t *testing.T) {
	s := inprocess.New(t, inprocess.GiftCards)
	for fields, want := range map[string]string{
		`"payments":[{"amount":5},{"amount":5}]`:   "payments add up to 10.00 less",
		`"payments":[{"amount":15},{"amount":15}]`: "payments add up to more",
		`"payments":[{},{}]`:                       "payments[1].amount is required",
		`"payments":[{"amount":0.001},{}]`:         "payments[0].amount",
		`"payments":[{"provider":"gifts"}]`:        "payments[0].provider must be default, gift or manual",
		`"payments":[{}],"paymentMethod":"card"`:   "paymentMethod cannot",
		`"returnUrl":"javascript:alert(1)"`:        "returnUrl must be an http",
		`"payWithin":"2161h"`:                      "payWithin must be",
		`"payWithin":"3 days"`:                     "payWithin must be",
		`"terms":"720h"`:                           "terms needs a payment whose provider is manual",
	} {
		bought, err := wire.ParsePurchase([]byte(inprocess.BasketWith(fields)), inprocess.Currencies)
		if err == nil {
			_, err = s.Orders.Place(s.Context(), "", bought)
		}
		if faults, isFaults := errors.AsType[validate.Faults](err); !isFaults || !strings.Contains(faults[0].Field+" "+faults[0].Problem, want) {
			t.Errorf("%s: got %v, want %s", fields, err, want)
		}
	}
	s.Equal("the orders that were placed", s.Types(message.OrderEvents), "[]")
}

func TestAChargeStaysInDoubtHoweverOftenAProviderThatCannotVoidIsAsked(t *testing.T) {
	s := inprocess.New(t)
	s.Provider.Script(call.Charge, func(request call.Request) call.Outcome {
		return map[bool]call.Outcome{true: {Status: call.Unsupported}, false: inprocess.Unknown}[request.Intent == call.Void]
	})
	id := s.Buy(inprocess.BasketWith(`"payWithin":"30m"`))
	s.Advance(inprocess.StallAfter + inprocess.Tick)
	s.Resolve(id, order.NotCharged)
	s.Report(id, try("card"))
	s.Act(id, orders.RefreshPayments())
	s.Act(id, orders.Retry(""))
	s.Equal("the order, and the keys that were sent", []any{s.Status(id), s.Provider.Keys(call.Charge)}, "[PENDING_PAYMENT flagged 1]")
}

func TestATransferThatIsTooMuchGoesBackToTheBankAndNotToTheGiftCard(t *testing.T) {
	s := inprocess.New(t, inprocess.GiftCards)
	id := s.Buy(inprocess.BasketWith(`"payments":[{"provider":"gift","amount":5},{"provider":"manual"}]`))
	s.Report(id, receipt("20.00", ""))
	s.Resolve(id, order.Refunded)
	s.Equal("the payment that was refunded", s.Order(id).Refunds()[0].PaymentID, "2")
}

func TestATransferOfTheWholeTotalCallsOffAPendingCard(t *testing.T) {
	s := inprocess.New(t)
	bank{"ideal": redirected}.open(s)
	id := s.Buy(inprocess.BasketWith(`"payments":[{"provider":"manual","amount":10},{"method":"ideal"}]`))
	s.Report(id, receipt("20.00", ""))
	s.Equal("the order", []any{s.Status(id), payments(s, id)}, "[FULFILLED [manual 10.00 PAID default 10.00 CANCELLED]]")
}

func TestARefundCallsOffAPendingTryThatIsNowTooLarge(t *testing.T) {
	s := inprocess.New(t)
	bank{"ideal": redirected}.open(s)
	id := s.Buy(inprocess.BasketWith(`"payments":[{"provider":"manual"}],"terms":"720h"`))
	s.Report(id, try("ideal"))
	s.Report(id, aftersale.Request{Kind: aftersale.Refund, Amount: "8.00"})
	s.Equal("the payments", payments(s, id), "[manual 20.00 PENDING default 20.00 CANCELLED]")
	s.Settled()
}

func TestATryThatSucceedsAsItIsCalledOffForBeingTooLargeHasItsExcessRefunded(t *testing.T) {
	s := inprocess.New(t)
	s.Provider.Script(call.Charge, func(request call.Request) call.Outcome {
		if request.Intent == call.Perform {
			return redirected
		}
		return inprocess.Accept
	})
	id := s.Buy(inprocess.BasketWith(`"payments":[{"provider":"manual"}],"terms":"720h"`))
	s.Report(id, try("ideal"))
	s.Report(id, aftersale.Request{Kind: aftersale.Refund, Amount: "8.00"})
	s.Equal("the order", []any{s.Status(id), s.Journal(id)}, "[FULFILLED [charge 20.00 refund -8.00]]")
	s.Settled()
}

func TestARetryDoesNotCaptureWhatAPendingTryMayStillPay(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch, inprocess.CaptureOnDispatch)
	b := bank{"ideal": redirected}.open(s)
	id := s.Buy(inprocess.Basket)
	s.Provider.Always(call.Capture, inprocess.Refuse)
	s.Report(id, shipAll)
	s.Report(id, try("ideal"))
	s.Provider.Always(call.Capture, inprocess.Accept)
	s.Act(id, orders.Retry(""))
	s.Equal("while the try is pending", []any{s.Journal(id), strings.Contains(s.Order(id).Attention, "leaves the hold alone")}, "[[] true]")
	b["ideal"] = declined
	s.Advance(time.Hour)
	s.Act(id, orders.Retry(""))
	s.Equal("once it is declined", []any{s.Status(id), s.Journal(id)}, "[FULFILLED [charge 20.00]]")
}

func TestACardThatPaysInPlaceOfATransferEndsTheWaitForIt(t *testing.T) {
	s := inprocess.New(t)
	id := s.Buy(inprocess.BasketWith(`"payments":[{"provider":"manual"}]`))
	s.Report(id, try("card"))
	s.Equal("the order, and what is expected", []any{s.Status(id), s.Order(id).Ledger.Expected()}, "[FULFILLED 0]")
}

func TestACustomerAtTheirBankIsNotOverdueAndNoSecretIsNotified(t *testing.T) {
	s := inprocess.New(t)
	action := &payment.Action{Type: "redirect_to_url", ClientSecret: "pi_secret", RedirectURL: "https://stripe.example/?s=pi_secret"}
	s.Provider.Always(call.Charge, call.Outcome{Status: call.Pending, Action: action})
	s.Buy(inprocess.Basket)
	notified := s.Provider.Requests(call.NotifyPaymentRequired)[0].Action
	s.Equal("overdue, and the secret", []any{countMoney(s, orders.Overdue), strings.Contains(fmt.Sprint(notified), "secret")}, "[0 false]")
}
