package faults

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"ordersaga/internal/api/client"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
)

func TestOneKeyFiftyTimesAtOnceIsOneOrder(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s)
		at, ids := instances(s), make([]string, 50)
		var requests errgroup.Group
		for n := range ids {
			requests.Go(func() error {
				placement, err := at[n%len(at)].Place(s.Context(), "key", oneA(1))
				ids[n] = placement.OrderID
				return err
			})
		}
		s.Must(requests.Wait())
		s.Equal("ids", len(slices.Compact(ids)), "1")
		_, err := s.Place(s.Context(), "key", oneA(2))
		s.Equal("the key with another order", client.Status(err), "422")
		s.Equal("paid", s.Settled().Payments.Paid, "1")
	}, everywhere...)
}

func keysOf(s *rig.Shop, id string, operation call.Operation) (calls, keys int) {
	distinct := map[string]bool{}
	for _, c := range s.Provider.Calls(id, operation) {
		calls, distinct[c.Key] = calls+1, true
	}
	return calls, len(distinct)
}

func repeatedWithOneKey(s *rig.Shop, id string, operation call.Operation) {
	s.Helper()
	if calls, keys := keysOf(s, id, operation); calls < 2 || keys != 1 {
		s.Errorf("%s was called %d times, with %d keys", operation, calls, keys)
	}
}

// crashAt kills the process while the gate holds a call, and starts another.
func crashAt(s *rig.Shop, gate *providertest.Gate) {
	s.Helper()
	gate.Await(1)
	s.Main.Kill()
	gate.Await(0)
	gate.Open()
	s.Start()
}

var fourCalls = []call.Operation{call.Charge, call.Book, call.Cancel, call.Refund}

func TestACrashAfterTheProviderActedRepeatsTheKeyNotTheEffect(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s)
		var gates []*providertest.Gate
		for _, operation := range fourCalls {
			gates = append(gates, s.Provider.Hold(operation, providertest.AfterActing))
		}
		id := s.Buy(oneA(1))
		crashAt(s, gates[0])
		crashAt(s, gates[1])
		s.Regret(s.Ends(id, "FULFILLED").OrderID)
		crashAt(s, gates[2])
		crashAt(s, gates[3])
		s.Settled()
		s.Effects(id, "[charge book cancel refund]")
		for _, operation := range fourCalls {
			repeatedWithOneKey(s, id, operation)
		}
	}, rig.Embedded)
}

func TestAProvidersLostAnswerIsNeverTakenForARefusal(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s)
		tries := map[string]int{}
		s.Provider.Script(func(c providertest.Call) providertest.Behaviour {
			tries[c.Key]++
			return []providertest.Behaviour{providertest.ActThenDrop, providertest.ActThenFail, providertest.Accept}[min(tries[c.Key], 3)-1]
		})
		id := s.Ends(s.Buy(oneA(1)), "FULFILLED").OrderID
		s.Regret(id)
		s.Settled()
		s.Effects(id, "[charge book cancel refund]")
		for _, operation := range fourCalls {
			repeatedWithOneKey(s, id, operation)
		}
	}, everywhere...)
}

func TestACancellationDuringTheChargeAwaitsItsOutcome(t *testing.T) {
	for reason, flags := range map[string][]string{"REQUESTED": nil, "FRAUD": {"--fraud-max-orders=2", "--fraud-window=1h"}, "TIMEOUT": nil} {
		t.Run(reason, func(t *testing.T) {
			rig.Each(t, func(s *rig.Shop) {
				open(s.With(flags...))
				gate := s.Provider.Hold(call.Charge, providertest.AfterActing)
				id := s.Buy(oneA(1))
				gate.Await(1)
				switch reason {
				case "REQUESTED":
					s.Regret(id)
				case "FRAUD":
					s.Buy(rig.Basket(oneA(1).CustomerID, "none"))
				case "TIMEOUT":
					s.Main.Kill() // The deadline is in the database, not in the process.
					s.With("--order-timeout=100ms").Start()
				}
				s.AwaitEvent(id, message.ShipmentCancelled)
				s.Ends(id, "CANCELLING "+reason)
				gate.Open()
				s.Ends(id, "CANCELLED "+reason)
				s.Equal("refunded", s.Settled().Payments.Refunded, "1")
				s.Effects(id, "[charge refund]")
			}, rig.Embedded)
		})
	}
	t.Parallel()
}

