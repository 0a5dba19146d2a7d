package faults

import (
	"net/http"
	"strings"
	"testing"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/test/rig"
)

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
