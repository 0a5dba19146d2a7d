package sim

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/document"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/service/orders"
)

// This file has the shop's own steps: its plans, the steps' endpoints, their callbacks, and the promises about them.

// pendingShare is how often each declared step leaves its work for later.
var pendingShare = map[message.Step]float64{"quick": 0.1, "mixed": 0.5, "slow": 0.9}

var (
	declaredSteps = []message.Step{"quick", "mixed", "slow"}
	stepTimeouts  = map[message.Step]time.Duration{"mixed": orderTimeout / 2, "slow": 2 * orderTimeout}
	builtInPlans  = []saga.Plan{saga.ReserveFirst(), {message.Payment, message.Inventory, message.Shipping}}
)

// inventPlan shuffles one to six steps until they make a plan that the product takes.
func (w *world) inventPlan() saga.Plan {
	for length := 1 + w.rng.IntN(6); ; {
		plan := slices.Concat(saga.ReserveFirst(), declaredSteps)
		w.rng.Shuffle(len(plan), func(i, j int) { plan[i], plan[j] = plan[j], plan[i] })
		if plan[:length].Check(declaredSteps) == nil {
			w.seen[fmt.Sprintf("plan of %d steps", length)]++
			return plan[:length]
		}
	}
}

// stepWork is what really happened to one order at one declared step.
type stepWork struct {
	orderID string
	step    message.Step
	// ticket says that the endpoint has answered "pending", and undone that it has taken an undo.
	ticket, undone bool
	// accepted is the answer that the order service took, by callback or from a person.
	accepted message.Result
}

func (s *stepWork) key() string {
	return call.ID{OrderID: s.orderID, Step: s.step, Stable: true}.Key(call.Do, 0)
}

func (s *stepWork) data() document.Object { return document.Object(fmt.Sprintf(`{"of":%q}`, s.key())) }

func (o *outside) work(orderID string, step message.Step) *stepWork {
	a := o.account(orderID)
	if a.steps[step] == nil {
		a.steps[step] = &stepWork{orderID: orderID, step: step}
	}
	return a.steps[step]
}

func (o *outside) wasDone(s *stepWork) bool { return o.answers[s.key()].Status == call.Done }

func (o *outside) isOpen(s *stepWork) bool { return s.ticket && o.answers[s.key()].Status == "" }

// holds reports that the step has done, or is still doing, something for the order that has not been undone.
func (o *outside) holds(s *stepWork) bool { return (o.wasDone(s) || o.isOpen(s)) && !s.undone }

func (o *outside) doStep(request call.Request) call.Outcome {
	w, work := o.world, o.work(request.OrderID, request.Step)
	if !work.ticket {
		w.checkEarlierSteps(request)
	}
	switch {
	case work.ticket:
	case w.chance(pendingShare[request.Step]):
		work.ticket, o.tickets = true, append(o.tickets, work)
	default:
		return o.verdict(work)
	}
	return call.Outcome{Status: call.Pending}
}

func (o *outside) verdict(work *stepWork) call.Outcome {
	if o.world.chance(0.15) {
		return call.Outcome{Status: call.Refused}
	}
	return call.Outcome{Status: call.Done, Reference: "ref-" + work.orderID, Data: work.data()}
}

func (o *outside) undoStep(request call.Request) call.Outcome {
	w := o.world
	if w.faultRate > 0 && w.chance(0.15) {
		return call.Outcome{Status: call.Refused}
	}
	w.checkLaterSteps(request.OrderID, request.Step)
	o.undo(o.work(request.OrderID, request.Step))
	return call.Outcome{Status: call.Done}
}

func (o *outside) undo(work *stepWork) {
	work.undone = true
	o.void(work.key())
}

// closeTicket ends a pending step. Its callback may come soon, late, twice or never, and so races polls, timeouts and cancellations.
func (o *outside) closeTicket() {
	w := o.world
	i := w.rng.IntN(len(o.tickets))
	work := o.tickets[i]
	if w.faultRate > 0 && w.chance(0.15) {
		w.shop.answer(work, order.Answer{Step: work.step, Result: message.Refused, Undo: true})
		return
	}
	if o.tickets = slices.Delete(o.tickets, i, i+1); !o.isOpen(work) {
		return
	}
	verdict := o.verdict(work)
	o.answers[work.key()] = verdict
	w.log("outside: %s ends as %s", work.key(), verdict.Status)
	callback := func() {
		w.shop.answer(work, order.Answer{Step: work.step, Result: message.Result(verdict.Status), Data: verdict.Data})
	}
	switch w.rng.IntN(4) {
	case 0:
		w.seen["pending step left to a poll"]++
	case 1:
		w.thaw = append(w.thaw, callback, callback)
	default:
		if callback(); w.faultRate > 0 && verdict.Status == call.Done && w.chance(0.2) { // A person answers at the same moment.
			w.shop.answer(work, order.Answer{Step: work.step, Result: message.Refused, Undo: true})
		}
	}
}

