package faults

import (
	"net/http"
	"strings"
	"testing"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
)

func TestACustomerWhoIsOwedMoneyOrHasADisputeIsNotErasedByHandOrByAge(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		open(s.WithAllCapabilities())
		ids := s.Rush(3, oneA)
		owed, disputed, content := ids[0], ids[1], ids[2]
		s.Settled()
		s.Provider.Always(call.Refund, providertest.Refuse)
		s.Report(owed, "refunds", `{"amount":1}`)
		reference := s.Provider.Plant(call.MovementChargeback, disputed, 250)
		s.Report(disputed, "transactions", `{"kind":"chargeback","amount":2.50,"reference":"`+reference+`"}`)
		for _, id := range []string{owed, disputed} {
			customer := s.Flagged(id, "").CustomerID
			s.Until("the erasure of "+customer, func() any {
				answer := s.HTTP(http.MethodPost, "/customers/"+customer+"/erase", "")
				return []any{answer.Status, strings.Contains(answer.Body, id+" is flagged")}
			}, "[409 true]")
		}
		s.Main.Stop()

		s.Provider.Always(call.Refund, providertest.Accept)
		s.With("--erase-after=1ms").Start().Says("old orders were erased")
		s.Equal("who is erased", []bool{s.Flagged(owed, "").Erased, s.Flagged(disputed, "").Erased, s.Ends(content, "FULFILLED").Erased},
			"[false false true]")
		s.Equal("the retry", s.Ask(owed, "retry", `{}`).Status, "202")
		s.Await(owed, "erased", func(o api.Order) bool { return o.Erased })
		s.Effects(owed, "[charge book refund-part]")
	}, rig.Embedded)
}

func TestAnErasureGoesByAddressTooAndNamesWhomItMayHaveMissed(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		open(s)
		const address = leaver + "@example.com"
		for _, buyer := range [][2]string{
			{"guest-1", address}, {"guest-2", strings.ToUpper(address)}, {"Pip", address}, {"Pip", ""}, {stayer, stayer + "@example.com"},
		} {
			draft := rig.Basket(buyer[0], "A")
			draft.Email = buyer[1]
			s.Buy(draft)
		}
		s.Settled()
		s.Inject(`{"orderId":"malformed","email":"` + address + `"}`)
		deadLetters(s, 1)
		names := func(output rig.Output, want string) {
			s.Helper()
			_, table, _ := strings.Cut(output.Out, "EMAIL\n")
			s.Equal("the near matches", strings.Fields(table), want)
		}
		names(s.CLI(1, "customers", "erase", "pip"), "[Pip "+address+" Pip]")
		names(s.CLI(1, "customers", "erase", address), "[guest-1 "+address+" guest-2 "+strings.ToUpper(address)+" Pip "+address+"]")
		s.CLI(2, "customers", "erase", "Pip", "--email", address)

		byAddress := s.CLI(0, "customers", "erase", "--email", address)
		s.Equal(byAddress.Out, strings.HasPrefix(byAddress.Out, "Orders erased: 3."), "true")
		names(byAddress, "[Pip]")
		s.Equal("a second time", s.HTTP(http.MethodPost, "/customers/"+address+"/erase?by=email", "").Body, `{"orders":0}`+"\n")
		erase(s, stayer, 1)
		forgotten(s, leaver)
	}, everywhere...)
}

func TestAnotherProgramsNotificationForgetsItsCustomerOnceItIsDelivered(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		s.Start()
		s.Topics().Write(message.OrderEvents, "foreign", `{"orderId":"foreign","customerId":"`+leaver+`"}`)
		s.Until("the rows delivered, and those with the customer", func() any {
			return s.Query("notification", "SELECT count(sent_at) || ' ' || sum(purchase LIKE '%"+leaver+"%') FROM notifications")
		}, "1 0")
		s.Equal("whom the shop was told of", s.Provider.Calls("foreign", call.NotifyFulfilled)[0].CustomerID, leaver)
	}, rig.Platform{Store: "sqlite", Kafka: true})
}