func TestACrashAtEachStepOfTheUndoStillEndsCancelled(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		var id string
		crashThrough(s, func() {
			s.Stock("A", 1)
			id = s.Ends(s.Buy(oneA(1)), "FULFILLED").OrderID
			_, _ = s.Cancel(s.Context(), id, "") // The crash may cut off the answer.
		}, message.CancellationRequested, message.ShipmentCancelled, message.PaymentRefunded, message.StockReleased, message.OrderCancelled)
		s.Ends(id, "CANCELLED REQUESTED")
		s.Settled()
		s.Effects(id, "[charge book cancel refund]")
		s.Equal("stock", s.Available("A"), "1")
	}, rig.Embedded, rig.Platform{Store: "postgres"})
}

func TestARefusedRefundIsFlaggedUntilAnOperatorActs(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s)
		s.Provider.Always(call.Refund, providertest.Refuse)
		ids := s.Rush(2, oneA)
		for _, id := range ids {
			s.Regret(s.Ends(id, "FULFILLED").OrderID)
			s.Equal("the status", s.Flagged(id, "owed 2.50 USD").Status, "CANCELLING")
		}
		s.Equal("listed", strings.Count(s.CLI(0, "orders", "list", "--attention").Out, "owed"), "2")
		s.Equal("money held", strings.Contains(s.CLI(3, "reconcile").Out, "5.00 USD"), "true")

		s.Provider.Always(call.Refund, providertest.Accept)
		s.CLI(0, "orders", "resolve", ids[0], "--as=refunded", "--note=transfer 4711")
		s.Ends(ids[0], "CANCELLED REQUESTED")
		s.CLI(0, "orders", "retry", ids[1])
		s.LedgerAside()
		s.Equal("refunded", s.Settled().Payments.Refunded, "2")
		s.Effects(ids[0], "[charge book cancel]")
		s.Effects(ids[1], "[charge book cancel refund]")
		s.Equal("calls and keys of the retried refund", fmt.Sprint(keysOf(s, ids[1], call.Refund)), "2 2")
		s.Equal("the note is in the trail", strings.Contains(s.CLI(0, "orders", "show", ids[0]).Out, "transfer 4711"), "true")
	}, everywhere...)
}

func TestAnOrderWhoseCallsAlwaysFailHoldsUpNoOther(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s.With("--stall-after=200ms", "--worker-pool-size=1"))
		s.Provider.Script(func(c providertest.Call) providertest.Behaviour {
			if c.CustomerID == "cursed" && c.Operation == call.Charge {
				return providertest.Fail
			}
			return providertest.Accept
		})
		stuck := []string{s.Buy(rig.Basket("cursed", "A")), s.Buy(rig.Basket("cursed", "A"))}
		for _, id := range stuck {
			s.Flagged(id, "has not said whether 2.50 USD was charged")
		}
		for _, id := range s.Rush(50, oneA) {
			s.Ends(id, "FULFILLED")
		}
		s.CLI(0, "orders", "resolve", stuck[0], "--as=not-charged")
		s.Ends(stuck[0], "CANCELLED PAYMENT_DECLINED")
		s.Provider.Always(call.Charge, providertest.Accept)
		s.CLI(0, "orders", "retry", stuck[1])
		s.Equal("the flag after it resolves", s.Ends(stuck[1], "FULFILLED").Attention, "")
		s.Settled()
		repeatedWithOneKey(s, stuck[1], call.Charge)
	}, everywhere...)
}

