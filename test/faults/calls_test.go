package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
)

// stalled places orders whose operation the provider fails, and returns once all are flagged.
func stalled(s *rig.Shop, count int, operation call.Operation) []string {
	s.Helper()
	s.Provider.Always(operation, providertest.Fail)
	ids := s.Rush(count, oneA)
	for _, id := range ids {
		s.Flagged(id, "has not said")
	}
	return ids
}

func resolve(s *rig.Shop, as order.Resolution, ids ...string) {
	s.Helper()
	for _, id := range ids {
		s.Provider.Overruled(id)
	}
	results, err := s.Resolve(s.Context(), ids, api.Resolution{Outcome: as})
	s.Must(err)
	for _, result := range results {
		s.Equal("the refusal of "+string(as), result.Refused, "")
	}
}

func unflagged(s *rig.Shop, id string) api.Order {
	s.Helper()
	return s.Await(id, "final and free of its flag", func(o api.Order) bool { return o.Status.Final() && o.Attention == "" })
}

// givenUp has, for each action, the word that gives it up and what the provider has done by then.
var givenUp = map[call.Operation]struct {
	word  order.Resolution
	after string
}{call.Charge: {"not-charged", "[]"}, call.Book: {"not-booked", "[charge refund]"}}

func TestQueuedCallsOfResolvedOrdersNeverGoOut(t *testing.T) {
	t.Parallel()
	for operation, giving := range givenUp {
		t.Run(string(operation), func(t *testing.T) {
			rig.Each(t, func(s *rig.Shop) {
				s.Provider.SupportVoid()
				open(s.With("--stall-after=100ms", "--worker-pool-size=2", "--provider-timeout=2m"))
				ids := stalled(s, 20, operation)
				// The provider is back, acts, and loses its replies. Two calls are in flight, and the rest wait behind them.
				gate := s.Provider.Hold(operation, providertest.BeforeActing)
				s.Provider.Script(func(c providertest.Call) providertest.Behaviour {
					if c.Operation == operation {
						return providertest.ActThenDrop
					}
					return providertest.Accept
				})
				s.CLI(0, "orders", "retry", "--attention")
				gate.Await(2)
				resolve(s, giving.word, ids...)
				for _, id := range ids {
					s.Await(id, "cancelled", func(o api.Order) bool { return o.Status == order.Cancelled })
				}
				gate.Open()
				acted := 0
				for _, id := range ids {
					if s.Equal("the status", unflagged(s, id).Status, "CANCELLED"); s.Provider.Had(id, operation) {
						acted++
					} else {
						s.Effects(id, giving.after)
					}
				}
				s.Equal("orders that the provider acted on", acted, "2")
				s.Settled()
			}, everywhere...)
		})
	}
}

func TestWhatCannotBeVoidedStaysFlaggedUntilAPersonHasLookedAgain(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s.With("--stall-after=100ms"))
		s.Provider.Script(func(c providertest.Call) providertest.Behaviour {
			if c.Operation != call.Charge {
				return providertest.Accept
			}
			return map[string]providertest.Behaviour{"charged": providertest.ActThenFail, "spared": providertest.Fail}[c.CustomerID]
		})
		charged, spared := s.Buy(rig.Basket("charged", "A")), s.Buy(rig.Basket("spared", "A"))
		for _, id := range []string{charged, spared} {
			s.Flagged(id, "has not said")
			resolve(s, "not-charged", id)
			s.Equal("what fits", s.Flagged(id, "resolve once more").Resolutions, "[charged not-charged]")
		}
		s.Provider.Always(call.Charge, providertest.Accept)
		s.CLI(0, "orders", "retry", "--attention")
		resolve(s, "charged", charged)
		resolve(s, "not-charged", spared)
		s.AwaitEvent(charged, message.PaymentRefunded)
		unflagged(s, charged)
		unflagged(s, spared)
		s.Settled()
		s.Effects(charged, "[charge refund]")
		s.Effects(spared, "[]")
	}, rig.Embedded)
}

