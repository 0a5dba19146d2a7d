package faults

import (
	"encoding/json"
	"strings"
	"testing"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
)

var (
	doCredit, undoCredit = providertest.Do("credit"), providertest.Undo("credit")
	doLicence            = providertest.Do("licence")
)

// withSteps runs a test on a shop that has two steps of its own, in its default plan and in one more.
func withSteps(t *testing.T, test func(*rig.Shop), platforms ...rig.Platform) {
	rig.EachIn(t, []message.Flow{message.Orchestration}, func(s *rig.Shop) {
		test(s.WithSteps("credit", "licence").With("--steps=inventory,credit,payment,licence,shipping", "--plan=digital=payment,licence"))
	}, platforms...)
}

func digital(n int) purchase.Draft {
	draft := oneA(n)
	draft.Plan = "digital"
	return draft
}

func waitsAtCredit(s *rig.Shop, id string) string {
	s.Helper()
	s.Await(id, "pending", func(o api.Order) bool { return o.Steps[1].State == order.StepPending })
	return id
}

func callback(s *rig.Shop, id, step, body string) int {
	return s.HTTP("POST", "/orders/"+id+"/steps/"+step, body).Status
}

func TestDeclaredStepsRunInOrderPassTheirDataOnAndAreUndoneInReverse(t *testing.T) {
	withSteps(t, func(s *rig.Shop) {
		open(s)
		draft := oneA(1)
		draft.Metadata = `{"cart":"c-81"}`
		o := s.Ends(s.Buy(draft), "FULFILLED")
		id := o.OrderID
		s.Equal("the licence", o.Steps[3], "{licence DONE do-licence/"+id+` {"from":"licence"} }`)
		s.Regret(id)
		s.Ends(id, "CANCELLED REQUESTED")
		s.Effects(id, "[do-credit charge do-licence book cancel undo-licence refund undo-credit]")
		for operation, want := range map[call.Operation]string{
			doCredit: `{}`, doLicence: `{"credit":{"from":"credit"}}`, undoCredit: `{"credit":{"from":"credit"}}`,
		} {
			var body struct{ Metadata, Steps json.RawMessage }
			s.Must(json.Unmarshal([]byte(s.Provider.Calls(id, operation)[0].Body), &body))
			s.Equal("the body of "+string(operation), string(body.Metadata)+string(body.Steps), `{"cart":"c-81"}`+want)
		}
		d := describe(s)
		d.check(s, "step.do", id, doLicence)
		d.check(s, "step.undo", id, undoCredit)
		d.check(s, "order.cancelled", id, call.NotifyCancelled)

		download := s.Ends(s.Buy(digital(2)), "FULFILLED")
		s.Effects(download.OrderID, "[charge do-licence]")
		s.Equal("the units", s.Available("A"), "1000")
		s.Settled()
	}, everywhere...)
}

func TestAPendingStepOutlastsACrashAndEndsOnceByCallbackPollOrCancellation(t *testing.T) {
	withSteps(t, func(s *rig.Shop) {
		open(s)
		s.Provider.Always(doCredit, providertest.Pend)
		var ids [4]string
		for n := range ids {
			ids[n] = waitsAtCredit(s, s.Buy(oneA(n)))
		}
		approved, refused, cancelled, polled := ids[0], ids[1], ids[2], ids[3]
		s.Main.Kill()
		s.Start()
		s.Regret(cancelled)
		s.Equal("the answers to callbacks", []int{
			callback(s, approved, "credit", `{"status":"ok","data":{"limit":1.10}}`), callback(s, approved, "credit", `{"status":"ok"}`),
			callback(s, approved, "credit", `{"status":"refused"}`), callback(s, cancelled, "credit", `{"status":"ok"}`),
			callback(s, refused, "credit", `{"status":"refused","reason":"too risky","undo":true}`),
			callback(s, polled, "licence", `{"status":"ok"}`), callback(s, polled, "payment", `{"status":"ok"}`),
			callback(s, polled, "credit", `{"status":"ok","data":{"a":"`+strings.Repeat("x", 4096)+`"}}`),
			callback(s, polled, "credit", `{"status":"ok","data":[1]}`), callback(s, polled, "credit", `{"status":"fine"}`),
		}, "[202 202 409 409 202 409 404 422 422 422]")
		s.Equal("the callback's data", s.Ends(approved, "FULFILLED").Steps[1].Data, `{"limit":1.10}`)
		s.Equal("the refusal's reason", s.Ends(refused, "CANCELLED STEP_REFUSED").Detail, "too risky")
		s.Ends(cancelled, "CANCELLED REQUESTED")
		s.Effects(cancelled, "[do-credit undo-credit]")
		s.Provider.Always(doCredit, providertest.Accept)
		s.Ends(polled, "FULFILLED")
		s.Settled()
	}, everywhere...)
}

