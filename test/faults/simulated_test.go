package faults

import (
	"encoding/json"
	"testing"

	"ordersaga/internal/domain/call"
	"ordersaga/test/rig"
)

func TestEachNotificationOfASimulatedPaymentSaysThatNoMoneyMoved(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		s.Use(s.Launch([]string{"--payment-provider=simulated", "--shipping-provider=simulated"}).Ready())
		s.Stock("A", 10)
		pretended := s.Ends(s.Buy(oneA(1)), "FULFILLED").OrderID
		s.Main.Stop()
		s.WithAllCapabilities().Start()
		genuine := s.Ends(s.Buy(oneA(2)), "FULFILLED").OrderID

		for id, want := range map[string]string{pretended: "[payment shipping]", genuine: "[]"} {
			s.Report(id, "refunds", `{"amount":1}`)
			s.Money(id, "2.50 captured, 1.00 refunded, 0.00 disputed")
			s.Regret(id)
			for _, news := range []call.Operation{call.NotifyFulfilled, call.NotifyRefunded, call.NotifyCancelled} {
				s.Until(string(news)+" has come", func() any { return s.Provider.Had(id, news) }, "true")
				var body struct{ Data struct{ Simulated []string } }
				s.Must(json.Unmarshal([]byte(s.Provider.Calls(id, news)[0].Body), &body))
				s.Equal("the simulated steps in "+string(news), body.Data.Simulated, want)
			}
		}
		s.Effects(pretended, "[]")
	}, rig.Embedded)
}