// answer sends a callback, or a person's refusal, until the order service has taken or refused it.
func (s *shop) answer(work *stepWork, answer order.Answer) {
	w := s.world
	switch refusal := s.try("passes on an answer for", orders.Answer(answer), work.orderID); {
	case errors.Is(refusal, order.ErrNotWaiting):
		w.seen["callback that came too late"]++
	case refusal != nil:
		w.fail("the callback of %s was refused: %w", work.key(), refusal)
	case work.accepted != "" && work.accepted != answer.Result:
		w.fail("%s was answered as %s, and then as %s", work.key(), work.accepted, answer.Result)
	default:
		work.accepted = answer.Result
		w.seen["callback "+string(answer.Result)]++
	}
}

// planOf returns nil for an order whose 202 has not come back.
func (w *world) planOf(orderID string) saga.Plan {
	if i := slices.IndexFunc(w.shop.requests, func(r *request) bool { return r.id == orderID }); i >= 0 {
		return w.shop.requests[i].plan
	}
	return nil
}

// checkEarlierSteps holds that a step begins only after those before it are done, and gets their data.
func (w *world) checkEarlierSteps(request call.Request) {
	plan, a := w.plans[request.Purchase.Plan], w.outside.account(request.OrderID)
	for _, earlier := range plan[:slices.Index(plan, request.Step)] {
		work := a.steps[earlier]
		switch {
		case earlier == message.Payment && a.charges == 0, earlier == message.Shipping && a.bookings == 0:
			w.fail("%s began before %s", request.Key, earlier)
		case !slices.Contains(declaredSteps, earlier):
		case work == nil || !w.outside.wasDone(work):
			w.fail("%s began before %s", request.Key, earlier)
		case request.StepData[earlier] != work.data() && !a.resolved:
			w.fail("%s got %q as the data of %s", request.Key, request.StepData[earlier], earlier)
		}
	}
}

// checkLaterSteps holds that steps are undone in reverse.
func (w *world) checkLaterSteps(orderID string, undone message.Step) {
	plan, a := w.planOf(orderID), w.outside.account(orderID)
	if a.overruled || w.catchingUp {
		return
	}
	// A refund in part is no step, so the payment's undo is over once it has given back the rest.
	stillPaid := a.untouched()
	for _, later := range plan[slices.Index(plan, undone)+1:] {
		work := a.steps[later]
		if (work != nil && w.outside.holds(work)) || (later == message.Payment && stillPaid) || (later == message.Shipping && a.shipped()) {
			w.fail("the step %s of %s was undone while %s still stands", undone, orderID, later)
		}
	}
}

// checkSteps holds at every instant. A step that an operator gave up may stand for a while if the order is flagged.
func (w *world) checkSteps(r *request, status string, excused bool) {
	for _, step := range r.plan.DeclaredSteps() {
		if status == "CANCELLED" && w.outside.holds(w.outside.work(r.id, step)) && !excused {
			w.fail("%s is cancelled and not flagged, but its step %s still stands", r.id, step)
		}
	}
}

// checkStepsEnding holds that each pending step had one outcome, and that the order went by it.
func (w *world) checkStepsEnding(r *request, o *order.Order) {
	for _, step := range r.plan.DeclaredSteps() {
		work := w.outside.work(r.id, step)
		afterAParcelThatLeft := o.CancelRefused() && slices.Index(r.plan, step) > slices.Index(r.plan, message.Shipping)
		mustStand := o.Status == order.Fulfilled && !afterAParcelThatLeft
		timedOutHere := o.Reason == message.Timeout && o.Detail() != "" && o.Saga.FailureStep == step
		switch {
		case w.outside.holds(work) != mustStand || w.outside.isOpen(work):
			w.fail("%s is %s, but its step %s stands: %t", o.ID, o.Status, step, w.outside.holds(work))
		case work.accepted == message.Refused && mustStand:
			w.fail("%s is fulfilled, although a refusal of its step %s was accepted", o.ID, step)
		case work.accepted == message.Done && timedOutHere:
			w.fail("%s timed out at %s, although its answer was accepted", o.ID, step)
		case timedOutHere:
			w.seen["step timeout"]++
		}
	}
}

// resolveStep settles by hand a declared step that is stuck, and reports whether there was one.
func (s *shop) resolveStep(o *order.Order) bool {
	outside, fitting := s.world.outside, o.Resolutions()
	for _, step := range o.Steps().DeclaredSteps() {
		report, work := o.Progress[step], outside.work(o.ID, step)
		switch undoing := report.Result != "" || (report.WasPending && s.world.stepState(work) == "UNDOING"); {
		case slices.Contains(fitting, "done") && (report.DoubtNeedsPerson() || (report.Stalled() && !undoing)):
			s.resolveAction(o, step, work.key(), outside.wasDone(work), "done", "not-done")
		case slices.Contains(fitting, "undone") && undoing && (report.Stalled() || report.Blocked()):
			outside.undo(work)
			s.apply("undoes by hand a step of", resolve("undone", string(step)), o.ID)
		default:
			continue
		}
		return true
	}
	return false
}

func (w *world) stepState(work *stepWork) string {
	return w.database("steps").cell("steps", work.orderID+"\t"+string(work.step), "state").Text
}