func TestWaitingCountsTowardsTheStepsTimeoutOnly(t *testing.T) {
	withSteps(t, func(s *rig.Shop) {
		s.With("--max-open-orders=1", "--step-timeout=licence=200ms", "--step-timeout=credit=0")
		s.Provider.Script(func(c providertest.Call) providertest.Behaviour {
			return map[call.Operation]providertest.Behaviour{doCredit: providertest.Pend, doLicence: providertest.Pend}[c.Operation]
		})
		open(s)
		for n := range 3 {
			var placed string
			s.Until("an order is admitted", func() any {
				placement, err := s.Place(s.Context(), "", oneA(n))
				placed = placement.OrderID
				return err
			}, "<nil>")
			waitsAtCredit(s, placed)
		}
		s.Main.Stop()
		s.With("--order-timeout=2s", "--max-open-orders=0").Start()
		s.Equal("why", s.Ends(s.Buy(digital(4)), "CANCELLED TIMEOUT").Detail, "the step licence did not finish within 200ms")
		s.Provider.Hold(call.Charge, providertest.BeforeActing)
		s.Ends(s.Buy(digital(5)), "CANCELLING TIMEOUT") // So a whole --order-timeout has passed.
		stats, err := s.Stats(s.Context())
		s.Must(err)
		s.Equal("the orders that still wait", stats.Waiting, "3")
		s.Equal("the metric", strings.Contains(s.HTTP("GET", "/metrics", "").Body, "ordersaga_orders_waiting_at_a_step 3"), "true")
	}, rig.Embedded)
}

func TestASlowStepHoldsUpNoOther(t *testing.T) {
	withSteps(t, func(s *rig.Shop) {
		open(s.With("--worker-pool-size=2", "--provider-timeout=1m"))
		gate := s.Provider.Hold(doCredit, providertest.BeforeActing)
		s.Rush(10, oneA)
		gate.Await(2)
		s.Ends(s.Buy(digital(1)), "FULFILLED")
		gate.Open()
		s.Settled()
	}, rig.Embedded)
}

func TestAStepCanBeDroppedOnlyOnceNoOpenOrderNeedsIt(t *testing.T) {
	rig.EachIn(t, []message.Flow{message.Orchestration}, func(s *rig.Shop) {
		without := s.Flags
		s.WithSteps("credit").With("--steps=inventory,credit,payment")
		with := s.Flags
		s.Provider.Always(doCredit, providertest.Pend)
		open(s)
		id := waitsAtCredit(s, s.Buy(oneA(1)))
		s.Main.Stop()

		s.Flags = without
		refused := s.Launch(nil)
		refused.Says("the open order " + id + " needs the step credit")
		s.Equal("the exit code", refused.ExitCode(), "2")
		s.Flags = with
		s.Start()
		s.CLI(0, "orders", "answer", id, "--step=credit", "--as=ok")
		s.Ends(id, "FULFILLED")
		s.Main.Stop()

		s.Flags = without
		s.Start()
		s.Settled()
		s.Regret(id)
		s.Flagged(id, "started without --step credit=URL")
		s.Main.Stop()
		s.Flags = with
		s.Start()
		s.Ends(id, "CANCELLED REQUESTED")
		s.Settled()
	}, everywhere...)
}