func TestAChargeThatWaitsForAWorkerIsDroppedWithItsOrder(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s.With("--worker-pool-size=1", "--provider-timeout=2m"))
		s.Ends(s.Rush(20, oneA)[19], "FULFILLED") // A provider that has been fast has calls leased ahead.
		s.Until("open orders", func() any { stats, _ := s.Stats(s.Context()); return stats.Open }, "0")
		gate := s.Provider.Hold(call.Charge, providertest.BeforeActing)
		s.Buy(oneA(0))
		gate.Await(1)
		waiting := s.Rush(10, oneA)
		for _, id := range waiting {
			s.Regret(s.Ends(id, "PENDING_PAYMENT").OrderID)
			s.Ends(id, "CANCELLED REQUESTED")
		}
		gate.Open()
		s.Equal("cancelled before the charge", s.Settled().Payments.CancelledBeforeCharge, "10")
		for _, id := range waiting {
			s.Equal("charges sent", len(s.Provider.Calls(id, call.Charge)), "0")
		}
	}, everywhere...)
}

func TestAChargeThatHasNeverConnectedIsDroppedWithItsOrder(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		plugIn := s.Provider.Unplug()
		open(s.With("--stall-after=100ms"))
		ids := s.Rush(5, oneA)
		for _, id := range ids {
			s.Regret(s.Flagged(id, "connection refused").OrderID)
			s.Ends(id, "CANCELLED REQUESTED")
		}
		plugIn()
		s.Equal("cancelled before the charge", s.Settled().Payments.CancelledBeforeCharge, "5")
		for _, id := range ids {
			s.Equal("charges sent", len(s.Provider.Calls(id, call.Charge)), "0")
		}
	}, rig.Embedded)
}

func TestAChargeThatMayHaveArrivedIsVoidedWhereTheProviderCan(t *testing.T) {
	t.Parallel()
	for canVoid, effects := range map[bool]string{true: "[]", false: "[charge refund]"} {
		t.Run(fmt.Sprint("void=", canVoid), func(t *testing.T) {
			rig.Each(t, func(s *rig.Shop) {
				if canVoid {
					s.Provider.SupportVoid()
				}
				open(s.With("--stall-after=100ms"))
				s.Provider.Always(call.Charge, providertest.Postpone)
				id := s.Flagged(s.Buy(oneA(1)), "has not said").OrderID
				s.Provider.Always(call.Charge, providertest.Accept)
				s.Regret(id)
				s.Settled()
				s.Effects(id, effects)
			}, rig.Embedded)
		})
	}
}

// age moves all that the order service knows of time two hours into the past.
func age(s *rig.Shop) {
	const twoHours = "7200000000"
	s.Tamper("orders", "UPDATE orders SET placed_at = placed_at - "+twoHours+", timed_from = timed_from - "+twoHours+
		"; UPDATE uptime SET last_beat = last_beat - "+twoHours+", outages = '[]'")
}

func TestOrdersGoOnAfterALongStopOrALateRestore(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		open(s)
		gate := s.Provider.Hold(call.Charge, providertest.BeforeActing)
		ids := s.Rush(5, oneA)
		gate.Await(5)
		s.Main.Kill()
		age(s)
		backup := filepath.Join(s.TempDir(), "backup")
		s.Must(os.CopyFS(backup, os.DirFS(s.Data)))
		gate.Open()
		// The second time round a notification would bear another time, so the shop's webhook is left out.
		for _, run := range [][2]string{{s.Data, s.Provider.URL + "/notify"}, {backup, "none"}} {
			held := s.Provider.Hold(call.Charge, providertest.BeforeActing)
			s.Data = run[0]
			s.With("--data="+run[0], "--webhook-url="+run[1]).Start()
			held.Await(5)
			s.Until("a sweep has run", func() any { return s.Query("orders", "SELECT count(*) FROM uptime WHERE outages != '[]'") }, "1")
			held.Open()
			s.Equal("orders", s.Settled().Orders, "map[CANCELLED:0 FULFILLED:5]")
			s.Main.Stop()
		}
		for _, id := range ids {
			s.Effects(id, "[charge book]")
		}
	}, rig.Embedded)
}

