package e2e

import (
	"fmt"
	"net/url"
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

// desk is a person at the console of a shop.
type desk struct {
	*rig.Shop
	rig.Staff
	b *rig.Browser
}

// The parts share one shop, since a browser is costly to start.
func TestFormsActOnWhatTheyShowedAndPagesClaimOnlyWhatIsKnown(t *testing.T) {
	t.Parallel()
	s := rig.New(t, rig.Embedded, message.Orchestration).WithAllCapabilities().WithSteps("credit", "export")
	s.With("--plan=trade=credit,export,payment", "--dispatch=reported", "--stall-after=100ms")
	d := desk{Shop: s, Staff: s.Hire(), b: s.Browse()}
	s.Start()
	s.Stock("A", 1000)
	d.b.SignIn(d.Ada)
	d.anApprovalActsOnlyOnTheStepThatItShowed()
	d.aNoteCanBeRepeatedAndFillsItsField()
	d.aResolveFormSaysWhatItFitsAndThatTheOrderWentThrough()
	d.theEraseFormListsWhatItErases()
	d.aHeldListKeepsItsPagerAndBackKeepsTheTicks()
	d.aReplaySaysWhatCameBackAndLosesNoOrder()
	d.reportsSayWhatTheyLeaveOut()
}

func (d desk) order(customer, reference, plan string) string {
	draft := rig.Basket(customer, "A")
	draft.Reference, draft.Plan = reference, plan
	return d.Buy(draft)
}

func (d desk) dispatch(id string) {
	d.Equal("a shipment", d.As(d.Wes, "POST", "/orders/"+id+"/shipments", "{}").Status, "202")
}

func (d desk) anApprovalActsOnlyOnTheStepThatItShowed() {
	b := d.b
	pendAt := func(steps ...message.Step) {
		d.Provider.Script(func(c providertest.Call) providertest.Behaviour {
			for _, step := range steps {
				if c.Operation == providertest.Do(step) {
					return providertest.Pend
				}
			}
			return providertest.Accept
		})
	}
	waitsAt := func(id string, step int) {
		d.Await(id, "pending", func(o api.Order) bool { return o.Steps[step].State == order.StepPending })
	}
	pendAt("credit", "export")
	id := d.order("acme", "B2B-1", "trade")
	waitsAt(id, 0)
	b.Open("/console/approvals")
	ticket := b.Value(`document.querySelector("[name=id]").value`)
	b.Open("/console/orders/" + id + "/answer")
	b.Shows("has waited at credit")
	b.Tick("outcome")

	pendAt("export")
	d.CLI(0, "orders", "retry", id) // The step is polled at once, and ends with nobody's answer.
	waitsAt(id, 1)
	b.Press("Send the answer")
	b.Shows("Nothing was changed", "It now waits at export")
	d.Equal("the answers that are chosen", b.Value(`document.querySelectorAll(":checked").length`), "0")
	d.Equal("an approval from the list", d.Post(d.Sam, "/console/selection/answer", url.Values{"id": {ticket}, "outcome": {"ok"}}),
		"Nothing was changed for 1 order. B2B-1: It has moved on since the list was shown. It now waits at export.")
	d.Equal("charges", len(d.Provider.Calls(id, call.Charge)), "0")
	d.Equal("the new form", d.Post(d.Sam, "/console/orders/"+id+"/answer", url.Values{
		"seen": {"0"}, "shown": {b.Value(`document.querySelector("[name=shown]").value`)}, "outcome": {"refused"},
	}), "You refused the order at export.")
}

func (d desk) aNoteCanBeRepeatedAndFillsItsField() {
	b, id, text := d.b, d.Ends(d.order("nora", "N-1", ""), "FULFILLED").OrderID, strings.Repeat("é", 1000)
	b.Open("/console/orders/" + id)
	for range 2 {
		b.Value(`document.querySelector("[name=note]").focus()`)
		b.Overtype(text)
		b.Submit()
		b.Shows("Your note was added")
	}
	d.Equal("a double click", d.Post(d.Ada, "/console/orders/"+id+"/note", url.Values{"seen": {"1"}, "note": {text}}),
		"Your note is in the timeline already. It was not added a second time.")
	d.Equal("the notes", len(d.Ends(id, "FULFILLED").Notes), "2")
	d.Equal("a note that is too long", d.Post(d.Ada, "/console/orders/"+id+"/note", url.Values{"note": {text + "e"}}),
		"Nothing was changed. The note is longer than the limit of 1000 characters.")
}

func (d desk) aResolveFormSaysWhatItFitsAndThatTheOrderWentThrough() {
	b := d.b
	d.Provider.Script(func(c providertest.Call) providertest.Behaviour {
		switch {
		case c.Operation == call.Charge && c.CustomerID == "unheard":
			return providertest.ActThenDrop
		case c.Operation == call.Refund:
			return providertest.Refuse
		}
		return providertest.Accept
	})
	owed, unheard := d.Ends(d.order("olga", "R-1", ""), "FULFILLED").OrderID, d.order("unheard", "R-2", "")
	d.Regret(owed)
	d.Flagged(owed, "is owed")
	d.Flagged(unheard, "has not said")
	b.Open("/console/orders/" + unheard + "/cancel")
	b.Shows("No charge is confirmed yet")
	b.Open("/console/attention")
	b.Tick("Select all")
	b.Press("Resolve")
	b.Shows("Resolve up to 2 orders", "The customer has been refunded This leaves out R-2", "Resolve the orders that it fits")

	b.Open("/console/orders/" + unheard + "/resolve")
	b.Tick("outcome")
	d.Provider.Always(call.Charge, providertest.Accept)
	d.CLI(0, "orders", "retry", unheard)
	d.Ends(unheard, "FULFILLED")
	b.Press("Record the outcome")
	b.Shows("Nothing was changed", "It has been fulfilled")
	d.CLI(0, "orders", "resolve", owed, "--as=refunded")
}

func (d desk) theEraseFormListsWhatItErases() {
	b, ids := d.b, []string{}
	for n, customer := range []string{"erin", "erin", "Erin"} {
		ids = append(ids, d.Ends(d.order(customer, fmt.Sprint("E-", n), ""), "FULFILLED").OrderID)
		d.dispatch(ids[n])
	}
	d.Until("open orders", func() any { stats, _ := d.Stats(d.Context()); return stats.Open }, "0")
	b.Open("/console/orders/" + ids[0] + "/erase")
	b.Shows("2 orders will be erased")
	d.Equal("the similar orders", b.Value(`[...document.querySelectorAll("#similar .name")].map(a => a.innerText)`), "E-2")
	b.Fits("erase")
	d.Equal("a form from before the second order", d.Post(d.Ada, "/console/orders/"+ids[0]+"/erase", url.Values{"seen": {"1"}}),
		"Nothing was changed. The customer has placed another order since you opened this form. Check the list again.")
	b.Press("Erase for good")
	b.Shows("You erased the customer from 2 orders")
}

func (d desk) aHeldListKeepsItsPagerAndBackKeepsTheTicks() {
	const rows, ticked = `[...document.querySelectorAll("tbody tr")].map(row => row.id.slice("order-".length))`,
		`document.querySelector("[data-ticked]").innerText`
	b := d.b
	for n := range 52 {
		d.Stock(fmt.Sprint("SKU-", n), 1)
	}
	for _, id := range d.Rush(52, func(n int) purchase.Draft { return rig.Basket(fmt.Sprint("buyer-", n), fmt.Sprint("SKU-", n)) }) {
		d.Ends(id, "FULFILLED")
	}
	b.Open("/console/dispatch")
	shown, next := strings.Split(b.Value(rows), ","), b.Value(`document.getElementById("next").href`)
	b.Tick("Select all")
	b.Press("Dispatch")
	b.Back()
	b.Await(ticked, "50 selected")
	b.Press("Dispatch")
	b.Press("Back to the list")
	b.Await(ticked, "50 selected")

	tickets := strings.Split(b.Value(`[...document.querySelectorAll("[name=id]")].map(box => box.value)`), ",")
	d.dispatch(shown[0])
	b.Await(freshness, "List held")
	d.Equal("the link to the next page", b.Value(`document.getElementById("next").href`), next)

	d.Post(d.Wes, "/console/selection/dispatch", url.Values{"id": tickets})
	notice := d.Post(d.Ada, "/console/selection/dispatch", url.Values{"id": tickets})
	d.Equal("a long notice counts what it leaves out: "+notice,
		strings.HasSuffix(notice, fmt.Sprintf("And %d more, for which this notice has no room.", 50-strings.Count(notice, ": "))), "true")
}

func (d desk) aReplaySaysWhatCameBackAndLosesNoOrder() {
	b := d.b
	waiting := func(count string) (ids []string) {
		d.Until("dead letters", func() any {
			letters, err := d.DeadLetters(d.Context(), api.Paging{Limit: 10})
			d.Must(err)
			ids = nil
			for _, letter := range letters.Items {
				ids = append(ids, letter.ID)
			}
			return len(ids)
		}, count)
		return ids
	}
	d.Inject("rubbish")
	d.Inject("more rubbish")
	waiting("2")
	b.Open("/console/dead-letters")
	b.Tick("Select all")
	b.Press("Replay")
	b.Press("Replay unchanged")
	b.Shows("2 dead letters came straight back")
	b.Lacks("You replayed")

	const order = `{"orderId":"cart-7","customerId":"%s","items":[{"sku":"A","quantity":1,"unitPrice":1}]}`
	for n, id := range waiting("2") {
		_, err := d.ReplayCorrected(d.Context(), id, fmt.Sprintf(order, []string{"first", "second"}[n]))
		d.Must(err)
	}
	d.Equal("the order that was placed", d.Ends("cart-7", "FULFILLED").CustomerID, "first")
	b.Open("/console/dead-letters/" + waiting("1")[0])
	b.Shows("a different order has this orderId", `"second"`)
}

func (d desk) reportsSayWhatTheyLeaveOut() {
	b := d.b
	b.Open("/console/sales/products?from=2020-01-01")
	b.Shows("3 more products sold in this period")
	b.Open("/console/sales")
	b.Shows("a later refund lowers the sales of a past month")
	b.Open("/console/journal?from=2020-01-01")
	d.Tamper("audit", "DELETE FROM sign_ins")
	b.Press("Download CSV")
	b.Shows("Nothing was downloaded")
	b.Value(`document.querySelector("[name=token]").focus()`)
	b.Overtype(d.Vic)
	b.Submit()
	b.Shows("Download CSV")
	d.Equal("the period after signing in", b.Value(`document.querySelector("[name=from]").value`), "2020-01-01")
}