func TestAShipmentThatCannotBeCancelledStaysPaidFor(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s)
		s.Provider.Always(call.Cancel, providertest.Refuse)
		id := s.Ends(s.Buy(oneA(1)), "FULFILLED").OrderID
		s.Regret(id)
		o := s.Flagged(id, "still on its way")
		s.Equal("the order", fmt.Sprint(o.Status, o.Saga == nil || o.Saga.State == "COMPLETED"), "FULFILLEDtrue")
		s.Settled()
		s.Effects(id, "[charge book]")
		s.Equal("stock", s.Available("A"), "999")
		s.CLI(0, "orders", "resolve", id, "--as=shipped")
		s.Equal("listed", strings.Contains(s.CLI(0, "orders", "list", "--attention").Out, id), "false")
	}, everywhere...)
}

func TestANotificationSurvivesACrashOnEitherSideOfItsSending(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s)
		before, after := s.Provider.Hold(call.NotifyFulfilled, providertest.BeforeActing), s.Provider.Hold(call.NotifyFulfilled, providertest.AfterActing)
		id := s.Buy(oneA(1))
		crashAt(s, before)
		crashAt(s, after)
		s.Until("calls and ids", func() any { return fmt.Sprint(keysOf(s, id, call.NotifyFulfilled)) }, "3 1")
		s.Settled()
	}, rig.Embedded)
}

func TestAmountsAreExactInEveryCurrency(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s)
		post := func(currency string, prices ...string) rig.Answer {
			lines := `{"sku":"A","quantity":1,"unitPrice":` + strings.Join(prices, `},{"sku":"A","quantity":1,"unitPrice":`) + "}"
			return s.HTTP("POST", "/orders", `{"customerId":"bob","currency":"`+currency+`","items":[`+lines+`]}`)
		}
		post("USD", "0.1", "0.2")
		post("JPY", "500")
		post("KWD", "18.6")
		free := strings.TrimPrefix(post("USD", "0").Header.Get("Location"), "/orders/")
		s.Equal("an overflow", post("USD", "92233720368547758.07", "0.01").Status, "422")
		s.Equal("half a yen", post("JPY", "0.5").Status, "422")
		report := s.Settled()
		s.Equal("the books", fmt.Sprint(report.Orders, report.Net), "map[CANCELLED:0 FULFILLED:4] map[JPY:500 KWD:18.600 USD:0.30]")
		s.Equal("charges of nothing", len(s.Provider.Calls(free, call.Charge)), "0")
	}, everywhere...)
}

func TestABacklogOfOneCustomersOrdersIsNotTakenForFraud(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s.With("--fraud-max-orders=3")).Stop()
		for n := range 3 {
			s.InjectAt(time.Now().Add(time.Duration(n-3)*time.Hour), request(fmt.Sprint("o", n)))
		}
		s.Start()
		s.AwaitEvent("o2", message.OrderFulfilled)
		s.Equal("orders", s.Settled().Orders, "map[CANCELLED:0 FULFILLED:3]")
	}, rig.Embedded)
}

func TestEveryOrderOfAFraudulentBurstIsUndoneAndNoOtherOrder(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s.With("--fraud-max-orders=5", "--fraud-window=1h"))
		at := instances(s)
		var burst []string
		for range 4 {
			burst = append(burst, s.Ends(s.Buy(rig.Basket("mallory", "A")), "FULFILLED").OrderID)
			s.Buy(rig.Basket("alice", "A"))
		}
		burst = append(burst, s.Rush(16, func(int) purchase.Draft { return rig.Basket("mallory", "A") }, at...)...)
		for _, id := range burst {
			s.Ends(id, "CANCELLED FRAUD")
		}
		report := s.Settled()
		s.Equal("paid, and undone either way", []int64{report.Payments.Paid, report.Payments.Refunded + report.Payments.CancelledBeforeCharge}, "[4 20]")
		refunds := 0
		for _, id := range burst {
			refunds += min(1, len(s.Provider.Calls(id, call.Refund)))
		}
		s.Equal("refunds in the books", report.Payments.Refunded, fmt.Sprint(refunds))
	}, everywhere...)
}
