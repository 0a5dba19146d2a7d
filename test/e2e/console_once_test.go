package e2e

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
)

func TestADoubleClickALostReplyAndASecondPersonHaveOneEffectAndATrueMessage(t *testing.T) {
	rig.EachIn(t, []message.Flow{message.Orchestration}, func(s *rig.Shop) {
		people := s.WithAllCapabilities().WithSteps("approval").With("--plan=trade=approval,payment", "--dispatch=reported").Hire()
		s.Provider.Always(providertest.Do("approval"), providertest.Pend)
		s.Start()
		s.Stock("A", 100)
		s.Stock("B", 100)
		// once sends a form twice at the same moment, then once more, and then as a second person.
		once := func(first, name, path, fields, did string) {
			s.Helper()
			form, err := url.ParseQuery(fields)
			s.Must(err)
			var clicks sync.WaitGroup
			notices := make([]string, 2)
			for i := range notices {
				clicks.Go(func() { notices[i] = s.Post(first, path, form) })
			}
			clicks.Wait()
			slices.SortFunc(notices, func(a, b string) int { return strings.Count(a, "second time") - strings.Count(b, "second time") })
			notices = append(notices, s.Post(first, path, form), s.Post(people.Ada, path, form))
			for i, by := range []string{"You ", "You ", "You ", name + " "} {
				if !strings.Contains(notices[i], by+did) || strings.Contains(notices[i], "not done a second time") != (i > 0) {
					s.Errorf("notice %d of %s: %s", i+1, path, notices[i])
				}
			}
		}
		sell := func() (id, path string) {
			id = s.Ends(s.Buy(rig.TaxedBasket("bob")), "FULFILLED").OrderID
			return id, "/console/orders/" + id
		}

		id, page := sell()
		once(people.Wes, "wes", page+"/shortage", "seen=0&units=1", "reported 1 unit short")
		once(people.Wes, "wes", page+"/dispatch", "seen=1&units=1", "dispatched 1 unit")
		once(people.Sam, "sam", page+"/return", "seen=2&units=1&restock=1&refund=on", "took back 1 unit")
		once(people.Sam, "sam", page+"/refund", "seen=3&amount=5", "asked for a refund of 5.00 USD")
		s.Equal("the same amount, spelt otherwise", s.Post(people.Sue, page+"/refund", url.Values{"seen": {"3"}, "amount": {"5.00"}}),
			"sam asked for a refund of 5.00 USD. It was not done a second time.")
		s.Equal("another amount from a page as old", s.Post(people.Sue, page+"/refund", url.Values{"seen": {"3"}, "amount": {"6"}}),
			"Nothing was changed. sam asked for a refund of 5.00 USD. Check the form, and send it again if it still applies.")
		once(people.Wes, "wes", "/console/selection/dispatch", "id=4:0:"+id, "dispatched")
		s.Money(id, "39.20 captured, 23.86 refunded, 0.00 disputed")
		s.Settled()

		once(people.Wes, "wes", "/console/products/B/adjust", "seen=1&delta=25", "added 25 units to B")
		s.Equal("the stock", s.Available("B"), "124")
		s.Stock("C", 1)
		once(people.Wes, "wes", "/console/stock/count", "id=C&movement=1&units=7", "counted")

		draft := rig.Basket("acme", "A")
		draft.Plan = "trade"
		id = s.Buy(draft)
		s.Await(id, "pending", func(o api.Order) bool { return o.Steps[0].State == order.StepPending })
		once(people.Sam, "sam", "/console/orders/"+id+"/answer", "seen=0&outcome=ok", "approved the order at approval")
		s.Equal("a refusal that is too late",
			s.Post(people.Sue, "/console/orders/"+id+"/answer", url.Values{"seen": {"0"}, "outcome": {"refused"}}),
			"Nothing was changed. sam approved the order at approval.")

		id, page = sell()
		s.Provider.Always(call.Refund, providertest.Refuse)
		once(people.Sam, "sam", page+"/cancel", "seen=0&note=moved", "asked to cancel the order")
		s.Equal("a second person's note", s.Post(people.Sue, page+"/cancel", url.Values{"seen": {"0"}, "note": {"he rang me too"}}),
			"sam asked to cancel the order. It was not done a second time. Your note was added to the timeline.")
		s.Flagged(id, "is owed")
		once(people.Sam, "sam", page+"/retry", "seen=0", "retried the order")
		s.Until("refunds asked for", func() any { return len(s.Provider.Calls(id, call.Refund)) }, "2")
		s.Until("the refusals", func() any { return strings.Count(fmt.Sprint(s.Trail(id)), "RefundFailed") }, "2")
		s.Await(id, "refused again", func(o api.Order) bool { return o.Refunds[0].Status == order.RefundFailed })
		once(people.Sam, "sam", page+"/resolve", "seen=1&outcome=refunded", "resolved the order as refunded")
		s.Equal("the notes", len(s.Ends(id, "CANCELLED REQUESTED").Notes), "1")

		if !s.Platform.Kafka {
			s.Inject("rubbish")
		} else {
			s.Topics().Write(message.Orders, "k", "rubbish")
		}
		admin := rig.AdminToken
		once(admin, "admin token", "/console/selection/discard", "id="+theDeadLetter(s), "discarded")
	}, rig.Embedded, rig.Servers)
}

func TestEditingAProductKeepsItsCountAndOvertakesNoForm(t *testing.T) {
	s := alone(t)
	wes := s.With("--dispatch=reported").Hire().Wes
	s.Start()
	s.Stock("A", 10)
	edit := func(form url.Values) {
		s.Equal("the edit", s.Post(wes, "/console/products/A/edit", form), "You saved the details of A.")
	}
	edit(url.Values{"name": {"Mug"}, "untracked": {"on"}})
	s.Ends(s.Buy(rig.Basket("bob", "A")), "FULFILLED")
	edit(url.Values{"name": {"Mug"}})
	s.Equal("once it is tracked", s.Levels("A"), "10 on hand, 1 committed, 9 available, 0 short")
	edit(url.Values{"name": {"Mug"}, "untracked": {"on"}})
	s.Equal("once it is untracked", s.Levels("A"), "10 on hand, 0 committed, 10 available, 0 short")
	edit(url.Values{"name": {"Mug"}})
	edit(url.Values{"name": {"Blue mug"}})
	s.Equal("a form from before the edits", s.Post(wes, "/console/products/A/adjust", url.Values{"seen": {"1"}, "delta": {"2"}}),
		"You added 2 units to A, which made 12 on hand.")
}
