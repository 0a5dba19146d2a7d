package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
)

func TestAnOperatorSignsInAndFinishesAnOrderByKeyboard(t *testing.T) {
	s := alone(t).With("--api-token=shop", "--admin-token="+rig.AdminToken)
	b := s.Browse()
	s.Start()
	s.Stock("A", 10)
	id := s.Ends(s.Buy(rig.Basket("bob", "A")), "FULFILLED").OrderID

	b.Open("/console/orders")
	b.Fill("token", "shop"+kb.Enter)
	b.Shows("That is not the admin token")
	b.Fill("token", rig.AdminToken+kb.Enter)
	b.Shows(id)
	b.Type("/")
	b.Overtype("nobody" + kb.Enter)
	b.Shows("No order matches")
	b.Type("/")
	b.Overtype("bob" + kb.Enter)
	b.Shows(id)
	b.Press(id)
	b.Shows("Stock reserved", "Payment approved", "Shipment booked", "Shop notified")

	s.Provider.Always(call.Refund, providertest.Refuse)
	b.Press("Cancel")
	b.Fill("note", "changed his mind"+kb.Enter)
	b.Shows("The cancellation has begun", "changed his mind", "Refund failed", "the customer is owed 2.50 USD")
	b.Open("/console/attention")
	b.Press("Retry all on this page")
	b.Shows("asked to go on")
	s.Until("refunds asked for", func() any { return len(s.Provider.Calls(id, call.Refund)) }, "2")
	s.Until("the trail", func() any { return s.Trail(id)[7:] }, "[RefundFailed OrderRedriven StepWaiting RefundFailed]")

	b.Open("/console/orders/" + id)
	b.Press("Resolve")
	b.Fill("outcome", "R")
	b.Press("Record the outcome")
	b.Shows("Stock released", "Order cancelled") // The page refreshes itself.
	s.Equal("the stock", s.Available("A"), "10")

	b.Open("/console/stock")
	b.Press("Sign out")
	b.Shows("Admin token")
	b.Open("/console/orders/" + id)
	b.Shows("Admin token")
}

func TestAnOperatorStocksReplaysAndReconcilesByKeyboard(t *testing.T) {
	s := alone(t)
	b := s.Browse()
	s.Start()
	for path, advice := range map[string]string{
		"/": "No orders yet", "/console/attention": "Nothing needs a person", "/console/dead-letters": "No dead letters",
		"/console/sales": "Try a longer period", "/console/reconciliation": "Not run since", "/console/orders/none": "search the orders",
	} {
		b.Open(path)
		b.Shows(advice)
	}

	b.Open("/console/stock")
	b.Press("Add a product")
	b.Fill("sku", "A")
	b.Fill("available", "10"+kb.Enter)
	b.Shows("The stock is updated")
	b.Fill("delta", "-11"+kb.Enter)
	b.Shows("Nothing was changed", "there are 10 now")
	b.Open("/console/stock")
	b.Fill("delta", "5"+kb.Enter)
	s.Until("the stock", func() any { return s.Available("A") }, "15")

	const order = `{"orderId":"o1","customerId":"bob","items":[{"sku":"A","quantity":%d,"unitPrice":617.25}]}`
	s.Inject(fmt.Sprintf(order, 0))
	b.Open("/console/dead-letters/" + theDeadLetter(s))
	b.Shows("must be from 1 to")
	b.Fill("value", fmt.Sprintf(order, 2))
	b.Press("Replay as corrected")
	b.Shows("No dead letters")
	s.Ends("o1", "FULFILLED")
	s.Inject("rubbish")
	b.Open("/console/dead-letters/" + theDeadLetter(s))
	b.Press("Discard for good")
	b.Shows("is discarded")
	s.Settled()

	b.Open("/console/sales")
	b.Shows("1,234.50 USD")
	s.Tamper("shipping", "DELETE FROM shipments")
	b.Open("/console/reconciliation")
	b.Press("Check the books now")
	b.Shows("Not balanced", "Missing shipment")
	b.Press("o1")
	b.Shows("Order fulfilled")
	b.Open("/")
	b.Shows("Not balanced")
}

func theDeadLetter(s *rig.Shop) (id string) {
	s.Until("dead letters", func() any {
		letters, err := s.DeadLetters(s.Context(), api.Paging{Limit: 10})
		s.Must(err)
		for _, letter := range letters.Items {
			id = letter.ID
		}
		return len(letters.Items)
	}, "1")
	return id
}

func TestUsersTextStaysTextOnEveryPage(t *testing.T) {
	const hostile = `"'></textarea><img id=planted src=x onerror=alert(1)>`
	s := alone(t)
	b := s.Browse()
	s.Start()
	_, err := s.SetProduct(s.Context(), hostile, api.StockLevel{Name: hostile, Available: new(int64(10))})
	s.Must(err)
	s.Provider.Always(call.Cancel, providertest.Refuse)
	draft := rig.Basket(hostile, hostile)
	draft.Reference, draft.Email = hostile, hostile
	id := s.Ends(s.Buy(draft), "FULFILLED").OrderID
	_, err = s.Cancel(s.Context(), id, hostile)
	s.Must(err)
	s.Flagged(id, "<b>thanks</b>")
	s.Settled()
	s.Inject(hostile)

	for path, text := range map[string]string{
		"/": hostile, "/console/orders": hostile, "/console/orders/" + id: hostile, "/console/stock": hostile, "/console/sales": hostile,
		"/console/attention": "<b>thanks</b>", "/console/dead-letters/" + theDeadLetter(s): "not a JSON object",
	} {
		b.Open(path)
		b.Shows(text)
		planted, err := b.Eval(`document.querySelectorAll("#planted, main b").length`)
		s.Must(err)
		s.Equal("elements that a user planted on "+path, planted, "0")
	}
}

func TestAPersonApprovesAndRefusesWaitingOrdersInTheConsole(t *testing.T) {
	s := alone(t).WithSteps("approval").With("--flow=orchestration", "--steps=approval,payment")
	b := s.Browse()
	s.Provider.Always(providertest.Do("approval"), providertest.Pend)
	s.Start()
	approved, refused := s.Buy(rig.Basket("bob", "A")), s.Buy(rig.Basket("eve", "A"))
	for id, button := range map[string]string{approved: "Approve", refused: "Refuse"} {
		s.AwaitEvent(id, message.StepPending)
		b.Open("/console/orders/" + id)
		b.Shows("Waiting at approval")
		b.Press("Answer approval")
		b.Press(button)
		b.Shows("The answer is recorded")
	}
	s.Ends(approved, "FULFILLED")
	s.Ends(refused, "CANCELLED STEP_REFUSED")
	s.Effects(refused, "[do-approval undo-approval]")
	s.Settled()
}