func metric(s *rig.Shop, series string) func() any {
	return func() any {
		_, after, _ := strings.Cut(s.HTTP("GET", "/metrics", "").Body, "\n"+series+" ")
		value, _, _ := strings.Cut(after, "\n")
		return value
	}
}

func TestADeadProviderOrWebhookGetsOnlyProbes(t *testing.T) {
	t.Parallel()
	for service, operation := range map[string]call.Operation{"payment": call.Charge, "notification": call.NotifyFulfilled} {
		t.Run(service, func(t *testing.T) {
			rig.EachIn(t, rig.Flows[:1], func(s *rig.Shop) {
				open(s.With("--stall-after=500ms", "--worker-pool-size=4"))
				s.Provider.Always(operation, providertest.Fail)
				up := metric(s, `ordersaga_provider_up{service="`+service+`"}`)
				s.Rush(20, oneA)
				s.Until("the provider is up", up, "0")
				ids := s.Rush(300, oneA)
				if operation == call.Charge {
					s.Until("flagged orders", metric(s, "ordersaga_orders_needing_attention"), "320")
				} else {
					s.Until("undelivered notifications", metric(s, "ordersaga_undelivered_notifications"), "320")
				}
				untried := slices.DeleteFunc(ids, func(id string) bool { return len(s.Provider.Calls(id, operation)) > 0 })
				s.Equal("some calls have been held back", len(untried) > 0, "true")
				s.Provider.Always(operation, providertest.Accept)
				s.Equal("paid", s.Settled().Payments.Paid, "320")
				s.Until("the provider is up", up, "1")
				s.Main.Says("the provider answers again")
			}, rig.Embedded)
		})
	}
}

func notified(s *rig.Shop, id string, operation call.Operation) string {
	s.Helper()
	s.Until("the shop is told "+string(operation), func() any { return s.Provider.Had(id, operation) }, "true")
	return s.Provider.Calls(id, operation)[0].Body
}

func TestNotificationsTellOfAResolutionAndOfARefusedCancellation(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		s.Provider.SupportVoid()
		open(s.With("--stall-after=100ms"))
		resolved := stalled(s, 1, call.Charge)[0]
		s.CLI(0, "orders", "resolve", resolved, "--as=not-charged", "--note=the gateway was down")
		const said = "resolved as not-charged: the gateway was down"
		s.Equal("the detail", unflagged(s, resolved).Detail, said)
		s.Equal("it is in the notification", strings.Contains(notified(s, resolved, call.NotifyCancelled), `"detail":"`+said), "true")

		s.Provider.Always(call.Cancel, providertest.Refuse)
		shipped := s.Ends(s.Buy(oneA(2)), "FULFILLED").OrderID
		s.Regret(shipped)
		s.Equal("the carrier's words are told", strings.Contains(notified(s, shipped, call.NotifyCancellationRefused), "thanks"), "true")
		s.Settled()
	}, everywhere...)
}

func TestAParcelThatWasWronglyResolvedAsNotBookedIsFlaggedUntilItIsWrittenOff(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		s.Provider.SupportVoid()
		open(s.With("--stall-after=100ms"))
		s.Provider.Script(func(c providertest.Call) providertest.Behaviour {
			return map[call.Operation]providertest.Behaviour{call.Book: providertest.ActThenFail, call.Cancel: providertest.Refuse}[c.Operation]
		})
		id := s.Flagged(s.Buy(oneA(1)), "has not said").OrderID
		resolve(s, "not-booked", id)
		s.Flagged(id, "on its way unpaid")
		resolve(s, "shipped", id)
		s.Equal("the status", unflagged(s, id).Status, "CANCELLED")
		s.Effects(id, "[charge book refund]")
		s.Equal("the books", strings.Contains(s.CLI(1, "reconcile").Out, "shipped-unpaid"), "true")
	}, rig.Embedded)
}
